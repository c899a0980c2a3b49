import { expect, test } from 'vitest';
import { evaluate, floatOf, round, rowsOf } from '../support/instructions.js';
import { Random } from '../support/random-expressions.js';

const FORMATS = { f16: [10, -14], f32: [23, -126] };

/** In units of the last place. */
function errorOf(type, found, exact) {
  const nearest = type === 'f32' ? Math.fround(exact) : round(type, exact);
  if (Object.is(found, nearest) && (found === 0 || !Number.isFinite(found))) return 0;
  if (Number.isNaN(found) || !Number.isFinite(exact)) return Infinity;
  const [fractionBits, least] = FORMATS[type];
  const limit = 2 ** (2 - least);
  const [x, y] = [found, exact].map((value) => Math.max(-limit, Math.min(value, limit)));
  return Math.abs(x - y) / 2 ** (Math.max(Math.floor(Math.log2(Math.abs(y))), least) - fractionBits);
}

async function worstOf(name, type, rows, exact) {
  const types = rows[0].map(() => type);
  const found = await evaluate(
    `%r = OpExtInst %${type} %glsl ${name} %a ${types.length > 1 ? '%b' : ''}`,
    type,
    types,
    rows,
  );
  let worst = { error: 0 };
  rows.forEach((row, i) => {
    const error = errorOf(type, found[i], exact(...row));
    if (error > worst.error) worst = { error, row, found: found[i], exact: exact(...row) };
  });
  return worst;
}

const random = new Random(1);
const between = (low, high) => Math.fround(low + ((high - low) * random.word()) / 2 ** 32);
const several = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const SINGLES = [
  ...rowsOf(['f32'], 0),
  ...several(8000, () => [floatOf('f32', random.word())]),
  ...[1, 4, 110, 10_000].flatMap((size) => several(4000, () => [between(-size, size)])),
  ...several(2000, () => [between(0.999, 1.001)]),
];
const HALVES = several(2200, (i) => [floatOf('f16', (i * 31) % 65_536)]);

// biome-ignore format: a table
const FUNCTIONS = [
  ['Sin', 2, Math.sin], ['Cos', 2, Math.cos], ['Tan', 4, Math.tan],
  ['Asin', 4, Math.asin], ['Acos', 4, Math.acos], ['Atan', 3, Math.atan],
  ['Sinh', 10, Math.sinh], ['Cosh', 6, Math.cosh], ['Tanh', 10, Math.tanh],
  ['Asinh', 3, Math.asinh], ['Acosh', 3, Math.acosh], ['Atanh', 3, Math.atanh],
  ['Exp', 3, Math.exp], ['Exp2', 3, (x) => 2 ** x], ['Log', 2, Math.log], ['Log2', 2, Math.log2],
  ['InverseSqrt', 2, (x) => 1 / Math.sqrt(x)],
  ['Radians', 2, (x) => (x * Math.PI) / 180], ['Degrees', 2, (x) => (x * 180) / Math.PI],
];

test.each(FUNCTIONS)('%s is within %i ulps', async (name, ulps, exact) => {
  const single = await worstOf(name, 'f32', SINGLES, exact);
  expect(single.error, JSON.stringify(single)).toBeLessThan(ulps);
  const half = await worstOf(name, 'f16', HALVES, exact);
  expect(half.error, JSON.stringify(half)).toBeLessThan(0.51);
});

test('Sin is within 1e-10 next to its zeros', async () => {
  const rows = several(6000, (i) => [Math.fround(i * Math.PI)]);
  const found = await evaluate('%r = OpExtInst %f32 %glsl Sin %a', 'f32', ['f32'], rows);
  expect(
    Math.max(...rows.map(([x], i) => Math.abs(found[i] - Math.sin(x)) - 2 ** -23 * Math.abs(found[i]))),
  ).toBeLessThan(1e-10);
});

test('Atan2 is within 4 ulps', async () => {
  const worst = await worstOf('Atan2', 'f32', rowsOf(['f32', 'f32'], 8000), Math.atan2);
  expect(worst.error, JSON.stringify(worst)).toBeLessThan(4);
});

test('Pow has the error of exp2(y * log2(x))', async () => {
  const worst = await worstOf(
    'Pow',
    'f32',
    several(8000, () => [between(0, 16), between(-4, 4)]),
    Math.pow,
  );
  expect(worst.error, JSON.stringify(worst)).toBeLessThan(40);
  const edges = [
    [0, 2],
    [1, 1e30],
    [2, 10],
    [2, 128],
    [2, -149],
    [Infinity, 1],
    [Infinity, -1],
    [0.5, Infinity],
    [7, 0],
  ];
  expect(await worstOf('Pow', 'f32', edges, Math.pow)).toEqual({ error: 0 });
});
