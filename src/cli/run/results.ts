// A buffer after the dispatch, as a file.
import { PNG } from 'pngjs';
import { check } from '../../base/checks.js';
import { F32, F64, U8 } from '../../numeric/formats.js';
import { bytesOfFormat, storeScalar } from '../../numeric/memory.js';
import { convertScalar, toNumber } from '../../numeric/scalar.js';
import type { Contents } from './contents.js';
import { formatNpy, hasDtype, type NumberArray } from './npy.js';
import { isNpy } from './sources.js';

/** A format that NumPy lacks becomes f32, and a mixture f64. */
function asArray(contents: Contents): NumberArray {
  const { shape, count } = contents;
  const format = contents.format ? (hasDtype(contents.format) ? contents.format : F32) : F64;
  const size = bytesOfFormat(format);
  const view = new DataView(new ArrayBuffer(count * size));
  contents.forEachScalar((value, from, i) => storeScalar(view, i * size, format, convertScalar(from, format, value)));
  return { format, shape, bytes: new Uint8Array(view.buffer) };
}

export function numbersOf(contents: Contents): Float64Array {
  const numbers = new Float64Array(contents.count);
  contents.forEachScalar((value, format, i) => {
    numbers[i] = toNumber(format, value);
  });
  return numbers;
}

/** Grey runs from the least value to the greatest. A colour runs from 0 to 1, or to 255 in bytes. */
function asPicture(contents: Contents, title: string): Uint8Array {
  const [height, width, channels = 1, ...more] = contents.shape;
  check(
    width * height > 0 && more.length === 0 && [1, 3, 4].includes(channels),
    `${title} has the shape ${contents.shape.join('x')}, but a picture needs HEIGHTxWIDTH, with 3 or 4 values for each colour pixel`,
  );
  const numbers = numbersOf(contents);
  const finite = numbers.filter(Number.isFinite);
  const [least, most] =
    channels === 1
      ? [Math.min, Math.max].map((pick) => finite.reduce((x, y) => pick(x, y), finite[0]))
      : [0, contents.format === U8 ? 255 : 1];
  const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++)
    for (let channel = 0; channel < Math.max(channels, 3); channel++)
      pixels[4 * pixel + channel] = (255 * (numbers[pixel * channels + (channel % channels)] - least)) / (most - least);
  return PNG.sync.write({ width, height, data: Buffer.from(pixels.buffer) } as PNG);
}

/** The file's ending gives its form. Any other than .npy and .png gets the bytes. */
export function fileFor(path: string, contents: Contents, title: string): Uint8Array {
  return isNpy(path)
    ? formatNpy(asArray(contents))
    : /\.png$/i.test(path)
      ? asPicture(contents, title)
      : contents.bytes;
}
