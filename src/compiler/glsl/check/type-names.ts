import { hitObject, samplerOf } from '../../semantics/handles.js';
import type { Known } from '../../semantics/tree.js';
import {
  BOOL,
  F32,
  F64,
  I32,
  innermost,
  isFloat,
  isNvMatrix,
  isSigned,
  Trait,
  type Type,
  TypeKind,
  U32,
} from '../../semantics/types.js';
import { imageTypeName } from './image-names.js';

/** The name of a scalar, and what the names of its vectors and matrices start with. */
export function scalarNames(scalar: Type): [name: string, prefix: string] {
  // biome-ignore format: a table
  switch (scalar) {
    case BOOL: return ['bool', 'b'];
    case I32: return ['int', 'i'];
    case U32: return ['uint', 'u'];
    case F32: return ['float', ''];
    case F64: return ['double', 'd'];
  }
  const { name, width } = scalar.format;
  if (name === 'bf16') return ['bfloat16_t', name];
  if (scalar.traits & Trait.MlFloat) return [`float${name}_t`, `f${name}`];
  return [`${isFloat(scalar) ? 'float' : isSigned(scalar) ? 'int' : 'uint'}${width}_t`, name];
}

function sizeName(size: Known | undefined): string {
  if (!size) return '';
  if (size.isSpec) return size.name || '...';
  return size.type === BOOL ? `${size.bits === 1}` : `${size.bits}`;
}

function matrixParameters([scope, rows, columns, use]: readonly Known[]): string[] {
  const named = (size: Known, names: readonly string[]): string =>
    (!size.isSpec && names[Number(size.bits)]) || sizeName(size);
  const scopes = ['', 'gl_ScopeDevice', 'gl_ScopeWorkgroup', 'gl_ScopeSubgroup'];
  return [
    named(scope, scopes),
    sizeName(rows),
    sizeName(columns),
    ...(use ? [named(use, ['gl_MatrixUseA', 'gl_MatrixUseB', 'gl_MatrixUseAccumulator'])] : []),
  ];
}

function matrixName({ scalar, length: columns, element: { length: rows } }: Type): string {
  return `${scalarNames(scalar)[1]}mat${columns}${rows === columns ? '' : `x${rows}`}`;
}

function nvMatrixName({ format, parameters }: Type): string {
  return `${format.name[0]}coopmatNV<${format.width}, ${matrixParameters(parameters).join(', ')}>`;
}

function arrayName(type: Type): string {
  let sizes = '';
  for (let inner = type; inner.kind === TypeKind.Array; inner = inner.element)
    sizes += `[${sizeName(inner.parameters[0])}]`;
  return typeName(innermost(type)) + sizes;
}

/** A type as a shader would write it. */
export function typeName(type: Type): string {
  const template = (name: string, parameters = type.parameters.map(sizeName)): string => {
    const element = type.element.kind === TypeKind.Void ? [] : [typeName(type.element)];
    return `${name}<${[...element, ...parameters].join(', ')}>`;
  };
  switch (type.kind) {
    case TypeKind.Scalar:
      return scalarNames(type)[0];
    case TypeKind.Vector:
      return type.table ? template('vector') : `${scalarNames(type.scalar)[1]}vec${type.length}`;
    case TypeKind.Matrix:
      return matrixName(type);
    case TypeKind.Array:
      return arrayName(type);
    case TypeKind.CooperativeMatrix:
      return isNvMatrix(type) ? nvMatrixName(type) : template('coopmat', matrixParameters(type.parameters));
    case TypeKind.Image:
    case TypeKind.SampledImage:
      return imageTypeName(type);
    case TypeKind.Sampler:
      return type === samplerOf(true) ? 'samplerShadow' : 'sampler';
    case TypeKind.AccelerationStructure:
      return 'accelerationStructureEXT';
    case TypeKind.RayQuery:
      return 'rayQueryEXT';
    case TypeKind.HitObject:
      return type === hitObject(true) ? 'hitObjectNV' : 'hitObjectEXT';
    default:
      return type.template ? template(type.template.name) : type.name || 'struct';
  }
}

export const quoted = (type: Type): string => `'${typeName(type)}'`;
