// `spvkit exec --profile`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkedProgram } from './checked.js';

const { exec, read, folder } = checkedProgram('profiles.c');

test.for([
  [
    'nvidia',
    /RTX 4090, vendor 10de, type 2, Vulkan 1.4, subgroups 32 to 32, shared 49152, doubles 1, shapes [1-9]/,
    32,
  ],
  ['amd', /7900 XTX.*, vendor 1002, type 2, Vulkan 1.4, subgroups 32 to 64, shared 65536, doubles 1, shapes [1-9]/, 64],
  ['intel', /B580.*, vendor 8086, type 2, Vulkan 1.4, subgroups 16 to 32, shared 49152, doubles 1, shapes [1-9]/, 32],
  ['phone', /^Mali-G710, vendor 13b5, type 1, Vulkan 1.3, subgroups 16 to 16, shared 32768, doubles 0, shapes 0/, 16],
])('the device is the %s GPU', ([name, description, size]) => {
  const { stdout } = exec(['sh', '-c', './program describe; ./program subgroup_size'], '--profile', name);
  expect(stdout).toMatch(description);
  expect(stdout.split('\n').at(-2)).toBe(`${size} passed`);
});

test("--subgroup-size picks one of the GPU's sizes", () => {
  expect(exec('subgroup_size', '--profile', 'amd', '--subgroup-size', '32').stdout).toBe('32 passed\n');
  expect(exec('subgroup_size', '--profile', 'phone', '--subgroup-size', '32')).toEqual({
    status: 2,
    stdout: '',
    stderr: "error: 'Mali-G710' has no subgroups of 32 invocations, only of 16\n",
  });
});

test('a kernel that needs more is refused by name', () => {
  expect(exec('demanding_kernels', '--profile', 'amd')).toMatchObject({ status: 0, stdout: 'made made passed\n' });
  const { status, stdout, stderr } = exec('demanding_kernels', '--profile', 'phone');
  expect({ status, stdout }).toEqual({ status: 1, stdout: 'refused refused passed\n' });
  expect(stderr).toContain("'Mali-G710' lacks the feature shaderFloat64");
  expect(stderr).toContain("shared memory is 40000, but 'Mali-G710' allows 32768 (maxComputeSharedMemorySize)");
});

test('a dispatch that is too large is refused', () => {
  const { status, stderr } = exec('many_workgroups', '--profile', 'nvidia');
  expect(stderr).toMatch(/'lanes' cannot run: the number of workgroups along y is 70000, but .* allows 65535/);
  expect(status).toBe(1);
});

test("a buffer's memory is aligned as the GPU's descriptors must be", () => {
  const limits = { minUniformBufferOffsetAlignment: 256 };
  const properties = {
    VkPhysicalDeviceProperties: { deviceName: 'Mine', apiVersion: (1 << 22) | (3 << 12), limits },
    VkPhysicalDeviceVulkan11Properties: { subgroupSize: 32 },
  };
  const features = { VkPhysicalDeviceVulkan12Features: { bufferDeviceAddress: true } };
  writeFileSync(join(folder, 'aligned.json'), JSON.stringify({ capabilities: { device: { properties, features } } }));
  expect(exec('buffer_alignment', '--profile', 'aligned.json').stdout).toBe('256 passed\n');
  expect(exec('buffer_alignment').stdout).toBe('64 passed\n');
});

test('a file gives the device, and what the engine lacks is listed', () => {
  const device = {
    extensions: { VK_KHR_swapchain: 70, VK_KHR_cooperative_matrix: 2 },
    features: { VkPhysicalDeviceFeatures: { geometryShader: true, shaderFloat64: false, robustBufferAccess: true } },
    properties: {
      VkPhysicalDeviceProperties: {
        deviceName: 'Mine',
        apiVersion: (1 << 22) | (3 << 12),
        vendorID: 0xabcd,
        deviceType: 'VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU',
        limits: { maxComputeSharedMemorySize: 1 << 20 },
      },
      VkPhysicalDeviceVulkan11Properties: { subgroupSize: 128 },
    },
  };
  const spvkit = { matrixShapes: [{ m: 4, n: 4, k: 4, a: 'f16', result: 'f32' }] };
  writeFileSync(join(folder, 'my gpu.json'), JSON.stringify({ capabilities: { device }, spvkit }));
  const { stdout, stderr } = exec('describe', '--profile', 'my gpu.json', '-o', 'report.json');
  expect(stdout).toMatch(
    'Mine, vendor abcd, type 3, Vulkan 1.3, subgroups 128 to 128, shared 65536, doubles 0, shapes 1\n',
  );
  expect(stderr).toContain("left out of 'Mine', 1 extension: VK_KHR_swapchain\n");
  expect(JSON.parse(read('report.json')).leftOut).toEqual({
    extensions: ['VK_KHR_swapchain'],
    features: ['geometryShader'],
    limits: ['maxComputeSharedMemorySize'],
    shapes: [],
  });
});
