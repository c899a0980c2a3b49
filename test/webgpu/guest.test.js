// How a device behaves in a process that is not its own.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { create } from '../../src/hosts/webgpu/index.ts';
import { onEachTarget } from '../support/backends.js';

import {
  Buffer,
  bufferOf,
  deviceOf,
  dispatch,
  errorOf,
  kernel,
  MapMode,
  pipelineOf,
  read,
  submitPass,
} from '../support/webgpu.js';

onEachTarget((backend) => {
  test('timers run beside a kernel that never ends, and destroy stops it', async () => {
    const gpu = create([`backend=${backend}`]);
    const [device, other] = [await deviceOf(gpu), await deviceOf(gpu)];
    const spin = kernel('while (atomicLoad(&values[0]) == 0) {}', { type: 'atomic<u32>' });
    dispatch(device, pipelineOf(device, spin), [bufferOf(device, 4)]);
    const mapped = device.createBuffer({ size: 4, usage: Buffer.MAP_READ }).mapAsync(MapMode.READ);
    const done = device.queue.onSubmittedWorkDone();
    await new Promise((resume) => setTimeout(resume, 50));
    expect(await read(other, bufferOf(other, Uint32Array.of(7)))).toEqual([7]);
    device.destroy();
    await expect(mapped).rejects.toMatchObject({ name: 'AbortError' });
    await done;
    expect(await device.lost).toMatchObject({ reason: 'destroyed' });
  });
});

test('a mapping settles before the later onSubmittedWorkDone', async () => {
  const device = await deviceOf();
  dispatch(device, pipelineOf(device, kernel('values[i] = 1;')), [bufferOf(device, 16)]);
  const buffer = device.createBuffer({ size: 4, usage: Buffer.MAP_READ });
  const promises = [
    device.queue.onSubmittedWorkDone(),
    buffer.mapAsync(MapMode.READ),
    device.queue.onSubmittedWorkDone(),
  ];
  const order = [];
  await Promise.all(promises.map((promise, i) => promise.then(() => order.push(i))));
  expect(order).toEqual([0, 1, 2]);
});

test('work that the engine cannot do loses the device, and what was mapped stays', async () => {
  const device = await deviceOf(create(['quiet']));
  const buffer = device.createBuffer({ size: 4, usage: Buffer.MAP_READ | Buffer.COPY_DST });
  device.queue.writeBuffer(buffer, 0, Uint32Array.of(7));
  await buffer.mapAsync(MapMode.READ);
  submitPass(device, (pass) => {
    pass.setPipeline(pipelineOf(device, '@compute @workgroup_size(1) fn main() {}', { label: 'vast' }));
    pass.dispatchWorkgroups(65_535, 65_535);
  });
  expect(await device.lost).toMatchObject({ reason: 'unknown', message: expect.stringMatching(/'vast'.*at most/) });
  expect([...new Uint32Array(buffer.getMappedRange())]).toEqual([7]);
});

test('fake timers hold nothing up', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const device = await deviceOf();
  const values = bufferOf(device, 16);
  dispatch(device, pipelineOf(device, kernel('values[i] = i;')), [values]);
  expect(await read(device, values)).toEqual([0, 1, 2, 3]);
});

test("no device sees another's old bytes", async () => {
  const first = await deviceOf();
  bufferOf(first, new Uint32Array(1024).fill(7));
  first.destroy();
  const second = await deviceOf();
  expect(new Set(await read(second, bufferOf(second, 4096)))).toEqual(new Set([0]));
});

/** Runs a program of its own on the built package, which must then exit by itself. */
const printedBy = (program, ...flags) =>
  execFileSync(process.execPath, [...flags, '--import', 'spvkit/webgpu/register', '--input-type=module'], {
    input: `const open = async () => (await navigator.gpu.requestAdapter()).requestDevice();
      const allocate = (device, size) => device.createBuffer({ size, usage: GPUBufferUsage.STORAGE });
      ${program}`,
    encoding: 'utf8',
    timeout: 100_000,
  }).trim();

test('memory that runs out is an error of its own kind, and destroy gives it back', () => {
  const printed = printedBy(`const device = await open();
    device.pushErrorScope('out-of-memory');
    const buffers = Array.from({ length: 16 }, () => allocate(device, 2 ** 28));
    const error = await device.popErrorScope();
    buffers[0].destroy();
    device.pushErrorScope('out-of-memory');
    allocate(device, 2 ** 28);
    console.log(error instanceof GPUOutOfMemoryError, await device.popErrorScope());`);
  expect(printed).toBe('true null');
});

test('devices that are merely forgotten do not fill the memory', () => {
  const printed = printedBy(`let errors = 0;
    for (let i = 0; i < 1200; i++) {
      const device = await open();
      device.pushErrorScope('out-of-memory');
      allocate(device, 2 ** 22);
      if (await device.popErrorScope()) errors++;
    }
    console.log(errors);`);
  expect(printed).toBe('0');
});

test('buffers that are forgotten while mapped give their memory back, unless a range is kept', () => {
  const printed = printedBy(
    `const device = await open();
    const mapped = (size) => device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ, mappedAtCreation: true });
    const kept = mapped(4).getMappedRange();
    device.pushErrorScope('out-of-memory');
    for (let i = 0; i < 24; i++) {
      mapped(2 ** 28).getMappedRange(0, 4);
      await new Promise((resume) => setTimeout(resume));
      gc();
    }
    const error = await device.popErrorScope();
    device.destroy();
    console.log(error, kept.byteLength);`,
    '--expose-gc',
  );
  expect(printed).toBe('null 0');
});

test('a texture that cannot fit is out of memory', async () => {
  const device = await deviceOf();
  const descriptor = { size: [8192, 8192, 16], format: 'rgba32float', usage: 4 };
  expect(await errorOf(device, () => device.createTexture(descriptor), 'out-of-memory')).toMatch(/17179869184 bytes/);
});

test('idle workers end, and others start when they are needed', () => {
  const printed = printedBy(`const device = await (await (await import('spvkit/webgpu')).create(['backend=wasm'])
      .requestAdapter()).requestDevice();
    const code = '@compute @workgroup_size(1) fn main() { for (var i = 0; i < 9; i++) {} }';
    const module = device.createShaderModule({ code });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    const started = [];
    process.on('worker', (worker) => started.push(worker));
    for (let round = 0; round < 2; round++) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(1);
      pass.end();
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
      if (round > 0) break;
      started[0].ref();
      await new Promise((ended) => started[0].on('exit', ended));
    }
    console.log(started.length > 1);`);
  expect(printed).toBe('true');
});
