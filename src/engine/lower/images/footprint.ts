// The texels around a point in one level: how a sampler wraps their coordinates, and what each of them gives.
import type { AddressMode } from '../../../job/images/samplers.js';
import { COMPARISONS } from '../../../job/images/samplers.js';
import { Descriptor, type ImageState } from '../../image-states.js';
import type { Builder } from '../../ir/builder.js';
import { Code } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import type { Lowering } from '../lowering.js';
import { readTexel } from './codec.js';
import { acrossEdges } from './cubes.js';
import type { Image, LevelRecord, Sampler } from './descriptors.js';
import { swizzled, texelPointer } from './texels.js';

/** What an instruction asks of a sampled image, in any level. */
export interface Lookup {
  readonly image: Image;
  readonly sampler: Sampler;
  /** A float for each of the image's axes. For a cube they are those on the face. */
  readonly point: readonly Value[];
  /** For a cube, that of its first face. */
  readonly layer: Value | undefined;
  readonly face: Value | undefined;
  /** What depths are compared with. */
  readonly reference: Value | undefined;
  readonly isSigned: boolean | undefined;
}

export type Texel = readonly Value[];

/** Coordinates are kept within this, so that sums of them cannot wrap. */
const FAR = 2 ** 29;

/** No target divides vectors of integers. Floats give the same quotient wherever they can tell texels apart. */
function modulo(b: Builder, index: Value, size: Value): Value {
  const quotient = b.div(b.add(b.convert(index, Repr.F32), 0.5), b.convert(size, Repr.F32));
  return b.sub(index, b.mul(b.convert(b.unary(Code.Floor, quotient), Repr.I32), size));
}

const mirror = (b: Builder, index: Value): Value => b.xor(index, b.shr(index, 31));

/** All modes end with a clamp, which is not here. */
function wrap(b: Builder, mode: AddressMode, index: Value, size: Value): Value {
  // biome-ignore format: a table
  switch (mode) {
    case 'repeat': return modulo(b, index, size);
    case 'mirror-repeat': return mirror(b, b.sub(modulo(b, b.add(index, size), b.shl(size, 1)), size));
    case 'mirror-clamp-to-edge': return mirror(b, index);
    default: return index;
  }
}

export class Footprint {
  private readonly b: Builder;

  constructor(
    private readonly l: Lowering,
    private readonly lookup: Lookup,
    private readonly level: LevelRecord,
  ) {
    this.b = l.b;
  }

  /** Along each axis: the texel that holds the point once it has moved back by `shift` texels, and how far in it is. */
  locate(shift: number, offsets: readonly Value[]): { first: Value[]; fractions: Value[] } {
    const { b, lookup, level } = this;
    const isInTexels = lookup.sampler.states.test((state) => state.unnormalizedCoordinates);
    const scaled = lookup.point.map((coordinate, axis) => {
      const inTexels = b.select(isInTexels, coordinate, b.mul(coordinate, b.convert(level.sizes[axis], Repr.F32)));
      return b.min(b.max(-FAR, shift === 0 ? inTexels : b.sub(inTexels, shift)), FAR);
    });
    const floors = scaled.map((value) => b.unary(Code.Floor, value));
    return {
      first: floors.map((floor, axis) => b.add(b.convert(floor, Repr.I32), offsets[axis] ?? 0)),
      fractions: scaled.map((value, axis) => b.sub(value, floors[axis])),
    };
  }

  /** The bits of a comparison's number in Vulkan say whether it holds for less, for equal and for greater. */
  private compared(depth: Value, given: Value, { format }: ImageState): Value {
    const { b } = this;
    const reference = format.channels[0]?.coding === 'unorm' ? b.clamp(given, 0, 1) : given;
    const [isLess, isEqual, isGreater] = [b.lt(reference, depth), b.eq(reference, depth), b.lt(depth, reference)];
    const wants = (bit: number): Value =>
      this.lookup.sampler.states.test(({ compare }) => (COMPARISONS.indexOf(compare) & bit) !== 0);
    const passes = b.or(b.or(b.and(isLess, wants(1)), b.and(isEqual, wants(2))), b.and(isGreater, wants(4)));
    return b.select(passes, b.number(Repr.F32, 1), 0);
  }

  private border(channel: number): Value {
    const { image, sampler } = this.lookup;
    if (image.repr === Repr.F32) return sampler.word(Descriptor.Border + channel, Repr.F32);
    return this.b.convert(sampler.word(Descriptor.IntegerBorder + channel), image.repr);
  }

  private read(at: readonly Value[], isBorder: Value): Texel {
    const { l, b, level } = this;
    const { image, reference, isSigned } = this.lookup;
    const build = (state: ImageState): Value[] => {
      const { format, swizzle } = state;
      const pointer = texelPointer(l, image, { level, at, isWrapped: true }, format.bytes);
      const rgba = readTexel(l, pointer, format, isSigned).map((value, i) =>
        format.channels[i] ? b.select(isBorder, this.border(i), value) : value,
      );
      if (reference) rgba[0] = this.compared(rgba[0], reference, state);
      return swizzled(l, swizzle, rgba);
    };
    return image.states.match(({ format, swizzle }) => format.name + swizzle, image.zeros(), build);
  }

  /** The texel at whole coordinates, which may be outside the level. A cube's are clamped to its face. */
  one(place: readonly Value[]): Texel {
    const { b, level } = this;
    const { sampler, layer, face } = this.lookup;
    const at = place.map((index, axis) => {
      const size = level.sizes[axis];
      const [wrapped] = face
        ? [index]
        : sampler.states.match(
            ({ addressModes }) => addressModes[axis],
            [index],
            ({ addressModes }) => [wrap(b, addressModes[axis], index, size)],
          );
      return b.clamp(wrapped, 0, b.sub(size, 1));
    });
    const isBeyond = (index: Value, axis: number): Value =>
      b.and(
        b.not(b.ltU(index, level.sizes[axis])),
        sampler.states.test(({ addressModes }) => !face && addressModes[axis] === 'clamp-to-border'),
      );
    return this.read(layer ? [...at, b.add(layer, face ?? 0)] : at, place.map(isBeyond).reduce(b.or));
  }

  /** The corners of the box of texels that starts at `first`. Bit `i` of an index is the step along axis `i`. */
  box(first: readonly Value[]): Texel[] {
    const { b, lookup } = this;
    const places = Array.from({ length: 2 ** first.length }, (_, corner) =>
      first.map((index, axis) => b.add(index, (corner >> axis) & 1)),
    );
    return lookup.face ? this.seamless(places, lookup.face) : places.map((place) => this.one(place));
  }

  /** At a cube's corner the fourth texel is the mean of the three that are there. */
  private seamless(places: readonly Value[][], face: Value): Texel[] {
    const { b, lookup, level } = this;
    const found = places.map((place) => acrossEdges(b, face, place, level.sizes[0]));
    const texels = found.map(({ at: [x, y, own] }) =>
      this.read([x, y, b.add(lookup.layer as Value, own)], b.bool(false)),
    );
    if (lookup.image.repr !== Repr.F32) return texels;
    return texels.map((texel, corner) => {
      const [first, second, third] = texels.filter((_, other) => other !== corner);
      // Written as a correction to the first, so that three equal values give that value.
      const mean = (i: number): Value =>
        b.add(first[i], b.div(b.add(b.sub(second[i], first[i]), b.sub(third[i], first[i])), 3));
      return texel.map((value, i) => (value.isConstant ? value : b.select(found[corner].isCorner, mean(i), value)));
    });
  }
}
