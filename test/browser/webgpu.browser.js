import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ISOLATION, launch, serve } from './support.js';

const PROGRAM = `import 'spvkit/webgpu/register';
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage, read_write> values: array<u32>;
  @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    for (var k = 0u; k <= i; k++) { values[i] += k; }
  }\` });
const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
const resource = device.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
const staging = device.createBuffer({ size: 16, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }));
pass.dispatchWorkgroups(1);
pass.end();
encoder.copyBufferToBuffer(resource, staging);
device.queue.submit([encoder.finish()]);
await staging.mapAsync(GPUMapMode.READ);
globalThis.outcome = { vendor: device.adapterInfo.vendor, values: [...new Uint32Array(staging.getMappedRange())] };`;

let browser, files;

beforeAll(async () => {
  const stdin = { contents: PROGRAM, resolveDir: process.cwd() };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  files = { 'index.html': '<script type="module" src="main.js"></script>', 'main.js': outputFiles[0].text };
  browser = await launch();
});
afterAll(() => browser.close());

test.each([
  ['an isolated page', ISOLATION],
  ['any other page', {}],
])('a WebGPU program runs in %s', async (_, headers) => {
  const host = await serve((name) => files[name], headers);
  onTestFinished(host.close);
  const page = await browser.newPage();
  await page.goto(host.url);
  await expect
    .poll(() => page.evaluate('globalThis.outcome'), { timeout: 30_000 })
    .toEqual({ vendor: 'spvkit', values: [0, 1, 3, 6] });
});
