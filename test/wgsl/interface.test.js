import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reflect } from '../../src/index.ts';
import { stringIn } from '../support/inspector.js';
import { buildWgsl, kernel, refuseWgsl } from '../support/wgsl.js';

const example = (name) => readFileSync(`examples/${name}`, 'utf8');
const entryPoints = (module) => module.all('EntryPoint').map(({ operands }) => stringIn(operands.slice(2)));

test.each(readdirSync('examples').filter((name) => name.endsWith('.wgsl')))('%s compiles for each target', (name) => {
  for (const targetEnv of ['vulkan1.1', 'vulkan1.2', 'vulkan1.3'])
    expect(entryPoints(buildWgsl(example(name), { targetEnv, debug: true }))).not.toEqual([]);
});

test('a module has every entry point, or the one that is asked for', () => {
  const source = example('tone-map.wgsl');
  expect(entryPoints(buildWgsl(source))).toEqual(['cover', 'shade']);
  const one = buildWgsl(source, { entryPoint: 'cover' });
  expect([entryPoints(one), one.decorations('Binding')]).toEqual([['cover'], []]);
  expect(refuseWgsl(source, { entryPoint: 'shadow' })[0].message).toContain("'shadow'");
});

test('members lie where the alignment rules and attributes put them', () => {
  const globals = `struct S { a: f32, b: vec3f, c: f32, @size(20) d: u32, @align(64) e: mat3x2f, f: array<vec3f, 2> }
    @group(1) @binding(0) var<storage> s: S;`;
  const module = buildWgsl(kernel('o[0] = s.d;', globals));
  expect(module.memberDecorations('S', 'Offset')).toEqual([0, 16, 28, 32, 64, 96]);
  expect(module.memberDecorations('S', 'MatrixStride')).toEqual([8]);
});

test('overrides are specialisation constants, and can size a workgroup and its memory', () => {
  const { words } =
    buildWgsl(`@id(0) override gain: f32; override width = 8; var<workgroup> tile: array<f32, width * 2>;
    @compute @workgroup_size(width, 2) fn main() { tile[0] = gain; }`);
  expect(reflect(words).entryPoints[0].workgroupSize).toEqual([8, 2, 1]);
  expect(reflect(words, { spec: { 1: 5 } }).entryPoints[0].workgroupSize).toEqual([5, 2, 1]);
});

test('both spellings of a matrix load give one module', () => {
  const loading = (load) =>
    buildWgsl(
      kernel(
        `subgroupMatrixStore(&o, 0, ${load}, false, 8);`,
        'enable chromium_experimental_subgroup_matrix; alias M = subgroup_matrix_result<u32, 8, 8>;',
      ),
    );
  const module = loading('subgroupMatrixLoad<M>(&o, 64, true, 8)');
  expect(loading('subgroupMatrixLoad<M, col_major>(&o, 64, 8)').words).toEqual(module.words);
  const layout = module.definitions.get(module.all('CooperativeMatrixLoadKHR')[0].operands[1]);
  expect([layout.operands[0], module.extensions]).toEqual([1, ['SPV_KHR_cooperative_matrix']]);
});

// biome-ignore format: a table
test.each([
  ['texture_2d<f32>', 'textureSampleLevel(t, s, vec2f(), 1, vec2(1, -1))', 'ImageSampleExplicitLod'],
  ['texture_2d_array<f32>', 'textureSampleBias(t, s, vec2f(), 2, 0.5)', 'ImageSampleImplicitLod'],
  ['texture_depth_cube', 'textureSampleCompare(t, c, vec3f(), 0.5)', 'ImageSampleDrefImplicitLod'],
  ['texture_2d<u32>', 'textureGather(1, t, s, vec2f())', 'ImageGather'],
  ['texture_multisampled_2d<i32>', 'textureLoad(t, vec2i(), 1)', 'ImageFetch'],
  ['texture_storage_3d<r32float, read_write>', 'textureLoad(t, vec3u())', 'ImageRead'],
  ['texture_cube_array<f32>', 'textureNumLayers(t)', 'ImageQuerySizeLod'],
])('on a %s, %s is an Op%s', (type, call, opcode) => {
  const module = buildWgsl(`@group(0) @binding(0) var t: ${type}; @group(0) @binding(1) var s: sampler;
    @group(0) @binding(2) var c: sampler_comparison; @fragment fn main() { let x = ${call}; }`);
  expect(module.all(opcode)).toHaveLength(1);
});

test.each([
  ['@vertex fn main() -> @location(0) vec4f { return vec4f(); }', 'position'],
  ['@fragment fn main(@location(0) x: u32) { }', 'flat'],
  ['@fragment fn main(@location(0) x: f32, @location(0) y: f32) { }', 'location'],
  ['@fragment fn main(@builtin(vertex_index) x: u32) { }', 'vertex_index'],
  ['@compute fn main() { }', 'workgroup_size'],
])('the entry point %s is refused', (source, message) => {
  expect(refuseWgsl(source)[0].message).toContain(message);
});
