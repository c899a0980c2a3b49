import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { ARITHMETIC, build, shader } from '../support/shaders.js';

const EXTENSIONS = `${ARITHMETIC} EXT_shader_atomic_int64 EXT_shader_atomic_float EXT_shader_atomic_float2 KHR_memory_scope_semantics`;
const [SIZE, GROUPS, CELLS] = [20, 40, 3];
const valueAt = (i) => ((i * 37 + (i >> 3)) % 23) - 11;

const INTEGER = { Add: (x, v) => x + v, Min: Math.min, Max: Math.max, Or: (x, v) => x | v, Xor: (x, v) => x ^ v };
const FLOAT = { Add: (x, v) => x + v, Min: Math.min, Max: Math.max };
const CASES = Object.entries({ int: INTEGER, int64_t: INTEGER, float16_t: FLOAT, float: FLOAT, double: FLOAT });

function totals(operations, first, count) {
  return Object.values(operations).flatMap((combine) => {
    const cells = Array(CELLS).fill(0);
    for (let i = first; i < first + count; i++)
      if (i % 7 !== 2) cells[i % CELLS] = combine(cells[i % CELLS], valueAt(i));
    return cells;
  });
}

const updates = (type, operations) =>
  `if (i % 7u != 2u) {
    ${Object.keys(operations)
      .map((name, n) => `atomic${name}(cells[${n * CELLS}u + i % ${CELLS}u], ${type}(v));`)
      .join('\n')}
  }`;

function launch(body, globals, groups, bindings) {
  const source = shader(`uint i = gl_GlobalInvocationID.x; int v = int((i * 37u + (i >> 3)) % 23u) - 11;\n${body}`, {
    globals: `layout(local_size_x = ${SIZE}) in;\n${globals}`,
    extensions: EXTENSIONS,
  });
  return run(build(source).words, { groups: [groups, 1, 1], bindings, threads: 2 });
}

test.each(CASES)('atomics on %s in a buffer', async (type, operations) => {
  const globals = `layout(binding = 1) buffer Cells { ${type} cells[]; };`;
  const wanted = totals(operations, 0, SIZE * GROUPS);
  const bindings = { '0.0': new Int32Array(wanted.length), 0.1: new Uint32Array(2 * wanted.length) };
  await launch(updates(type, operations), globals, GROUPS, bindings);
  await launch('o[i] = uint(int(cells[i]));', globals, 1, bindings);
  expect([...bindings['0.0']]).toEqual(wanted);
});

test.each(CASES)('atomics on %s in shared memory', async (type, operations) => {
  const count = CELLS * Object.keys(operations).length;
  const o = new Int32Array(count * GROUPS);
  const body = `uint own = gl_LocalInvocationIndex;
    if (own < ${count}u) cells[own] = ${type}(0);
    barrier();
    ${updates(type, operations)}
    barrier();
    if (own < ${count}u) o[gl_WorkGroupID.x * ${count}u + own] = uint(int(cells[own]));`;
  await launch(body, `shared ${type} cells[${count}];`, GROUPS, { o });
  expect([...o]).toEqual(Array.from({ length: GROUPS }, (_, group) => totals(operations, group * SIZE, SIZE)).flat());
});

test.each([
  ['an addition', 'uint ticket = atomicAdd(o[0], 1u);'],
  [
    'an exchange in a loop',
    'uint ticket = 0u; for (uint seen; (seen = atomicCompSwap(o[0], ticket, ticket + 1u)) != ticket;) ticket = seen;',
  ],
])('%s gives each invocation a ticket of its own', async (_, take) => {
  const groups = 4000;
  const o = new Uint32Array(1 + SIZE * groups);
  await launch(`${take} o[1u + i] = ticket;`, '', groups, { o });
  expect(o[0]).toBe(SIZE * groups);
  expect(
    o
      .subarray(1)
      .sort()
      .every((ticket, i) => ticket === i),
  ).toBe(true);
});

test('an atomic out of bounds gives zero and changes nothing', async () => {
  const [o, cells] = [new Uint32Array(SIZE), Uint32Array.of(5, 6, 7)];
  const body =
    'o[i] = atomicMax(cells[i - 2u], 6u); barrier(); o[i] += atomicExchange(cells[i - 3u], 9u) > 0u ? 100u : 0u;';
  await launch(body, 'layout(binding = 1) buffer Cells { uint cells[]; };', 1, { o, 0.1: cells });
  expect([...o]).toEqual([0, 0, 5, 106, 107, 100, ...Array(SIZE - 6).fill(0)]);
  expect([...cells]).toEqual([9, 9, 9]);
});
