// All but the last group need a Vulkan device. SPVKIT_REQUIRE_VULKAN turns their skipping into a failure.
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { chooseDevice } from '../src/device/vulkan/choose.ts';
import { findFeature } from '../src/device/vulkan/features.ts';
import { createBuffer, disassemble, listDevices, run, SpvkitError } from '../src/index.ts';
import { workspace } from './support/command.js';
import { moduleOf, wordsFrom } from './support/kernels.js';
import { list, pack, product } from './support/ml.js';
import { assembled } from './support/modules.js';
import { ARITHMETIC, MATRICES, shader } from './support/shaders.js';

const device = await listDevices()
  .then(chooseDevice)
  .catch((failure) => {
    if (process.env.SPVKIT_REQUIRE_VULKAN) throw failure;
    console.warn(`skipped the tests that need a Vulkan device: ${failure.message}`);
  });
const withDevice = describe.skipIf(!device);
const onLavapipe = test.skipIf(!process.env.SPVKIT_REQUIRE_VULKAN && !device?.name.startsWith('llvmpipe'));

const onDevice = (body, count, options) => wordsFrom(body, count, { device: 'vulkan', ...options });
const ONCE = { groups: [1, 1, 1], device: 'vulkan' };
const ONE = 'o[0] = 1;';
const WORDS = 'layout(buffer_reference) buffer Words { uint at[]; };';
const REFERENCES = { extensions: 'EXT_buffer_reference' };
const SQUARES = shader('o[gl_LocalInvocationIndex] *= o[gl_LocalInvocationIndex];', {
  globals: 'layout(local_size_x = 4) in;',
});

afterEach(() => vi.unstubAllEnvs());

withDevice('a device is given', () => {
  test('workgroups along three axes', async () => {
    const body = 'uvec3 g = gl_WorkGroupID; o[g.x + 2 * g.y + 6 * g.z] = g.x + 10 * g.y + 100 * g.z;';
    const wanted = [0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121];
    expect(await onDevice(body, 12, { groups: [2, 3, 2] })).toEqual(wanted);
    expect(await onDevice(ONE, 1, { groups: [0, 1, 1] })).toEqual([0]);
  });

  test('uniform buffers, arrays of descriptors, and sets with gaps', async () => {
    const globals = `layout(set = 2, binding = 5) uniform Scale { uint by; };
      layout(binding = 3) readonly buffer Part { uint v; } parts[2];`;
    const bindings = { 2.5: Uint32Array.of(10), parts: [Uint32Array.of(3), Uint32Array.of(4)] };
    const body = 'for (int i = 0; i < 2; i++) o[i] = by * parts[i].v;';
    expect(await onDevice(body, 2, { globals, bindings })).toEqual([30, 40]);
  });

  test('only the bytes of a view, and views that overlap as one memory', async () => {
    const whole = new Uint32Array(200).fill(7);
    const globals = 'layout(binding = 1) buffer Tail { uint tail[]; };';
    const spirv = moduleOf(shader('o[0] = o.length(); tail[0] = tail.length();', { globals }));
    await run(spirv, { ...ONCE, bindings: { o: whole.subarray(1, 100), tail: whole.subarray(65, 70) } });
    expect([...whole]).toEqual(list(200, (i) => ({ 1: 99, 65: 5 })[i] ?? 7));
  });

  test("the engine's buffers, from one dispatch to the next", async () => {
    const o = createBuffer(Uint32Array.of(1, 2, 3, 4));
    for (const where of ['vulkan', 'cpu', 'vulkan'])
      await run(moduleOf(SQUARES), { ...ONCE, device: where, bindings: { o } });
    expect([...o.read(new Uint32Array(4))]).toEqual([1, 2 ** 8, 3 ** 8, 4 ** 8]);
    o.destroy();
  });

  test('push constants by name or as bytes, less those that are never read', async () => {
    const globals = 'layout(push_constant) uniform Push { uint a; float spare; uvec2 b; };';
    for (const push of [{ a: 1, b: [2, 3] }, Uint32Array.of(1, 0, 2, 3)])
      expect(await onDevice('o[0] = a; o[1] = b.x; o[2] = b.y;', 3, { globals, push })).toEqual([1, 2, 3]);
  });

  test('specialisation constants of each width', async () => {
    const globals = `layout(local_size_y_id = 9) in;
      layout(constant_id = 0) const bool IS_ON = false;
      layout(constant_id = 1) const int16_t SMALL = 1s;
      layout(constant_id = 2) const uint64_t LARGE = 1ul;
      layout(constant_id = 3) const float KEPT = 5.0;`;
    const body = `o[0] = uint(IS_ON); o[1] = -int(SMALL); o[2] = uint(LARGE >> 32); o[3] = uint(KEPT);
      atomicAdd(o[4], 1);`;
    const spec = { IS_ON: true, 1: -2, LARGE: 3 * 2 ** 32, 9: 6 };
    expect(await onDevice(body, 5, { globals, spec, extensions: ARITHMETIC })).toEqual([1, 2, 3, 5, 6]);
  });

  test('buffer references, as pointers and as numbers', async () => {
    const globals = `${WORDS} layout(push_constant) uniform Push { Words from; uint64_t to; };`;
    const push = { from: Uint32Array.of(5, 6), to: new Uint32Array(2) };
    const body = 'Words(to).at[1] = o[0] = from.at[0] * from.at[1];';
    const extensions = `${REFERENCES.extensions} ${ARITHMETIC}`;
    expect(await onDevice(body, 1, { globals, push, extensions })).toEqual([30]);
    expect([...push.to]).toEqual([0, 30]);
  });

  test('narrow types in a buffer of the old style', async () => {
    const source = shader('o[0] = h;', {
      globals: 'layout(binding = 1) buffer H { uint16_t h; };',
      extensions: ARITHMETIC,
    });
    const o = new Uint32Array(1);
    await run(moduleOf(source, { targetEnv: 'vulkan1.0' }), { ...ONCE, bindings: { o, H: Uint16Array.of(7, 0) } });
    expect(o[0]).toBe(7);
  });

  test('the features for narrow types and scalar layout', async () => {
    const globals = 'layout(binding = 1, scalar) buffer Narrow { u8vec3 bytes[2]; float16_t h; };';
    const bindings = { Narrow: Uint8Array.of(1, 2, 3, 4, 5, 6, 0, 0x42) };
    const options = { globals, bindings, extensions: `${ARITHMETIC} EXT_scalar_block_layout` };
    expect(await onDevice('o[0] = bytes[1].z + bytes[0].y; o[1] = uint(h * h);', 2, options)).toEqual([8, 9]);
  });

  test('each subgroup size that it lists', async () => {
    const body = 'uint n = subgroupAdd(1u); if (gl_LocalInvocationIndex == 0) { o[0] = gl_SubgroupSize; o[1] = n; }';
    for (const subgroupSize of device.subgroupSizes) {
      const options = { subgroupSize, size: subgroupSize, extensions: 'KHR_shader_subgroup_arithmetic' };
      expect(await onDevice(body, 2, options)).toEqual([subgroupSize, subgroupSize]);
    }
  });

  test('the entry point that is asked for, and only its bindings', async () => {
    const source = `@group(0) @binding(0) var<storage, read_write> a: u32;
      @group(0) @binding(1) var<storage, read_write> b: u32;
      var<workgroup> zeroed: u32;
      @compute @workgroup_size(1) fn first() { a = 1; }
      @compute @workgroup_size(1) fn second() { b = zeroed + 2; }`;
    const b = new Uint32Array(1);
    await run(moduleOf(source, { language: 'wgsl' }), { ...ONCE, entryPoint: 'second', bindings: { b } });
    expect(b[0]).toBe(2);
  });

  test('a module in the other byte order', async () => {
    const swapped = moduleOf(SQUARES).slice();
    Buffer.from(swapped.buffer).swap32();
    const o = Uint32Array.of(1, 2, 3, 4);
    await run(swapped, { ...ONCE, bindings: { o } });
    expect([...o]).toEqual([1, 4, 9, 16]);
  });

  onLavapipe('the features for a clock, a float exchange and a clustered rotate', async () => {
    const extensions = 'EXT_shader_realtime_clock EXT_shader_atomic_float KHR_shader_subgroup_rotate';
    const body = `uint i = gl_LocalInvocationIndex; o[i] = subgroupClusteredRotate(i, 1, 2);
      atomicExchange(f, float(clockRealtime2x32EXT().x));`;
    expect(await onDevice(body, 4, { extensions, size: 4, globals: 'shared float f;' })).toEqual([1, 0, 3, 2]);
  });

  test('several jobs at once', async () => {
    const results = await Promise.all(list(3, (i) => onDevice(`o[0] = ${i};`, 1)));
    expect(results).toEqual([[0], [1], [2]]);
  });
});

withDevice('cooperative matrices', () => {
  function multiply({ m, n, k }, bindings) {
    const matrix = (type, rows, columns, use) =>
      `coopmat<${type}, gl_ScopeSubgroup, ${rows}, ${columns}, gl_MatrixUse${use}>`;
    const globals = `layout(local_size_x = ${device.subgroupSize}) in;
      layout(binding = 1) buffer A { float16_t a[]; }; layout(binding = 2) buffer B { float16_t b[]; };`;
    const body = `${matrix('float16_t', m, k, 'A')} x; ${matrix('float16_t', k, n, 'B')} y;
      coopMatLoad(x, a, 0, ${k}, 0); coopMatLoad(y, b, 0, ${n}, 0);
      coopMatStore(coopMatMulAdd(x, y, ${matrix('float', m, n, 'Accumulator')}(0)), o, 0, ${n}, 0);`;
    const spirv = moduleOf(shader(body, { globals, extensions: `${MATRICES} ${ARITHMETIC}` }));
    return run(spirv, { ...ONCE, bindings });
  }

  onLavapipe.for([
    ['matrixShapes', 1],
    ['flexibleMatrixShapes', 2],
  ])('multiply in one of the %s', async ([listed, times], { skip }) => {
    const shape = device[listed].find(({ a, c }) => a === 'f16' && c === 'f32') ?? skip('the driver lists none');
    const { m, n, k } = { ...shape, m: times * shape.m };
    const [a, b, o] = [list(m * k, (i) => i % 7), list(k * n, (i) => (i % 5) - 2), new Float32Array(m * n)];
    await multiply({ m, n, k }, { o, a: pack('float16_t', a), b: pack('float16_t', b) });
    expect([...o]).toEqual(product(a, b, m, n, k));
  });

  onLavapipe('are refused in another', async () => {
    const [a, b, o] = list(3, () => new Uint8Array(256));
    await expect(multiply({ m: 3, n: 5, k: 7 }, { a, b, o })).rejects.toThrow(
      'cannot multiply matrices of 3 x 5 x 7 as f16 * f16 + f32 = f32',
    );
  });

  onLavapipe('are loaded from vectors of 3 only in the layout that lavapipe survives', async () => {
    const loading = (layout) => {
      const globals = 'layout(local_size_x = 8) in; layout(binding = 1) buffer In { vec4 v[]; };';
      const body = `coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> m;
        coopMatLoad(m, v, 0, 4, ${layout}); coopMatStore(m, o, 0, 4, ${layout});`;
      const text = disassemble(moduleOf(shader(body, { globals, extensions: `${MATRICES} ${ARITHMETIC}` })));
      const bindings = { o: new Uint32Array(32), In: new Float32Array(128) };
      return run(assembled(text.replace('OpTypeVector %float 4', 'OpTypeVector %float 3')), { ...ONCE, bindings });
    };
    await expect(loading(0)).rejects.toThrow('from vectors of 3');
    await expect(loading(1)).resolves.toHaveProperty('dispatchMs');
  });

  onLavapipe.each([
    ['a shape that is never multiplied', 'float, gl_ScopeSubgroup, 5, 12', 64, 'no accumulator matrix of 5 x 12 f32'],
    ['a type that is never multiplied', 'double, gl_ScopeSubgroup, 8, 8', 64, 'no accumulator matrix of 8 x 8 f64'],
    ['half a subgroup', 'float, gl_ScopeSubgroup, 8, 8', 2, /need whole subgroups, .* along x is 2/],
  ])('are refused for %s', async (_, parameters, size, message) => {
    const body = `coopMatStore(coopmat<${parameters}, gl_MatrixUseAccumulator>(1), o, 0, 16, 0);`;
    await expect(onDevice(body, 256, { size, extensions: MATRICES })).rejects.toThrow(message);
  });
});

withDevice('a job is refused, by name,', () => {
  const pushed = { ...REFERENCES, globals: `${WORDS} layout(push_constant) uniform Push { Words p; };` };
  const stored = {
    ...REFERENCES,
    globals: `${WORDS} struct Link { Words p; }; layout(binding = 1) buffer Table { Link link; };`,
    bindings: { link: new Uint32Array(2) },
  };
  const tensor = { globals: 'layout(binding = 1) uniform tensorARM<uint, 1> t;', extensions: 'ARM_tensors' };
  const huge = { globals: 'layout(local_size_y_id = 0) in;', spec: { 0: 60000 } };
  const sized = { globals: 'layout(constant_id = 0) const int N = 4; shared uint s[N];', spec: { N: 0 } };
  const linear = {
    extensions: 'KHR_compute_shader_derivatives',
    globals: 'layout(local_size_y = 4, local_size_y_id = 0, derivative_group_linearKHR) in;',
    spec: { 0: 3 },
  };
  const far = { globals: 'layout(binding = 2000000000) buffer Far { uint v; };' };
  const twoKinds = { globals: 'layout(binding = 0) uniform U { uint u; };' };
  test.each([
    ['for an empty workgroup', ONE, { ...huge, spec: { 0: 0 } }, 'is 1 x 0 x 1, but each side must be at least 1'],
    ['for a workgroup that derivatives cannot divide', ONE, linear, 'need a multiple of 4 invocations'],
    ['for a huge binding number', 'o[0] = v;', far, 'the binding number 2000000000 is over the limit'],
    ['for an array that is specialised to nothing', 's[o[0]] = 1;', sized, /'N'.* is 0/],
    ['for a binding of two kinds', 'o[0] = u;', twoKinds, 'both a uniform buffer and a storage buffer'],
    ['for too many workgroups', ONE, { groups: [1, 2 ** 20, 1] }, /along y is 1048576, .*maxComputeWorkGroupCount/],
    ['for too large a workgroup', ONE, huge, /is 60000, .*maxComputeWorkGroupSize/],
    ['for too much shared memory', 's[o[0]] = 1;', { globals: 'shared uint s[99999];' }, /SharedMemorySize/],
    ['for a missing binding', 'o[0] = v;', { globals: 'layout(binding = 1) buffer In { uint v; };' }, /'In'/],
    ['for a missing push constant', 'o[0] = p.at[0];', pushed, "the push constant 'p' is missing"],
    ["for an engine's address", 'o[0] = p.at[0];', { ...pushed, push: { p: 2n ** 32n } }, /'p' is an address of/],
    ['for an address in a buffer', 'o[0] = link.p.at[0];', stored, 'reads a buffer reference from a buffer'],
    ['for an address in a copied struct', 'Link l = link; o[0] = l.p.at[0];', stored, 'a buffer reference from'],
    ['for a tensor', 'o[0] = tensorSizeARM(t, 0);', tensor, /'t'.* is of the kind 'tensor'/],
    ['for an unknown device', ONE, { vulkanDevice: 'abacus' }, /no Vulkan device 'abacus'; 0 is '/],
  ])('%s', (_, body, options, message) => expect(onDevice(body, 1, options)).rejects.toThrow(message));

  test('for a capability that Vulkan does not have', () => {
    const globals = `spirv_instruction(extensions = ["SPV_INTEL_subgroups"], capabilities = [5568], id = 5571)
      uint shuffle(uint value, uint lane);`;
    const job = onDevice('o[0] = shuffle(o[0], 0);', 1, { extensions: 'EXT_spirv_intrinsics', globals });
    return expect(job).rejects.toThrow('lacks SubgroupShuffleINTEL, which is not in Vulkan');
  });

  onLavapipe('for a missing feature or subgroup size', async () => {
    const float8 = { extensions: 'EXT_float_e4m3' };
    await expect(onDevice('o[0] = uint(float(floate4m3_t(float(o[0]))));', 1, float8)).rejects.toThrow(
      'lacks the extension VK_EXT_shader_float8 with the feature shaderFloat8, for Float8EXT',
    );
    await expect(onDevice(ONE, 1, { subgroupSize: 128 })).rejects.toThrow('has no subgroups of 128 invocations');
  });

  test('when it runs past its time limit, and the next job still runs', async () => {
    const body = 'uint x = o[0]; for (int i = 0; i < 60000; i++) x = x * x + i; o[0] = x;';
    const job = onDevice(body, 1, { groups: [100, 1, 1], timeoutMs: 0.001 });
    await expect(job).rejects.toThrow('ran past its time limit');
    expect(await onDevice(ONE, 1)).toEqual([1]);
  });

  test('when it is aborted, and leaves the arrays as they were', async () => {
    const o = Uint32Array.of(1, 2, 3, 4);
    const job = run(moduleOf(SQUARES), { ...ONCE, bindings: { o }, signal: AbortSignal.abort() });
    await expect(job).rejects.toThrow(new SpvkitError('the dispatch was aborted', { cause: expect.anything() }));
    expect([...o]).toEqual([1, 2, 3, 4]);
  });
});

withDevice('the command', () => {
  const command = (source, ...args) => workspace({ 'k.comp': source }).run(['run', 'k.comp', ...args]);

  test('lists the devices', async () => {
    const { status, stdout } = workspace().run(['devices']);
    expect(status).toBe(0);
    expect(stdout).toContain(`${device.index}: ${device.name} (default)\n`);
    expect(stdout).toContain(`subgroup sizes: ${device.subgroupSizes.join(', ')}`);
    for (const { m, n, k, a, b } of device.matrixShapes) expect(stdout).toContain(`${m} x ${n} x ${k}  ${a} * ${b}`);
    const json = JSON.parse(workspace().run(['devices', '--format', 'json']).stdout);
    expect(json).toEqual({ diagnostics: [], devices: await listDevices() });
  });

  test('runs on the default device, or on one given by index or by name', () => {
    const choices = [device.index, device.name.slice(0, 4).toUpperCase()].map((one) => `--vulkan-device=${one}`);
    for (const choice of ['--device=vulkan', ...choices]) {
      const wanted = { status: 0, stdout: 'o: 4 of u32\n  0 | 0 1 4 9\n', stderr: '' };
      expect(command(SQUARES, '-b', 'o=range:4', choice)).toMatchObject(wanted);
    }
  });

  test('compares from the same inputs, and is silent where both agree', () => {
    const [, line] = /spvkit (run .*--compare)/.exec(readFileSync('docs/devices.md', 'utf8'));
    const args = line.replace('examples', resolve('examples')).split(' ');
    expect(workspace().run(args)).toMatchObject({ status: 0, stdout: '', stderr: '' });
    expect(command(SQUARES, '-b', 'o=range:4', '--compare', '--expect', '0,1,4,9').status).toBe(0);
  });

  onLavapipe('shows the elements that differ, and writes no file', () => {
    const space = workspace({ 'k.comp': shader('o[2] = 7 / o[0];') });
    const { status, stderr } = space.run(['run', 'k.comp', '-b', 'o=zeros:4', '--compare', '-o', 'out.npy']);
    expect(stderr).toMatch(/on 'llvmpipe.* differs from the engine's in 1 of 4 values\n.*\[2\] is \d+, not 7/);
    expect([status, space.list()]).toEqual([1, ['k.comp']]);
  });

  test('names a missing driver', () => {
    vi.stubEnv('VK_DRIVER_FILES', resolve('no such driver.json'));
    const { status, stderr } = workspace().run(['devices']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('the loader has no working driver')]);
  });
});

describe('without a device', () => {
  test.each([
    [{ device: 'gpu' }, "'device' must be 'cpu' or 'vulkan'"],
    [{ check: true }, "'check' needs the CPU engine"],
    [{ device: 'cpu', vulkanDevice: 0 }, "'vulkanDevice' needs the device 'vulkan'"],
    [{ vulkanDevice: 0.5 }, "'vulkanDevice' must be an index or a part of a name"],
  ])('%j is refused', (options, message) => expect(onDevice(ONE, 1, options)).rejects.toThrow(message));

  test('--compare is refused on the CPU alone', () => {
    expect(workspace().run(['run', 'k.comp', '--compare', '--device', 'cpu'])).toMatchObject({
      status: 2,
      stderr: "error: '--device cpu' cannot be used with '--compare'\n",
    });
  });

  test('a missing loader is named', async () => {
    vi.stubEnv('SPVKIT_VULKAN_LOADER', 'no such loader');
    await expect(onDevice(ONE, 1)).rejects.toThrow(/loader 'no such loader' cannot be loaded|needs the package koffi/);
  });

  test('a missing koffi is named by the command and by the library, and the engine still runs', () => {
    const space = workspace({
      'k.comp': SQUARES,
      'use.js': `import { listDevices, SpvkitError } from 'spvkit';
        listDevices().catch((failure) => console.log(failure instanceof SpvkitError, failure.message));`,
    });
    for (const name of ['dist', 'package.json']) cpSync(name, join(space.folder, name), { recursive: true });
    vi.stubEnv('NODE_PATH', '');
    const command = (...args) => space.run(['run', 'k.comp', '-b', 'o=ones:4', ...args], { script: 'dist/spvkit.cjs' });
    expect(command().status).toBe(0);
    expect(command('--device', 'vulkan')).toMatchObject({ status: 1, stderr: expect.stringMatching(/package koffi/) });
    expect(space.run([], { script: 'use.js' }).stdout).toMatch(/^true a Vulkan device needs the package koffi/);
  });

  test("a browser's bundle has nothing of Node or koffi", () => {
    const options = { entryPoints: ['dist/esm/index.js'], bundle: true, format: 'esm', write: false, metafile: true };
    const { metafile, outputFiles } = buildSync(options);
    expect(Object.keys(metafile.inputs).filter((path) => /vulkan/.test(path))).toEqual(['dist/esm/no-vulkan.js']);
    expect(outputFiles[0].text.match(/["']koffi["']|(from |import\(|require\()["']node:/)).toBeNull();
  });

  test('a discrete GPU is preferred, among those that fit the choice', () => {
    const devices = ['cpu', 'integrated-gpu', 'discrete-gpu'].map((type, index) => ({ index, type, name: type }));
    const chosen = [undefined, 0, 'GPU', 'integ'].map((wanted) => chooseDevice(devices, wanted).index);
    expect(chosen).toEqual([2, 0, 2, 1]);
    expect(() => chooseDevice([])).toThrow('there is no Vulkan device');
  });

  test("a feature is in its version's struct only where the device has that version", () => {
    const name = 'VkPhysicalDeviceVulkan13Features.maintenance4';
    expect(findFeature(name, '1.3')).toEqual({ sType: 53, index: 14, count: 15 });
    expect(findFeature(name, '1.2')).toEqual({ sType: 1000413000, index: 0, count: 1 });
  });
});

withDevice('a profile of the device', () => {
  test('has its identity, limits and shapes', () => {
    const { run: command, read } = workspace();
    expect(command(['devices', '--write-profile', 'gpu.json']).status).toBe(0);
    const { limits } = JSON.parse(read('gpu.json')).capabilities.device.properties.VkPhysicalDeviceProperties;
    expect(limits.maxComputeWorkGroupCount[1]).toBeGreaterThanOrEqual(65535);
    const { devices } = JSON.parse(command(['devices', '--profile', 'gpu.json', '--format', 'json']).stdout);
    expect(devices).toEqual([{ ...device, index: 0 }]);
  });
});
