// The instructions on images and samplers.
import { Op } from '../../../spirv/generated/enums.js';
import type { Type } from '../../../spirv/types.js';
import { Descriptor } from '../../image-states.js';
import { isFloat, type Value } from '../../ir/nodes.js';
import { compose } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import type { Data } from '../pointer.js';
import { asResult } from '../pointers.js';
import { formatOf } from '../type-parts.js';
import { derivativeRules } from './derivatives.js';
import { imageOf } from './descriptors.js';
import { readExtras } from './operands.js';
import { Sampling } from './sampling.js';
import { fetchTexel, pointToTexel, storeTexel } from './texels.js';

/** Gives at least as many numbers as its result has, each of 32 bits or more. */
type Reader = (l: Lowering, operands: readonly number[]) => readonly Value[];

function asType(l: Lowering, type: Type, values: readonly Value[]): Data {
  const converted = (value: Value): Value =>
    isFloat(value.repr) ? l.floats.round(formatOf(type), value) : asResult(l, type, value, type.isSigned);
  return compose(l, type, values.slice(0, type.count).map(converted));
}

const reading =
  (read: Reader): Rule =>
  (l, { type, operands }) =>
    asType(l, type, read(l, operands));

/** Every texel is resident, so the code that says so can be anything. */
const sparse =
  (read: Reader): Rule =>
  (l, { type, operands }) => [asResult(l, type.members[0], l.b.i32(0)), asType(l, type.members[1], read(l, operands))];

function sample(isProjected: boolean, compares: boolean): Reader {
  return (l, [sampledImage, coordinate, ...rest]) => {
    const reference = compares ? rest.shift() : undefined;
    return new Sampling(l, { sampledImage, coordinate, reference, isProjected, extras: readExtras(rest) }).sample();
  };
}

const gather: Reader = (l, [sampledImage, coordinate, component, ...rest]) =>
  new Sampling(l, { sampledImage, coordinate, extras: readExtras(rest) }).gather(l.index(component));

const gatherCompared: Reader = (l, [sampledImage, coordinate, reference, ...rest]) =>
  new Sampling(l, { sampledImage, coordinate, reference, extras: readExtras(rest) }).gather(l.b.i32(0));

const querySize: Reader = (l, [id, lod]) => {
  const image = imageOf(l, id);
  const { sizes } = image.level(lod ? l.index(lod) : undefined);
  return [...sizes.slice(0, image.axes), l.b.divU(sizes[2], image.type.dimension === 'cube' ? 6 : 1)];
};

const queryLod: Reader = (l, [sampledImage, coordinate]) =>
  new Sampling(l, { sampledImage, coordinate, extras: readExtras([]) }).queryLod();

// biome-ignore format: a table
const readers = (): (readonly [plain: Op, sparse: Op, Reader])[] => [
  [Op.ImageFetch, Op.ImageSparseFetch, fetchTexel],
  [Op.ImageRead, Op.ImageSparseRead, fetchTexel],
  [Op.ImageGather, Op.ImageSparseGather, gather],
  [Op.ImageDrefGather, Op.ImageSparseDrefGather, gatherCompared],
  [Op.ImageSampleImplicitLod, Op.ImageSparseSampleImplicitLod, sample(false, false)],
  [Op.ImageSampleExplicitLod, Op.ImageSparseSampleExplicitLod, sample(false, false)],
  [Op.ImageSampleDrefImplicitLod, Op.ImageSparseSampleDrefImplicitLod, sample(false, true)],
  [Op.ImageSampleDrefExplicitLod, Op.ImageSparseSampleDrefExplicitLod, sample(false, true)],
  [Op.ImageSampleProjImplicitLod, Op.ImageSparseSampleProjImplicitLod, sample(true, false)],
  [Op.ImageSampleProjExplicitLod, Op.ImageSparseSampleProjExplicitLod, sample(true, false)],
  [Op.ImageSampleProjDrefImplicitLod, Op.ImageSparseSampleProjDrefImplicitLod, sample(true, true)],
  [Op.ImageSampleProjDrefExplicitLod, Op.ImageSparseSampleProjDrefExplicitLod, sample(true, true)],
];

export const imageRules = (): Rules =>
  ({
    ...Object.fromEntries(
      readers().flatMap(([plain, withResidency, read]) => [
        [plain, reading(read)],
        [withResidency, sparse(read)],
      ]),
    ),
    ...derivativeRules(),
    [Op.SampledImage]: (l, { operands }) => operands.flatMap((id) => l.get(id) as Value[]),
    [Op.Image]: (l, { operands }) => (l.get(operands[0]) as Value[]).slice(0, 1),
    [Op.ImageWrite]: storeTexel,
    [Op.ImageTexelPointer]: (l, { operands }) => pointToTexel(l, l.typeOf(operands[0]).element, operands),
    [Op.UntypedImageTexelPointerEXT]: (l, { operands: [type, ...rest] }) =>
      pointToTexel(l, l.unit.types.get(type), rest),
    [Op.ImageSparseTexelsResident]: ({ b }) => b.bool(true),
    [Op.ImageQuerySize]: reading(querySize),
    [Op.ImageQuerySizeLod]: reading(querySize),
    [Op.ImageQueryLod]: reading(queryLod),
    [Op.ImageQueryLevels]: reading((l, [id]) => [imageOf(l, id).word(Descriptor.Levels)]),
    [Op.ImageQuerySamples]: reading((l, [id]) => [imageOf(l, id).word(Descriptor.Samples)]),
  }) satisfies Rules;
