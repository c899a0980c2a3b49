// A buffer after the dispatch, as a file.
import { PNG } from 'pngjs';
import { check } from '../../base/checks.js';
import type { Contents } from '../../buffers/contents.js';
import { pictureOf } from '../../buffers/values.js';
import { F32, F64 } from '../../numeric/formats.js';
import { bytesOfFormat, storeScalar } from '../../numeric/memory.js';
import { convertScalar } from '../../numeric/scalar.js';
import { isNpy } from './files.js';
import { formatNpy, hasDtype, type NumberArray } from './npy.js';

/** A format that NumPy lacks becomes f32, and a mixture f64. */
function asArray(contents: Contents): NumberArray {
  const { shape, count } = contents;
  const format = contents.format ? (hasDtype(contents.format) ? contents.format : F32) : F64;
  const size = bytesOfFormat(format);
  const view = new DataView(new ArrayBuffer(count * size));
  contents.forEachScalar((value, from, i) => storeScalar(view, i * size, format, convertScalar(from, format, value)));
  return { format, shape, bytes: new Uint8Array(view.buffer) };
}

function asPng(contents: Contents, title: string): Uint8Array {
  const picture = pictureOf(contents);
  check(
    picture !== undefined,
    `${title} has the shape ${contents.shape.join('x')}, but a picture needs HEIGHTxWIDTH, with 3 or 4 values for each colour pixel`,
  );
  const { width, height, pixels } = picture;
  return PNG.sync.write({ width, height, data: Buffer.from(pixels.buffer) } as PNG);
}

/** The file's ending gives its form. Any other than .npy and .png gets the bytes. */
export function fileFor(path: string, contents: Contents, title: string): Uint8Array {
  return isNpy(path) ? formatNpy(asArray(contents)) : /\.png$/i.test(path) ? asPng(contents, title) : contents.bytes;
}
