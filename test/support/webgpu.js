import { onTestFinished } from 'vitest';
import { create, globals } from '../../src/hosts/webgpu/index.ts';

export const { GPUBufferUsage: Buffer, GPUTextureUsage: Texture, GPUShaderStage: Stage, GPUMapMode: MapMode } = globals;

/** A device that is destroyed when the test ends. */
export async function deviceOf(gpu = create(), descriptor = {}) {
  const device = await (await gpu.requestAdapter()).requestDevice(descriptor);
  onTestFinished(() => device.destroy());
  return device;
}

/** `content` is a size or a typed array. */
export function bufferOf(device, content, usage = Buffer.STORAGE, label = undefined) {
  const size = content.byteLength ?? content;
  const buffer = device.createBuffer({ label, size, usage: usage | Buffer.COPY_SRC | Buffer.COPY_DST });
  if (content.byteLength) device.queue.writeBuffer(buffer, 0, content);
  return buffer;
}

export function submit(device, encode) {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

export function submitPass(device, encode, descriptor = undefined) {
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass(descriptor);
    encode(pass);
    pass.end();
  });
}

export function pipelineOf(device, code, { label, layout = 'auto', ...stage } = {}) {
  const module = device.createShaderModule({ label: label && `${label}.wgsl`, code });
  return device.createComputePipeline({ label, layout, compute: { module, ...stage } });
}

/** The resources have the bindings from 0 on. */
export const groupOf = (device, layout, resources) =>
  device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });

export function dispatch(device, pipeline, resources, groups = 1) {
  submitPass(device, (pass) => {
    pass.setPipeline(pipeline);
    if (resources.length > 0) pass.setBindGroup(0, groupOf(device, pipeline.getBindGroupLayout(0), resources));
    pass.dispatchWorkgroups(groups);
  });
}

export async function read(device, buffer, View = Uint32Array) {
  const staging = device.createBuffer({ size: buffer.size, usage: Buffer.MAP_READ | Buffer.COPY_DST });
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, staging));
  await staging.mapAsync(MapMode.READ);
  const values = [...new View(staging.getMappedRange())];
  staging.destroy();
  return values;
}

/** The message of the first error of this kind that the calls make. */
export async function errorOf(device, calls, filter = 'validation') {
  device.pushErrorScope(filter);
  calls();
  return (await device.popErrorScope())?.message;
}

/** A kernel with `values` at binding 0, whose body knows its invocation as `i`. */
export const kernel = (body, { size = 4, head = '', type = 'u32' } = {}) => `${head}
@group(0) @binding(0) var<storage, read_write> values: array<${type}>;
@compute @workgroup_size(${size})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  ${body}
}`;
