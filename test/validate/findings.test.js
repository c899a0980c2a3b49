import { expect, test } from 'vitest';
import { disassemble, formatDiagnostics, SpvkitError, validate } from '../../src/index.ts';
import { assembled, listing } from '../support/modules.js';
import { build, shader } from '../support/shaders.js';

const messagesOf = (words, options) => validate(words, options).map(({ message }) => message);

test('several faults are reported, each with its instruction', () => {
  const words = assembled(listing({ body: '%a = OpIAdd %u32 %u1 %f1 %b = OpLogicalNot %f32 %true' }));
  expect(formatDiagnostics(validate(words, { fileName: 'k.spv' })).replace(/%\d+/g, '%nn')).toBe(
    `k.spv: error: OpIAdd: %float_1 must be of integers as wide and as many as the result's, but has type %float
  %nn = OpIAdd %uint %uint_1 %float_1
                             ^^^^^^^^
k.spv: error: OpLogicalNot: the result must be a boolean or a vector of them, not %float
  %nn = OpLogicalNot %float %true
                     ^^^^^^
`,
  );
});

test('a finding has the source line of a module that has lines', () => {
  const { words } = build(shader('o[0] = 1;\no[1] = o[2] * o[3];'), { debug: true, fileName: 'k.comp' });
  const [finding] = validate(assembled(disassemble(words).replace('OpIMul', 'OpFMul')));
  expect(finding).toMatchObject({ fileName: 'k.comp', line: 6, notes: [{ excerpt: { text: 'o[1] = o[2] * o[3];' } }] });
});

test('a damaged binary is a finding, and a wrong call throws', () => {
  const words = assembled(listing({}));
  expect(messagesOf(words.with(5, 0))).toEqual(['word 5: an instruction has a word count of 0']);
  expect(messagesOf(words, { targetEnv: 'vulkan1.1' })).toEqual([
    'the module is SPIR-V 1.6, but vulkan1.1 takes at most 1.3',
  ]);
  expect(() => validate([...words])).toThrow(SpvkitError);
  expect(() => validate(words, { targetEnv: 'opengl' })).toThrow(/'targetEnv' must be .*'opengl'/);
});

test("an environment with no client leaves out Vulkan's rules", () => {
  const words = assembled(listing({ modes: [] }));
  expect([messagesOf(words).length, messagesOf(words, { targetEnv: 'spv1.6' }).length]).toEqual([1, 0]);
});

test.each([
  ['StorageBuffer', '%vec3', 4, 0, []],
  ['StorageBuffer', '%vec3', 8, 0, ['straddles', 'scalarBlockLayout']],
  ['StorageBuffer', '%f32', 0, 0, ['reaches to 4', 'skipBlockLayout']],
  ['StorageBuffer', '%list', 4, 4, []],
  ['StorageBuffer', '%list', 4, 2, ['stride of 2', 'skipBlockLayout']],
  ['Uniform', '%list', 16, 16, []],
  ['Uniform', '%list', 16, 4, ['must be a multiple of 16, in std140', 'uniformBufferStandardLayout']],
])('in %s, %s at offset %i with stride %i', (storage, type, offset, stride, [message, option]) => {
  const words = assembled(
    listing({
      decorations: `OpDecorate %list ArrayStride ${stride || 4} OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset ${offset} OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 0`,
      globals: `%list = OpTypeArray %f32 %u2 %block = OpTypeStruct %f32 ${type} %to = OpTypePointer ${storage} %block %b = OpVariable %to ${storage}`,
    }),
  );
  expect(messagesOf(words)).toEqual(message ? [expect.stringContaining(message)] : []);
  expect(messagesOf(words, option && { [option]: true })).toEqual([]);
});

test('types that share parts cost no more than they are long', () => {
  const chain = (name) =>
    Array.from({ length: 200 }, (_, i) => `%${name}${i + 1} = OpTypeStruct %${name}${i} %${name}${i}`).join(' ');
  const globals = `%s0 = OpTypeStruct %f32 %t0 = OpTypeStruct %f32 ${chain('s')} ${chain('t')} %to = OpTypePointer Private %s200 %p = OpVariable %to Private`;
  expect(validate(assembled(listing({ globals, body: '%x = OpLoad %s200 %p %y = OpCopyLogical %t200 %x' })))).toEqual(
    [],
  );
});

test('types nested past the limit are refused', () => {
  const chain = Array.from({ length: 20_000 }, (_, i) => `%a${i + 1} = OpTypeStruct %a${i}`).join(' ');
  expect(messagesOf(assembled(listing({ globals: `%a0 = OpTypeStruct %f32 ${chain}` })))).toEqual([
    'types are nested more than 1000 deep',
  ]);
});
