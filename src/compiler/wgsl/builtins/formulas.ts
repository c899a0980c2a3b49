// The specification defines some builtins by a formula. In a const-expression or an override-expression, it is an error
// if any step of that formula overflows, even where the result would fit: `length(vec2f(1e30, 0))` squares first. The
// result itself is folded more exactly, so these are worked out only to be checked. A sum or a product keeps an infinity
// or turns it to NaN, so each formula gives just its last step, and those that a division or a choice would hide.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, zeroOf } from '../../semantics/constants.js';
import { math, operation, partsOf, select, splat, swizzle } from '../../semantics/operations.js';
import type { Expression } from '../../semantics/tree.js';
import { TypeKind } from '../../semantics/types.js';
import { compared } from '../check/pipeline-errors.js';

/** The steps that must be finite. */
export type Formula = (...operands: Expression[]) => Expression[];

const plus = (a: Expression, b: Expression): Expression => componentwise(Operator.Add, a, b);
const minus = (a: Expression, b: Expression): Expression => componentwise(Operator.Subtract, a, b);
const times = (a: Expression, b: Expression): Expression => componentwise(Operator.Multiply, a, b);
const over = (a: Expression, b: Expression): Expression => componentwise(Operator.Divide, a, b);
const oneMinus = (x: Expression): Expression => minus(filled(x.type, 1), x);
const root = (x: Expression): Expression => math(GlslStd.Sqrt, x.type, [x]);
const dot = (a: Expression, b: Expression): Expression => operation(Op.Dot, a.type.scalar, [a, b]);

export const fma: Formula = (x, y, z) => [plus(times(x, y), z)];

export const mix: Formula = (x, y, t) => [plus(times(x, oneMinus(t)), times(y, t))];

export const smoothstep: Formula = (low, high, x) => [minus(high, low), over(minus(x, low), minus(high, low))];

/** That of a scalar is its absolute value. */
export const length: Formula = (x) => (x.type.kind === TypeKind.Vector ? [dot(x, x)] : []);

export const distance: Formula = (x, y) => length(minus(x, y));

export const normalize: Formula = (x) => [dot(x, x), over(x, root(dot(x, x)))];

export const cross: Formula = (x, y) => {
  const term = (a: Expression, b: Expression): Expression => times(swizzle(a, [1, 2, 0]), swizzle(b, [2, 0, 1]));
  return [minus(term(x, y), term(y, x))];
};

export const faceForward: Formula = (_, incident, normal) => [dot(incident, normal)];

export const reflect: Formula = (incident, normal) => {
  const cosine = dot(incident, normal);
  return [minus(incident, times(plus(cosine, cosine), normal))];
};

export const refract: Formula = (incident, normal, ratio) => {
  const { type } = incident;
  const cosine = dot(normal, incident);
  const k = oneMinus(times(times(ratio, ratio), oneMinus(times(cosine, cosine))));
  const bent = minus(times(ratio, incident), times(splat(plus(times(ratio, cosine), root(k)), type), normal));
  return [k, select(compared(k, Operator.Less, 0), zeroOf(type), bent)];
};

/** Laplace's expansion along the first column. */
function expansion([first, ...others]: readonly Expression[][]): Expression {
  if (others.length === 0) return first[0];
  return first
    .map((entry, row) => times(entry, expansion(others.map((column) => column.toSpliced(row, 1)))))
    .reduce((sum, term, row) => (row % 2 ? minus : plus)(sum, term));
}

export const determinant: Formula = (matrix) => [expansion(partsOf(matrix).map(partsOf))];
