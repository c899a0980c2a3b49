// Loads, stores and atomics on storage images.

import { Capability, Dim, ImageFormat, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { int, POISON } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type ImageShape, isAttachment, storedChannel } from '../../semantics/handles.js';
import { Address, type Expression, type Needs, Operation } from '../../semantics/tree.js';
import {
  Access,
  F16,
  F32,
  I32,
  I64,
  isFloat,
  type Type,
  TypeKind,
  U32,
  U64,
  VOID,
  vectorOf,
} from '../../semantics/types.js';
import { ATOMICS, type AtomicRecord, atomicOperation } from '../builtins/atomics.js';
import { type Names, overloaded } from '../builtins/define.js';
import { MEMORY_MODEL } from '../builtins/memory-model.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import { accessOfHandle, placeOfHandle } from '../check/handles.js';
import type { Family, Gate, Predeclared } from '../check/records.js';
import type { Slot } from '../check/signatures.js';
import {
  axesOf,
  canBeSparse,
  type Form,
  hasLevels,
  imageFunction,
  Optionals,
  readTexels,
  SPARSE,
  slot,
} from './define.js';
import { SAMPLE_COUNTS, sizeType } from './textures.js';

const LOD = ['GL_AMD_shader_image_load_store_lod'];
const LOD_NEEDS: Needs = { capabilities: [Capability.ImageReadWriteLodAMD] };
const ES_ATOMICS = 'GL_OES_shader_image_atomic';

function storageFunction(
  formsFor: (shape: ImageShape) => readonly Form[],
  use: Use | 0,
  lower: (call: BuiltinCall, shape: ImageShape) => Expression,
  gate: Gate = null,
): Predeclared {
  return imageFunction(
    (shape) => (shape.isStorage && !isAttachment(shape) ? formsFor(shape) : []),
    (call, shape) => {
      const access = accessOfHandle(call.args[0]);
      if (use & Use.Read && access & Access.WriteOnly)
        return call.fail(0, 'this image is writeonly, so it cannot be read');
      if (use & Use.Write && access & Access.ReadOnly)
        return call.fail(0, 'this image is readonly, so it cannot be changed');
      if (use & Use.Write) call.context.sideEffects++;
      return lower(call, shape);
    },
    gate,
  );
}

/** The parameters that pick a texel. The faces of cubes count as layers. */
function position(shape: ImageShape): (Slot | false)[] {
  const length = shape.dim === Dim.Cube ? 3 : axesOf(shape) + Number(shape.isArrayed);
  return [slot('coordinate', vectorOf(I32, length)), shape.isMultisampled && slot('sample', I32)];
}

const optionalsOf = (call: BuiltinCall): Expression[] =>
  new Optionals(call).add(ImageOperands.Lod, call.named('lod')).add(ImageOperands.Sample, call.named('sample')).list();

function load(isSparse: boolean, hasLod: boolean): Predeclared {
  return storageFunction(
    (shape) => {
      if ((isSparse && !canBeSparse(shape)) || (hasLod && !hasLevels(shape))) return [];
      const texel = vectorOf(shape.channel, 4);
      return [
        [
          isSparse ? I32 : texel,
          ...position(shape),
          hasLod && slot('lod', I32),
          isSparse && slot('texel', texel, 'out'),
        ],
      ];
    },
    Use.Read,
    (call) =>
      readTexels(
        call,
        [Op.ImageRead, Op.ImageSparseRead],
        [...call.args.slice(0, 2), ...optionalsOf(call)],
        hasLod ? LOD_NEEDS : null,
      ),
    hasLod ? LOD : isSparse ? SPARSE : null,
  );
}

function store(hasLod: boolean): Predeclared {
  return storageFunction(
    (shape) =>
      hasLod && !hasLevels(shape)
        ? []
        : [[VOID, ...position(shape), hasLod && slot('lod', I32), slot('value', vectorOf(shape.channel, 4))]],
    Use.Write,
    (call) => {
      const value = call.args[call.args.length - 1];
      const operands = [...call.args.slice(0, 2), convert(value, storedChannel(value.type)), ...optionalsOf(call)];
      return new Operation(VOID, Op.ImageWrite, operands).needing(hasLod ? LOD_NEEDS : null);
    },
    hasLod ? LOD : null,
  );
}

/** The one format whose texels are a single value of this type. */
function atomicFormat(type: Type): [ImageFormat, string] {
  // biome-ignore format: a table
  switch (type) {
    case I32: return [ImageFormat.R32i, 'r32i'];
    case U32: return [ImageFormat.R32ui, 'r32ui'];
    case I64: return [ImageFormat.R64i, 'r64i'];
    case U64: return [ImageFormat.R64ui, 'r64ui'];
    case F32: return [ImageFormat.R32f, 'r32f'];
    default: return type.length === 2 ? [ImageFormat.Rg16f, 'rg16f'] : [ImageFormat.Rgba16f, 'rgba16f'];
  }
}

function atomic(record: AtomicRecord, isExplicit: boolean): Predeclared {
  const { values, orderings, use, hasResult } = record;
  const formOf = (shape: ImageShape, type: Type): Form => [
    hasResult ? type : VOID,
    ...position(shape),
    ...Array.from({ length: values }, () => slot('value', type)),
    ...Array.from({ length: isExplicit ? 1 + 2 * orderings.length : 0 }, () => slot('order', I32, 'literal')),
  ];
  const formsFor = (shape: ImageShape): Form[] => {
    if (!isFloat(shape.channel)) return [formOf(shape, shape.channel)];
    const halves = !isExplicit && !shape.isMultisampled ? [vectorOf(F16, 2), vectorOf(F16, 4)] : [];
    return record.float === Op.Nop ? [] : [F32, ...halves].map((type) => formOf(shape, type));
  };
  const lower = (call: BuiltinCall, shape: ImageShape): Expression => {
    const type = call.named('value')?.type ?? call.type;
    const [format, spelling] = atomicFormat(type);
    if (shape.format !== format) return call.fail(0, `'${call.name}' needs an image with the format '${spelling}'`);
    if (type.kind === TypeKind.Scalar) call.require([ES_ATOMICS, 'GL_ARB_shader_image_load_store']);
    const image = new Address(placeOfHandle(call.args[0]) ?? POISON);
    const texel = new Operation(type, Op.ImageTexelPointer, [image, call.args[1], call.named('sample') ?? int(0)]);
    return atomicOperation(call, record, texel, shape.isMultisampled ? 3 : 2);
  };
  return storageFunction(formsFor, use, lower, isExplicit ? MEMORY_MODEL : null);
}

function atomicFunctions(): Names {
  const names: Names = {};
  for (const record of ATOMICS) {
    const explicit = atomic(record, true);
    names[`imageAtomic${record.name}`] = record.needsScope ? explicit : overloaded(atomic(record, false), explicit);
  }
  return names;
}

function query(opcode: Op, formsFor: (shape: ImageShape) => Form[], gate: Gate): Predeclared {
  return storageFunction(formsFor, 0, ({ type, args }) => new Operation(type, opcode, args), gate);
}

export function storageImages(): Family {
  return {
    title: 'Images',
    extensions: {
      GL_ARB_shader_image_size: { summary: '`imageSize` before version 420', core: [420, 310] },
      [ES_ATOMICS]: { summary: 'image atomics in version 310 es', core: [0, 320] },
      [LOD[0]]: { summary: 'loads and stores at a level of detail' },
    },
    names: {
      pattern: /^(?:image(?:Load|Store|Size|Samples|Atomic)|sparseImageLoad)/,
      create: () => ({
        imageLoad: load(false, false),
        sparseImageLoadARB: load(true, false),
        imageLoadLodAMD: load(false, true),
        sparseImageLoadLodAMD: load(true, true),
        imageStore: store(false),
        imageStoreLodAMD: store(true),
        imageSize: query(Op.ImageQuerySize, (shape) => [[sizeType(shape)]], ['GL_ARB_shader_image_size']),
        imageSamples: query(
          Op.ImageQuerySamples,
          (shape) => (shape.isMultisampled ? [[I32]] : []),

          SAMPLE_COUNTS,
        ),
        ...atomicFunctions(),
      }),
    },
  };
}
