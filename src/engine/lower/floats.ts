// Arithmetic and comparisons on floats, vectors and matrices.
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Kind, type Type } from '../../spirv/types.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import { truncate } from '../math/bits.js';
import { componentwise, compose, numbersOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import type { Data } from './pointer.js';
import { formatOf } from './type-parts.js';

/** An instruction that works in at least 32 bits, and rounds its result once. */
export function rounded(compute: (b: Builder, ...values: Value[]) => Value): Rule {
  return componentwise(({ b, floats }, values, { to, from }) =>
    floats.round(to, compute(b, ...values.map((value, i) => floats.flush(from[i], value)))),
  );
}

/** One whose result needs no rounding. */
export function exact(compute: (b: Builder, ...values: Value[]) => Value): Rule {
  return componentwise(({ b, floats }, values, { from }) =>
    compute(b, ...values.map((value, i) => floats.flush(from[i], value))),
  );
}

const arithmetic = (code: Code): Rule =>
  componentwise(({ floats }, [x, y], { to }) => floats.arithmetic(to, code, x, y));

/** Cooperative matrices of integers are scaled by the same instruction. */
const scale: Rule = (l, site) =>
  (site.type.scalar.kind === Kind.Int
    ? componentwise(({ b }, [x, y], { to }) => truncate(b, b.mul(x, y), to.width))
    : arithmetic(Code.Mul))(l, site);

export const dot = (b: Builder, xs: readonly Value[], ys: readonly Value[]): Value =>
  xs.slice(1).reduce((sum, x, i) => b.add(sum, b.mul(x, ys[i + 1])), b.mul(xs[0], ys[0]));

export const columnsOf = (l: Lowering, id: Id): Value[][] => l.get(id) as Value[][];
const transposed = (columns: Value[][]): Value[][] => columns[0].map((_, row) => columns.map((column) => column[row]));

type Numbers = Value | readonly Numbers[];

export function roundAll(l: Lowering, type: Type, numbers: Numbers): Data {
  if (type.isScalar) return l.floats.round(formatOf(type), numbers as Value);
  return compose(
    l,
    type,
    (numbers as Numbers[]).map((part) => roundAll(l, type.element, part)),
  );
}

function linear(compute: (l: Lowering, x: Id, y: Id) => Numbers): Rule {
  return (l, { type, operands: [x, y] }) => roundAll(l, type, compute(l, x, y));
}

const products = (b: Builder, lines: Value[][], vector: Value[]): Value[] => lines.map((line) => dot(b, line, vector));
const differs = (b: Builder, x: Value, y: Value): Value => b.or(b.lt(x, y), b.lt(y, x));
const remainder = (rounding: Code): Rule => rounded((b, x, y) => b.sub(x, b.mul(y, b.unary(rounding, b.div(x, y)))));

export const floatRules = (): Rules => ({
  [Op.FAdd]: arithmetic(Code.Add),
  [Op.FSub]: arithmetic(Code.Sub),
  [Op.FMul]: arithmetic(Code.Mul),
  [Op.FDiv]: arithmetic(Code.Div),
  [Op.FRem]: remainder(Code.Trunc),
  [Op.FMod]: remainder(Code.Floor),
  [Op.FNegate]: exact((b, x) => b.neg(x)),
  [Op.FmaKHR]: componentwise(({ floats }, values, { to }) => floats.fused(to, values)),
  [Op.VectorTimesScalar]: scale,
  [Op.MatrixTimesScalar]: scale,

  [Op.Dot]: linear((l, x, y) => dot(l.b, numbersOf(l, x), numbersOf(l, y))),
  [Op.VectorTimesMatrix]: linear((l, x, y) => products(l.b, columnsOf(l, y), numbersOf(l, x))),
  [Op.MatrixTimesVector]: linear((l, x, y) => products(l.b, transposed(columnsOf(l, x)), numbersOf(l, y))),
  [Op.MatrixTimesMatrix]: linear((l, x, y) =>
    columnsOf(l, y).map((column) => products(l.b, transposed(columnsOf(l, x)), column)),
  ),
  [Op.OuterProduct]: linear((l, x, y) =>
    numbersOf(l, y).map((right) => numbersOf(l, x).map((left) => l.b.mul(left, right))),
  ),
  [Op.Transpose]: (l, { operands }) => transposed(columnsOf(l, operands[0])),

  [Op.IsNan]: exact((b, x) => b.isNan(x)),
  [Op.IsInf]: exact((b, x) => b.eq(b.abs(x), Infinity)),
  [Op.FOrdEqual]: exact((b, x, y) => b.eq(x, y)),
  [Op.FOrdNotEqual]: exact(differs),
  [Op.FOrdLessThan]: exact((b, x, y) => b.lt(x, y)),
  [Op.FOrdLessThanEqual]: exact((b, x, y) => b.le(x, y)),
  [Op.FOrdGreaterThan]: exact((b, x, y) => b.lt(y, x)),
  [Op.FOrdGreaterThanEqual]: exact((b, x, y) => b.le(y, x)),
  [Op.FUnordEqual]: exact((b, x, y) => b.not(differs(b, x, y))),
  [Op.FUnordNotEqual]: exact((b, x, y) => b.ne(x, y)),
  [Op.FUnordLessThan]: exact((b, x, y) => b.not(b.le(y, x))),
  [Op.FUnordLessThanEqual]: exact((b, x, y) => b.not(b.lt(y, x))),
  [Op.FUnordGreaterThan]: exact((b, x, y) => b.not(b.le(x, y))),
  [Op.FUnordGreaterThanEqual]: exact((b, x, y) => b.not(b.lt(x, y))),
});
