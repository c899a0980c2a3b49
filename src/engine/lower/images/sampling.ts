// Sampling, in the steps of Vulkan's chapter on it: projection, the cube's face, the level of detail, and the filters
// within a level and between two. Weights keep all the bits of an f32, and no filter is anisotropic.
import type { Id } from '../../../spirv/module.js';
import { Descriptor } from '../../image-states.js';
import type { Builder } from '../../ir/builder.js';
import { Code } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { signExtend } from '../../math/bits.js';
import { log2 } from '../../math/elementary.js';
import { flatten, numbersOf } from '../data.js';
import type { Lowering } from '../lowering.js';
import { CubeFace } from './cubes.js';
import { gradientsOf } from './derivatives.js';
import { type Image, imageOf, type Sampler, samplerOf } from './descriptors.js';
import { Footprint, type Lookup, type Texel } from './footprint.js';
import type { Extras } from './operands.js';
import { signednessOf, wordsOf } from './texels.js';

/** Vulkan's `maxSamplerLodBias`. */
const MOST_BIAS = 16;

export interface Request {
  readonly sampledImage: Id;
  readonly coordinate: Id;
  readonly reference?: Id;
  readonly isProjected?: boolean;
  readonly extras: Extras;
}

const floatsOf = (l: Lowering, id: Id): Value[] => numbersOf(l, id).map((value) => l.b.convert(value, Repr.F32));

/** A NaN becomes the least. */
const within = (b: Builder, x: Value, least: Value | number, most: Value | number): Value =>
  b.min(b.max(least, x), most);

export class Sampling implements Lookup {
  readonly image: Image;
  readonly sampler: Sampler;
  readonly point: readonly Value[];
  readonly layer: Value | undefined;
  readonly face: Value | undefined;
  readonly reference: Value | undefined;
  readonly isSigned: boolean | undefined;
  private readonly b: Builder;
  private readonly extras: Extras;
  /** The coordinates that have derivatives. A cube's are its direction. */
  private readonly spatial: readonly Value[];
  private readonly cube: CubeFace | undefined;

  constructor(
    private readonly l: Lowering,
    { sampledImage, coordinate, reference, isProjected, extras }: Request,
  ) {
    const { b } = l;
    const image = imageOf(l, sampledImage);
    const isCube = image.type.dimension === 'cube';
    const given = floatsOf(l, coordinate);
    const count = isCube ? 3 : image.axes;
    const project = (value: Value): Value => (isProjected ? b.div(value, given[count]) : value);
    [this.b, this.extras, this.image, this.sampler] = [b, extras, image, samplerOf(l, sampledImage)];
    this.isSigned = signednessOf(extras);
    this.reference = reference ? project(floatsOf(l, reference)[0]) : undefined;
    this.spatial = given.slice(0, count).map(project);
    this.cube = isCube ? new CubeFace(b, this.spatial) : undefined;
    this.face = this.cube?.index;
    this.point = this.cube ? this.onFace(this.cube) : this.spatial;
    this.layer = image.type.isArrayed ? this.layerAt(given[count], isCube ? 6 : 1) : this.cube && b.i32(0);
  }

  private onFace(cube: CubeFace): Value[] {
    const { b } = this;
    const [across, down, out] = cube.project(this.spatial);
    return [across, down].map((value) => b.add(b.mul(b.div(value, out), 0.5), 0.5));
  }

  private layerAt(coordinate: Value, faces: number): Value {
    const { b } = this;
    const last = b.sub(b.divU(this.image.level().sizes[2], faces), 1);
    return b.mul(b.clamp(b.convert(b.unary(Code.Nearest, coordinate), Repr.I32), 0, b.max(last, 0)), faces);
  }

  /** The square of how many texels of the first level one step moves. */
  private stepSquared(gradient: readonly Value[]): Value {
    const { b, cube } = this;
    let steps = gradient;
    if (cube) {
      const [at, change] = [cube.project(this.spatial), cube.project(gradient)];
      const slope = (axis: number): Value => b.sub(change[axis], b.mul(b.div(at[axis], at[2]), change[2]));
      steps = [0, 1].map((axis) => b.mul(b.div(slope(axis), at[2]), 0.5));
    }
    const { sizes } = this.image.level();
    const inTexels = steps.map((step, axis) => b.mul(step, b.convert(sizes[axis], Repr.F32)));
    return inTexels.map((step) => b.mul(step, step)).reduce(b.add);
  }

  /** The level of detail with its bias, before any clamp. */
  private biasedLod(): Value {
    const { l, b } = this;
    const { lod, gradientX, gradientY, bias } = this.extras;
    const own = this.sampler.word(Descriptor.LodBias, Repr.F32);
    const total = b.clamp(bias ? b.add(own, floatsOf(l, bias)[0]) : own, -MOST_BIAS, MOST_BIAS);
    if (lod) return b.add(floatsOf(l, lod)[0], total);
    const gradients =
      gradientX && gradientY ? [floatsOf(l, gradientX), floatsOf(l, gradientY)] : gradientsOf(l, this.spatial);
    const [alongX, alongY] = gradients.map((gradient) => this.stepSquared(gradient));
    return b.add(b.mul(log2(b, b.max(alongX, alongY)), 0.5), total);
  }

  private clampedLod(biased: Value): Value {
    const { l, b, sampler, extras } = this;
    const [least, most] = [Descriptor.LeastLod, Descriptor.MostLod].map((field) => sampler.word(field, Repr.F32));
    return within(b, biased, extras.leastLod ? b.max(least, floatsOf(l, extras.leastLod)[0]) : least, most);
  }

  /** The level to read, with a fraction where the next is mixed in. */
  private levelFor(lod: Value): Value {
    const { b, image } = this;
    const last = b.convert(b.max(b.sub(image.word(Descriptor.Levels), 1), 0), Repr.F32);
    const level = within(b, lod, 0, last);
    const mixes = this.filters('mipmapFilter');
    return b.select(mixes, level, b.sub(b.unary(Code.Ceil, b.add(level, 0.5)), 1));
  }

  private filters(filter: 'magFilter' | 'minFilter' | 'mipmapFilter'): Value {
    return this.sampler.states.test((state) => state[filter] === 'linear' && this.image.repr === Repr.F32);
  }

  /** The second has this weight. One whose weight is zero has no part in the result, even if it is not finite. */
  private mix(first: Texel, second: Texel, weight: Value): Texel {
    const { b, image, sampler } = this;
    const mayBeInfinite = image.states.some(({ format }) => /float$/.test(format.channels[0]?.coding ?? ''));
    const isUnweighted = b.eq(weight, 0);
    const [takesLeast, takesMost] = ['min', 'max'].map((mode) =>
      sampler.states.test(({ reduction }) => reduction === mode),
    );
    return first.map((x, i) => {
      const y = second[i];
      if (x === y) return x;
      // The step from one to the other keeps a flat colour exact, but is no number between two infinities.
      const stepped = b.add(x, b.mul(b.sub(y, x), weight));
      const isInfinite = b.eq(b.abs(x), Infinity);
      const mean = mayBeInfinite ? b.select(isInfinite, b.add(x, y), stepped) : stepped;
      const mixed = b.select(takesLeast, b.min(x, y), b.select(takesMost, b.max(x, y), mean));
      return mixed === stepped ? mixed : b.select(isUnweighted, x, mixed);
    });
  }

  private get offsets(): Value[] {
    return this.extras.offset ? wordsOf(this.l, this.extras.offset) : [];
  }

  private filterLevel(index: Value, isLinear: Value): Texel {
    const { b, image, offsets } = this;
    const footprint = new Footprint(this.l, this, image.level(index));
    const nearest = (): Texel => footprint.one(footprint.locate(0, offsets).first);
    const linear = (): Texel => {
      const { first, fractions } = footprint.locate(0.5, offsets);
      let texels = footprint.box(first);
      for (const fraction of fractions)
        texels = texels.flatMap((texel, i, all) => (i % 2 === 0 ? [this.mix(texel, all[i + 1], fraction)] : []));
      return texels[0];
    };
    return b.choose(isLinear, linear, b.choose(b.not(isLinear), nearest, image.zeros()));
  }

  sample(): Texel {
    const { b, image } = this;
    const hasLevels = image.states.some((state) => state.hasLevels);
    const [magnified, minified] = [this.filters('magFilter'), this.filters('minFilter')];
    if (!hasLevels && magnified === minified) return this.filterLevel(b.i32(0), magnified);
    const lod = this.clampedLod(this.biasedLod());
    const isMinified = b.lt(0, lod);
    const isLinear =
      magnified === minified ? magnified : b.or(b.and(isMinified, minified), b.and(b.not(isMinified), magnified));
    if (!hasLevels) return this.filterLevel(b.i32(0), isLinear);
    const level = this.levelFor(lod);
    const whole = b.unary(Code.Floor, level);
    const [index, weight] = [b.convert(whole, Repr.I32), b.sub(level, whole)];
    const finer = this.filterLevel(index, isLinear);
    const mixes = b.and(b.lt(0, weight), this.filters('mipmapFilter'));
    return b.choose(mixes, () => this.mix(finer, this.filterLevel(b.add(index, 1), minified), weight), finer);
  }

  /** One component of each of four texels. Only an extension of AMD's gathers from any level but the first. */
  gather(component: Value): Value[] {
    const { l, b, image, extras } = this;
    const level = extras.lod || extras.bias ? this.levelFor(this.clampedLod(this.biasedLod())) : undefined;
    const footprint = new Footprint(l, this, image.level(level && b.convert(level, Repr.I32)));
    const { first } = footprint.locate(0.5, this.offsets);
    const pick = (texel: Texel): Value => texel.reduce((found, value, i) => b.select(b.eq(component, i), value, found));
    if (!extras.offsets) {
      const texels = footprint.box(first);
      return [2, 3, 1, 0].map((corner) => pick(texels[corner]));
    }
    const type = l.typeOf(extras.offsets);
    const steps = flatten(l, type, l.get(extras.offsets)).map((step) =>
      l.word(signExtend(b, step, type.element.width)),
    );
    return [0, 2, 4, 6].map((at) => pick(footprint.one(first.map((index, axis) => b.add(index, steps[at + axis])))));
  }

  /** The level that would be read, and the level of detail. */
  queryLod(): Value[] {
    const biased = this.biasedLod();
    return [this.levelFor(this.clampedLod(biased)), biased];
  }
}
