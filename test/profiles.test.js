import { describe, expect, test } from 'vitest';
import { create } from '../src/hosts/webgpu/index.ts';
import { createKernel, run, sweep } from '../src/index.ts';
import { profileFrom } from '../src/job/admission.ts';
import { workspace } from './support/command.js';
import { moduleOf, wordsFrom } from './support/kernels.js';
import { ARITHMETIC, MATRICES, shader } from './support/shaders.js';

const BASIC = { extensions: 'KHR_shader_subgroup_basic' };
const SIZE = 'o[0] = gl_SubgroupSize;';
const SHAPE = { m: 4, n: 4, k: 4, a: 'f32', result: 'f32' };

/** As `vulkaninfo --json` writes it, cut down. */
function described({ limits, properties, spvkit } = {}) {
  const device = {
    extensions: { VK_KHR_cooperative_matrix: 2 },
    features: {
      VkPhysicalDeviceFeatures: { shaderInt64: true, shaderFloat64: false },
      VkPhysicalDeviceVulkan12Features: { vulkanMemoryModel: true, vulkanMemoryModelDeviceScope: true },
      VkPhysicalDeviceCooperativeMatrixFeaturesKHR: { cooperativeMatrix: true },
    },
    properties: {
      VkPhysicalDeviceProperties: { deviceName: 'Toy', apiVersion: (1 << 22) | (3 << 12), limits: { ...limits } },
      VkPhysicalDeviceSubgroupProperties: { subgroupSize: 8, supportedOperations: ['VK_SUBGROUP_FEATURE_BASIC_BIT'] },
      Other: { ...properties },
    },
  };
  return { capabilities: { device }, profiles: { VP_toy: { capabilities: ['device'] } }, spvkit };
}

function product(profile, side = 4) {
  const type = (use) => `coopmat<float, gl_ScopeSubgroup, ${side}, ${side}, gl_MatrixUse${use}>`;
  const body = `o[0] = uint(coopMatMulAdd(${type('A')}(1), ${type('B')}(2), ${type('Accumulator')}(3))[0]);`;
  return wordsFrom(body, 1, { extensions: MATRICES, size: 64, profile });
}

test.each([
  ['nvidia', 32],
  ['amd', 64],
  ['intel', 32],
  ['phone', 16],
  [described(), 8],
])('a profile sets the size of a subgroup: %#', async (profile, size) => {
  expect(await wordsFrom(SIZE, 1, { ...BASIC, profile })).toEqual([size]);
});

test('only a size that the device has can be asked for', async () => {
  expect(await wordsFrom(SIZE, 1, { ...BASIC, profile: 'amd', subgroupSize: 32 })).toEqual([32]);
  await expect(wordsFrom(SIZE, 1, { ...BASIC, profile: 'amd', subgroupSize: 16 })).rejects.toThrow(
    'has no subgroups of 16 invocations, only of 32, 64',
  );
});

test('a sweep tries the sizes of its profile', async () => {
  const spirv = moduleOf(shader(SIZE, BASIC));
  const { findings } = await sweep(spirv, { groups: [1, 1, 1], bindings: { o: new Uint32Array(1) }, profile: 'amd' });
  expect(findings.map(({ message }) => /subgroups of \d+/.exec(message)[0])).toEqual(['subgroups of 32']);
});

describe('a kernel is refused by name for', () => {
  test('a feature, a property or an extension', async () => {
    const doubles = (profile) => wordsFrom('o[0] = uint(double(o[0]) + 2.0lf);', 1, { profile });
    expect(await doubles('nvidia')).toEqual([2]);
    await expect(doubles('phone')).rejects.toThrow("'Mali-G710' lacks the feature shaderFloat64, for Float64");
    await expect(doubles(described())).rejects.toThrow("'Toy' lacks the feature shaderFloat64");
    const vote = { extensions: 'KHR_shader_subgroup_vote', profile: described() };
    await expect(wordsFrom('o[0] = uint(subgroupAny(o[0] > 0));', 1, vote)).rejects.toThrow('VOTE_BIT');
    await expect(product('phone')).rejects.toThrow('lacks the extension VK_KHR_cooperative_matrix');
  });

  test('a matrix shape, if the profile lists them', async () => {
    expect(await product(described(), 8)).toEqual([19]);
    expect(await product(described({ spvkit: { matrixShapes: [SHAPE] } }))).toEqual([11]);
    await expect(product(described({ spvkit: { matrixShapes: [SHAPE] } }), 8)).rejects.toThrow(
      "'Toy' cannot multiply matrices of 8 x 8 x 8 as f32 * f32 + f32 = f32",
    );
  });

  test('its shared memory and its workgroup', async () => {
    const big = { globals: 'shared uint s[10000];', extensions: ARITHMETIC };
    const body = 's[o[0]] = 5; o[0] = s[0];';
    expect(await wordsFrom(body, 1, { ...big, profile: 'nvidia' })).toEqual([5]);
    await expect(wordsFrom(body, 1, { ...big, profile: 'phone' })).rejects.toThrow(
      "the size of shared memory is 40000, but 'Mali-G710' allows 32768 (maxComputeSharedMemorySize)",
    );
    const profile = described({ limits: { maxComputeWorkGroupInvocations: 128 } });
    await expect(wordsFrom('o[0] = 1;', 1, { size: 256, profile })).rejects.toThrow('maxComputeWorkGroupInvocations');
  });

  test('the counts and the buffers of a dispatch', async () => {
    const profile = described({ limits: { maxComputeWorkGroupCount: [4, 2, 2], maxStorageBufferRange: 16 } });
    const kernel = await createKernel(moduleOf(shader('o[0] = 1;')), { profile });
    const dispatch = (y, words) => kernel.dispatch({ groups: [4, y, 1], bindings: { o: new Uint32Array(words) } });
    await dispatch(2, 4);
    await expect(dispatch(3, 4)).rejects.toThrow("the number of workgroups along y is 3, but 'Toy' allows 2");
    await expect(dispatch(2, 5)).rejects.toThrow("is 20, but 'Toy' allows 16 (maxStorageBufferRange)");
  });
});

test.each([
  ['nvida', "did you mean 'nvidia'?"],
  ['constructor', 'there is no profile'],
  [{}, "the profile has no 'capabilities'"],
  [{ capabilities: {}, profiles: { a: { capabilities: ['gone'] } } }, "the profile's 'gone' must be an object"],
  [{ capabilities: { device: {} } }, "the profile has no property 'deviceName'"],
  [described({ properties: { subgroupSize: 24 } }), "the profile's 'subgroupSize' must be"],
  [described({ properties: { subgroupSize: 1 } }), "the engine's have at least 4"],
  [described({ spvkit: { matrixShape: [] } }), "did you mean 'matrixShapes'?"],
  [described({ spvkit: { matrixShapes: [{ ...SHAPE, a: 'half' }] } }), "'a' must be 'f16'"],
  [described({ spvkit: { matrixShapes: [{ m: 1 }] } }), "a matrix shape needs 'm', 'n', 'k'"],
])('a bad profile is explained: %#', (profile, message) => {
  expect(() => profileFrom(profile)).toThrow(message);
});

test('a real device takes no profile', async () => {
  const options = { groups: [1, 1, 1], device: 'vulkan', profile: 'amd' };
  await expect(run(moduleOf(shader('')), options)).rejects.toThrow("'profile' needs the CPU engine");
});

test('the commands take a name or a file', () => {
  const files = { 'k.comp': shader(SIZE, BASIC), 'my gpu.json': `\ufeff${JSON.stringify(described())}`, 'a.txt': '==' };
  const { run: command } = workspace(files);
  const runAs = (profile) => command(['run', 'k.comp', '-b', 'o=zeros:1', '--expect', '8', '--profile', profile]);
  expect(runAs('my gpu.json')).toMatchObject({ status: 0, stderr: '' });
  expect(runAs('amd').stderr).toContain('64');
  expect(runAs('a.txt').stderr).toContain("'a.txt': the profile is not JSON");
  expect(runAs('gone.json').stderr).toContain("'gone.json': cannot read the file");
  expect(command(['devices', '--profile', 'intel']).stdout).toContain('8 x 16 x 16  f16 * f16 + f32 = f32, subgroup');
});

test('WebGPU has the features and limits of a profile', async () => {
  const adapter = await create(['profile=phone']).requestAdapter();
  expect(adapter.info).toMatchObject({ vendor: 'arm', subgroupMinSize: 16, subgroupMatrixConfigs: [] });
  expect(adapter.limits.maxComputeWorkgroupStorageSize).toBe(32768);
  expect([adapter.features.has('shader-f16'), adapter.features.has('subgroup-matrix')]).toEqual([true, false]);
  await expect(adapter.requestDevice({ requiredFeatures: ['subgroup-matrix'] })).rejects.toThrow("'Mali-G710' lacks");
  const toy = await create([`profile=${JSON.stringify(described())}`]).requestAdapter();
  expect([toy.info.description, toy.features.has('subgroups')]).toEqual(['Toy', false]);
  expect(() => create(['profile=nvidia', 'subgroup-size=64'])).toThrow('has no subgroups of 64');
});

test('on WebGPU, subgroup matrices need a width that suits the largest subgroup', async () => {
  const adapter = await create(['profile=amd', 'subgroup-size=32']).requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ['subgroup-matrix', 'shader-f16'] });
  const code = `enable chromium_experimental_subgroup_matrix;
    override width: u32;
    @group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(width) fn main() {
      subgroupMatrixStore(&values, 0, subgroup_matrix_result<f32, 16, 16>(1), false, 16);
    }`;
  const module = device.createShaderModule({ code });
  const pipelineOf = (width) =>
    device.createComputePipelineAsync({ layout: 'auto', compute: { module, constants: { width } } });
  await expect(pipelineOf(32)).rejects.toThrow('must be a multiple of 64, not 32');
  await pipelineOf(64);
});
