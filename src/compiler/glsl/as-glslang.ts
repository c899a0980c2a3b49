// What the stand-ins do as glslang does, because a build or a tool downstream depends on it.

import { Dim } from '../../spirv/generated/enums.js';
import { shapeOf } from '../semantics/handles.js';
import type { Variable } from '../semantics/program.js';
import type { Known } from '../semantics/tree.js';
import { BF16, BOOL, F32, F64, I32, Trait, type Type, TypeKind, U32, VOID } from '../semantics/types.js';
import { templateOf } from './check/hooks.js';
import { readGlsl } from './index.js';

function scalarCode(scalar: Type): string {
  const codes = new Map([
    [F32, 'f'],
    [F64, 'd'],
    [I32, 'i'],
    [U32, 'u'],
    [BOOL, 'b'],
    [BF16, 'bf16'],
  ]);
  return codes.get(scalar) ?? `${scalar.traits & Trait.MlFloat ? 'f' : ''}${scalar.format.name}`;
}

const DIM_CODES: Readonly<Record<number, string>> = {
  [Dim._1D]: '1',
  [Dim._2D]: '2',
  [Dim._3D]: '3',
  [Dim.Cube]: 'C',
  [Dim.Rect]: 'R2',
  [Dim.Buffer]: 'B',
  [Dim.SubpassData]: 'P',
};

function imageCode(type: Type): string {
  const { channel, dim, isDepth, isArrayed, isMultisampled, isStorage } = shapeOf(type);
  const sort = type.kind === TypeKind.SampledImage ? 's' : isStorage ? 'I' : 't';
  const traits = `${isArrayed ? 'A' : ''}${isDepth ? 'S' : ''}${DIM_CODES[dim] ?? ''}${isMultisampled ? 'M' : ''}`;
  return `${channel === F32 ? '' : scalarCode(channel)}${sort}${traits}`;
}

/**
 * glslang has this one code for every named specialisation constant. For an expression of them, it writes an address.
 */
const sizeCode = (size: Known): string => (size.isSpec ? 's216172782' : `${size.bits}`);

function typeCode(type: Type): string {
  const parameters = (): string => type.parameters.map((size) => `<${sizeCode(size)}>`).join('');
  const scalar = scalarCode(type.scalar);
  const template = templateOf(type);
  if (template) return `${template.mangledName}${type.element === VOID ? '' : scalar}1${parameters()}`;
  switch (type.kind) {
    case TypeKind.Scalar:
      return `${scalar}1`;
    case TypeKind.Vector:
      return type.traits & Trait.LongVector ? `${scalar}1${parameters()}` : `v${scalar}${type.length}`;
    case TypeKind.Matrix:
      return `m${scalar}${type.length}${type.element.length}`;
    case TypeKind.Array: {
      let sizes = '';
      let inner = type;
      for (; inner.kind === TypeKind.Array; inner = inner.element)
        sizes += `[${inner.parameters.map(sizeCode).join('') || 0}]`;
      return typeCode(inner) + sizes;
    }
    case TypeKind.Struct:
      return `struct-${type.name}${type.members.map((member) => `-${typeCode(member.type)}`).join('')}1`;
    case TypeKind.CooperativeMatrix:
      // NVIDIA's has no use, and starts with its width.
      return `${scalar}1${type.parameters.length < 4 ? `<${type.format.width}>` : ''}${parameters()}`;
    case TypeKind.Image:
    case TypeKind.SampledImage:
      return `${imageCode(type)}1`;
    case TypeKind.Sampler:
      return sizeCode(type.parameters[0]) === '1' ? 'pS1' : 'p1';
    case TypeKind.AccelerationStructure:
      return 'as1';
    case TypeKind.RayQuery:
      return 'rq1';
    default:
      return '1';
  }
}

/**
 * Reads a shader with glslang's constants, and with its names for functions, such as `blend(vf3;f1;`. A resource that
 * nothing uses stays in the module if `isKept` says so.
 */
export const readAsGlslang =
  (isKept: (resource: Variable) => boolean): typeof readGlsl =>
  (file, options, sources, reporter) => {
    const program = readGlsl(file, { ...options, foldsAsGlslang: true }, sources, reporter);
    if (!program) return null;
    for (const definition of program.functions) {
      const codes = definition.parameters.map(({ variable }) => `${typeCode(variable.type)};`);
      if (definition.name !== 'main') definition.symbol = `${definition.name}(${codes.join('')}`;
    }
    const resources = program.resources?.filter((resource) => !resource.binding?.inHeap && isKept(resource)) ?? [];
    return { ...program, keptVariables: [...(program.keptVariables ?? []), ...resources] };
  };
