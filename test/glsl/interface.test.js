import { expect, test } from 'vitest';
import { AddressingModel, LoopControl, MemoryAccess, StorageClass } from '../../src/spirv/generated/enums.ts';
import { stringIn } from '../support/inspector.js';
import { ARITHMETIC, build, messages, shader } from '../support/shaders.js';

test.each([
  ['std140', [0, 16, 28, 32, 64, 96, 112], 16],
  ['std430', [0, 16, 28, 32, 40, 56, 64], 8],
  ['scalar', [0, 4, 16, 20, 28, 44, 48], 8],
])('%s layout', (layout, offsets, matrixStride) => {
  const globals = `struct S { float x; }; layout(binding = 1, ${layout}) buffer B { float a; vec3 b; float c; float d[2]; mat2 e; S f; double g; };`;
  const module = build(shader('a = 1;', { globals, extensions: 'EXT_scalar_block_layout' }));
  expect(module.memberDecorations('B', 'Offset')).toEqual(offsets);
  expect(module.memberDecorations('B', 'MatrixStride')).toEqual([matrixStride]);
});

test('offset, align and row_major move members', () => {
  const globals =
    'layout(binding = 1) buffer B { layout(offset = 8) float a; layout(align = 64) float b; layout(row_major) mat4x2 c; float d; };';
  expect(build(shader('a = 1;', { globals })).memberDecorations('B', 'Offset')).toEqual([8, 64, 80, 112]);
});

test.each([
  ['nothing', '', '', '', []],
  [
    '16-bit storage',
    'EXT_shader_16bit_storage',
    'layout(binding = 1) buffer B { float16_t h[]; };',
    'h[0] = float16_t(float(h[1]) * 2); h[2] = float16_t(h[3]);',
    ['StorageBuffer16BitAccess'],
  ],
  [
    'a 16-bit constant in storage',
    'EXT_shader_16bit_storage',
    'layout(binding = 1) buffer B { float16_t h[]; };',
    'h[0] = float16_t(0);',
    ['StorageBuffer16BitAccess'],
  ],
  ['16-bit arithmetic', ARITHMETIC, '', 'o[0] = uint(float16_t(o[1]) * 2.0hf);', ['Float16']],
  [
    '8-bit push constants',
    'EXT_shader_8bit_storage',
    'layout(push_constant) uniform P { uint8_t b; };',
    'o[0] = uint(b);',
    ['StoragePushConstant8'],
  ],
  [
    'an extension that is not used',
    `${ARITHMETIC} KHR_shader_subgroup_ballot`,
    'double unused() { return 1.0lf; }',
    '',
    [],
  ],
  [
    'subgroup arithmetic',
    'KHR_shader_subgroup_arithmetic',
    '',
    'o[0] = subgroupAdd(o[1]);',
    ['GroupNonUniform', 'GroupNonUniformArithmetic'],
  ],
  ['float atomics', 'EXT_shader_atomic_float', 'shared float s;', 'atomicAdd(s, 1.0);', ['AtomicFloat32AddEXT']],
  [
    '64-bit atomics',
    `${ARITHMETIC} EXT_shader_atomic_int64`,
    'layout(binding = 1) buffer B { uint64_t s; };',
    'atomicMax(s, 1ul);',
    ['Int64', 'Int64Atomics'],
  ],
])('asks a device for no more than %s needs', (_, extensions, globals, body, capabilities) => {
  expect(build(shader(body, { extensions, globals })).capabilities).toEqual([...capabilities, 'Shader'].sort());
});

test.each([
  ['vulkan1.0', 0x10000, ['SPV_KHR_16bit_storage']],
  ['vulkan1.1', 0x10300, []],
  ['vulkan1.1spv1.4', 0x10400, []],
  ['vulkan1.2', 0x10500, []],
  ['vulkan1.4', 0x10600, []],
])('%s sets the version and the extensions', (targetEnv, version, extensions) => {
  const source = shader('o[0] = uint(h);', {
    extensions: 'EXT_shader_16bit_storage',
    globals: 'layout(binding = 1) buffer B { uint16_t h; };',
  });
  const module = build(source, { targetEnv });
  expect([module.version, module.extensions]).toEqual([version, extensions]);
});

test.each([
  ['KHR_shader_subgroup_basic', 'o[0] = gl_SubgroupSize;'],
  ['NV_cooperative_vector', 'coopvecNV<float, 4> v;'],
  ['', '#pragma use_vulkan_memory_model'],
])('names the target that %s %s needs', (extensions, body) => {
  expect(messages(shader(body, { extensions }), { targetEnv: 'vulkan1.0' })).toEqual([
    expect.stringContaining('vulkan1.1'),
  ]);
});

test('specialisation constants size arrays and workgroups', () => {
  const globals =
    'layout(local_size_x_id = 4) in; layout(constant_id = 7) const uint N = 2; shared uint tile[N * gl_WorkGroupSize.x];';
  const module = build(shader('tile[0] = 1;', { globals }));
  expect(module.decorations('SpecId').flat().sort()).toEqual([4, 7]);
  expect(module.all('SpecConstantOp').map(({ result }) => result)).toContain(module.all('TypeArray')[0].operands[1]);
});

test('precise reaches back through what feeds it, and no further', () => {
  const module = build(
    shader(
      'float x = gl_LocalInvocationIndex, a = x * 2.0, b = x * 3.0; precise float c = a + 1.0; o[0] = uint(c + b);',
    ),
  );
  expect(module.decorations('NoContraction')).toHaveLength(2);
});

test('coherent accesses carry memory operands under the Vulkan memory model', () => {
  const globals = '#pragma use_vulkan_memory_model\nlayout(binding = 1) devicecoherent buffer B { uint x, y; };';
  const module = build(shader('x = y;', { globals, extensions: 'KHR_memory_scope_semantics' }));
  expect(module.all('Load')[0].operands[1]).toBe(MemoryAccess.MakePointerVisible | MemoryAccess.NonPrivatePointer);
  expect(module.all('Store')[0].operands[2]).toBe(MemoryAccess.MakePointerAvailable | MemoryAccess.NonPrivatePointer);
});

test.each(['vulkan1.1', 'vulkan1.3'])('buffer references are aligned, and hold booleans as words (%s)', (targetEnv) => {
  const globals = `struct S { bool on; float x; };
    layout(buffer_reference, buffer_reference_align = 8) buffer Node { S s; Node next; };
    layout(binding = 1) buffer B { S source; Node head; };`;
  const module = build(shader('head.next.s = source;', { globals, extensions: 'EXT_buffer_reference' }), { targetEnv });
  expect(module.all('MemoryModel')[0].operands[0]).toBe(AddressingModel.PhysicalStorageBuffer64);
  expect(module.all('TypeForwardPointer')[0].operands[1]).toBe(StorageClass.PhysicalStorageBuffer);
  expect(module.all('Store')[0].operands.slice(2)).toEqual([MemoryAccess.Aligned, 8]);
});

test('loop attributes become loop controls', () => {
  const body = '[[unroll]] for (int i = 0; i < 2; i++) o[i]++; [[dont_unroll]] while (o[0] > 0) o[0]--;';
  const merges = build(shader(body, { extensions: 'EXT_control_flow_attributes' })).all('LoopMerge');
  expect(merges.map(({ operands }) => operands[2])).toEqual([LoopControl.Unroll, LoopControl.DontUnroll]);
});

test('an index that is not uniform marks the access', () => {
  const globals = 'layout(binding = 1) buffer B { uint x; } all[];';
  const module = build(
    shader('o[0] = all[nonuniformEXT(o[1])].x;', { globals, extensions: 'EXT_nonuniform_qualifier' }),
  );
  expect(module.capabilities).toEqual([
    'RuntimeDescriptorArray',
    'Shader',
    'ShaderNonUniform',
    'StorageBufferArrayNonUniformIndexing',
  ]);
});

test('spirv_instruction emits the instruction with what it needs', () => {
  const globals =
    'spirv_instruction(extensions = ["SPV_KHR_shader_clock"], capabilities = [5055], id = 5056) uvec2 clock(int scope);';
  const module = build(shader('o[0] = clock(3).x;', { globals, extensions: 'EXT_spirv_intrinsics' }));
  expect([module.all('ReadClockKHR').length, module.extensions]).toEqual([1, ['SPV_KHR_shader_clock']]);
});

test('debugPrintfEXT keeps its format', () => {
  const module = build(shader('debugPrintfEXT("é = %u\\n", o[0]);', { extensions: 'EXT_debug_printf' }));
  expect(module.all('String').map(({ operands }) => stringIn(operands))).toEqual(['é = %u\n']);
});

test('a null initialiser zeroes shared memory', () => {
  const module = build(
    shader('o[0] = s[1];', { globals: 'shared uint s[4] = {};', extensions: 'EXT_null_initializer' }),
  );
  expect(module.all('Variable').map(({ operands }) => operands)).toContainEqual([
    StorageClass.Workgroup,
    module.all('ConstantNull')[0].result,
  ]);
});

test('autoMap gives free bindings', () => {
  const module = build(shader('o[0] = x + y;', { globals: 'buffer A { uint x; }; uniform B { uint y; };' }), {
    autoMap: true,
  });
  expect(module.decorations('Binding').flat().sort()).toEqual([0, 1, 2]);
});

test('keepUncalled keeps functions', () => {
  const source = shader('', { globals: 'void spare() {}' });
  expect([false, true].map((keepUncalled) => build(source, { keepUncalled }).all('Function').length)).toEqual([1, 2]);
});

test('debug puts the source and its lines in the module, however long it is', () => {
  const source = `${shader('o[0] = 1;\no[1] = 2;')}// ${'é'.repeat(200_000)}`;
  const module = build(source, { debug: true, fileName: 'k.comp' });
  const parts = [
    module.all('Source')[0].operands.slice(3),
    ...module.all('SourceContinued').map(({ operands }) => operands),
  ];
  expect(parts.map(stringIn).join('')).toBe(source);
  expect(module.all('Line').map(({ operands }) => operands[1])).toEqual(expect.arrayContaining([5, 6]));
});
