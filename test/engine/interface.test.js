import { describe, expect, test } from 'vitest';
import { assemble, createBuffer, run, SpvkitError } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const ONE = [1, 1, 1];
const SCALE = moduleOf(`#version 460
layout(local_size_x = 4) in;
layout(constant_id = 3) const float BIAS = 0.0;
layout(binding = 0) readonly buffer Source { float x[]; };
layout(set = 1, binding = 2) buffer Target { uint calls; float y[]; } target;
layout(binding = 7) buffer Unused { float z[]; };
layout(push_constant) uniform Push { float factor; uint spare; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  target.y[i] = x[i] * factor + BIAS;
  atomicAdd(target.calls, 1);
}`);

const scaled = (bindings, more) => run(SCALE, { groups: ONE, bindings, push: { factor: 2 }, ...more });
const source = () => Float32Array.of(1, 2, 3, 4);

describe('bindings', () => {
  test.each([
    ['0.0', '1.2'],
    ['Source', 'target'],
    ['x', 'Target'],
    ['x', 'y'],
  ])('answer to %s and %s', async (from, to) => {
    const y = new Float32Array(5);
    const { findings, dispatchMs } = await scaled({ [from]: source(), [to]: y }, { spec: { BIAS: 0.5 } });
    expect([...y.subarray(1)]).toEqual([2.5, 4.5, 6.5, 8.5]);
    expect(findings).toEqual([]);
    expect(dispatchMs).toBeGreaterThan(0);
  });

  test('are only the bytes of their views', async () => {
    const all = new Float32Array(12).fill(9);
    await scaled({ x: new DataView(source().buffer, 8), y: all.subarray(2, 6) }, { groups: [3, 1, 1] });
    expect([...all.subarray(0, 2), ...all.subarray(3)]).toEqual([9, 9, 6, 8, 0, 9, 9, 9, 9, 9, 9]);
  });

  test('alias where their views overlap', async () => {
    const spirv = moduleOf(
      shader('o[1] = 5; p[1] = p[0] + 1;', { globals: 'layout(binding = 1) buffer P { uint p[]; };' }),
    );
    const words = new Uint32Array(3);
    await run(spirv, { groups: ONE, bindings: { o: words, p: words.subarray(1) } });
    expect([...words]).toEqual([0, 5, 6]);
  });

  test('can be a list for an array of descriptors', async () => {
    const globals = 'layout(binding = 1) buffer Many { uint n; } many[3];';
    const spirv = moduleOf(shader('many[o[0]].n += many[0].n;', { globals }));
    const many = [1, 2, 3].map((n) => Uint32Array.of(n));
    await run(spirv, { groups: ONE, bindings: { o: Uint32Array.of(2), many } });
    expect(many.map(([n]) => n)).toEqual([1, 2, 4]);
    await expect(run(spirv, { groups: ONE, bindings: { o: many[0], many: many.slice(1) } })).rejects.toThrow(
      "the binding 0.1 ('many') is an array of 3 descriptors, but has 2",
    );
  });

  test('an index that would wrap round to the buffer stays out of it', async () => {
    const o = Uint32Array.of(7, 0x4000_0000, 1);
    await run(moduleOf(shader('o[2] = o[o[1]]; o[o[1]] = 9;')), { groups: ONE, bindings: { o } });
    expect([...o]).toEqual([7, 0x4000_0000, 0]);
  });
});

describe('a wrong call', () => {
  const y = new Float32Array(5);
  const sound = { x: source(), y };
  test.each([
    [{ bindings: { y } }, "the binding 0.0 ('Source') is missing"],
    [{ bindings: { ...sound, y: new Uint8Array(3) } }, "the binding 1.2 ('target') has 3 bytes, but its type needs 4"],
    [{ bindings: { y, x: [1, 2] } }, "the binding 0.0 ('Source') must be a typed array"],
    [{ bindings: { ...sound, Source: source() } }, "the binding 0.0 ('Source') is given twice"],
    [{ bindings: { ...sound, Targte: y } }, "no binding 'Targte'; did you mean 'target'?"],
    [{ groups: [1, 1] }, "'groups' must be three whole numbers"],
    [{ groups: [1, -1, 1] }, "'groups' must be three whole numbers"],
    [{ groups: [65_535, 65_535, 2] }, 'a dispatch can have at most 2147483647'],
    [{ push: {} }, "the push constant 'factor' is missing"],
    [{ push: { factor: 1, spare: -1 } }, "the push constant 'spare' has type u32, which cannot hold -1"],
    [{ push: new Uint8Array(4) }, "'push' has 4 bytes, but the push constants take 8"],
    [{ spec: { BAIS: 1 } }, "no specialisation constant 'BAIS'; did you mean 'BIAS'?"],
    [{ entryPoint: 'mian' }, "no compute entry point 'mian'; did you mean 'main'?"],
    [{ subgroupSize: 24 }, "'subgroupSize' must be 4, 8, 16, 32, 64 or 128"],
    [{ threads: 0 }, "'threads' must be a whole number from 1 to 256"],
  ])('%# is named, and writes nothing', async (options, message) => {
    const failure = await scaled(sound, options).catch((error) => error);
    expect(failure).toBeInstanceOf(SpvkitError);
    expect(failure.message).toContain(message);
    expect([...y]).toEqual([0, 0, 0, 0, 0]);
  });

  test('an invalid module is refused', async () => {
    const { spirv } = assemble('OpCapability Shader\nOpMemoryModel Logical GLSL450');
    await expect(run(spirv, { groups: ONE })).rejects.toThrow('the module is invalid');
  });

  test('an instruction that the engine lacks is refused by name', async () => {
    const source = shader('rayQueryEXT query; o[0] = uint(rayQueryProceedEXT(query));', {
      extensions: 'EXT_ray_query',
    });
    await expect(run(moduleOf(source), { groups: ONE })).rejects.toThrow('the engine cannot run OpRayQueryProceedKHR');
  });
});

test('no workgroups is no work', async () => {
  const y = new Float32Array(5);
  await scaled({ x: source(), y }, { groups: [4, 0, 1] });
  expect([...y]).toEqual([0, 0, 0, 0, 0]);
});

test('push constants are laid out by their names', async () => {
  const globals = `struct Pair { int a; float b[2]; };
    layout(push_constant) uniform Push { vec3 v; layout(row_major) mat2x3 m; Pair pair; bool flag; };`;
  const spirv = moduleOf(
    shader(
      'o[0] = uint(v.z); o[1] = uint(m[1][2]); o[2] = uint(m[0][1]); o[3] = pair.a + int(pair.b[1]); o[4] = uint(flag);',
      { globals },
    ),
  );
  const o = new Uint32Array(5);
  const push = {
    v: Float32Array.of(1, 2, 3),
    m: [
      [4, 5, 6],
      [7, 8, 9],
    ],
    pair: { a: -1, b: [0, 11] },
    flag: true,
  };
  await run(spirv, { groups: ONE, bindings: { o }, push });
  expect([...o]).toEqual([3, 9, 5, 10, 1]);
});

test('a changed module is compiled again', async () => {
  const spirv = moduleOf(shader('o[0] = 123456;'));
  const o = new Uint32Array(1);
  await run(spirv, { groups: ONE, bindings: { o } });
  spirv[spirv.indexOf(123_456)] = 7;
  await run(spirv, { groups: ONE, bindings: { o } });
  expect(o[0]).toBe(7);
});

describe('a buffer in the engine', () => {
  test('carries results from one kernel to the next', async () => {
    const [first, second] = [createBuffer(20), createBuffer(24)];
    await scaled({ x: source(), y: first });
    await scaled({ x: first, y: second }, { groups: [2, 1, 1] });
    expect([...second.read(new Float32Array(4), 8)]).toEqual([4, 8, 12, 16]);
    expect(second.read()).toHaveLength(24);
    expect(() => second.write(new Float32Array(2), 20)).toThrow('8 bytes from offset 20 do not fit in a buffer of 24');
    first.destroy();
    second.destroy();
    await expect(scaled({ x: first, y: new Float32Array(1) })).rejects.toThrow(
      "the binding 0.0 ('Source') has been destroyed",
    );
  });

  test('is reached by its address, and no further', async () => {
    const globals = `layout(buffer_reference) buffer Link; layout(buffer_reference, buffer_reference_align = 8) buffer Link { Link next; uint values[]; };
      layout(push_constant) uniform Push { Link head; };`;
    const spirv = moduleOf(
      shader('o[0] = head.next.values[0]++; o[1] = head.next.values[2];', {
        globals,
        extensions: 'EXT_buffer_reference',
      }),
    );
    const [tail, beyond] = [createBuffer(Uint32Array.of(0, 0, 0, 0, 41, 0)), createBuffer(new Uint32Array(64).fill(9))];
    const o = Uint32Array.of(1, 1);
    await run(spirv, { groups: ONE, bindings: { o }, push: { head: BigUint64Array.of(tail.address + 8n) } });
    expect([...o, tail.read(new Uint32Array(6))[4]]).toEqual([41, 0, 42]);
    tail.destroy();
    beyond.destroy();
  });
});

describe('threads', () => {
  const SPIN = moduleOf(shader('o[1] = 1; while (o[0] == 0) o[2]++;'));

  test('share out every workgroup once, in dispatches that overlap', async () => {
    const body = `const uvec3 id = gl_WorkGroupID, n = gl_NumWorkGroups;
      uint x = id.x;
      for (uint i = 0; i < 3000; i++) x = x * 3 + 1;
      atomicAdd(o[(id.z * n.y + id.y) * n.x + id.x], x | 1);`;
    const spirv = moduleOf(shader(body));
    const [one, three, four] = await Promise.all(
      [1, 3, 4].map(async (threads) => {
        const o = new Uint32Array(50 * 40 * 30);
        await run(spirv, { groups: [50, 40, 30], bindings: { o }, threads });
        return o;
      }),
    );
    expect(one.every((word) => word % 2 === 1)).toBe(true);
    expect([
      Buffer.compare(Buffer.from(one.buffer), Buffer.from(three.buffer)),
      Buffer.compare(Buffer.from(one.buffer), Buffer.from(four.buffer)),
    ]).toEqual([0, 0]);
  });

  test('a worker runs the right kernel, of more than it keeps', async () => {
    // Neither workgroup can end before the other has begun, so two threads must take part.
    const spirv = moduleOf(`#version 460
layout(constant_id = 0) const uint MARK = 0;
layout(binding = 0) buffer Out { uint o[]; };
void main() {
  atomicAdd(o[0], 1);
  while (atomicOr(o[0], 0) < 2) {}
  o[1 + gl_WorkGroupID.x] = MARK;
}`);
    for (let i = 0; i < 300; i++)
      for (const MARK of [1000 + i, 7]) {
        const o = new Uint32Array(3);
        await run(spirv, { groups: [2, 1, 1], bindings: { '0.0': o }, spec: { MARK }, threads: 2, timeoutMs: 60_000 });
        expect([...o]).toEqual([2, MARK, MARK]);
      }
  });

  test.each([1, 2])('a time limit ends a kernel on %d of them', async (threads) => {
    const o = new Uint32Array(3);
    await expect(run(SPIN, { groups: [2, 1, 1], bindings: { o }, threads, timeoutMs: 150 })).rejects.toThrow(
      'the dispatch ran past its time limit of 150 ms, after 0 of 2 workgroups',
    );
    expect([...o]).toEqual([0, 0, 0]);
  });

  test('a signal ends a kernel, and the engine goes on', async () => {
    const options = { groups: ONE, bindings: { o: new Uint32Array(3) } };
    await expect(run(SPIN, { ...options, signal: AbortSignal.timeout(100) })).rejects.toThrow(
      'the dispatch was aborted',
    );
    await expect(run(SPIN, { ...options, signal: AbortSignal.abort() })).rejects.toThrow('the dispatch was aborted');
    const o = Uint32Array.of(1, 0, 0);
    await run(SPIN, { groups: ONE, bindings: { o }, signal: new AbortController().signal });
    expect([...o]).toEqual([1, 1, 0]);
  });

  test('a long dispatch reports its progress', async () => {
    const seen = [];
    const stop = new Error('enough');
    const onProgress = (done, total) => {
      if (seen.push([done, total]) === 2) throw stop;
    };
    const options = { groups: [1e9, 1, 1], bindings: { o: new Uint32Array(1) }, onProgress };
    await expect(run(moduleOf(shader('for (uint i = 0; i < 1000; i++) atomicAdd(o[0], i);')), options)).rejects.toBe(
      stop,
    );
    expect(seen[0][1]).toBe(1e9);
    expect(seen[1][0]).toBeGreaterThan(seen[0][0]);
  });
});
