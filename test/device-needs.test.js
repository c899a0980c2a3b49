// What `reflect` says that a device needs. Each list is whole, so a need too many fails as one too few does.
import { describe, expect, test } from 'vitest';
import { findFeature } from '../src/device/vulkan/features.ts';
import { reflect } from '../src/index.ts';
import { moduleOf } from './support/kernels.js';
import { assembled, listing, withBuffer } from './support/modules.js';
import { ARITHMETIC, shader } from './support/shaders.js';

/** Features and properties by their members, without what every subgroup operation needs. */
function needsOf(spirv) {
  const { features, properties } = reflect(spirv).vulkan;
  for (const feature of features) expect(findFeature(feature, '1.4'), feature).toBeDefined();
  return [...features, ...properties]
    .map((name) => name.split('.')[1].replace(/=VK_TRUE|VK_(SHADER_STAGE|SHADER_FLOAT_CONTROLS_INDEPENDENCE)_/, ''))
    .filter((name) => !name.startsWith('subgroupSupportedOperations'))
    .sort()
    .join(' ');
}

const ofShader = (body, extensions, globals, stage) =>
  needsOf(moduleOf(shader(body, { extensions, globals }), { stage, targetEnv: 'vulkan1.2' }));
const ofListing = (parts) => needsOf(assembled(listing(parts)));

const FLOATS = 'EXT_shader_atomic_float EXT_shader_atomic_float2 KHR_memory_scope_semantics';
const buffer = (members) => `layout(binding = 1) buffer B { ${members} };`;

// biome-ignore format: a table
test.each([
  ['o[0] = clock2x32ARB().x;', 'ARB_shader_clock', '', 'shaderSubgroupClock'],
  ['o[0] = clockRealtime2x32EXT().x;', 'EXT_shader_realtime_clock', '', 'shaderDeviceClock'],
  ['atomicAdd(o[0], 1u);', '', '', ''],
  ['atomicExchange(f, 1.0);', FLOATS, buffer('float f;'), 'shaderBufferFloat32Atomics'],
  ['atomicStore(f, 1.0, gl_ScopeWorkgroup, 0, 0);', FLOATS, 'shared float f;', 'shaderSharedFloat32Atomics'],
  ['atomicMin(f, 1.0); atomicAdd(s, 1.0);', FLOATS, `${buffer('float f;')} shared float s;`,
    'shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicAdd'],
  ['atomicExchange(d, 1.0lf);', FLOATS, 'shared double d;', 'shaderFloat64 shaderSharedFloat64Atomics'],
  ['atomicExchange(h, 1.0hf);', `${FLOATS} ${ARITHMETIC}`, 'shared float16_t h;', 'shaderFloat16 shaderSharedFloat16Atomics'],
  ['imageAtomicExchange(i, ivec2(0), 1.0);', FLOATS, 'layout(binding = 1, r32f) uniform image2D i;', 'shaderImageFloat32Atomics'],
  ['atomicAdd(n, 1ul);', `EXT_shader_atomic_int64 ${ARITHMETIC}`, 'shared uint64_t n;', 'shaderInt64 shaderSharedInt64Atomics'],
  ['o[0] = subgroupRotate(o[1], 1);', 'KHR_shader_subgroup_rotate', '', 'shaderSubgroupRotate'],
  ['o[0] = subgroupClusteredRotate(o[1], 1, 4);', 'KHR_shader_subgroup_rotate', '', 'shaderSubgroupRotate shaderSubgroupRotateClustered'],
  ['o[0] = uint(subgroupRotate(uint64_t(o[1]), 1));', `KHR_shader_subgroup_rotate EXT_shader_subgroup_extended_types_int64 ${ARITHMETIC}`, '',
    'shaderInt64 shaderSubgroupExtendedTypes shaderSubgroupRotate'],
  ['o[0] = uint(subgroupAdd(double(o[1])));', 'KHR_shader_subgroup_arithmetic', '', 'shaderFloat64'],
  ['o[0] = subgroupBroadcast(o[1], 2);', 'KHR_shader_subgroup_ballot', '', ''],
  ['o[0] = subgroupBroadcast(o[1], o[2]);', 'KHR_shader_subgroup_ballot', '', 'subgroupBroadcastDynamicId'],
  ['o[0] = u[o[1]].x;', 'EXT_uniform_buffer_unsized_array', 'layout(binding = 1) uniform U { uvec4 u[]; };', 'shaderUniformBufferUnsizedArray'],
  ['o[0] = h;', `EXT_shader_16bit_storage ${ARITHMETIC}`, 'layout(binding = 1) uniform U { uint16_t h; };',
    expect.stringMatching(/storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess$/)],
  ['o[0] = b[1].v;', '', 'layout(binding = 1) buffer B { uint v; } b[2];', ''],
  ['o[0] = b[o[1]].v;', '', 'layout(binding = 1) buffer B { uint v; } b[2];', 'shaderStorageBufferArrayDynamicIndexing'],
  ['o[0] = s.v[1].x;', 'EXT_shared_memory_block EXT_scalar_block_layout', 'layout(scalar) shared S { uvec3 v[2]; } s;',
    'workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout'],
])('%s', (body, extensions, globals, wanted) => expect(ofShader(body, extensions, globals)).toEqual(wanted));

describe('a stage', () => {
  const READ = 'layout(binding = 1) readonly buffer B { uint v; }; uint x;';
  // biome-ignore format: a table
  test.each([
    ['fragment', 'o[0] = 1;', '', '', 'fragmentStoresAndAtomics'],
    ['fragment', 'x = o[0];', '', READ, 'fragmentStoresAndAtomics'],
    ['fragment', 'x = v;', '', READ, ''],
    ['vertex', 'o[0] = 1;', '', '', 'vertexPipelineStoresAndAtomics'],
    ['fragment', 'x = subgroupQuadSwapVertical(v);', 'KHR_shader_subgroup_quad', READ, 'subgroupSupportedStages=FRAGMENT_BIT'],
    ['vertex', 'x = subgroupQuadSwapVertical(v);', 'KHR_shader_subgroup_quad', READ,
      'subgroupQuadOperationsInAllStages subgroupSupportedStages=VERTEX_BIT'],
    ['task', 'o[0] = 1; EmitMeshTasksEXT(1, 1, 1);', 'EXT_mesh_shader', '', 'taskShader'],
  ])('%s: %s', (stage, body, extensions, globals, wanted) => expect(ofShader(body, extensions, globals, stage)).toBe(wanted));

  test('is named in a need that is its own', () => {
    const { needs } = reflect(moduleOf(shader('o[0] = 1;'), { stage: 'fragment' })).vulkan;
    expect(needs).toMatchObject([{ reason: 'a writable buffer or image', stage: 'fragment' }]);
  });
});

// biome-ignore format: a table
test.each([
  [['DenormPreserve 32'], 'shaderDenormPreserveFloat32'],
  [['RoundingModeRTZ 16', 'RoundingModeRTZ 64'], 'shaderRoundingModeRTZFloat16 shaderRoundingModeRTZFloat64'],
  [['SignedZeroInfNanPreserve 64'], 'shaderSignedZeroInfNanPreserveFloat64'],
  [['DenormPreserve 16', 'DenormFlushToZero 32'],
    'denormBehaviorIndependence=32_BIT_ONLY shaderDenormFlushToZeroFloat32 shaderDenormPreserveFloat16'],
  [['RoundingModeRTE 16', 'RoundingModeRTZ 64'],
    'roundingModeIndependence=ALL shaderRoundingModeRTEFloat16 shaderRoundingModeRTZFloat64'],
])('the float controls %j', (modes, wanted) => {
  expect(ofListing({ needs: modes.map((mode) => mode.split(' ')[0]).join(' '), modes })).toBe(wanted);
});

const fastMath = (flags) => ({
  needs: 'FloatControls2 SPV_KHR_float_controls2',
  decorations: `OpDecorate %less FPFastMathMode ${flags}`,
  body: '%less = OpFOrdLessThan %bool %f1 %f1',
});
const narrow = (needs, type) => ({
  needs,
  decorations: 'OpDecorate %block Block OpMemberDecorate %block 0 Offset 0',
  globals: `%n = ${type} %block = OpTypeStruct %n %to = OpTypePointer PushConstant %block %v = OpVariable %to PushConstant`,
});

// biome-ignore format: a table
test.each([
  ['an implied capability', { needs: 'VariablePointers' }, 'variablePointers variablePointersStorageBuffer'],
  ['a choice of implied ones', { needs: 'RayQueryKHR RayTraversalPrimitiveCullingKHR SPV_KHR_ray_query' }, 'rayQuery'],
  ['what the version has without a feature', { needs: 'StorageImageWriteWithoutFormat' }, ''],
  ['a fused multiply-add', { needs: 'FMAKHR SPV_KHR_fma', body: '%r = OpFmaKHR %f32 %f1 %f1 %f1' }, 'shaderFmaFloat32'],
  ['fast math that keeps NaNs', fastMath('NSZ|NotInf'), 'shaderFloatControls2 shaderSignedZeroInfNanPreserveFloat32'],
  ['fast math that keeps nothing', fastMath('NSZ|NotInf|NotNaN'), 'shaderFloatControls2'],
  ['bytes in memory, with only Int8', narrow('Int8', 'OpTypeInt 8 0'), 'shaderInt8 storagePushConstant8'],
  ['halves in memory, with only Float16', narrow('Float16', 'OpTypeFloat 16'), 'shaderFloat16 storagePushConstant16'],
  ['a length of 64 bits', withBuffer({ needs: 'Int64', globals: '%u64 = OpTypeInt 64 0', body: '%n = OpArrayLength %u64 %buffer 0' }),
    'shader64BitIndexing shaderInt64'],
  ['late tests', { stage: 'Fragment', modes: ['EarlyAndLateFragmentTestsAMD'] }, 'shaderEarlyAndLateFragmentTests'],
])('%s', (_, parts, wanted) => expect(ofListing(parts)).toBe(wanted));

test('the older extension for buffer addresses has its own feature, even where the version has the newer', () => {
  const spirv = assembled(listing({ needs: 'PhysicalStorageBufferAddresses SPV_EXT_physical_storage_buffer' }));
  expect(reflect(spirv).vulkan.features).toEqual([
    'VkPhysicalDeviceBufferDeviceAddressFeaturesEXT.bufferDeviceAddress',
  ]);
});

test("a vendor's SPIR-V extension settles which Vulkan extension brings a capability", () => {
  const spirv = assembled(listing({ needs: 'ComputeDerivativeGroupQuadsNV SPV_NV_compute_shader_derivatives' }));
  expect(reflect(spirv).vulkan.extensions).toEqual(['VK_NV_compute_shader_derivatives']);
});
