// Fetches and queries, and the family of all functions of textures.

import { Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { filled } from '../../semantics/constants.js';
import type { ImageShape } from '../../semantics/handles.js';
import { construct } from '../../semantics/operations.js';
import { type Expression, Operation } from '../../semantics/tree.js';
import { F16, F32, I32, type Type, TypeKind, vectorOf } from '../../semantics/types.js';
import { fn, type Names } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Gate, Predeclared } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { hasZeroDerivatives } from '../pipeline/derivatives.js';
import {
  axesOf,
  bareImage,
  canBeSparse,
  type Form,
  hasLevels,
  imageFunction,
  Optionals,
  readTexels,
  SPARSE,
  slot,
} from './define.js';
import {
  addOffset,
  CLAMP,
  firstLevel,
  floatArgument,
  GATHER,
  GATHER_LOD,
  requireDerivatives,
  SHADOW_LOD,
  samplingFunctions,
  VARIABLE_OFFSETS,
} from './sampling.js';

const SAMPLERLESS = ['GL_EXT_samplerless_texture_functions'];
export const SAMPLE_COUNTS = ['GL_ARB_shader_texture_image_samples'];
const QUERY_LOD = ['GL_ARB_texture_query_lod', 'GL_EXT_texture_query_lod'];

/** The image of a function that needs no sampler. */
function unsampled(call: BuiltinCall): Expression {
  const [image] = call.args;
  if (image.type.kind === TypeKind.Image) call.require(SAMPLERLESS, `'${call.name}' on ${quoted(image.type)}`);
  return bareImage(image);
}

function fetch(isSparse: boolean, hasOffset: boolean): Predeclared {
  const formsFor = (shape: ImageShape): Form[] => {
    const { dim, isStorage, isDepth, isMultisampled } = shape;
    if (isStorage || isDepth || dim === Dim.Cube || (isSparse && !canBeSparse(shape))) return [];
    if (hasOffset && (isMultisampled || dim === Dim.Buffer)) return [];
    const texel = vectorOf(shape.channel, 4);
    return [
      [
        isSparse ? I32 : texel,
        slot('coordinate', vectorOf(I32, axesOf(shape) + Number(shape.isArrayed))),
        hasLevels(shape) && slot('lod', I32),
        isMultisampled && slot('sample', I32),
        hasOffset && slot('offset', vectorOf(I32, axesOf(shape))),
        isSparse && slot('texel', texel, 'out'),
      ],
    ];
  };
  const lower = (call: BuiltinCall, { dim }: ImageShape): Expression => {
    const optionals = new Optionals(call).add(ImageOperands.Lod, call.named('lod'));
    addOffset(call, optionals, false);
    optionals.add(ImageOperands.Sample, call.named('sample'));
    // A buffer never had a sampler, so it needs no extension to do without one.
    const image = dim === Dim.Buffer ? bareImage(call.args[0]) : unsampled(call);
    return readTexels(call, [Op.ImageFetch, Op.ImageSparseFetch], [image, call.args[1], ...optionals.list()]);
  };
  return imageFunction(formsFor, lower, isSparse ? SPARSE : null);
}

/** What `textureSize` and `imageSize` give. */
export const sizeType = (shape: ImageShape): Type =>
  vectorOf(I32, (shape.dim === Dim.Cube ? 2 : axesOf(shape)) + Number(shape.isArrayed));

function queries(): Names {
  const count = (opcode: Op, applies: (shape: ImageShape) => boolean, gate: Gate): Predeclared =>
    imageFunction(
      (shape) => (!shape.isStorage && applies(shape) ? [[I32]] : []),
      (call) => new Operation(I32, opcode, [unsampled(call)]),
      gate,
    );
  const level = imageFunction(
    (shape, isCombined) =>
      (isCombined && hasLevels(shape) ? [F32, ...(shape.channel === F16 ? [F16] : [])] : []).map((scalar) => [
        vectorOf(F32, 2),
        slot('coordinate', vectorOf(scalar, axesOf(shape))),
      ]),
    (call) => {
      call.require(QUERY_LOD);
      // The computed level is the logarithm of the derivatives.
      if (hasZeroDerivatives(call.context))
        return construct(call.type, [firstLevel(call), filled(F32, Number.NEGATIVE_INFINITY)]);
      requireDerivatives(call, `'${call.name}'`);
      return new Operation(call.type, Op.ImageQueryLod, [
        call.args[0],
        floatArgument(call, 'coordinate') as Expression,
      ]);
    },
  );
  return {
    textureSize: imageFunction(
      (shape) => (shape.isStorage ? [] : [[sizeType(shape), hasLevels(shape) && slot('lod', I32)]]),
      (call, shape) =>
        new Operation(call.type, hasLevels(shape) ? Op.ImageQuerySizeLod : Op.ImageQuerySize, [
          unsampled(call),
          ...call.args.slice(1),
        ]),
    ),
    textureQueryLod: level,
    textureQueryLOD: level,
    textureQueryLevels: count(Op.ImageQueryLevels, hasLevels, ['GL_ARB_texture_query_levels']),
    textureSamples: count(Op.ImageQuerySamples, (shape) => shape.isMultisampled, SAMPLE_COUNTS),
  };
}

export function textures(): Family {
  return {
    title: 'Images',
    extensions: {
      [SAMPLERLESS[0]]: { summary: 'fetches and queries on a texture that has no sampler' },
      [SHADOW_LOD[0]]: { summary: 'a bias or a level for array and cube shadow samplers' },
      [VARIABLE_OFFSETS[0]]: { summary: 'texel offsets that are not constants' },
      [SPARSE[0]]: { summary: 'reads that say whether their texels are resident' },
      [CLAMP[0]]: { summary: 'sampling with a least level of detail' },
      [GATHER_LOD[0]]: { summary: 'gathers with a bias or a level' },
      [GATHER[0]]: { summary: '`textureGather` before version 400', core: [400, 310] },
      [QUERY_LOD[0]]: { summary: '`textureQueryLod` before version 400', core: [400, 0] },
      [QUERY_LOD[1]]: { summary: 'the same in GLSL ES' },
      GL_ARB_texture_query_levels: { summary: '`textureQueryLevels` before version 430', core: [430, 0] },
      [SAMPLE_COUNTS[0]]: { summary: '`textureSamples` and `imageSamples` before version 450', core: [450, 0] },
    },
    names: {
      pattern: /^(?:texture(?:$|[CGLOPQS])|texelFetch|sparseTex)/,
      create: () => ({
        ...samplingFunctions(),
        ...queries(),
        texelFetch: fetch(false, false),
        texelFetchOffset: fetch(false, true),
        sparseTexelFetchARB: fetch(true, false),
        sparseTexelFetchOffsetARB: fetch(true, true),
        sparseTexelsResidentARB: fn(
          'bool (i32)',
          ({ type, args }) => new Operation(type, Op.ImageSparseTexelsResident, args),
          [...SPARSE, ...CLAMP],
        ),
      }),
    },
  };
}
