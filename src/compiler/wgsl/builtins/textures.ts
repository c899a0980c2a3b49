import { Capability, Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { CLAMPED_TEXEL } from '../../../spirv/wgsl-notes.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { construct, extract, swizzle } from '../../semantics/operations.js';
import { type Expression, Kind, Operation, once, Word } from '../../semantics/tree.js';
import { F32, I32, isSigned, reshaped, type Type, TypeKind, U32, VOID, vectorOf } from '../../semantics/types.js';
import { unsignedMin } from '../check/access.js';
import type { Builtin, Site } from '../check/builtin.js';
import { Stage } from '../check/context.js';
import { Demand } from '../check/demands.js';
import { Flavour, TEXEL_FORMATS } from '../check/texture-types.js';
import { Mode } from '../check/types.js';
import type { Builtins } from './define.js';
import { clamp } from './numeric.js';
import { type Operands, type Parameter, type TextureArgument, texelType, textureBuiltin } from './texture-calls.js';

const QUERIES = { capabilities: [Capability.ImageQuery] };

const isDepth = ({ flavour }: TextureArgument): boolean => flavour === Flavour.Depth;
const hasLevels = (t: TextureArgument): boolean => t.flavour <= Flavour.Depth && !t.isMultisampled;
const isFilterable = (t: TextureArgument): boolean => hasLevels(t) && t.type.element === F32;
const hasGradients = (t: TextureArgument): boolean => isFilterable(t) && !isDepth(t) && t.dim !== Dim._1D;
const isPlane = ({ dim }: TextureArgument): boolean => dim === Dim._2D || dim === Dim.Cube;

/** The size of a level, and then the number of layers. */
function querySize(texture: Expression, t: TextureArgument, level: Expression = uint(0)): Expression {
  const type = vectorOf(U32, Math.min(t.axes, isPlane(t) ? 2 : 3) + Number(t.isArrayed));
  const takesLevel = t.flavour !== Flavour.Storage && !t.isMultisampled;
  return new Operation(
    type,
    takesLevel ? Op.ImageQuerySizeLod : Op.ImageQuerySize,
    takesLevel ? [texture, level] : [texture],
  ).needing(QUERIES);
}

const queryCount = (opcode: Op, texture: Expression): Expression =>
  new Operation(U32, opcode, [texture]).needing(QUERIES);

/** An integer, or several, kept below a count if indices are clamped. */
function below({ context }: Site, index: Expression, count: Expression): Expression {
  const unsigned = convert(index, reshaped(index.type, U32));
  if (!context.options.clampIndices) return unsigned;
  const clamped = unsignedMin(unsigned, componentwise(Operator.Subtract, count, uint(1)));
  if (clamped.kind === Kind.Operation) clamped.name = CLAMPED_TEXEL;
  return once(clamped);
}

function withLayer({ coords, layer }: Operands, scalar: Type): Expression {
  const position = convert(coords, reshaped(coords.type, scalar));
  return layer
    ? construct(vectorOf(scalar, coords.type.length + 1), [once(position), convert(layer, scalar)])
    : position;
}

/** The mask and its operands, from pairs in the order of their bits. */
function imageOperands(...pairs: (readonly [ImageOperands, ...(Expression | undefined)[]])[]): Expression[] {
  const given = pairs.filter((pair) => !pair.includes(undefined));
  return given.length === 0
    ? []
    : [
        new Word(given.reduce((mask, [bit]) => mask | bit, 0)),
        ...given.flatMap(([, ...operands]) => operands as Expression[]),
      ];
}

function sample(opcode: Op, operands: Operands, t: TextureArgument, { context, call }: Site): Expression {
  const { texture, sampler, bias, level, depth, ddx, ddy, offset, component } = operands;
  if (opcode === Op.ImageSampleImplicitLod || opcode === Op.ImageSampleDrefImplicitLod) {
    context.onlyIn(Stage.Fragment, call, `'${call.callee.text}'`);
    context.demands.set(call, Demand.ofDerivative(context));
  }
  const isGather = opcode === Op.ImageGather || opcode === Op.ImageDrefGather;
  const joined = new Operation(context.types.parameterised(TypeKind.SampledImage, t.type, []), Op.SampledImage, [
    texture,
    sampler as Expression,
  ]);
  const third = depth ?? (isGather ? (component ?? uint(0)) : undefined);
  const extras = imageOperands(
    [ImageOperands.Bias, bias && clamp(bias, filled(F32, -16), filled(F32, 15.99))],
    [ImageOperands.Lod, level && convert(level, F32)],
    [ImageOperands.Grad, ddx, ddy],
    [ImageOperands.ConstOffset, offset],
  );
  const texel = new Operation(depth && !isGather ? F32 : texelType(t), opcode, [
    joined,
    withLayer(operands, F32),
    ...(third ? [third] : []),
    ...extras,
  ]);
  return isDepth(t) && !depth && !isGather ? extract(texel, 0) : texel;
}

/** `extras` come after the coordinates and the layer. False stands for a texture that the builtin does not take. */
function sampling(
  opcode: Op,
  extras: (t: TextureArgument) => readonly Parameter[] | false,
  implied: Partial<Operands> = {},
): Builtin {
  return textureBuiltin({
    parameters: (t, { context }) => {
      const own = extras(t);
      if (!own) return false;
      const sampler = context.types.parameterised(TypeKind.Sampler, VOID, [
        uint(Number(own.some(([role]) => role === 'depth'))),
      ]);
      return [
        opcode === Op.ImageGather && !isDepth(t) && ['component', 1],
        ['texture', t.type],
        ['sampler', sampler],
        ['coords', vectorOf(F32, t.axes)],
        t.isArrayed && ['layer', 1],
        ...own,
        (t.dim === Dim._2D || t.dim === Dim._3D) && ['offset', vectorOf(I32, t.axes), 'optional'],
      ];
    },
    lower: (operands, t, site) => sample(opcode, { ...implied, ...operands }, t, site),
  });
}

const clampToEdge = textureBuiltin({
  parameters: (t, { context }) =>
    t.dim === Dim._2D &&
    !t.isArrayed &&
    (t.flavour === Flavour.External || hasGradients(t)) && [
      ['texture', t.type],
      ['sampler', context.types.parameterised(TypeKind.Sampler, VOID, [uint(0)])],
      ['coords', vectorOf(F32, 2)],
    ],
  lower: (operands, t, site) => {
    const { type } = operands.coords;
    const half = once(componentwise(Operator.Divide, filled(type, 0.5), convert(querySize(operands.texture, t), type)));
    const coords = clamp(operands.coords, half, componentwise(Operator.Subtract, filled(type, 1), half));
    return sample(Op.ImageSampleExplicitLod, { ...operands, coords, level: filled(F32, 0) }, t, site);
  },
});

function storageAccess(
  opcode: Op,
  type: Type,
  operands: readonly Expression[],
  t: TextureArgument,
  { context }: Site,
): Expression {
  const isShared = t.mode === Mode.ReadWrite && context.features.vulkanMemoryModel;
  const access = new Operation(type, opcode, [
    ...operands,
    ...(isShared ? [new Word(ImageOperands.NonPrivateTexel)] : []),
  ]);
  const capability =
    opcode === Op.ImageRead ? Capability.StorageImageReadWithoutFormat : Capability.StorageImageWriteWithoutFormat;
  return access.needing(TEXEL_FORMATS[t.format] === 'bgra8unorm' ? { capabilities: [capability] } : null);
}

const load = textureBuiltin({
  parameters: (t) =>
    t.dim !== Dim.Cube &&
    t.mode !== Mode.Write && [
      ['texture', t.type],
      ['coords', t.axes],
      t.isArrayed && ['layer', 1],
      hasLevels(t) && ['level', 1],
      t.isMultisampled && ['sample', 1],
    ],
  lower: (operands, t, site) => {
    const { texture } = operands;
    const level = operands.level && below(site, operands.level, queryCount(Op.ImageQueryLevels, texture));
    const index = operands.sample && below(site, operands.sample, queryCount(Op.ImageQuerySamples, texture));
    const coords = below(site, withLayer(operands, U32), querySize(texture, t, level));
    if (t.mode === Mode.ReadWrite) site.context.demands.set(site.call, Demand.VARIES);
    if (t.flavour === Flavour.Storage) return storageAccess(Op.ImageRead, texelType(t), [texture, coords], t, site);
    const extras = imageOperands(
      [ImageOperands.Lod, index ? undefined : (level ?? uint(0))],
      [ImageOperands.Sample, index],
    );
    const texel = new Operation(texelType(t), Op.ImageFetch, [texture, coords, ...extras]);
    return isDepth(t) ? extract(texel, 0) : texel;
  },
});

const store = textureBuiltin({
  parameters: (t) =>
    (t.mode & Mode.Write) !== 0 && [
      ['texture', t.type],
      ['coords', t.axes],
      t.isArrayed && ['layer', 1],
      ['value', texelType(t)],
    ],
  lower: (operands, t, site) =>
    storageAccess(
      Op.ImageWrite,
      VOID,
      [operands.texture, withLayer(operands, isSigned(operands.coords.type) ? I32 : U32), operands.value as Expression],
      t,
      site,
    ),
});

const dimensions = textureBuiltin({
  parameters: (t) => [['texture', t.type], hasLevels(t) && ['level', 1, 'optional']],
  lower: ({ texture, level }, t, site) => {
    const size = querySize(texture, t, level && below(site, level, queryCount(Op.ImageQueryLevels, texture)));
    return t.isArrayed ? swizzle(size, [0, 1]) : size;
  },
});

function query(
  isTaken: (t: TextureArgument) => boolean,
  lower: (texture: Expression, t: TextureArgument) => Expression,
): Builtin {
  return textureBuiltin({
    parameters: (t) => isTaken(t) && [['texture', t.type]],
    lower: ({ texture }, t) => lower(texture, t),
  });
}

const comparing = (t: TextureArgument): Parameter[] | false => isDepth(t) && hasLevels(t) && [['depth', F32]];

// biome-ignore format: a table
export const textureBuiltins = (): Builtins => ({
  textureSample: sampling(Op.ImageSampleImplicitLod, (t) => isFilterable(t) && []),
  textureSampleBias: sampling(Op.ImageSampleImplicitLod, (t) => hasGradients(t) && [['bias', F32]]),
  textureSampleLevel: sampling(Op.ImageSampleExplicitLod, (t) => isFilterable(t) && [['level', isDepth(t) ? 1 : F32]]),
  textureSampleGrad: sampling(Op.ImageSampleExplicitLod,
    (t) => hasGradients(t) && [['ddx', vectorOf(F32, t.axes)], ['ddy', vectorOf(F32, t.axes)]]),
  textureSampleCompare: sampling(Op.ImageSampleDrefImplicitLod, comparing),
  textureSampleCompareLevel: sampling(Op.ImageSampleDrefExplicitLod, comparing, { level: filled(F32, 0) }),
  textureSampleBaseClampToEdge: clampToEdge,
  textureGather: sampling(Op.ImageGather, (t) => hasLevels(t) && isPlane(t) && []),
  textureGatherCompare: sampling(Op.ImageDrefGather, comparing),
  textureLoad: load,
  textureStore: store,
  textureDimensions: dimensions,
  textureNumLayers: query((t) => t.isArrayed, (texture, t) => extract(querySize(texture, t), 2)),
  textureNumLevels: query(hasLevels, (texture) => queryCount(Op.ImageQueryLevels, texture)),
  textureNumSamples: query((t) => t.isMultisampled, (texture) => queryCount(Op.ImageQuerySamples, texture)),
});
