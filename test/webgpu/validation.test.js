import { expect, onTestFinished, test, vi } from 'vitest';
import { create, globals } from '../../src/hosts/webgpu/index.ts';
import {
  Buffer,
  bufferOf,
  deviceOf,
  dispatch,
  errorOf,
  groupOf,
  kernel,
  MapMode,
  pipelineOf,
  Stage,
  submit,
  submitPass,
  Texture,
} from '../support/webgpu.js';

const FILL = kernel('values[i] = 1;');
const COPY = kernel('values[i] = input[i];', { head: '@group(0) @binding(1) var<storage> input: array<u32>;' });

const textureOf = (device, more) =>
  device.createTexture({ label: 'photo', size: [8, 8], format: 'rgba8unorm', usage: Texture.COPY_SRC, ...more });

function layoutOf(device, entry) {
  const group = device.createBindGroupLayout({ entries: [{ binding: 0, visibility: Stage.COMPUTE, ...entry }] });
  return device.createPipelineLayout({ bindGroupLayouts: [group] });
}

const MISTAKES = {
  'a mappable storage buffer': (d) =>
    d.createBuffer({ label: 'out', size: 4, usage: Buffer.MAP_READ | Buffer.STORAGE }),
  'a buffer past the default limit': (d) => d.createBuffer({ size: 2 ** 29, usage: Buffer.STORAGE }),
  'a missing usage': (d) => dispatch(d, pipelineOf(d, FILL), [bufferOf(d, 16, Buffer.UNIFORM, 'weights')]),
  'a misaligned range': (d) => dispatch(d, pipelineOf(d, FILL), [{ buffer: bufferOf(d, 64), offset: 16 }]),
  'a binding that the shader never uses': (d) =>
    dispatch(d, pipelineOf(d, FILL, { label: 'fill' }), [bufferOf(d, 16), bufferOf(d, 16)]),
  "another pipeline's automatic layout": (d) =>
    submitPass(d, (pass) => {
      pass.setPipeline(pipelineOf(d, FILL, { label: 'second' }));
      pass.setBindGroup(0, groupOf(d, pipelineOf(d, FILL).getBindGroupLayout(0), [bufferOf(d, 16)]));
      pass.dispatchWorkgroups(1);
    }),
  'one buffer that is read and written': (d) =>
    dispatch(d, pipelineOf(d, COPY), Array(2).fill(bufferOf(d, 16, Buffer.STORAGE, 'data'))),
  'too many workgroups': (d) => dispatch(d, pipelineOf(d, FILL), [bufferOf(d, 16)], 65_536),
  'a mistake in WGSL': (d) => pipelineOf(d, kernel('values[i] = 1.5;'), { label: 'fill' }),
  'an extension without its feature': (d) => pipelineOf(d, `enable f16;${FILL}`),
  'a misspelt entry point': (d) => pipelineOf(d, FILL, { label: 'fill', entryPoint: 'mian' }),
  'an override without a value': (d) => pipelineOf(d, kernel('values[i] = n;', { head: 'override n: u32;' })),
  'a constant that does not fit': (d) => pipelineOf(d, `override n = 1u;${FILL}`, { constants: { n: -1 } }),
  'too much workgroup memory': (d) =>
    pipelineOf(d, kernel('_ = tile[0];', { head: 'override n = 1; var<workgroup> tile: array<vec3f, n * 2>;' }), {
      constants: { n: 513 },
    }),
  'too large a workgroup': (d) => pipelineOf(d, kernel('', { size: '32, 16' })),
  'a layout of the wrong type': (d) => pipelineOf(d, FILL, { layout: layoutOf(d, { buffer: {} }) }),
  'an immediate that is not set': (d) =>
    dispatch(d, pipelineOf(d, kernel('values[i] = n;', { head: 'var<immediate> n: u32;' })), [bufferOf(d, 16)]),
  'a pass without an end': (d) => submit(d, (encoder) => encoder.beginComputePass()),
  'a copy past the end': (d) =>
    submit(d, (encoder) => encoder.copyBufferToBuffer(bufferOf(d, 8, 0, 'short'), 4, bufferOf(d, 16), 0, 8)),
  'a mapped buffer in a submit': (d) => {
    const buffer = d.createBuffer({ label: 'staging', size: 4, usage: Buffer.COPY_DST, mappedAtCreation: true });
    submit(d, (encoder) => encoder.clearBuffer(buffer));
  },
  'a destroyed buffer in a submit': (d) =>
    submit(d, (encoder) => {
      const buffer = bufferOf(d, 4, 0, 'old');
      encoder.clearBuffer(buffer);
      buffer.destroy();
    }),
  'a second submit': (d) => d.queue.submit(Array(2).fill(d.createCommandEncoder().finish({ label: 'step' }))),
  'storage in a format that needs a feature': (d) =>
    textureOf(d, { format: 'r8unorm', usage: Texture.STORAGE_BINDING }),
  'too many mip levels': (d) => textureOf(d, { mipLevelCount: 5 }),
  'a cube of one layer': (d) => textureOf(d).createView({ dimension: 'cube' }),
  'rows that are not padded': (d) =>
    submit(d, (encoder) =>
      encoder.copyTextureToBuffer({ texture: textureOf(d) }, { buffer: bufferOf(d, 256), bytesPerRow: 32 }, [8, 8]),
    ),
};

test('messages name the object, and say what to change', async () => {
  const device = await deviceOf();
  const lines = [];
  for (const [name, calls] of Object.entries(MISTAKES))
    lines.push(`# ${name}\n${await errorOf(device, () => calls(device))}\n`);
  await expect(lines.join('\n')).toMatchFileSnapshot('messages.txt');
});

test('what WebIDL refuses is thrown at once', async () => {
  const device = await deviceOf();
  expect(() => device.createBuffer({ size: -4, usage: 1 })).toThrow(/'size' must be a number from 0/);
  expect(() => device.createBuffer({ size: 4 })).toThrow("'usage' is required");
  expect(() => textureOf(device, { format: 'rgba8norm' })).toThrow(/did you mean 'rgba8[us]norm'/);
  expect(() => textureOf(device, { format: 'bc7-rgba-unorm' })).toThrow(/compressed .* not supported/);
  expect(() => device.queue.writeBuffer({}, 0, new Uint32Array(1))).toThrow("'buffer' must be a GPUBuffer");
  expect(() => device.queue.writeBuffer(bufferOf(device, 4), 0, [1])).toThrow(TypeError);
});

test('rendering is refused by name', async () => {
  const device = await deviceOf();
  const refusal = 'rendering is not supported';
  for (const call of ['createRenderPipeline', 'createRenderBundleEncoder', 'importExternalTexture'])
    expect(() => device[call]({})).toThrow(`${call}: ${refusal}`);
  expect(() => device.createCommandEncoder().beginRenderPass({})).toThrow(refusal);
  await expect(device.createRenderPipelineAsync({})).rejects.toThrow(refusal);
});

test('an error goes to the innermost scope of its kind, or else is an event and is printed', async () => {
  const device = await deviceOf();
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const mistake = () => device.createBuffer({ size: 4, usage: 0 });
  for (const filter of ['validation', 'validation', 'out-of-memory']) device.pushErrorScope(filter);
  mistake();
  const errors = await Promise.all([1, 2, 3].map(() => device.popErrorScope()));
  expect(errors).toEqual([null, expect.any(globals.GPUValidationError), null]);
  await expect(device.popErrorScope()).rejects.toMatchObject({ name: 'OperationError' });
  mistake();
  const event = await new Promise((resolve) => {
    device.onuncapturederror = resolve;
  });
  expect(event.error.message).toBe(errors[1].message);
  expect(printed.mock.calls).toEqual([[`spvkit: uncaptured GPUValidationError: ${errors[1].message}`]]);
});

test('compilation info places each message, and a pipeline that is awaited rejects', async () => {
  const device = await deviceOf();
  const code = '// \u{1f600}\r\nconst a = missing;';
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  const [message] = (await module.getCompilationInfo()).messages;
  expect(message).toMatchObject({ type: 'error', lineNum: 2, linePos: 11, offset: code.indexOf('missing'), length: 7 });
  const pipeline = device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
  await expect(pipeline).rejects.toMatchObject({ name: 'GPUPipelineError', reason: 'validation' });
});

test('a mapping is a window that unmap closes', async () => {
  const device = await deviceOf();
  const buffer = device.createBuffer({ size: 16, usage: Buffer.MAP_READ, mappedAtCreation: true });
  const range = buffer.getMappedRange(8);
  new Uint32Array(range).set([5, 6]);
  expect(() => buffer.getMappedRange(0, 12)).toThrow(/overlap/);
  buffer.unmap();
  expect(range.byteLength).toBe(0);
  const cancelled = buffer.mapAsync(MapMode.READ);
  expect(buffer.mapState).toBe('pending');
  buffer.unmap();
  await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
  for (let round = 0; round < 2; round++) {
    await buffer.mapAsync(MapMode.READ);
    const words = new Uint32Array(buffer.getMappedRange());
    expect([...words]).toEqual([0, 0, 5, 6]);
    words.fill(1);
    buffer.unmap();
  }
});

test('a device has only the features and limits that it asks for', async () => {
  const request = async (descriptor) => (await create().requestAdapter()).requestDevice(descriptor);
  const device = await request({ requiredFeatures: ['subgroup-matrix'], requiredLimits: { maxBufferSize: 2 ** 29 } });
  expect([...device.features]).toEqual(['core-features-and-limits', 'subgroup-matrix', 'subgroups']);
  expect(device.limits).toMatchObject({ maxBufferSize: 2 ** 29, maxStorageBufferBindingSize: 2 ** 27 });
  await expect(request({ requiredFeatures: ['shader-f61'] })).rejects.toThrow("did you mean 'shader-f16'?");
  await expect(request({ requiredLimits: { maxBindGroups: 99 } })).rejects.toMatchObject({ name: 'OperationError' });
});

test("wrong flags are refused, and Dawn's are passed over", () => {
  expect(() => create(['chekc'])).toThrow("there is no WebGPU flag 'chekc'; did you mean 'check'?");
  expect(() => create(['subgroup-size=5'])).toThrow(/'subgroup-size' must be .*, not '5'/);
  expect(() => create('check')).toThrow('must be an array');
  expect(create(['backend=vulkan', 'enable-dawn-features=allow_unsafe_apis'])).toBeInstanceOf(globals.GPU);
});

test.each([
  ['texture_2d<f32>', 'depth', false],
  ['texture_2d<f32>', 'unfilterable-float', true],
  ['texture_depth_2d', 'depth', true],
  ['texture_depth_2d', 'float', false],
])('%s fits a layout with the sample type %s: %s', async (type, sampleType, fits) => {
  const device = await deviceOf();
  const code = `@group(0) @binding(0) var t: ${type}; @compute @workgroup_size(1) fn main() { _ = t; }`;
  const layout = layoutOf(device, { texture: { sampleType } });
  const error = await errorOf(device, () => pipelineOf(device, code, { layout }));
  if (fits) expect(error).toBeFalsy();
  else expect(error).toContain(`the layout's sampleType is '${sampleType}'`);
});
