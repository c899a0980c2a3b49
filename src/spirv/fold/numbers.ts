// Folding works on flat lists of numbers, so that it needs no type system. The front ends fold their constants with it,
// and the optimiser works out WGSL's override-expressions with it, so the two always agree.
import type { NumberFormat, Scalar } from '../../base/numeric/formats.js';
import { fromNumber, toNumber } from '../../base/numeric/scalar.js';

/** The type of a scalar, a vector or a matrix. */
export interface NumericType {
  readonly format: NumberFormat;
  /** A vector's components, or a matrix's columns. */
  readonly length: number;
  /** All of its components. */
  readonly count: number;
}

export interface Numbers {
  readonly format: NumberFormat;
  /** A vector's components, or a matrix's columns. */
  readonly length: number;
  /** Column by column. */
  readonly components: readonly Scalar[];
}

export const decoded = ({ format, components }: Numbers): number[] => components.map((bits) => toNumber(format, bits));

export const encoded = (format: NumberFormat, values: readonly number[]): Scalar[] =>
  values.map((value) => fromNumber(format, value));
