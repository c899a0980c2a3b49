// Draws each pair through Dawn on lavapipe, with nothing but the layouts that came with its WGSL.
import { describe, expect, test } from 'vitest';
import { mergeLayouts } from '../../src/index.ts';
import { hasDawn, lavapipeDevice } from '../support/dawn.js';
import { converted } from '../support/to-wgsl.js';
import { Buffer, bufferOf, read, submit, Texture } from '../support/webgpu.js';
import { BACKGROUND, PAIRS, SIZE } from './pairs.js';

const FORMAT = 'rgba32float';
const ROW_BYTES = 256;

function viewOf(device, { size, texel, levels = 1, format = 'r8unorm' }, dimension) {
  const usage = Texture.TEXTURE_BINDING | Texture.COPY_DST;
  const texture = device.createTexture({ size, format, usage, mipLevelCount: levels });
  const Texels = format === 'r8unorm' ? Uint8Array : Uint16Array;
  for (let mipLevel = 0; mipLevel < levels; mipLevel++) {
    const [width, height, layers] = [size[0] >> mipLevel, size[1] >> mipLevel, size[2] ?? 1];
    const texels = Texels.from({ length: width * height * layers }, (_, i) =>
      texel(i % width, Math.floor(i / width) % height, Math.floor(i / width / height), mipLevel),
    );
    const layout = { bytesPerRow: width * Texels.BYTES_PER_ELEMENT, rowsPerImage: height };
    device.queue.writeTexture({ texture, mipLevel }, texels, layout, [width, height, layers]);
  }
  return texture.createView({ dimension });
}

function resourceFor(device, { buffer, texture, sampler }, given) {
  if (buffer) return { buffer: bufferOf(device, given, buffer.type === 'uniform' ? Buffer.UNIFORM : Buffer.STORAGE) };
  if (texture) return viewOf(device, given, texture.viewDimension);
  const compare = sampler.type === 'comparison' ? { compare: 'less' } : {};
  return device.createSampler({
    ...(given.filter && { magFilter: given.filter, minFilter: given.filter }),
    ...compare,
  });
}

function bindGroupOf(device, layouts, group, layout, resources) {
  const entries = layouts.bindGroupLayouts[group].entries.map((entry) => {
    const { name, element, binding } = layouts.bindings.find(
      (at) => at.group === group && at.binding === entry.binding,
    );
    return {
      binding,
      resource: resourceFor(device, entry, element === undefined ? resources[name] : resources[name][element]),
    };
  });
  return device.createBindGroup({ layout, entries });
}

/** The inputs lie side by side in one buffer. */
function vertexBuffersOf({ vertexInputs }) {
  let arrayStride = 0;
  const attributes = vertexInputs.map(({ shaderLocation, format }) => {
    const offset = arrayStride;
    arrayStride += 4 * Number(format.split('x')[1] ?? 1);
    return { shaderLocation, format, offset };
  });
  return attributes.length > 0 ? [{ arrayStride, attributes }] : [];
}

async function draw({ resources, vertices, constants }, vertex, fragment) {
  const device = await lavapipeDevice();
  device.pushErrorScope('validation');
  const layouts = mergeLayouts(vertex.layouts, fragment.layouts);
  const bindGroupLayouts = layouts.bindGroupLayouts.map((layout) => device.createBindGroupLayout(layout));
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    vertex: { module: device.createShaderModule({ code: vertex.wgsl }), buffers: vertexBuffersOf(layouts) },
    fragment: { module: device.createShaderModule({ code: fragment.wgsl }), constants, targets: [{ format: FORMAT }] },
  });
  const size = [SIZE, SIZE];
  const texture = device.createTexture({ size, format: FORMAT, usage: Texture.RENDER_ATTACHMENT | Texture.COPY_SRC });
  const buffer = bufferOf(device, SIZE * ROW_BYTES);
  submit(device, (encoder) => {
    const attachment = { view: texture.createView(), clearValue: BACKGROUND, loadOp: 'clear', storeOp: 'store' };
    const pass = encoder.beginRenderPass({ colorAttachments: [attachment] });
    pass.setPipeline(pipeline);
    for (const [group, layout] of bindGroupLayouts.entries())
      pass.setBindGroup(group, bindGroupOf(device, layouts, group, layout, resources));
    if (vertices) pass.setVertexBuffer(0, bufferOf(device, vertices, Buffer.VERTEX));
    pass.draw(3);
    pass.end();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: ROW_BYTES }, size);
  });
  expect((await device.popErrorScope())?.message).toBeUndefined();
  return read(device, buffer, Float32Array);
}

describe.each(PAIRS)('$name', (pair) => {
  const stages = (optimize) =>
    Promise.all(['vertex', 'fragment'].map((stage) => converted(pair[stage], { stage, optimize }, pair.options)));

  test.skipIf(hasDawn)('becomes valid WGSL', async () => {
    for (const optimize of [false, true])
      expect((await stages(optimize)).map(({ entryPoints }) => entryPoints[0].stage)).toEqual(['vertex', 'fragment']);
  });

  test.runIf(hasDawn).each([false, true])('draws what it should, optimised: %s', async (optimize) => {
    const { pixel, tolerance = 1e-3 } = pair;
    const values = await draw(pair, ...(await stages(optimize)));
    for (let y = 0; y < SIZE; y++)
      for (let x = 0; x < SIZE; x++) {
        const start = (y * ROW_BYTES) / 4 + 4 * x;
        const wanted = pixel(x, y);
        const near = wanted.map((value, i) =>
          Math.abs(values[start + i] - value) <= tolerance ? value : values[start + i],
        );
        expect(near, `at ${x}, ${y}`).toEqual(wanted);
      }
  });
});
