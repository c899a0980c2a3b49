// The functions that WGSL lacks, written out for each type that they are used with.
import { call } from '../tree/expressions.js';
import type { Expression, Helper } from '../tree/nodes.js';
import { BOOL, F32, U32, vectorOf, type WgslType } from '../tree/types.js';

/** Each is made once, so that it is declared once. There are few, since they take only scalars, vectors and matrices. */
const helpers = new Map<string, Helper>();

/** The parameters are named in order, and have the types of the arguments. */
function helper(
  stem: string,
  parameters: string,
  result: WgslType,
  operands: readonly Expression[],
  lines: () => string[],
): Expression {
  const name = `${stem}_${operands[0].type.name}`;
  if (!helpers.has(name)) {
    const list = parameters.split(' ').map((parameter, i) => `${parameter}: ${operands[i].type.name}`);
    helpers.set(name, { name, text: `(${list.join(', ')}) -> ${result.name} {\n  ${lines().join('\n  ')}\n}` });
  }
  return call(helpers.get(name) as Helper, result, operands);
}

/** The remainder with the sign of the divisor. WGSL's `%` has that of the dividend. */
export function modulo(x: Expression, y: Expression): Expression {
  const { type } = x;
  const zero = `${type.name}()`;
  return helper('mod', 'x y', type, [x, y], () =>
    type.isFloat
      ? ['return x - y * floor(x / y);']
      : [
          'let remainder = x % y;',
          `return select(remainder, remainder + y, (remainder != ${zero}) & ((remainder ^ y) < ${zero}));`,
        ],
  );
}

/** WGSL may assume that no float is infinite or NaN, so this looks at the bits. */
export function classify(name: 'isnan' | 'isinf', x: Expression): Expression {
  const [floats, bits] = [x.type.of(F32).name, x.type.of(U32).name];
  return helper(name, 'x', x.type.of(BOOL), [x], () => [
    `let magnitude = bitcast<${bits}>(${x.type.scalar === F32 ? 'x' : `${floats}(x)`}) & ${bits}(0x7fffffff);`,
    `return magnitude ${name === 'isnan' ? '>' : '=='} ${bits}(0x7f800000);`,
  ]);
}

// biome-ignore format: code
const ADJUGATES: Readonly<Record<number, (matrix: string, vector: string) => string[]>> = {
  2: (matrix) => [`let adjugate = ${matrix}(m[1].y, -m[0].y, -m[1].x, m[0].x);`],
  3: (matrix) => [`let adjugate = transpose(${matrix}(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])));`],
  4: (matrix, vector) => [
    'let s = cross(m[0].xyz, m[1].xyz);',
    'let t = cross(m[2].xyz, m[3].xyz);',
    'let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;',
    'let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;',
    `let adjugate = transpose(${matrix}(`,
    `  ${vector}(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),`,
    `  ${vector}(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),`,
    `  ${vector}(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),`,
    `  ${vector}(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)),`,
    '));',
  ],
};

export function inverse(matrix: Expression): Expression {
  const { name, element, count } = matrix.type;
  return helper('inverse', 'm', matrix.type, [matrix], () => [
    ...ADJUGATES[count](name, element.name),
    'return adjugate * (1 / determinant(m));',
  ]);
}

/** The upper 32 bits of an unsigned product. */
export function highProduct(a: Expression, b: Expression): Expression {
  const [mask, half] = ['0xffff', '16'].map((number) => `${a.type.name}(${number})`);
  return helper('high_product', 'a b', a.type, [a, b], () => [
    `let mask = ${mask};`,
    `let half = ${half};`,
    'let first = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);',
    'let second = (a & mask) * (b >> half) + (first & mask);',
    'return (a >> half) * (b >> half) + (first >> half) + (second >> half);',
  ]);
}

/** A ballot of the first so many invocations. */
export function lanesBelow(count: Expression): Expression {
  return helper('lanes_below', 'count', vectorOf(U32, 4), [count], () => [
    'let starts = vec4u(0, 32, 64, 96);',
    'let bits = max(vec4u(count), starts) - starts;',
    'return select((vec4u(1) << bits) - 1, ~vec4u(), bits >= vec4u(32));',
  ]);
}

export function lowestLane(ballot: Expression): Expression {
  return helper('lowest_lane', 'ballot', U32, [ballot], () => [
    'let lanes = select(firstTrailingBit(ballot) + vec4u(0, 32, 64, 96), ~vec4u(), ballot == vec4u());',
    'return min(min(lanes.x, lanes.y), min(lanes.z, lanes.w));',
  ]);
}

export function highestLane(ballot: Expression): Expression {
  return helper('highest_lane', 'ballot', U32, [ballot], () => [
    'let lanes = select(firstLeadingBit(ballot) + vec4u(0, 32, 64, 96), vec4u(), ballot == vec4u());',
    'return max(max(lanes.x, lanes.y), max(lanes.z, lanes.w));',
  ]);
}
