// ARM tensors, descriptor heaps, untyped pointers and replicated composites.
import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { compute, grid, list, noise, pack, unpack, zeros } from '../support/ml.js';
import { assembled, listing } from '../support/modules.js';

const extensions =
  'ARM_tensors ARM_tensors_bfloat16 ARM_tensors_float_e4m3 EXT_descriptor_heap EXT_nonuniform_qualifier EXT_spec_constant_composites';

describe('a tensor', () => {
  test.each(['int8_t', 'uint16_t', 'float16_t', 'bfloat16_t', 'floate4m3_t', 'float', 'double'])(
    'of %s is read and written',
    async (type) => {
      const given = noise(2 * 3 * 5, 1, 1, 15);
      const target = pack(type, zeros(5 * 6));
      await compute(
        `${type} x;
      tensorReadARM(source, uint[](ME / 15, ME / 5 % 3, ME % 5), x);
      tensorWriteARM(target, uint[](ME % 5, ME / 5), x);`,
        {},
        {
          extensions,
          globals: `layout(binding = 1) uniform tensorARM<${type}, 3> source; layout(binding = 2) uniform tensorARM<${type}, 2> target;`,
          bindings: { source: { data: pack(type, given), shape: [2, 3, 5] }, target: { data: target, shape: [5, 6] } },
        },
      );
      expect(unpack(type, target)).toEqual(grid(5, 6, (y, x) => given[5 * x + y]));
    },
  );

  test('of booleans has a byte for each', async () => {
    const data = Uint8Array.of(0, 1, 7, 0, 1);
    await compute(
      'bool x; tensorReadARM(t, uint[](ME), x); tensorWriteARM(t, uint[](ME), !x);',
      {},
      {
        extensions,
        globals: 'layout(binding = 1) uniform tensorARM<bool, 1> t;',
        bindings: { t: { data, shape: [5] } },
      },
    );
    expect([...data]).toEqual([1, 0, 0, 1, 0]);
  });

  test.each([3, 70])('gives and takes runs of %i, which stop at the end of a row', async (length) => {
    const given = noise(3 * 72, 2, 1, 99);
    const target = new Int32Array(given.length);
    const { c } = await compute(
      `int xs[${length}];
      tensorReadARM(source, uint[](ME, 35 * ME), xs, gl_TensorOperandsOutOfBoundsValueARM | gl_TensorOperandsNonTemporalARM, -1);
      for (uint i = 0; i < ${length}; i++) c[ME * ${length} + i] = xs[i];
      tensorWriteARM(target, uint[](ME, 35 * ME), xs);`,
      { c: ['int', zeros(4 * length)] },
      {
        size: 4,
        extensions,
        globals:
          'layout(binding = 2) uniform tensorARM<int, 2> source; layout(binding = 3) uniform tensorARM<int, 2> target;',
        bindings: {
          source: { data: Int32Array.from(given), shape: [3, 72] },
          target: { data: target, shape: [3, 72] },
        },
      },
    );
    expect(c).toEqual(grid(4, length, (me, i) => (me < 3 && 35 * me + i < 72 ? given[107 * me + i] : -1)));
    expect([...target]).toEqual(grid(3, 72, (y, x) => (x >= 35 * y && x < 35 * y + length ? given[72 * y + x] : 0)));
  });

  test('is picked from an array by each invocation, and passed to a function', async () => {
    const tensors = list(3, (i) => ({ data: Float32Array.from(noise((i + 1) * (i + 2), i)), shape: [i + 1, i + 2] }));
    const { c } = await compute(
      'c[ME] = summary(all[nonuniformEXT(ME % 3)]);',
      { c: ['float', zeros(32)] },
      {
        extensions,
        globals: `layout(binding = 2) uniform tensorARM<float, 2> all[3];
        float summary(tensorARM<float, 2> t) {
          float last;
          tensorReadARM(t, uint[](tensorSizeARM(t, 0) - 1, tensorSizeARM(t, 1) - 1), last);
          return last + float(100 * tensorSizeARM(t, 1));
        }`,
        bindings: { all: tensors },
      },
    );
    expect(c).toEqual(list(32, (me) => tensors[me % 3].data.at(-1) + 100 * tensors[me % 3].shape[1]));
  });
});

describe('the resource heap', () => {
  test('holds buffers and tensors, which each invocation picks for itself', async () => {
    const buffers = list(3, (i) => new Uint32Array(2 + i));
    const tensor = { data: Uint32Array.of(10, 20, 30), shape: [3] };
    await compute(
      `uint x; tensorReadARM(tensors[3], uint[](ME), x);
      buffers[nonuniformEXT(ME)].words[ME + 1] = x + buffers[nonuniformEXT(ME)].words.length();`,
      {},
      {
        size: 3,
        extensions,
        globals:
          'layout(descriptor_heap) buffer Words { uint words[]; } buffers[]; layout(descriptor_heap) uniform tensorARM<uint, 1> tensors[];',
        resourceHeap: [...buffers, tensor],
      },
    );
    expect(buffers.map((words) => [...words])).toEqual([
      [0, 12],
      [0, 0, 23],
      [0, 0, 0, 34],
    ]);
  });

  test('reads as zero and drops writes where it has nothing', async () => {
    const first = Uint32Array.of(5);
    const { c } = await compute(
      `const uint slot = nonuniformEXT(ME == 3 ? 0x40000000 : ME);
      c[ME] = buffers[slot].word + 1; buffers[slot].word = 9 + ME;`,
      { c: ['uint', zeros(4)] },
      {
        size: 4,
        extensions,
        globals: 'layout(descriptor_heap) buffer Word { uint word; } buffers[];',
        resourceHeap: [first, null],
      },
    );
    expect([c, [...first]]).toEqual([[6, 1, 1, 1], [9]]);
  });

  test('holds what matrices and vectors are loaded from', async () => {
    const given = noise(32, 3);
    const [source, target] = [Float32Array.from(given), new Float32Array(36)];
    await compute(
      `coopmat<float, gl_ScopeSubgroup, 4, 8, A> x;
      coopMatLoad(x, quads[0].values, 0, 2, BY_ROWS);
      coopMatStore(x, quads[1].values, 0, 1, BY_COLUMNS);
      coopvecNV<float, 4> v;
      coopVecLoadNV(v, quads[0].values, 16);
      coopVecStoreNV(v, quads[1].values, 128);`,
      {},
      {
        extensions,
        globals: 'layout(descriptor_heap) buffer Quads { vec4 values[]; } quads[];',
        resourceHeap: [source, target],
      },
    );
    expect([...target]).toEqual([...grid(8, 4, (x, y) => given[8 * y + x]), ...given.slice(4, 8)]);
  });
});

test('untyped pointers see one buffer, and shared memory, as several types', async () => {
  const text = listing({
    needs:
      'UntypedPointersKHR Int8 StorageBuffer8BitAccess VariablePointersStorageBuffer WorkgroupMemoryExplicitLayoutKHR SPV_KHR_untyped_pointers SPV_KHR_workgroup_memory_explicit_layout',
    modes: ['LocalSize 1 1 1'],
    decorations: `OpDecorate %words ArrayStride 4 OpDecorate %bytes ArrayStride 1 OpDecorate %pointer ArrayStride 8
      OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 Offset 8
      OpDecorate %cell Block OpMemberDecorate %cell 0 Offset 0
      OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0`,
    globals: `%byte = OpTypeInt 8 0 %words = OpTypeRuntimeArray %u32 %bytes = OpTypeRuntimeArray %byte %block = OpTypeStruct %uvec2 %words
      %pointer = OpTypeUntypedPointerKHR StorageBuffer %buffer = OpUntypedVariableKHR %pointer StorageBuffer %block
      %cell = OpTypeStruct %f32 %toShared = OpTypeUntypedPointerKHR Workgroup %shared = OpUntypedVariableKHR %toShared Workgroup %cell`,
    body: `%second = OpUntypedAccessChainKHR %pointer %bytes %buffer %u1 %small = OpLoad %byte %second %wide = OpUConvert %u32 %small
      %a = OpUntypedAccessChainKHR %pointer %block %buffer %u1 %u0 OpStore %a %wide
      %b = OpUntypedPtrAccessChainKHR %pointer %uvec2 %a %u1 %u1
      %length = OpUntypedArrayLengthKHR %u32 %block %buffer 1 OpStore %b %length
      OpStore %shared %f1 %bits = OpLoad %u32 %shared
      %c = OpUntypedInBoundsAccessChainKHR %pointer %words %buffer %u3 OpStore %c %bits
      %d = OpUntypedAccessChainKHR %pointer %words %buffer %u4 OpCopyMemorySized %d %second %u3
      %old = OpAtomicIAdd %u32 %buffer %u1 %u0 %u1`,
  });
  const data = Uint32Array.of(0x4433_2211, 0x55, 0, 0, 0xff00_0000, 0, 0);
  await run(assembled(text), { groups: [1, 1, 1], bindings: { '0.0': data } });
  expect([...data]).toEqual([0x4433_2212, 0x55, 0x22, 0x3f80_0000, 0xff44_3322, 5, 0]);
});

test.each([3, 40])('replicated composites of %i fill every part', async (length) => {
  const { c } = await compute(
    `const float x = float(ME);
    const vec3 v = vec3(x);
    Pair pairs[${length}] = Pair[](${list(length, () => 'Pair(v, v)')});
    coopvecNV<float, ${2 * length}> row = coopvecNV<float, ${2 * length}>(x) + coopvecNV<float, ${2 * length}>(SEED);
    c[ME] = pairs[ME % ${length}].second.z + 100.0 * row[ME % ${2 * length}] + 10000.0 * TABLE[ME % ${length}].second.y;`,
    { c: ['float', zeros(32)] },
    {
      extensions,
      spec: { 0: 7 },
      globals: `#pragma use_replicated_composites
        layout(constant_id = 0) const float SEED = 1.0;
        struct Pair { vec3 first; vec3 second; };
        const vec3 SEEDS = vec3(SEED);
        const Pair BOTH = Pair(SEEDS, SEEDS);
        const Pair TABLE[${length}] = Pair[](${list(length, () => 'BOTH')});`,
    },
  );
  expect(c).toEqual(list(32, (me) => me + 100 * (me + 7) + 70000));
});

test("a matrix's stride through an untyped pointer is in bytes", async () => {
  const text = listing({
    needs:
      'VulkanMemoryModel CooperativeMatrixKHR UntypedPointersKHR SPV_KHR_cooperative_matrix SPV_KHR_untyped_pointers',
    decorations: `OpDecorate %row ArrayStride 4 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
      OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0`,
    globals: `%row = OpTypeRuntimeArray %f32 %block = OpTypeStruct %row %pointer = OpTypeUntypedPointerKHR StorageBuffer
      %buffer = OpUntypedVariableKHR %pointer StorageBuffer %block %matrix = OpTypeCooperativeMatrixKHR %f32 %u3 %u2 %u2 %u2`,
    body: `%from = OpUntypedAccessChainKHR %pointer %block %buffer %u0 %u0
      %to = OpUntypedAccessChainKHR %pointer %block %buffer %u0 %u8
      %loaded = OpCooperativeMatrixLoadKHR %matrix %from %u0 %u16 OpCooperativeMatrixStoreKHR %to %loaded %u0 %u8`,
  });
  const values = Float32Array.from({ length: 12 }, (_, i) => i);
  await run(assembled(text), { groups: [1, 1, 1], bindings: { '0.0': values } });
  expect([...values.subarray(8)]).toEqual([0, 1, 4, 5]);
});
