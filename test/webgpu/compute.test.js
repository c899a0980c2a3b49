import { expect, test } from 'vitest';
import { create } from '../../src/hosts/webgpu/index.ts';
import { onEachTarget } from '../support/backends.js';
import {
  Buffer,
  bufferOf,
  deviceOf,
  dispatch,
  groupOf,
  kernel,
  pipelineOf,
  read,
  Stage,
  submit,
  submitPass,
} from '../support/webgpu.js';

onEachTarget((backend) => {
  const open = (requiredFeatures = [], ...flags) =>
    deviceOf(create([`backend=${backend}`, ...flags]), { requiredFeatures });

  test('writes and dispatches take effect in the order of their calls', async () => {
    const device = await open();
    const double = pipelineOf(device, kernel('values[i] *= 2;'));
    const values = bufferOf(device, Uint32Array.of(1, 2, 3, 4));
    dispatch(device, double, [values]);
    const patch = Uint32Array.of(50);
    device.queue.writeBuffer(values, 4, patch);
    patch[0] = 0;
    dispatch(device, double, [values]);
    expect(await read(device, values)).toEqual([4, 100, 12, 16]);
  });

  test('one module serves several entry points and sets of constants', async () => {
    const device = await open();
    const module = device.createShaderModule({
      code: `@group(0) @binding(0) var<storage, read_write> values: array<u32>;
        override width = 2u;
        @id(7) override step: u32;
        fn add(all: ptr<storage, array<u32>, read_write>, i: u32, amount: u32) { all[i] += amount; }
        @compute @workgroup_size(width) fn stepped(@builtin(local_invocation_index) i: u32) { add(&values, i, step); }
        @compute @workgroup_size(width) fn plain(@builtin(local_invocation_index) i: u32) { add(&values, i, 1); }`,
    });
    const values = bufferOf(device, 16);
    for (const [entryPoint, constants] of [
      ['stepped', { 7: 10 }],
      ['stepped', { 7: 100, width: 3 }],
      ['plain', { width: 4 }],
    ]) {
      const compute = { module, entryPoint, constants };
      dispatch(device, await device.createComputePipelineAsync({ layout: 'auto', compute }), [values]);
    }
    expect(await read(device, values)).toEqual([111, 111, 101, 1]);
  });

  test('a dynamic offset moves the range, and indices stay inside it', async () => {
    const device = await open();
    const entry = { binding: 0, visibility: Stage.COMPUTE, buffer: { type: 'storage', hasDynamicOffset: true } };
    const groupLayout = device.createBindGroupLayout({ entries: [entry] });
    const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
    const pipeline = pipelineOf(device, kernel('values[i + 9] = arrayLength(&values);', { size: 1 }), { layout });
    const buffer = bufferOf(device, 1024);
    submitPass(device, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, groupOf(device, groupLayout, [{ buffer, offset: 256, size: 12 }]), [512]);
      pass.dispatchWorkgroups(1);
    });
    const written = [...(await read(device, buffer)).entries()].filter(([, value]) => value);
    expect(written).toEqual([[(256 + 512) / 4 + 2, 3]]);
  });

  test('an indirect dispatch reads its size in its turn, and does nothing past the limit', async () => {
    const device = await open();
    const size = bufferOf(device, Uint32Array.of(0, 1, 1, 70_000, 1, 1), Buffer.STORAGE | Buffer.INDIRECT);
    dispatch(device, pipelineOf(device, kernel('values[0] = 3;', { size: 1 })), [size]);
    const count = pipelineOf(device, kernel('atomicAdd(&values[0], 1);', { type: 'atomic<u32>' }));
    const total = bufferOf(device, 4);
    submitPass(device, (pass) => {
      pass.setPipeline(count);
      pass.setBindGroup(0, groupOf(device, count.getBindGroupLayout(0), [total]));
      pass.dispatchWorkgroupsIndirect(size, 0);
      pass.dispatchWorkgroupsIndirect(size, 12);
    });
    expect(await read(device, total)).toEqual([12]);
  });

  test('each dispatch has the immediates that were set before it', async () => {
    const device = await open();
    const head = 'var<immediate> pair: vec2u;';
    const pipeline = pipelineOf(device, kernel('values[pair.x] = pair.y;', { size: 1, head }));
    const values = bufferOf(device, 8);
    submitPass(device, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, groupOf(device, pipeline.getBindGroupLayout(0), [values]));
      for (const pair of [Uint32Array.of(1, 8), Uint32Array.of(0, 9)]) {
        pass.setImmediates(0, pair);
        pass.dispatchWorkgroups(1);
      }
    });
    expect(await read(device, values)).toEqual([9, 8]);
  });

  test('f16 and subgroups, at the size that the flag sets', async () => {
    const device = await open(['shader-f16', 'subgroups'], 'subgroup-size=4');
    const code = kernel('values[i] = u32(subgroupAdd(f16(i)));', { size: 8, head: 'enable f16, subgroups;' });
    const values = bufferOf(device, 32);
    dispatch(device, pipelineOf(device, code), [values]);
    expect(device.adapterInfo).toMatchObject({ subgroupMinSize: 4, subgroupMaxSize: 4 });
    expect(await read(device, values)).toEqual([6, 6, 6, 6, 22, 22, 22, 22]);
  });

  test('subgroup matrices', async () => {
    const device = await open(['chromium-experimental-subgroup-matrix']);
    const body = `let product = subgroupMatrixMultiplyAccumulate(subgroup_matrix_left<f32, 8, 8>(2),
        subgroup_matrix_right<f32, 8, 8>(3), subgroup_matrix_result<f32, 8, 8>(1));
      subgroupMatrixStore(&values, 0, product, false, 8);`;
    const head = 'enable chromium_experimental_subgroup_matrix;';
    const values = bufferOf(device, 256);
    dispatch(device, pipelineOf(device, kernel(body, { size: 32, type: 'f32', head })), [values]);
    expect(await read(device, values, Float32Array)).toEqual(Array(64).fill(49));
  });
});

test('timestamps enclose their pass', async () => {
  const device = await deviceOf(create(), { requiredFeatures: ['timestamp-query'] });
  const querySet = device.createQuerySet({ type: 'timestamp', count: 3 });
  submitPass(device, () => {}, { timestampWrites: { querySet, beginningOfPassWriteIndex: 2, endOfPassWriteIndex: 0 } });
  const times = bufferOf(device, 24, Buffer.QUERY_RESOLVE);
  submit(device, (encoder) => encoder.resolveQuerySet(querySet, 0, 3, times, 0));
  const [end, unwritten, beginning] = await read(device, times, BigUint64Array);
  expect(unwritten).toBe(0n);
  expect(beginning).toBeGreaterThan(0n);
  expect(end).toBeGreaterThanOrEqual(beginning);
});

test('copies and clears touch only their ranges', async () => {
  const device = await deviceOf();
  const [from, to] = [bufferOf(device, Uint32Array.of(1, 2, 3)), bufferOf(device, Uint32Array.of(9, 9, 9, 9, 9))];
  submit(device, (encoder) => {
    encoder.copyBufferToBuffer(from, 4, to, 8, 8);
    encoder.clearBuffer(to, 4, 4);
  });
  from.destroy();
  expect(await read(device, to)).toEqual([9, 0, 2, 3, 9]);
});
