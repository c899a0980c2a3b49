import { expect, test } from 'vitest';
import { mergeLayouts, reflect } from '../../src/index.ts';
import { workspace } from '../support/command.js';
import { converted, moduleOf } from '../support/to-wgsl.js';

const TINTED = `#version 460
layout(set = 1, binding = 2) uniform sampler2D albedo;
layout(push_constant) uniform Push { vec4 tint; } push;
layout(location = 0) out vec4 color;
void main() { color = texture(albedo, gl_FragCoord.xy) * push.tint; }`;
const layoutsOf = async (source, stage, options) => (await converted(source, { stage }, options)).layouts;

test('the rules are reported, and reflection agrees', async () => {
  const layouts = await layoutsOf(TINTED, 'fragment');
  expect(layouts.bindings).toEqual([
    { name: 'push', group: 0, binding: 99, rule: 'push-constants' },
    { name: 'albedo', group: 1, binding: 2, rule: 'combined-texture' },
    { name: 'albedo', group: 1, binding: 102, rule: 'combined-sampler' },
  ]);
  expect(reflect(moduleOf(TINTED, { stage: 'fragment' })).webgpu).toEqual(layouts);
});

test('options choose the bindings, and immediates', async () => {
  const options = { samplerGroup: 2, samplerOffset: 0, immediates: true };
  const { wgsl, layouts } = await converted(TINTED, { stage: 'fragment' }, options);
  expect(wgsl).toContain('@group(2) @binding(2) var albedo_sampler: sampler;');
  expect(wgsl).toContain('var<immediate> push');
  expect(layouts.immediateSize).toBe(16);
});

test('a WGSL source has layouts too', () => {
  const source = `@group(0) @binding(1) var<storage> offsets: array<vec4f>;
    @group(0) @binding(2) var video: texture_external;
    @vertex fn place(@location(3) id: vec2u) -> @builtin(position) vec4f { return offsets[id.x]; }
    @fragment fn shade() -> @location(0) vec4f { return offsets[0] + textureLoad(video, vec2u()); }`;
  const { bindGroupLayouts, vertexInputs } = reflect(moduleOf(source, { language: 'wgsl' })).webgpu;
  expect(bindGroupLayouts[0].entries).toEqual([
    { binding: 1, visibility: 3, buffer: { type: 'read-only-storage' } },
    { binding: 2, visibility: 2, externalTexture: {} },
  ]);
  expect(vertexInputs).toEqual([{ entryPoint: 'place', name: 'id', shaderLocation: 3, format: 'uint32x2' }]);
});

test('merged layouts suit both stages, or the disagreement is named', async () => {
  const vertex = (type, use) =>
    layoutsOf(
      `#version 460\nlayout(set = 1, binding = 2) uniform ${type} t;\nvoid main() { gl_Position = ${use}; }`,
      'vertex',
    );
  const fragment = await layoutsOf(TINTED, 'fragment');
  const { bindGroupLayouts, bindings } = mergeLayouts(
    await vertex('sampler2D', 'texelFetch(t, ivec2(0), 0)'),
    fragment,
  );
  expect(bindGroupLayouts[1].entries).toMatchObject([
    { binding: 2, visibility: 3, texture: { sampleType: 'float' } },
    { binding: 102, visibility: 3, sampler: { type: 'filtering' } },
  ]);
  expect(bindings).toHaveLength(3);
  const other = await vertex('sampler3D', 'textureLod(t, vec3(0), 0.0)');
  expect(() => mergeLayouts(other, fragment)).toThrow(/disagree about binding 2 of group 1/);
});

test('the command takes a shader, a module, a listing or a manifest, and a refusal spares the old output', () => {
  const { run, read } = workspace({
    'my a.frag': TINTED,
    'bad.vert': '#version 460\nvoid main() {\n  gl_PointSize = 2.0;\n}',
    'list.jsonl': '{"name": "variant", "file": "my a.frag", "to": "wgsl"}',
  });
  const convert = (input) => run(['compile', '--to', 'wgsl', '--push-binding', '7', input, '-o', 'out.wgsl']);
  run(['compile', 'my a.frag', '-o', 'a.spv']);
  run(['dis', 'a.spv', '-o', 'a.spvasm']);
  for (const input of ['my a.frag', 'a.spv', 'a.spvasm']) {
    expect(convert(input)).toMatchObject({ status: 0, stderr: '' });
    expect(`${read('out.wgsl')}`).toContain('@binding(7) var<uniform> push');
  }
  expect(convert('bad.vert')).toMatchObject({ status: 1, stderr: expect.stringMatching(/bad.vert:3.*point size/) });
  expect(`${read('out.wgsl')}`).toContain('@fragment');
  expect(run(['compile', '--manifest', 'list.jsonl', '-o', 'out']).status).toBe(0);
  expect(`${read('out/variant.wgsl')}`).toContain('@binding(99)');
});
