// Where SPIR-V leaves a value undefined, it must not depend on when it is worked out. The running kernel is the judge.
import { describe, expect, test } from 'vitest';
import { optimize, reflect, run } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';

const pairs = (values) => values.flatMap((x) => values.map((y) => [x, y]));

function integerCases(width, isSigned) {
  const [least, most] = isSigned ? [-(2n ** (width - 1n)), 2n ** (width - 1n) - 1n] : [0n, 2n ** width - 1n];
  return pairs([0n, 3n, width + 1n, most, ...(isSigned ? [-1n, -7n, least] : [width])]);
}

const INTEGER = ['x / y', 'x % y', 'x << y', 'x >> y', 'x * y', '-x', 'abs(x)', 'clamp(T(2), x, y)', 'x / x', 'x % x'];
const FIELDS = ['bitfieldExtract(x, int(y), 30)', 'bitfieldInsert(x, T(5), 4, int(y))', 'findMSB(x)', 'findLSB(x)'];
const FLOAT = [
  ...['min(x, y)', 'max(x, y)', 'clamp(T(1), x, y)', 'clamp(x, y, T(1))', 'mod(x, y)', 'step(x, y)', 'sign(x)'],
  ...['smoothstep(x, y, T(1))', 'round(x)', 'fract(x)', 'sqrt(x)', 'inversesqrt(x)', 'ldexp(x, 5000)', 'x / y'],
  ...['int(x)', 'uint(x)', 'int8_t(x)', 'uint16_t(x)', 'int64_t(x)', 'uint64_t(x)'],
];
const ELEMENTARY = [
  'pow(x, y)',
  'log(x)',
  'log2(x)',
  'asin(x)',
  'acos(x)',
  'acosh(x)',
  'atanh(x)',
  'atan(x, y)',
  'abs(sin(x))',
];
const FLOATS = pairs([0, -0, 1, -2, 2.5, Infinity, -Infinity, Number.NaN]);

const TABLE = [
  ...[8n, 16n, 32n, 64n].flatMap((width) =>
    [true, false].map((isSigned) => ({
      type: `${isSigned ? '' : 'u'}int${width}_t`,
      expressions: width === 32n ? [...INTEGER, ...FIELDS] : INTEGER,
      cases: integerCases(width, isSigned),
    })),
  ),
  { type: 'float16_t', expressions: [...FLOAT, ...ELEMENTARY], cases: FLOATS },
  { type: 'float', expressions: [...FLOAT, ...ELEMENTARY], cases: FLOATS },
  { type: 'double', expressions: FLOAT, cases: FLOATS },
];

describe.each(TABLE)('$type', ({ type, expressions, cases }) => {
  const isInteger = type.includes('int');
  const [Wide, wide] = isInteger ? [BigInt64Array, 'int64_t'] : [Float64Array, 'double'];
  const bitsOf = (value) => new BigUint64Array(Wide.of(value).buffer)[0];
  const literal = (value) => `T(${isInteger ? '' : 'uint64BitsToDouble'}(${bitsOf(value)}ul))`;
  const filled = (expression, x, y) => expression.replace(/\b[xy]\b/g, (name) => (name === 'x' ? x : y));
  const kernel = (body, globals = '') =>
    moduleOf(`#version 460
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #define T ${type}
      layout(binding = 0) buffer Results { ${wide} results[]; };
      layout(binding = 1) buffer Inputs { ${wide} inputs[]; };
      ${globals}
      void main() { ${body} }`);
  const stores = (index, x, y) =>
    expressions
      .map((each, i) => `results[${index} * ${expressions.length} + ${i}] = ${wide}(${filled(each, x, y)});`)
      .join('\n');
  const everyCase = (operand) => cases.map((_, i) => stores(i, operand(2 * i), operand(2 * i + 1))).join('\n');
  const operands = cases.flat();
  const declarations = operands.map((_, i) => `layout(constant_id = ${i}) const T s${i} = T(1);`).join('\n');
  const spec = { ...operands };

  /** Each result with its expression. Defined results may differ in their last digits. */
  async function resultsOf(spirv, options) {
    const results = new Wide(cases.length * expressions.length);
    await run(spirv, { groups: [1, 1, 1], bindings: { results, inputs: Wide.from(operands) }, ...options });
    return cases.flatMap(([x, y], i) =>
      expressions.map((expression, j) => [
        filled(expression, literalText(x), literalText(y)),
        results[i * expressions.length + j],
      ]),
    );
  }
  const literalText = (value) => (Object.is(value, -0) ? '-0' : `${value}`);
  const agree = (a, b) => Object.is(a, b) || (!isInteger && a !== 0 && Math.abs(a - b) < 2e-3 * Math.abs(a));
  const atRunTime = () =>
    resultsOf(
      kernel(`uint i = gl_WorkGroupID.x; T a = T(inputs[2 * i]), b = T(inputs[2 * i + 1]); ${stores('i', 'a', 'b')}`),
      {
        groups: [cases.length, 1, 1],
      },
    );
  const specialised = () =>
    kernel(
      everyCase((i) => `s${i}`),
      declarations,
    );

  test.each([
    ['constants', () => resultsOf(kernel(everyCase((i) => literal(operands[i]))))],
    ['specialisation constants', () => resultsOf(specialised(), { spec })],
    ['constants that the optimiser froze', () => resultsOf(optimize(specialised(), { spec }))],
  ])(
    '%s give what inputs do',
    async (_, compute) => {
      const [wanted, got] = [await atRunTime(), await compute()];
      const differences = got.flatMap(([text, value], i) =>
        agree(wanted[i][1], value) ? [] : `${text} is ${literalText(value)}, not ${literalText(wanted[i][1])}`,
      );
      expect(differences).toEqual([]);
    },
    60_000,
  );
});

test.each([
  ['7 / zero', 7],
  ['7 % zero + 2', 2],
  ['3 << (zero + 33)', 6],
])('reflection sizes an array of %s as the engine does', (size, count) => {
  const spirv = moduleOf(`#version 460
    layout(constant_id = 0) const int zero = 1;
    layout(binding = 0) buffer Data { int values[${size}]; };
    void main() { values[0] = 1; }`);
  expect(reflect(spirv, { spec: { zero: 0 } }).bindings[0].type.members[0].type.count).toBe(count);
});

test("WGSL's abstract integers shift by the whole count", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> o: array<i32>;
    @compute @workgroup_size(1) fn main() { o[0] = 5 >> 64; o[1] = -5 >> 65; o[2] = 0 << 70; }`;
  const o = new Int32Array(3);
  await run(moduleOf(source, { language: 'wgsl' }), { groups: [1, 1, 1], bindings: { o } });
  expect([...o]).toEqual([0, -1, 0]);
});
