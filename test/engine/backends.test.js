// Which target runs a kernel, how an endless one is ended, and what becomes of machine code.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ProgramCache } from '../../src/engine/runtime/cache.ts';
import { WASM } from '../../src/engine/targets/wasm/index.ts';
import { pageMapper } from '../../src/engine/targets/x86/pages.ts';
import { createEngine, createKernel, run } from '../../src/index.ts';
import { nativeRefusal, onEachTarget } from '../support/backends.js';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const groups = [1, 1, 1];
const SOURCE = shader('o[o[0]] = 7;', { globals: 'layout(local_size_x = 64) in;' });
const PUT = moduleOf(SOURCE);
const put = (options, index = 1) => run(PUT, { groups, bindings: { o: Uint32Array.of(index, 0) }, ...options });
const FASTEST = nativeRefusal ? 'wasm' : 'native';

describe('the choice of a backend', () => {
  beforeEach(() => void vi.stubEnv('SPVKIT_BACKEND', '').stubEnv('SPVKIT_AVX512', ''));
  afterEach(() => void vi.unstubAllEnvs());

  test.for([
    ['', {}, FASTEST],
    ['', { check: true }, FASTEST],
    ['', { checkNumbers: true }, FASTEST],
    ['', { backend: 'wasm' }, 'wasm'],
    ['wasm', {}, 'wasm'],
    ['native', { backend: 'wasm' }, 'wasm'],
    ['wasm', { backend: 'native' }, 'native'],
    ['native', { check: true }, 'native'],
  ])('with SPVKIT_BACKEND=%s and %j is %s', async ([variable, options, backend], { skip }) => {
    skip(backend === 'native' && Boolean(nativeRefusal), nativeRefusal);
    vi.stubEnv('SPVKIT_BACKEND', variable);
    expect((await put(options)).backend).toBe(backend);
    expect((await createKernel(PUT, options)).backend).toBe(backend);
  });

  test.each([
    [{}, { backend: 'x86' }, /'backend'.*native.*wasm/],
    [{ SPVKIT_BACKEND: 'x86' }, {}, /SPVKIT_BACKEND.*native.*wasm/],
    [{ SPVKIT_AVX512: 'no' }, {}, "SPVKIT_AVX512 must be 0 or 1, not 'no'"],
    [{}, { backend: 'wasm', device: 'vulkan' }, "'backend' needs the CPU engine"],
  ])('is refused with %j and %j', async (env, options, message) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    await expect(put(options)).rejects.toThrow(message);
  });

  test.skipIf(nativeRefusal)('keeps a large kernel to the eight lanes of AVX2 with SPVKIT_AVX512=0', async () => {
    const body = `uint i = gl_LocalInvocationIndex, x = o[i]; ${'x = x * x + i;'.repeat(200)} o[i] = x;`;
    let last;
    vi.stubEnv('SPVKIT_AVX512', '0');
    await createKernel(moduleOf(shader(body, { globals: 'layout(local_size_x = 64) in;' })), {
      onIr: (_, text) => (last = text),
    });
    expect(new Set(last.match(/(?<=i32x)\d+/g))).toEqual(new Set(['8']));
  });

  test('is made by a flag, which wins over the environment', () => {
    const { run: spvkit } = workspace({ 'k.comp': SOURCE });
    const [args, env] = [['run', 'k.comp', '-b', 'o=1,0'], { SPVKIT_BACKEND: 'x86' }];
    expect(spvkit([...args, '--backend', 'wasm'], { env })).toMatchObject({ status: 0, stderr: '' });
    expect(spvkit(args, { env }).stderr).toMatch(/^k.comp: error: .*SPVKIT_BACKEND.*\n$/);
    expect(spvkit([...args, '--backend', 'x86']).stderr).toMatch(/--backend.*native, wasm/);
  });

  test('is wasm without koffi, and only asking for native says why', () => {
    const { folder, run: spvkit } = workspace({ 'k.comp': SOURCE });
    cpSync('dist', join(folder, 'dist'), {
      recursive: true,
      filter: (path) => !/(\.cache|\.tmp|types|esm)$/.test(path),
    });
    const [args, script] = [['run', 'k.comp', '-b', 'o=1,0'], join(folder, 'dist/spvkit.cjs')];
    const options = { script, env: { NODE_PATH: '' } };
    expect(spvkit(args, options)).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(/1 +7\n/) });
    const { status, stderr } = spvkit([...args, '--backend', 'native'], options);
    expect(status).not.toBe(0);
    expect(stderr).toMatch(/^k.comp: error: the backend 'native' cannot run here: it needs .*\n$/);
    if (!nativeRefusal) expect(stderr).toContain('the package koffi');
  });
});

const ENDLESS = [
  ['an empty loop', 'while (o[0] == 0);'],
  ['a loop in one invocation', 'while (gl_LocalInvocationIndex == 37 && atomicAdd(o[0], 0) == 0);'],
  ['a loop round a barrier', 'for (;;) { barrier(); if (o[0] != 0) break; }'],
  ['long loops in one another', 'for (uint i = 0; i < ~0u; i++) for (uint k = 0; k < 1000; k++) o[1] += i ^ k;'],
];

onEachTarget((backend) => {
  describe.each([1, 2])('with %i threads', (threads) => {
    test.each(ENDLESS)('a time limit and a signal end %s', async (_, body) => {
      const spirv = moduleOf(shader(body, { globals: 'layout(local_size_x = 64) in;' }));
      const options = { groups: [4, 1, 1], bindings: { o: new Uint32Array(2) }, backend, threads };
      await expect(run(spirv, { ...options, timeoutMs: 40 })).rejects.toThrow('time limit of 40 ms, after 0 of 4');
      await expect(run(spirv, { ...options, signal: AbortSignal.timeout(40) })).rejects.toThrow('was aborted');
      expect([...options.bindings.o]).toEqual([0, 0]);
    });
  });

  test('the result says whether the kernel strayed, unless it counts on robust access', async () => {
    const results = await Promise.all([put({ backend }), put({ backend }, 2), put({ backend, robust: true }, 2)]);
    expect(results.map(({ hasStrayed }) => hasStrayed)).toEqual([false, true, false]);
  });
});

test('the command warns once of stray accesses, unless it checks', () => {
  const { run: spvkit } = workspace({ 'k.comp': SOURCE });
  const warnings = (...flags) => spvkit(['run', 'k.comp', ...flags]).stderr.match(/^warning: .*--check/gm)?.length ?? 0;
  expect([warnings('-b', 'o=9'), warnings('-b', 'o=1,0'), warnings('-b', 'o=9', '--check')]).toEqual([1, 0, 0]);
});

test('pages for code are never asked to be writable and executable at once', () => {
  const protections = [];
  const call = (name) => (_address, _length, protection) => {
    if (name !== 'munmap') protections.push([name, protection]);
    return name === 'mmap' ? 4096 : 0;
  };
  pageMapper({ load: () => ({ func: call }), view: (_, length) => new ArrayBuffer(length) })(Uint8Array.of(0xc3));
  expect(protections).toEqual([
    ['mmap', 0b011],
    ['mprotect', 0b101],
  ]);
});

describe.skipIf(nativeRefusal || process.platform !== 'linux')("a native kernel's pages", () => {
  // V8 has writable code of its own, so only the kernel's mapping is looked at.
  const permissionsAt = (address) =>
    Array.from(readFileSync('/proc/self/maps', 'latin1').matchAll(/^(\w+)-(\w+) (...)/gm)).find(
      ([, start, end]) => BigInt(`0x${start}`) <= address && address < BigInt(`0x${end}`),
    )?.[3];

  test('cannot be written, and last until it is disposed and its dispatches have ended', async () => {
    const engine = createEngine();
    onTestFinished(() => engine.dispose());
    const kernel = await engine.createKernel(moduleOf(shader('while (o[0] == 0);')), { backend: 'native' });
    const { entry } = kernel.programs[0].executable;
    expect(permissionsAt(entry)).toBe('r-x');
    const endless = kernel.dispatch({ groups, bindings: { o: new Uint32Array(1) }, timeoutMs: 50 });
    kernel.dispose();
    expect(permissionsAt(entry)).toBe('r-x');
    await expect(endless).rejects.toThrow('time limit');
    // Something else may have been mapped there since.
    expect(permissionsAt(entry)).not.toBe('r-x');
  });
});

test('the cache tells apart two targets of one name', () => {
  const cache = new ProgramCache();
  const on = (target) => cache.get(PUT, { spec: {}, subgroupSize: 32, target });
  const [first, other] = [on(WASM), on({ ...WASM })];
  expect([on(WASM) === first, other === first]).toEqual([true, false]);
  cache.clear();
});
