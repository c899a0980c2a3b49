// An ordinary WebGPU program, which sums 64 numbers. Its kernel lacks a barrier, and a checked run says so:
//   SPVKIT_CHECK=1 node --import spvkit/webgpu/register examples/webgpu/sum.mjs
const code = `@group(0) @binding(0) var<storage, read_write> values: array<u32, 64>;
@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) i: u32) {
  for (var half = 32u; half > 0; half /= 2) {
    if (i < half) {
      values[i] += values[i + half];
    }
    // storageBarrier();
  }
}`;

const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();
const module = device.createShaderModule({ label: 'sum.wgsl', code });
const pipeline = device.createComputePipeline({ label: 'sum', layout: 'auto', compute: { module } });

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
const values = device.createBuffer({ size: 256, usage: STORAGE | COPY_SRC | COPY_DST });
const result = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
device.queue.writeBuffer(values, 0, new Uint32Array(64).fill(1));

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
const entries = [{ binding: 0, resource: { buffer: values } }];
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(1);
pass.end();
encoder.copyBufferToBuffer(values, 0, result, 0, 4);
device.queue.submit([encoder.finish()]);

await result.mapAsync(GPUMapMode.READ);
console.log(`sum: ${new Uint32Array(result.getMappedRange())[0]}`);
