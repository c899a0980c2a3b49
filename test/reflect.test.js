import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reflect } from '../src/index.ts';
import { assembled, listing } from './support/modules.js';
import { ARITHMETIC, build, shader } from './support/shaders.js';

const reflected = (body, parts, options) => reflect(build(shader(body, parts)).words, options);
const example = (name) => reflect(build(readFileSync(`examples/${name}.comp`, 'utf8')).words);

test('bindings and push constants have their layouts', () => {
  const globals = `struct Light { vec3 at; float power; };
    layout(set = 1, binding = 2) uniform Scene { float time; layout(row_major) mat2x3 turn; Light lights[2]; } scenes[3];
    layout(binding = 1) readonly buffer Idle { uint idle; };
    layout(push_constant) uniform Push { uint n; vec2 scale; };`;
  const { bindings, pushConstants } = reflected('o[n] = uint(scenes[0].time);', { globals });
  expect(bindings[0]).toMatchObject({
    set: 0,
    binding: 0,
    name: 'Out',
    kind: 'storage-buffer',
    access: 'read-write',
    usedBy: ['main'],
  });
  expect(bindings[0].type.members).toMatchObject([
    { name: 'o', offset: 0, type: { name: 'array<u32>', count: null, stride: 4 } },
  ]);
  expect(bindings.at(-1)).toMatchObject({
    set: 1,
    binding: 2,
    name: 'scenes',
    kind: 'uniform-buffer',
    count: 3,
    access: 'read',
    type: { size: 96 },
  });
  expect(bindings.at(-1).type.members).toMatchObject([
    { name: 'time', offset: 0 },
    { offset: 16, matrixStride: 16, rowMajor: true, type: { name: 'mat2x3<f32>' } },
    {
      offset: 64,
      type: { stride: 16, count: 2, element: { name: 'Light', members: [{ offset: 0 }, { offset: 12 }] } },
    },
  ]);
  expect(pushConstants).toMatchObject([{ name: 'Push', type: { size: 16, members: [{ offset: 0 }, { offset: 8 }] } }]);
});

const SIZED = {
  globals: `layout(constant_id = 3) const uint TILE = 4; layout(constant_id = 5) const bool WIDE = false; layout(local_size_x = 4, local_size_x_id = 3, local_size_y = 2) in;
    shared uint flag; shared vec3 tile[TILE * (WIDE ? 2 : 1) + 1];`,
};

test.each([
  [undefined, 4, 96],
  [{ TILE: 8 }, 8, 160],
  [{ 3: 8, WIDE: true }, 8, 288],
])('with %j, sizes are the specialised ones', (spec, width, sharedBytes) => {
  const { entryPoints, specConstants } = reflected('o[0] = flag + uint(tile[0].x);', SIZED, { spec });
  expect(entryPoints).toMatchObject([{ name: 'main', stage: 'compute', workgroupSize: [width, 2, 1], sharedBytes }]);
  expect(specConstants).toContainEqual({ id: 3, name: 'TILE', format: 'u32', default: 4, value: width });
});

test.each([
  [{ TILES: 1 }, "no specialisation constant 'TILES'; did you mean 'TILE'?"],
  [{ TILE: -1 }, 'has type u32, which cannot hold -1'],
  [{ TILE: 1.5 }, 'cannot hold 1.5'],
  [{ TILE: '8' }, 'must be a number or a boolean'],
])('%j is refused', (spec, message) => expect(() => reflected('o[0] = TILE;', SIZED, { spec })).toThrow(message));

test('matrices, vectors, tensors and heaps are listed', () => {
  const matmul = example('float8-matmul');
  expect(matmul.cooperativeMatrices).toContainEqual({
    format: 'e4m3',
    scope: 'subgroup',
    rows: 16,
    columns: 32,
    use: 'A',
  });
  expect(matmul.matrixProducts).toEqual([
    { m: 16, n: 16, k: 32, a: 'e4m3', b: 'e4m3', c: 'f32', result: 'f32', saturating: false, scope: 'subgroup' },
  ]);
  expect(matmul.vulkan.extensions).toEqual(['VK_EXT_shader_float8', 'VK_KHR_cooperative_matrix']);
  expect(example('mlp').cooperativeVectors[0].format).toBe('f16');
  expect(example('max-pool')).toMatchObject({
    tensors: [{ format: 'f32', rank: 3, shape: null }],
    heaps: [{ kind: 'resource', descriptors: ['storage-buffer'] }],
  });
});

test.each([
  ['o[0] = 1;', {}, []],
  [
    'o[0] = uint(h);',
    { extensions: 'EXT_shader_16bit_storage', globals: 'layout(binding = 1) buffer H { uint16_t h; };' },
    ['storageBuffer16BitAccess'],
  ],
  [
    'o[0] = uint(v[1].x);',
    { extensions: 'EXT_scalar_block_layout', globals: 'layout(binding = 1, scalar) buffer V { vec3 v[]; };' },
    ['scalarBlockLayout'],
  ],
  [
    'atomicAdd(total, 1.0);',
    { extensions: 'EXT_shader_atomic_float', globals: 'shared float total;' },
    ['shaderSharedFloat32AtomicAdd'],
  ],
  [
    'o[0] = uint(subgroupAdd(float16_t(o[1])));',
    { extensions: `${ARITHMETIC} KHR_shader_subgroup_arithmetic EXT_shader_subgroup_extended_types_float16` },
    ['shaderFloat16', 'shaderSubgroupExtendedTypes'],
  ],
])('a device needs just the features for %s', (body, parts, features) => {
  const { vulkan } = reflect(build(shader(body, parts), { targetEnv: 'vulkan1.2' }).words);
  expect([vulkan.version, vulkan.features.map((name) => name.split('.')[1])]).toEqual(['1.2', features]);
});

test('an older target needs the extension for what is later in the core', () => {
  const { vulkan } = reflect(
    build(shader('o[0] = uint(float16_t(o[1]) * 2.0hf);', { extensions: ARITHMETIC }), { targetEnv: 'vulkan1.1' })
      .words,
  );
  expect(vulkan).toMatchObject({ version: '1.1', extensions: ['VK_KHR_shader_float16_int8'] });
});

test('a stage has its inputs, outputs and images', () => {
  const { entryPoints, bindings } = reflect(
    assembled(
      listing({
        stage: 'Fragment',
        decorations: `OpName %uv "uv" OpDecorate %uv Location 2 OpDecorate %uv Component 1 OpDecorate %depth BuiltIn FragDepth
          OpDecorate %images DescriptorSet 0 OpDecorate %images Binding 4 OpDecorate %images NonReadable`,
        globals: `%in = OpTypePointer Input %vec2 %uv = OpVariable %in Input %out = OpTypePointer Output %f32 %depth = OpVariable %out Output
          %image = OpTypeImage %f32 2D 0 1 0 2 Rgba8 %many = OpTypeRuntimeArray %image %to = OpTypePointer UniformConstant %many
          %images = OpVariable %to UniformConstant`,
      }),
    ),
  );
  expect(entryPoints).toMatchObject([
    { stage: 'fragment', inputs: [{ name: 'uv', location: 2, component: 1 }], outputs: [{ builtIn: 'FragDepth' }] },
  ]);
  expect(bindings).toMatchObject([
    {
      kind: 'storage-image',
      count: null,
      access: 'write',
      usedBy: [],
      type: { name: 'image<f32, 2D, arrayed, Rgba8>' },
    },
  ]);
});
