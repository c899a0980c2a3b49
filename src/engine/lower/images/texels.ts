// From whole coordinates to a texel, and the instructions that take such coordinates.
import { U32 } from '../../../base/numeric/formats.js';
import { imageTypeOf } from '../../../job/images/images.js';
import { ImageOperands } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Type } from '../../../spirv/types.js';
import { Descriptor } from '../../image-states.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { signExtend } from '../../math/bits.js';
import { Robust } from '../../robustness.js';
import { guardOf } from '../access.js';
import { numbersOf } from '../data.js';
import type { Lowering, Rule } from '../lowering.js';
import { readNumber } from '../memory.js';
import { type Coordinate, type Extent, Pointer, Space } from '../pointer.js';
import { readTexel, writeTexel } from './codec.js';
import { Image, imageOf, type LevelRecord } from './descriptors.js';
import { type Extras, readExtras } from './operands.js';

export interface TexelPlace {
  readonly level: LevelRecord;
  /** One for each of the image's axes, and then the layer if it has layers. */
  readonly at: readonly Value[];
  readonly sample?: Value;
  /** Whether a sampler has brought the coordinates into the image, so that only a null descriptor can fail. */
  readonly isWrapped?: boolean;
}

/** For each coordinate, which of a level's sizes bounds it. */
const sizeIndices = (image: Image): number[] =>
  [0, 1, 2].filter((axis) => axis < image.axes || (axis === 2 && image.hasLayers));

function coordinatesOf(image: Image, { level, at, sample }: TexelPlace): Coordinate[] {
  const coordinates: Coordinate[] = sizeIndices(image).map((axis, i) => ({ index: at[i], size: level.sizes[axis] }));
  if (!level.index.is(0)) coordinates.push({ noun: 'level', index: level.index, size: image.word(Descriptor.Levels) });
  if (sample) coordinates.push({ noun: 'sample', index: sample, size: image.word(Descriptor.Samples) });
  return coordinates;
}

/** The texels have so many bytes. Vulkan drops a plain write outside an image, so there it `isDropped` and no fault. */
export function texelPointer(l: Lowering, image: Image, place: TexelPlace, bytes: number, isDropped = false): Pointer {
  const { b } = l;
  const { level, at, sample, isWrapped } = place;
  const { source, type, number } = image;
  const extent: Extent = {
    space: Space.Buffer,
    start: 0,
    size: 0,
    buffer: number,
    variable: source?.extent.variable,
    isFixed: !type.isStorage,
  };
  const [x, ...further] = at;
  const pitches = sizeIndices(image)
    .slice(1)
    .map((axis) => (axis === 1 ? level.rowPitch : level.slicePitch));
  const row = further.reduce((sum, index, i) => b.add(sum, b.mul(index, pitches[i])), level.offset);
  const inRow = sample ? b.add(b.mul(x, image.word(Descriptor.Samples)), sample) : x;
  const plain = new Pointer(extent, 0, [[b.add(row, b.mul(inRow, bytes)), 1]]);
  const coordinates = coordinatesOf(image, place);
  // A level that the view lacks has no size.
  const tests = isWrapped
    ? []
    : coordinates.filter(({ noun }) => noun !== 'level').map(({ index, size }) => b.ltU(index, size));
  if (isWrapped || !image.isVetted) tests.push(guardOf(l, plain, bytes));
  const asBuffer = type.isStorage ? Robust.StorageBuffers : Robust.UniformBuffers;
  const coveredBy = type.dimension === 'buffer' ? asBuffer : Robust.Images;
  const texel = { source, coordinates, isInside: tests.reduce(b.and), isDropped, coveredBy };
  return new Pointer({ ...extent, texel }, 0, plain.terms);
}

export function swizzled(l: Lowering, swizzle: string, rgba: readonly Value[]): Value[] {
  return [...swizzle].map((letter) => rgba['rgba'.indexOf(letter)] ?? l.b.number(rgba[0].repr, Number(letter)));
}

/** Integers of any width, as signed words. */
export const wordsOf = (l: Lowering, id: Id, width: number = l.typeOf(id).width): Value[] =>
  numbersOf(l, id).map((value) => l.word(signExtend(l.b, value, width)));

/** Whether an instruction says that the texel's integers are signed, or that they are not. */
export const signednessOf = ({ mask }: Extras): boolean | undefined =>
  mask & ImageOperands.SignExtend ? true : mask & ImageOperands.ZeroExtend ? false : undefined;

function placeOf(l: Lowering, image: Image, coordinate: Id, { lod, offset, sample }: Partial<Extras>): TexelPlace {
  const offsets = offset ? wordsOf(l, offset) : [];
  const at = wordsOf(l, coordinate).slice(0, sizeIndices(image).length);
  return {
    level: image.level(lod ? l.index(lod) : undefined),
    at: at.map((index, axis) => l.b.add(index, offsets[axis] ?? 0)),
    sample: sample && image.type.isMultisampled ? l.index(sample) : undefined,
  };
}

/** For `OpImageFetch` and `OpImageRead`. */
export function fetchTexel(l: Lowering, [id, coordinate, ...rest]: readonly number[]): readonly Value[] {
  const [image, extras] = [imageOf(l, id), readExtras(rest)];
  const place = placeOf(l, image, coordinate, extras);
  return image.states.match(
    ({ format, swizzle }) => format.name + swizzle,
    image.zeros(),
    ({ format, swizzle }) =>
      swizzled(l, swizzle, readTexel(l, texelPointer(l, image, place, format.bytes), format, signednessOf(extras))),
  );
}

export const storeTexel: Rule = (l, { operands: [id, coordinate, texel, ...rest] }) => {
  const { b } = l;
  const [image, extras, { width, isSigned }] = [imageOf(l, id), readExtras(rest), l.typeOf(texel)];
  const place = placeOf(l, image, coordinate, extras);
  const isExtended = image.repr === Repr.I32 && (signednessOf(extras) ?? isSigned);
  const given = numbersOf(l, texel).map((value) =>
    b.convert(isExtended ? signExtend(b, value, width) : value, image.repr),
  );
  const rgba = image.zeros().map((zero, i) => given[i] ?? zero);
  image.states.match(
    ({ format }) => format,
    [],
    ({ format }) => {
      writeTexel(l, texelPointer(l, image, place, format.bytes, image.type.dimension !== 'buffer'), format, rgba);
      return [];
    },
  );
};

/** For an atomic. Vulkan makes its image declare a format. */
export function pointToTexel(l: Lowering, type: Type, [pointer, coordinate, sample]: readonly number[]): Pointer {
  const image = new Image(l, readNumber(l, l.pointer(pointer), U32), imageTypeOf(type));
  const { bytes } = image.type.format ?? l.refuse('an atomic on an image that declares no format');
  return texelPointer(l, image, placeOf(l, image, coordinate, { sample }), bytes);
}
