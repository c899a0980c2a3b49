import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { FunctionControl } from '../../src/spirv/generated/enums.ts';
import { build, messages, shader } from '../support/shaders.js';
import { buildStage, decorationsOf, modesOf } from '../support/stages.js';

async function results(module, count, options = {}) {
  const out = new Uint32Array(count);
  await run(module.words, { groups: [1, 1, 1], bindings: { '0.0': out }, threads: 1, ...options });
  return [...out];
}

describe('shared blocks', () => {
  const extensions = 'EXT_shared_memory_block';
  const globals = 'shared Words { uint words[4]; }; shared Pairs { uvec2 low; uvec2 high; } pairs;';

  test.each([false, true])('lie over the same bytes (optimised: %s)', async (optimize) => {
    const body = 'words[2] = 7; pairs.high.y = 9; o[0] = pairs.high.x; o[1] = words[3];';
    expect(await results(build(shader(body, { globals, extensions }), { optimize }), 2)).toEqual([7, 9]);
  });

  test('cannot be mixed with loose variables', () => {
    expect(messages(shader('', { globals: `${globals} shared int loose;`, extensions }))).toEqual([
      expect.stringContaining('outside them'),
    ]);
  });
});

describe('heap blocks', () => {
  const extensions = 'EXT_structured_descriptor_heap EXT_scalar_block_layout';
  const TYPES =
    'layout(buffer_type) buffer Counts { uint n[]; }; struct Material { texture2D map; vec3 tint; Counts counts; };';

  test.each([false, true])('reach data and descriptors at an offset (optimised: %s)', (optimize) => {
    const globals = `${TYPES}
      layout(push_constant) uniform P { uint start; };
      layout(heap_offset = start) resourceheap H { uint count; Material materials[]; } heap;
      samplerheap S { layout(descriptor_size = 64) sampler all[2]; } samplers;
      float red(texture2D map, sampler s) { return textureLod(sampler2D(map, s), vec2(0), 0.0).r; }`;
    const body = `uint i = heap.count;
      heap.materials[i].counts.n[1] = uint(heap.materials[i].tint.y + red(heap.materials[0].map, samplers.all[1]));`;
    const module = build(shader(body, { globals, extensions }), { optimize });
    expect(module.all('BufferPointerEXT')).toHaveLength(1);
    expect(module.all('UntypedVariableKHR')).toHaveLength(2);
  });

  test('have plain offsets where they hold no descriptor', () => {
    const module = build(
      shader('o[0] = h.c;', { globals: 'resourceheap H { uint a; vec3 b; uint c; } h;', extensions }),
    );
    expect(module.memberDecorations('H', 'Offset')).toEqual([0, 4, 16]);
  });

  test.each([
    ['samplerheap S { texture2D map; } s;', '', /sampler heap cannot hold 'texture2D'/],
    ['uint start; layout(heap_offset = start) resourceheap H { uint a; } h;', '', /cannot write/],
    ['resourceheap H { uint a; } h;', 'h.a = 1;', /cannot be changed/],
    ['layout(buffer_type) buffer B { uint a; }; B loose;', '', /must be uniform/],
  ])('refuse %s', (globals, body, message) => {
    expect(messages(shader(body, { globals, extensions }))).toEqual([expect.stringMatching(message)]);
  });
});

describe('64-bit indexing', () => {
  const extensions = 'EXT_shader_64bit_indexing';

  test('its pragmas set the mode and widen unsigned indices', async () => {
    const globals = '#pragma shader_64bit_indexing\n#pragma promote_uint32_indices';
    const module = build(shader('o[gl_GlobalInvocationID.x + 1] = 5;', { globals, extensions }));
    expect(modesOf(module)).toContain('Shader64BitIndexingEXT');
    expect(module.all('UConvert')).toHaveLength(1);
    expect(await results(module, 2)).toEqual([0, 5]);
  });
});

describe('SPIR-V intrinsics', () => {
  const extensions = 'EXT_spirv_intrinsics';

  test('declare a built-in and its mode', () => {
    const globals = `spirv_execution_mode(5027);
      spirv_decorate(extensions = ["SPV_EXT_shader_stencil_export"], capabilities = [5013], 11, 5014) out int gl_Stencil;`;
    const module = buildStage('frag', globals, 'gl_Stencil = 1;', { extensions });
    expect(decorationsOf(module, 'gl_Stencil')).toEqual(['BuiltIn FragStencilRefEXT']);
    expect(modesOf(module)).toContain('StencilRefReplacingEXT');
  });

  test('decorate with strings, and put a variable in any storage class', () => {
    const globals = 'spirv_decorate_string(5635, "tag") spirv_storage_class(4) uint tile;';
    const module = build(shader('tile = 1;', { globals, extensions }));
    expect(module.all('DecorateString')).toHaveLength(1);
    expect(module.all('Variable').map(({ operands }) => operands[0])).toEqual([4]);
  });

  test('spell types, which are one type with those that GLSL has', async () => {
    const globals = `#define Word spirv_type(id = 21, 32, 0)
      #define Pair spirv_type(id = 30, uint, uint)
      spirv_instruction(id = 149) Pair addCarry(Word a, Word b);
      spirv_instruction(id = 81) uint part(Pair pair, spirv_literal int index);`;
    const body = 'Pair sum = addCarry(0xffffffffu, o[0] + 3u); o[0] = part(sum, 0); o[1] = part(sum, 1);';
    expect(await results(build(shader(body, { globals, extensions })), 2)).toEqual([2, 1]);
  });

  test.each([
    ['spirv_type(capabilities = [1]) a;', /needs an 'id'/],
    ['float g; spirv_decorate(0, g) float a;', /expected a scalar constant/],
    ['void f() { spirv_storage_class(4) float a; }', /does not apply to a local variable/],
  ])('refuse %s', (globals, message) => {
    expect(messages(shader('', { globals, extensions }))[0]).toMatch(message);
  });
});

test('function attributes come before or after the prototype', () => {
  const globals = '[[noinline]] void f() {} void g() [[inline]] {}';
  const module = build(shader('f(); g();', { globals, extensions: 'EXT_function_control_attributes' }));
  expect(module.all('Function').map(({ operands }) => FunctionControl[operands[0]])).toEqual([
    'DontInline',
    'Inline',
    'None',
  ]);
});

test('a reference that is made from constants has a constant address', () => {
  const globals =
    'layout(buffer_reference, buffer_reference_align = 8) buffer R { vec3 a; }; uint bytes[int(uint64_t(R(uint64_t(0)) + 1))];';
  const extensions = 'EXT_buffer_reference2 EXT_shader_explicit_arithmetic_types_int64';
  expect(messages(shader('bytes[16] = 0;', { globals, extensions }))).toEqual([expect.stringContaining("'uint[16]'")]);
});
