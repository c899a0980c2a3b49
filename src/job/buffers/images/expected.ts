// What an image should end with.
import { check } from '../../../base/checks.js';
import { F32 } from '../../../base/numeric/formats.js';
import { bytesOfView } from '../../buffer.js';
import { Contents, rowOf } from '../contents.js';
import type { TargetBuffer } from '../sources.js';
import { type ImageSupply, isPixels, type LoadedImage, makeImage, readOrigin } from './load.js';
import { parseImageSource } from './request.js';
import { contentsOf, type Pixels, pixelsOf, shapeOf, sizesOf } from './seen.js';

function fractionsOf({ width, height, values }: Pixels): Contents {
  const most = 256 ** values.BYTES_PER_ELEMENT - 1;
  return new Contents(rowOf(F32), bytesOfView(new Float32Array(values).map((value) => value / most)), [
    height,
    width,
    4,
  ]);
}

/**
 * Reads the source now, and gives a function for after the dispatch. A picture is held against the picture that the
 * image would be written as. Other values are first rounded to the image's format.
 */
export function expectImage(
  source: string,
  image: LoadedImage,
  target: TargetBuffer,
  supply: ImageSupply,
): () => [got: Contents, wanted: Contents] {
  const request = parseImageSource(source);
  const file = readOrigin(request, target, supply);
  const checkSize = (own: readonly number[], wanted: readonly number[]): void =>
    check(`${own}` === `${wanted}`, `has the size ${own.join('x')}, but '${source}' has ${wanted.join('x')}`);
  if (isPixels(file)) {
    const { layers, depth, height, width } = sizesOf(image.view);
    checkSize([layers * depth * height, width], [file.height, file.width]);
    const bits = file.values instanceof Uint8Array ? 8 : 16;
    return () => [fractionsOf(pixelsOf(image, image.bytes, bits)), fractionsOf(file)];
  }
  const isFlat = !(file && 'shape' in file && file.shape.length > 1);
  const like = { ...request, format: image.view.format, shape: request.shape ?? (isFlat ? shapeOf(image) : undefined) };
  const wanted = makeImage(like, file, { ...image.type, isDepth: false }, { seed: supply.seed, key: target.key });
  checkSize(shapeOf(image), shapeOf(wanted));
  return () => [contentsOf(image, image.bytes), contentsOf(wanted, wanted.bytes)];
}
