// The instructions of GLSL.std.450 on whole vectors and matrices.
import { GlslStd } from '../../spirv/generated/enums.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import { numbersOf } from './data.js';
import { columnsOf, dot, roundAll } from './floats.js';
import type { Rule, Rules } from './lowering.js';

function onVectors(compute: (b: Builder, ...vectors: Value[][]) => Value[]): Rule {
  return (l, { type, operands }) => {
    const result = compute(l.b, ...operands.map((id) => numbersOf(l, id)));
    return roundAll(l, type, type.isScalar ? result[0] : result);
  };
}

const length = (b: Builder, xs: Value[]): Value =>
  xs.length === 1 ? b.abs(xs[0]) : b.unary(Code.Sqrt, dot(b, xs, xs));

function refract(b: Builder, incident: Value[], normal: Value[], [given]: Value[]): Value[] {
  const cosine = dot(b, normal, incident);
  const eta = b.convert(given, cosine.repr);
  const k = b.sub(1, b.mul(b.mul(eta, eta), b.sub(1, b.mul(cosine, cosine))));
  const along = b.add(b.mul(eta, cosine), b.unary(Code.Sqrt, k));
  return incident.map((x, i) => b.select(b.lt(k, 0), 0, b.sub(b.mul(eta, x), b.mul(along, normal[i]))));
}

/** The builder shares the minors that recur. */
function cofactor(b: Builder, columns: Value[][], column: number, row: number): Value {
  const minor = columns.filter((_, i) => i !== column).map((line) => line.filter((_, i) => i !== row));
  return (column + row) % 2 === 0 ? determinant(b, minor) : b.neg(determinant(b, minor));
}

function determinant(b: Builder, columns: Value[][]): Value {
  const [first] = columns;
  return first.length === 1
    ? first[0]
    : dot(
        b,
        first,
        first.map((_, row) => cofactor(b, columns, 0, row)),
      );
}

function inverse(b: Builder, columns: Value[][]): Value[][] {
  const whole = determinant(b, columns);
  return columns.map((line, column) => line.map((_, row) => b.div(cofactor(b, columns, row, column), whole)));
}

export const geometryRules = (): Rules => ({
  [GlslStd.Length]: onVectors((b, xs) => [length(b, xs)]),
  [GlslStd.Distance]: onVectors((b, xs, ys) => [
    length(
      b,
      xs.map((x, i) => b.sub(x, ys[i])),
    ),
  ]),
  [GlslStd.Normalize]: onVectors((b, xs) => xs.map((x) => b.div(x, length(b, xs)))),
  [GlslStd.Cross]: onVectors((b, xs, ys) =>
    [1, 2, 0].map((i) => b.sub(b.mul(xs[i], ys[(i + 1) % 3]), b.mul(ys[i], xs[(i + 1) % 3]))),
  ),
  [GlslStd.FaceForward]: onVectors((b, normal, incident, reference) =>
    normal.map((x) => b.select(b.lt(dot(b, reference, incident), 0), x, b.neg(x))),
  ),
  [GlslStd.Reflect]: onVectors((b, incident, normal) =>
    incident.map((x, i) => b.sub(x, b.mul(b.mul(dot(b, normal, incident), 2), normal[i]))),
  ),
  [GlslStd.Refract]: onVectors(refract),
  [GlslStd.Determinant]: (l, { type, operands }) => roundAll(l, type, determinant(l.b, columnsOf(l, operands[0]))),
  [GlslStd.MatrixInverse]: (l, { type, operands }) => roundAll(l, type, inverse(l.b, columnsOf(l, operands[0]))),
});
