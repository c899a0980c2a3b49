// Sampling, loading and storing texels. SPIR-V has one instruction with optional operands, and a coordinate that includes
// the layer. WGSL has a function for each combination that it allows, and takes the layer on its own.
import { BuiltIn, Dim, ImageOperands, Op } from '../../../generated/enums.js';
import type { Id } from '../../../module.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import { range } from '../../../rule-table.js';
import {
  binary,
  builtin,
  construct,
  convert,
  leading,
  literal,
  numbersOf,
  partOf,
  partsOf,
  signed,
  uint,
  zero,
} from '../../tree/expressions.js';
import type { Expression } from '../../tree/nodes.js';
import { F32, I32, U32, VOID, vectorOf, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';

/** The optional operands in the order in which they come, with how many ids each has. */
const OPTIONS = [
  ['bias', ImageOperands.Bias, 1],
  ['level', ImageOperands.Lod, 1],
  ['gradients', ImageOperands.Grad, 2],
  ['offset', ImageOperands.ConstOffset, 1],
  ['offset', ImageOperands.Offset, 1],
  ['offsets', ImageOperands.ConstOffsets, 1],
  ['sample', ImageOperands.Sample, 1],
  ['leastLevel', ImageOperands.MinLod, 1],
] as const;

type Options = Partial<Record<(typeof OPTIONS)[number][0], Expression[]>>;

function optionsOf(body: Body, [mask = 0, ...ids]: readonly number[]): Options {
  if (mask & ImageOperands.Offsets) refuse('the offsets of a gather must be constants in WGSL');
  const options: Options = {};
  for (const [name, flag, count] of OPTIONS) if (mask & flag) options[name] = ids.splice(0, count).map(body.value);
  if (options.leastLevel && options.leastLevel[0].number !== 0)
    refuse('WGSL cannot clamp the level of a sample; set lodMinClamp on the sampler');
  return options;
}

class Texture {
  readonly texture: Expression;
  readonly sampler: Expression;
  readonly dim: Dim;
  readonly isArrayed: boolean;
  readonly isDepth: boolean;
  readonly isStorage: boolean;
  /** What WGSL gives for a texel, unless it is a depth. */
  readonly texel: WgslType;
  /** How many coordinates there are before the layer. */
  readonly axes: number;

  constructor(body: Body, id: Id) {
    const type = body.typeOf(id);
    const image = type.opcode === Op.TypeSampledImage ? type.element : type;
    const { texture, sampler } = body.handle(id);
    [this.texture, this.sampler] = [texture as Expression, sampler as Expression];
    const { name } = this.texture.type;
    this.dim = image.instruction.operands[1];
    this.isArrayed = name.includes('_array');
    this.isDepth = name.startsWith('texture_depth');
    this.isStorage = name.startsWith('texture_storage');
    this.texel = vectorOf(body.reader.types.of(image.element), 4);
    this.axes = name.includes('_1d') ? 1 : name.includes('_2d') ? 2 : 3;
  }

  /** The position, and then the layer if there is one. */
  split(coordinate: Expression): Expression[] {
    const position = leading(coordinate, this.axes);
    if (!this.isArrayed) return [position];
    const layer = partOf(coordinate, this.axes);
    if (layer.type.isInteger) return [position, layer];
    return [
      position,
      layer.number === undefined
        ? signed(builtin('round', F32, [layer]))
        : literal(I32, Math.max(0, Math.min(Math.round(layer.number), 2 ** 30))),
    ];
  }

  /** Calls a function that gives a texel, and gives that as SPIR-V would. */
  read(name: string, type: WgslType, operands: readonly Expression[]): Expression {
    const result = builtin(name, this.isDepth ? F32 : this.texel, operands);
    const texel =
      this.isDepth && type.count > 1 ? construct(this.texel, [result, zero(F32), zero(F32), literal(F32, 1)]) : result;
    return convert(leading(texel, type.count), type.scalar);
  }
}

function constantOffset({ axes, dim }: Texture, offset: Expression | undefined): Expression[] {
  if (!offset) return [];
  const numbers = numbersOf(signed(offset)) ?? refuse('the offset of a sample must be a constant in WGSL', true);
  if (numbers.every((number) => number === 0)) return [];
  if (axes === 1 || dim === Dim.Cube) refuse('WGSL cannot sample a 1D texture with an offset');
  if (numbers.some((number) => number < -8 || number > 7))
    refuse('the offset of a sample must be from -8 to 7 in WGSL');
  return [signed(offset)];
}

/** The name of the function, and the arguments that choose the level. */
function samplingOf(
  { isDepth, axes }: Texture,
  { bias, level, gradients }: Options,
  isCompared: boolean,
): [string, ...Expression[]] {
  const isFirstLevel =
    level?.[0].number === 0 || gradients?.every((gradient) => numbersOf(gradient)?.every((number) => number === 0));
  if (isCompared) {
    if (bias || ((level || gradients) && !isFirstLevel))
      refuse('WGSL compares depths only at the usual level or at level 0');
    return [isFirstLevel ? 'textureSampleCompareLevel' : 'textureSampleCompare'];
  }
  // In WebGPU, a 1D texture has only one level.
  if (axes === 1) return level || gradients ? ['textureSampleLevel', zero(F32)] : ['textureSample'];
  if (isDepth && (bias || gradients)) refuse('WGSL cannot sample a depth texture with a bias or with gradients');
  if (level) return ['textureSampleLevel', isDepth ? signed(builtin('round', F32, level)) : level[0]];
  return bias ? ['textureSampleBias', ...bias] : gradients ? ['textureSampleGrad', ...gradients] : ['textureSample'];
}

function sample(isCompared: boolean, isProjective: boolean): Rule {
  return (body, { operands: [id, coordinateId, ...rest] }, type) => {
    const texture = new Texture(body, id);
    if (texture.texel.isInteger) refuse('WGSL cannot sample a texture of integers; fetch its texels');
    let coordinate = convert(body.value(coordinateId), F32);
    let depth = isCompared ? [body.value(rest.shift() as Id)] : [];
    if (isProjective) {
      const divisor = partOf(coordinate, texture.axes);
      coordinate = binary('/', leading(coordinate, texture.axes), divisor);
      depth = depth.map((value) => binary('/', value, divisor));
    }
    const options = optionsOf(body, rest);
    const [name, ...level] = samplingOf(texture, options, isCompared);
    const offset = constantOffset(texture, options.offset?.[0]);
    return texture.read(name, type, [
      texture.texture,
      texture.sampler,
      ...texture.split(coordinate),
      ...depth,
      ...level,
      ...offset,
    ]);
  };
}

const gather: Rule = (body, { opcode, operands: [id, coordinate, third, ...rest] }, type) => {
  const texture = new Texture(body, id);
  const { offset, offsets, bias, level } = optionsOf(body, rest);
  if (bias || level) refuse('WGSL gathers only from level 0');
  const given = body.value(third);
  const place = [texture.texture, texture.sampler, ...texture.split(body.value(coordinate))];
  const isCompared = opcode === Op.ImageDrefGather;
  if (!isCompared && !([0, 1, 2, 3] as unknown[]).includes(given.number))
    refuse('the component of a gather must be a constant from 0 to 3');
  const at = (shift: Expression | undefined): Expression => {
    const operands = isCompared ? [...place, given] : texture.isDepth ? place : [given, ...place];
    return builtin(isCompared ? 'textureGatherCompare' : 'textureGather', texture.texel, [
      ...operands,
      ...constantOffset(texture, shift),
    ]);
  };
  if (!offsets) return convert(at(offset?.[0]), type.scalar);
  // Each of the four offsets picks the texel at its own corner.
  const list = offsets[0].variable?.initialiser ?? offsets[0];
  return convert(
    construct(
      texture.texel,
      partsOf(list).map((shift) => partOf(at(shift), 3)),
    ),
    type.scalar,
  );
};

const loadTexel: Rule = (body, { operands: [id, coordinateId, ...rest] }, type) => {
  const texture = new Texture(body, id);
  const { offset, level, sample: index } = optionsOf(body, rest);
  let [position, ...layer] = texture.split(body.value(coordinateId));
  if (texture.dim === Dim.SubpassData) position = signed(leading(body.builtInInput(BuiltIn.FragCoord), 2));
  if (offset) position = binary('+', signed(position), signed(offset[0]));
  if (texture.isStorage && level) refuse('a storage texture in WebGPU has only one level');
  const last = texture.isStorage ? [] : (index ?? level ?? [zero(I32)]);
  return texture.read('textureLoad', type, [texture.texture, position, ...layer, ...last]);
};

const storeTexel: Rule = (body, { operands: [id, coordinate, texelId, ...rest] }) => {
  const texture = new Texture(body, id);
  if (optionsOf(body, rest).level) refuse('a storage texture in WebGPU has only one level');
  const { scalar } = texture.texel;
  const given = convert(body.value(texelId), scalar);
  const texel =
    given.type.count === 4
      ? given
      : construct(texture.texel, [given, ...Array(4 - given.type.count).fill(zero(scalar))]);
  return body.evaluate(
    builtin('textureStore', VOID, [texture.texture, ...texture.split(body.value(coordinate)), texel]),
  );
};

const size: Rule = (body, { operands: [id, level] }, type) => {
  const { texture, axes, dim, isStorage } = new Texture(body, id);
  const lengths = vectorOf(U32, dim === Dim.Cube ? 2 : axes);
  const dimensions = builtin(
    'textureDimensions',
    lengths,
    level && !isStorage ? [texture, body.value(level)] : [texture],
  );
  if (lengths.count === type.count) return dimensions;
  const layers = builtin('textureNumLayers', U32, [texture]);
  return construct(type.of(U32), [dimensions, isStorage && dim === Dim.Cube ? binary('/', layers, uint(6)) : layers]);
};

const query =
  (name: string): Rule =>
  (body, { operands }) => {
    const { texture, isStorage } = new Texture(body, operands[0]);
    return isStorage ? uint(1) : builtin(name, U32, [texture]);
  };

const combine: Rule = (body, { result, operands: [image, sampler] }) => {
  body.handles.set(result, {
    texture: body.handle(image).texture,
    sampler: sampler ? body.handle(sampler).sampler : undefined,
  });
};

// biome-ignore format: a table
export const textureRules = (): RuleRows => [
  [combine, Op.SampledImage, Op.Image],
  [sample(false, false), Op.ImageSampleImplicitLod, Op.ImageSampleExplicitLod],
  [sample(true, false), Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod],
  [sample(false, true), Op.ImageSampleProjImplicitLod, Op.ImageSampleProjExplicitLod],
  [sample(true, true), Op.ImageSampleProjDrefImplicitLod, Op.ImageSampleProjDrefExplicitLod],
  [gather, Op.ImageGather, Op.ImageDrefGather],
  [loadTexel, Op.ImageFetch, Op.ImageRead],
  [storeTexel, Op.ImageWrite],
  [size, Op.ImageQuerySize, Op.ImageQuerySizeLod],
  [() => refuse('WebGPU has no sparse textures'), ...range(Op.ImageSparseSampleImplicitLod, Op.ImageSparseTexelsResident), Op.ImageSparseRead],
  [query('textureNumLevels'), Op.ImageQueryLevels],
  [query('textureNumSamples'), Op.ImageQuerySamples],
  [() => refuse('WGSL cannot ask which level a sample would use; work it out from dpdx and dpdy'), Op.ImageQueryLod],
];
