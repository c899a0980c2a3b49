// Leads between an element of a buffer as people write it, such as `out[3, 7]`, and its bytes.
import { check } from '../../base/checks.js';
import type { TracedElement } from '../options.js';
import type { Given } from './buffers.js';
import { shapeOf, storedOffset } from './images/seen.js';
import { indexText } from './values.js';

/** One index counts all the buffer's numbers in order, and several are those of its shape. A texel needs no channel. */
export function elementAt(
  { givenName, contents, image }: Pick<Given, 'givenName' | 'contents' | 'image'>,
  given: readonly number[],
): TracedElement {
  const { shape, count, bytes } = contents;
  const isTexel = image && given.length > 1 && given.length === shapeOf(image).length && given.length < shape.length;
  const indices = isTexel ? [...given, 0] : given;
  const sizes = indices.length === 1 ? [count] : shape;
  const isInside = indices.length === sizes.length && indices.every((index, axis) => index < sizes[axis]);
  const range = count === 0 ? 'is empty' : `goes from ${indexText(sizes, 0)} to ${indexText(sizes, count - 1)}`;
  check(isInside, `there is no element [${given.join(', ')}] to trace: '${givenName}' ${range}`);
  const wanted = indices.reduce((outer, index, axis) => outer * sizes[axis] + index, 0);
  let byteOffset = 0;
  contents.forEachScalar((_value, _format, i, offset) => {
    if (i === wanted) byteOffset = offset;
  });
  return image ? { data: image.bytes, byteOffset: storedOffset(image, byteOffset) } : { data: bytes, byteOffset };
}

/** The index among all its numbers of the one that starts at this byte. */
export function indexAt({ contents }: Pick<Given, 'contents'>, byteOffset: number): number {
  let index = 0;
  contents.forEachScalar((_value, _format, i, offset) => {
    if (offset === byteOffset) index = i;
  });
  return index;
}
