// Where WGSL that is given to WebGPU differs from a file that is compiled.
import { expect, onTestFinished, test, vi } from 'vitest';
import { create, globals } from '../../src/hosts/webgpu/index.ts';

const { GPUBufferUsage, GPUMapMode } = globals;

async function newDevice() {
  const device = await (await create(['quiet']).requestAdapter()).requestDevice();
  onTestFinished(() => device.destroy());
  return device;
}

/** Runs one workgroup, and gives the two words of its buffer. */
async function resultsOf(code, constants) {
  const device = await newDevice();
  const compute = { module: device.createShaderModule({ code }), constants };
  const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute });
  const buffer = device.createBuffer({ size: 8, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
  const copy = device.createBuffer({ size: 8, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  const entries = [{ binding: 0, resource: { buffer } }];
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, 8);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  return [...new Uint32Array(copy.getMappedRange())];
}

const OUTPUT = '@group(0) @binding(0) var<storage, read_write> o: array<atomic<u32>, 2>;';

test.each([
  ['fn f() {}', []],
  ['\ufefffn f() {}', ['the code starts with a byte-order mark, U+FEFF, so remove that']],
  ['const m = 3.4028235e38f;', ["3.4028235e+38 is beyond 3.4028234663852886e+38, the largest 'f32'"]],
])('%j has the messages %j', async (code, expected) => {
  const { messages } = await (await newDevice()).createShaderModule({ code }).getCompilationInfo();
  expect(messages.map(({ type, message }) => [type, message])).toEqual(expected.map((text) => ['error', text]));
});

const SIZED = `${OUTPUT}
  override area = 16.0;
  override side = u32(sqrt(area));
  var<workgroup> row: array<u32, side>;
  fn last(p: ptr<workgroup, array<u32, side>>) -> u32 { return p[99 + row[0]]; }
  @compute @workgroup_size(side, u32(ceil(area / 10))) fn main(@builtin(local_invocation_id) id: vec3u) {
    if id.y == 0 { row[id.x] = id.x + 1; }
    workgroupBarrier();
    atomicAdd(&o[0], 1);
    atomicMax(&o[1], last(&row));
  }`;

test.each([
  [{}, [8, 4]],
  [{ area: 49 }, [35, 7]],
  [{ area: 49, side: 2 }, [10, 2]],
])('a size can be any expression of overrides: %o', async (constants, expected) => {
  expect(await resultsOf(SIZED, constants)).toEqual(expected);
});

test.each([
  [0.5, 'must be at least 1 (with area = 0.5)'],
  [-1, "is not a finite 'f32' (with area = -1)"],
  [10_000, "the workgroup's size along y"],
])('such a size is checked, with %d', (area, message) => expect(resultsOf(SIZED, { area })).rejects.toThrow(message));

test('print writes to the console', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await resultsOf(`requires chromium_print; ${OUTPUT}
    @compute @workgroup_size(1) fn main() { print(atomicAdd(&o[0], 1) + 5); }`);
  expect(log.mock.calls).toEqual([['shader:2 [0, 0, 0]: 5']]);
});
