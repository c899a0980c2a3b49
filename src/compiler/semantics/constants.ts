import type { Scalar } from '../../base/numeric/formats.js';
import { fromNumber, toNumber } from '../../base/numeric/scalar.js';
import type { Numbers, NumericType } from '../../spirv/fold/numbers.js';
import { Constant, type Known } from './tree.js';
import { BOOL, componentCount, ERROR, I32, repeatsOnePart, type Type, TypeKind, U32 } from './types.js';

/** Stands in for an expression that has been reported. */
export const POISON = new Constant(ERROR, 0, null);
export const TRUE = new Constant(BOOL, 1, null);
export const FALSE = new Constant(BOOL, 0, null);

export const int = (value: number): Constant => new Constant(I32, value | 0, null);
export const uint = (value: number): Constant => new Constant(U32, value >>> 0, null);
export const composite = (type: Type, parts: readonly Constant[]): Constant => new Constant(type, 0, parts);
export const defaultOf = (known: Known): Constant => (known.isSpec ? known.value : known);
export const numberOf = (constant: Constant): number => toNumber(constant.type.format, constant.bits);

export function zeroOf(type: Type): Constant {
  if (type.kind === TypeKind.Scalar) return new Constant(type, type.format.width === 64 ? 0n : 0, null);
  return new Constant(type, 0, null);
}

/** A scalar, vector, matrix or cooperative value with `value` in every component. */
export function filled(type: Type, value: number): Constant {
  if (type.kind === TypeKind.Scalar) return new Constant(type, fromNumber(type.format, value), null);
  return composite(type, new Array(repeatsOnePart(type) ? 1 : type.length).fill(filled(type.element, value)));
}

export function partOf(constant: Constant, index: number): Constant {
  const { type, parts } = constant;
  return parts ? parts[repeatsOnePart(type) ? 0 : index] : zeroOf(type.part(index));
}

/** The components of a scalar, vector or matrix, column by column. */
export function componentsOf(constant: Constant): Scalar[] {
  if (constant.type.kind === TypeKind.Scalar) return [constant.bits];
  const components: Scalar[] = [];
  for (let i = 0; i < constant.type.length; i++) components.push(...componentsOf(partOf(constant, i)));
  return components;
}

export function fromComponents(type: Type, components: readonly Scalar[], start = 0): Constant {
  if (type.kind === TypeKind.Scalar) return new Constant(type, components[start], null);
  const parts: Constant[] = [];
  for (let i = 0; i < type.length; i++)
    parts.push(fromComponents(type.element, components, start + i * type.element.length));
  return composite(type, parts);
}

export const numericType = (type: Type): NumericType => ({
  format: type.format,
  length: type.length,
  count: componentCount(type),
});

export const flattened = (constant: Constant): Numbers => ({
  format: constant.type.format,
  length: constant.type.length,
  components: componentsOf(constant),
});

export function numbersOf(constant: Constant): number[] {
  return componentsOf(constant).map((bits) => toNumber(constant.type.format, bits));
}

export function fromNumbers(type: Type, values: readonly number[]): Constant {
  return fromComponents(
    type,
    values.map((value) => fromNumber(type.format, value)),
  );
}
