// Kernels and engines as objects, and dispatches that overlap in time.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createBuffer, createEngine, createKernel, run } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const groups = [1, 1, 1];
const PUSHED = 'layout(push_constant) uniform Push { uint at; uint value; };';
const PUT = moduleOf(shader('o[at] = value;', { globals: PUSHED }));
const APPEND = moduleOf(shader('o[at] = 10 * o[at] + value;', { globals: PUSHED }));
const COPY = moduleOf(shader('o[0] = x[0];', { globals: 'layout(binding = 1) readonly buffer X { uint x[]; };' }));
const SPIN = moduleOf(shader('while (atomicAdd(o[0], 0) == 0);'));

describe.each([['wasm'], [undefined]])('on the backend %s', (backend) => {
  test('a kernel is dispatched many times, and then disposed', async () => {
    const kernel = await createKernel(APPEND, { backend });
    const o = new Uint32Array(1);
    for (const value of [1, 2, 3]) {
      const result = await kernel.dispatch({ groups, bindings: { o }, push: { at: 0, value } });
      expect(result.backend).toBe(kernel.backend);
    }
    const last = kernel.dispatch({ groups, bindings: { o }, push: { at: 0, value: 4 } });
    kernel.dispose();
    await last;
    expect(o[0]).toBe(1234);
    await expect(kernel.dispatch({ groups })).rejects.toThrow('the kernel has been disposed');
  });

  test('a time limit ends the dispatch of a kernel that was made without one', async () => {
    const kernel = await createKernel(SPIN, { backend });
    await expect(kernel.dispatch({ groups, bindings: { o: new Uint32Array(1) }, timeoutMs: 50 })).rejects.toThrow(
      'time limit',
    );
    await kernel.dispatch({ groups, bindings: { o: Uint32Array.of(1) } });
  });

  test.each([[{}], [{ timeoutMs: 60_000 }]])('an endless run does not starve another, with %j', async (limit) => {
    const stop = new AbortController();
    const options = { groups, backend, signal: stop.signal, ...limit };
    const endless = run(SPIN, { ...options, groups: [8, 1, 1], bindings: { o: new Uint32Array(1) } });
    await new Promise((resume) => setTimeout(resume, 100));
    const o = new Uint32Array(1);
    await run(PUT, { ...options, bindings: { o }, push: { at: 0, value: 5 } });
    expect(o[0]).toBe(5);
    stop.abort();
    await expect(endless).rejects.toThrow('aborted');
  });

  test('disposing an engine ends what it runs, and leaves the others', async () => {
    const engine = createEngine();
    const o = engine.createBuffer(4);
    const endless = engine.run(SPIN, { groups, backend, bindings: { o }, signal: new AbortController().signal });
    const failure = endless.catch((error) => error.message);
    await expect(run(SPIN, { groups, bindings: { o: engine.createBuffer(4) } })).rejects.toThrow('another engine');
    await engine.dispose();
    expect(await failure).toMatch(/aborted|disposed/);
    expect(o.isDestroyed).toBe(true);
    expect(() => engine.createBuffer(4)).toThrow('the engine has been disposed');
    await run(SPIN, { groups, bindings: { o: Uint32Array.of(1) } });
  });
});

describe('runs at once', () => {
  test.each([
    ['an array', () => new Uint32Array(1)],
    ['a buffer', () => createBuffer(4)],
  ])('on %s take turns in the order of their calls', async (_, make) => {
    const o = make();
    await Promise.all([1, 2, 3, 4].map((value) => run(APPEND, { groups, bindings: { o }, push: { at: 0, value } })));
    expect((o.read?.(new Uint32Array(1)) ?? o)[0]).toBe(1234);
  });

  test('on views that overlap keep all their writes', async () => {
    const all = new Uint32Array(4);
    const put = (o, at) => run(PUT, { groups, bindings: { o }, push: { at, value: 7 } });
    await Promise.all([put(all.subarray(0, 3), 0), put(all.subarray(1), 2), put(all, 1)]);
    expect([...all]).toEqual([7, 7, 0, 7]);
  });

  test('read what an earlier call writes, and otherwise what was there at the call', async () => {
    const [x, first, second, third] = Array.from({ length: 4 }, () => new Uint32Array(1));
    const runs = [first, second].map((o, i) => run(COPY, { groups, bindings: { o, x: x.fill(i + 1) } }));
    await Promise.all([...runs, run(COPY, { groups, bindings: { o: third, x: first } })]);
    expect([first[0], second[0], third[0]]).toEqual([1, 2, 1]);
  });

  test('keep their order when one between them is aborted', async () => {
    const o = new Uint32Array(1);
    const append = (value, signal) => run(APPEND, { groups, bindings: { o }, push: { at: 0, value }, signal });
    const outcomes = await Promise.allSettled([append(1), append(2, AbortSignal.abort()), append(3)]);
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect(o[0]).toBe(13);
  });
});

test('options are read at the call', async () => {
  const o = new Uint32Array(2);
  const options = { groups: [1, 1, 1], bindings: { o }, push: { at: 0, value: 1 } };
  const runs = [run(APPEND, options), run(APPEND, options)];
  options.push.at = 1;
  options.groups[0] = 0;
  options.bindings.o = new Uint32Array(2);
  await Promise.all(runs);
  expect([...o]).toEqual([11, 0]);
});

test('a misspelt option is named, and so is one for the other call', async () => {
  await expect(run(PUT, { groups, chek: true })).rejects.toThrow("unknown option 'chek'; did you mean 'check'?");
  await expect(createKernel(PUT, { groups })).rejects.toThrow("unknown option 'groups'");
  await expect((await createKernel(PUT)).dispatch({ groups, spec: {} })).rejects.toThrow("unknown option 'spec'");
});

test.each([
  ['float', Float64Array, false],
  ['float', Int32Array, false],
  ['double', Float32Array, false],
  ['uint', BigInt64Array, false],
  ['float', Uint32Array, true],
  ['uint', Float32Array, true],
  ['double', Float64Array, true],
])('whether a buffer of %s takes a %o: %s', async (type, Kind, isTaken) => {
  const spirv = moduleOf(`#version 460\nlayout(binding = 0) buffer B { ${type} v[]; };\nvoid main() { v[0] += 1; }`);
  const outcome = await run(spirv, { groups, bindings: { v: new Kind(2) } }).catch((error) => error);
  expect(outcome.message?.includes(Kind.name) ?? 'ran').toBe(isTaken ? 'ran' : true);
});

test('a view of a buffer shows a kernel only its own bytes', async () => {
  const whole = createBuffer(Uint32Array.of(1, 2, 3, 4));
  onTestFinished(() => whole.destroy());
  const o = whole.view(4, 8);
  for (const at of [0, 1, 2]) await run(PUT, { groups, bindings: { o }, push: { at, value: 9 } });
  expect([...whole.read(new Uint32Array(4))]).toEqual([1, 9, 9, 4]);
  expect([o.address - whole.address, o.view(4).byteLength]).toEqual([4n, 4]);
  expect(() => whole.view(2)).toThrow('a view must start at a multiple of 4 bytes');
  expect(() => o.view(4, 8)).toThrow('8 bytes from offset 4 do not fit in a buffer of 8');
});

test('buffers that come and go never share memory', () => {
  const live = [];
  for (let i = 1, state = 1; i < 3000; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    if (state % 5 < 2) live.splice((state >>> 8) % (live.length || 1), 1)[0]?.[1].destroy();
    else live.push([i, createBuffer(new Uint16Array((state >>> 12) % 700).fill(i))]);
  }
  const spoilt = live.filter(([i, buffer]) => new Uint16Array(buffer.read().buffer).some((word) => word !== i));
  expect(spoilt).toEqual([]);
  for (const [, buffer] of live) buffer.destroy();
});
