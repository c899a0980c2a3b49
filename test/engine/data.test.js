// Composites, layouts and pointers, with a different choice in each invocation.
import { expect, test } from 'vitest';
import { createBuffer, run } from '../../src/index.ts';
import { expectResults } from '../support/instructions.js';
import { ARITHMETIC, build, shader } from '../support/shaders.js';

const SIZE = 20;
const each = (compute, length = SIZE) => Array.from({ length }, (_, i) => compute(i));
const counting = (Type, length) => Type.from({ length }, (_, i) => i);

async function results(body, { globals = '', extensions = '', bindings, ...options } = {}) {
  const source = shader(`uint i = gl_LocalInvocationIndex;\n${body}`, {
    globals: `layout(local_size_x = ${SIZE}) in;\n${globals}`,
    extensions: `${ARITHMETIC} ${extensions}`,
  });
  const o = new Uint32Array(SIZE);
  await run(build(source).words, { groups: [1, 1, 1], bindings: { o, ...bindings }, ...options });
  return [...o];
}

test.each([
  ['std140, column_major', (m, column, row) => 12 * m + 4 * column + row],
  ['std430, column_major', (m, column, row) => 6 * m + 2 * column + row],
  ['std140, row_major', (m, column, row) => 8 * m + 4 * row + column],
  ['scalar, row_major', (m, column, row) => 6 * m + 3 * row + column],
])('matrices in a %s block', async (layout, wordOf) => {
  const data = counting(Float32Array, 12 * SIZE);
  const body = `mat3x2 whole = m[i];
    vec2 column = m[i][i % 3u];
    o[i] = uint(m[i][i % 3u][i % 2u] + 256.0 * column.y + 65536.0 * whole[(i + 1u) % 3u][i % 2u]);
    if (i % 2u == 0u) m[i] = -whole; else m[i][i % 3u] = -column;`;
  const globals = `layout(binding = 1, ${layout}) buffer Data { mat3x2 m[]; };`;
  expect(await results(body, { globals, extensions: 'EXT_scalar_block_layout', bindings: { 0.1: data } })).toEqual(
    each((i) => wordOf(i, i % 3, i % 2) + 256 * wordOf(i, i % 3, 1) + 65_536 * wordOf(i, (i + 1) % 3, i % 2)),
  );
  const wanted = counting(Float32Array, 12 * SIZE);
  for (let i = 0; i < SIZE; i++)
    for (const column of i % 2 ? [i % 3] : [0, 1, 2]) for (const row of [0, 1]) wanted[wordOf(i, column, row)] *= -1;
  expect(data).toEqual(wanted);
});

test.each([3, 100])('a struct with arrays of %i is copied whole between layouts', async (length) => {
  const globals = `struct S { uint16_t tag; uint words[${length}]; u64vec2 wide; };
    layout(binding = 1, std140) buffer Padded { S padded[]; };
    layout(binding = 2, std430) buffer Packed { S dense[]; };
    shared S staged[${SIZE}];`;
  const body = `S own = padded[i];
    if (i % 3u == 0u) own.words[i % ${length}u] = 7u;
    own.wide.y = uint64_t(i) << 32;
    staged[i] = own;
    barrier();
    dense[i] = staged[${SIZE - 1}u - i];
    o[i] = dense[i].words[i % ${length}u] + dense[i].tag + uint(dense[i].wide.y >> 32);`;
  const stride = 8 + 4 * length;
  const bindings = { 0.1: counting(Uint32Array, stride * SIZE), 0.2: new Uint32Array(stride * SIZE) };
  const wanted = (i, j = SIZE - 1 - i) =>
    (j % 3 === 0 && j % length === i % length ? 7 : j * stride + 4 + 4 * (i % length)) + j * stride + j;
  expect(await results(body, { globals, bindings })).toEqual(each((i) => wanted(i)));
});

test.each([3, 100])('arrays of %i swap in a loop that invocations leave at different times', async (length) => {
  const globals = `uint[${length}] filled(uint first) {
      uint all[${length}];
      for (uint k = 0u; k < ${length}u; k++) all[k] = first + k;
      if (first % 4u == 1u) return all;
      all[1] = 0u;
      return all;
    }`;
  const body = `uint a[] = filled(i), b[] = filled(1000u);
    for (uint k = 0u; k < i; k++) { uint t[] = a; a = b; b = t; }
    uint chosen[] = i % 3u == 0u ? a : b;
    o[i] = chosen[i % 3u] + (a == b ? 1u : 0u);`;
  const wanted = (i) => {
    const first = (i % 3 === 0) === (i % 2 === 0) ? i : 1000;
    return i % 3 === 1 && first % 4 !== 1 ? 0 : first + (i % 3);
  };
  expect(await results(body, { globals })).toEqual(each(wanted));
});

test('constant tables', async () => {
  const globals = `struct Entry { bool isOdd; int8_t small; f16vec2 halves; double large; };
    const Entry entries[] = Entry[](${each((n) => `Entry(${n % 2 === 1}, int8_t(${-n}), f16vec2(0, ${n}), ${n}e10lf)`, 40)});
    const uint grid[2][3] = uint[][](uint[](1, 2, 3), uint[](4, 5, 6));`;
  const body = `Entry e = entries[i * 7u % 40u];
    o[i] = uint(e.isOdd) + uint(-e.small) * 2u + uint(e.halves.y) * 100u + uint(e.large / 1e6lf) + grid[i % 2u][i % 3u];`;
  const wanted = (i, n) => (n % 2) + 10_102 * n + 3 * (i % 2) + (i % 3) + 1;
  expect(await results(body, { globals })).toEqual(each((i) => wanted(i, (i * 7) % 40)));
});

test('components of vectors by index', async () => {
  const body =
    'uvec4 v = uvec4(1, 2, 3, 4) * i; v[i % 4u] = 0u; bvec3 b = bvec3(false); b[i % 3u] = true; o[i] = v.wzyx[i / 5u] + uint(b.y);';
  const wanted = (i, at) => (at === i % 4 ? 0 : (at + 1) * i) + Number(i % 3 === 1);
  expect(await results(body)).toEqual(each((i) => wanted(i, 3 - Math.floor(i / 5))));
});

const REFERENCES = 'EXT_buffer_reference EXT_buffer_reference2';

test('each invocation follows a list through several buffers', async () => {
  const buffers = each(() => createBuffer(16 * SIZE), 2);
  const addressOf = (n) => (n < 0 ? 0n : buffers[n % 2].address + BigInt(16 * n));
  for (let n = 0; n < SIZE; n++) buffers[n % 2].write(BigUint64Array.of(addressOf(n - 3), BigInt(n)), 16 * n);
  const globals = `layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node { Node next; uint value; uint visits; };
    layout(binding = 1) buffer Heads { Node heads[]; };`;
  const body = 'for (Node n = heads[i]; uint64_t(n) != 0ul; n = n.next) { o[i] += n.value; atomicAdd(n.visits, 1u); }';
  const bindings = { 0.1: BigUint64Array.from(each(addressOf)) };
  const sumFrom = (n) => (n < 0 ? 0 : n + sumFrom(n - 3));
  expect(await results(body, { globals, extensions: REFERENCES, bindings })).toEqual(each(sumFrom));
  expect(each((n) => buffers[n % 2].read(new Uint32Array(1), 16 * n + 12)[0])).toEqual(
    each((n) => Math.ceil((SIZE - n) / 3)),
  );
  for (const buffer of buffers) buffer.destroy();
});

test('a pointer among the push constants takes an array, and keeps within it', async () => {
  const globals = `layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
    layout(push_constant) uniform Push { Word odd; Word even; };`;
  const push = { odd: counting(Uint32Array, 10), even: counting(Uint32Array, 30) };
  const body = 'Word w = (i % 2u == 1u ? odd : even) + i; o[i] = w.value; w.value = 99u;';
  expect(await results(body, { globals, extensions: REFERENCES, push })).toEqual(each((i) => (i % 2 && i > 9 ? 0 : i)));
  expect([...push.odd]).toEqual(each((i) => (i % 2 ? 99 : i), 10));
});

test.each(['3', ''])('each invocation picks from an array of descriptors [%s]', async (count) => {
  const parts = [2, 30, 9].map((length) => counting(Uint32Array, length));
  const globals = `layout(binding = 1) buffer Part { uint words[]; } parts[${count}];`;
  const body = `uint n = i % 3u;
    o[i] = parts[nonuniformEXT(n)].words[i] + 100u * uint(parts[nonuniformEXT(n)].words.length());
    parts[nonuniformEXT(n)].words[i] = 99u;`;
  expect(await results(body, { globals, extensions: 'EXT_nonuniform_qualifier', bindings: { 0.1: parts } })).toEqual(
    each((i) => (i < parts[i % 3].length ? i : 0) + 100 * parts[i % 3].length),
  );
  expect([...parts[2]]).toEqual([0, 1, 99, 3, 4, 99, 6, 7, 99]);
});

const POINTERS = { needs: 'VariablePointers' };
const PAIRS = each((i) => [BigInt(i), BigInt((i * 7) % 11)], 45);

test('a variable pointer is selected from two buffers', () =>
  expectResults(
    '%less = OpULessThan %bool %a %b %p = OpSelect %tou32 %less %at0 %at1 %r = OpLoad %u32 %p',
    'u32',
    ['u32', 'u32'],
    PAIRS,
    (a, b) => Math.min(Number(a), Number(b)),
    POINTERS,
  ));

test('a variable pointer changes in each round of a loop', () => {
  const body = `OpBranch %head %head = OpLabel
    %p = OpPhi %tou32 %at0 %start %q %again %q = OpPhi %tou32 %at1 %start %p %again %n = OpPhi %u32 %u0 %start %next %again
    %more = OpULessThan %bool %n %b OpLoopMerge %end %again None OpBranchConditional %more %again %end
    %again = OpLabel %next = OpIAdd %u32 %n %u1 OpBranch %head
    %end = OpLabel %r = OpLoad %u32 %p`;
  return expectResults(body, 'u32', ['u32', 'u32'], PAIRS, (a, b) => (b % 2n ? b : a), POINTERS);
});

test('a DontInline function returns from a loop, and writes through its parameter', () => {
  const after = `%root = OpFunction %u32 DontInline %signature %cell = OpFunctionParameter %toLocal %entry = OpLabel
    OpBranch %head %head = OpLabel %n = OpPhi %u32 %u0 %entry %next %again OpLoopMerge %end %again None OpBranch %try
    %try = OpLabel %rest = OpLoad %u32 %cell %isDone = OpULessThanEqual %bool %rest %n
    OpSelectionMerge %on None OpBranchConditional %isDone %done %on %done = OpLabel OpReturnValue %n
    %on = OpLabel %less = OpISub %u32 %rest %n OpStore %cell %less OpBranch %again
    %again = OpLabel %next = OpIAdd %u32 %n %u1 OpBranch %head %end = OpLabel OpUnreachable OpFunctionEnd`;
  const body = `OpStore %local %a %first = OpFunctionCall %u32 %root %local %second = OpFunctionCall %u32 %root %local
    %high = OpIMul %u32 %first %u16 %r = OpIAdd %u32 %high %second`;
  const steps = (rest, n = 0n) => (rest <= n ? [n, rest] : steps(rest - n, n + 1n));
  return expectResults(body, 'u32', ['u32'], PAIRS, (a) => 16n * steps(a)[0] + steps(steps(a)[1])[0], {
    globals: '%toLocal = OpTypePointer Function %u32 %signature = OpTypeFunction %u32 %toLocal',
    locals: '%local = OpVariable %toLocal Function',
    after,
  });
});
