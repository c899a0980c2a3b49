import { expect, test } from 'vitest';
import { assemble, formatDiagnostics, validate } from '../../src/index.ts';

export function assembled(text, options) {
  const { spirv, diagnostics } = assemble(text, options);
  if (!spirv) expect.fail(formatDiagnostics(diagnostics));
  return spirv;
}

const COMMON = `%void = OpTypeVoid %bool = OpTypeBool %u32 = OpTypeInt 32 0 %i32 = OpTypeInt 32 1 %f32 = OpTypeFloat 32
%vec2 = OpTypeVector %f32 2 %vec3 = OpTypeVector %f32 3 %vec4 = OpTypeVector %f32 4 %uvec2 = OpTypeVector %u32 2
%uvec3 = OpTypeVector %u32 3 %action = OpTypeFunction %void %true = OpConstantTrue %bool %false = OpConstantFalse %bool
${[0, 1, 2, 3, 4, 8, 16].map((n) => `%u${n} = OpConstant %u32 ${n}`).join(' ')} %f1 = OpConstant %f32 1
%v2 = OpConstantNull %vec2 %v3 = OpConstantNull %vec3 %v4 = OpConstantNull %vec4`;

const MODES = { GLCompute: ['LocalSize 32 1 1'], Fragment: ['OriginUpperLeft'] };

/** A whole listing around some parts, with common types and constants. `needs` are capabilities and extensions. */
export function listing({
  needs = '',
  stage = 'GLCompute',
  modes = MODES[stage] ?? [],
  decorations = '',
  globals = '',
  body = '',
  after = '',
}) {
  const words = needs.split(/\s+/).filter(Boolean);
  const capabilities = ['Shader', ...words.filter((word) => !word.startsWith('SPV_'))];
  const variables = [...globals.matchAll(/(%\w+) = Op(?:Untyped)?Variable/g)].map(([, name]) => name);
  const addressing = capabilities.includes('PhysicalStorageBufferAddresses') ? 'PhysicalStorageBuffer64' : 'Logical';
  return [
    ...capabilities.map((name) => `OpCapability ${name}`),
    ...words.filter((word) => word.startsWith('SPV_')).map((name) => `OpExtension "${name}"`),
    '%glsl = OpExtInstImport "GLSL.std.450"',
    `OpMemoryModel ${addressing} ${capabilities.includes('VulkanMemoryModel') ? 'Vulkan' : 'GLSL450'}`,
    `OpEntryPoint ${stage} %main "main" ${variables.join(' ')}`,
    ...modes.map((mode) => `OpExecutionMode %main ${mode}`),
    decorations,
    COMMON,
    globals,
    `%main = OpFunction %void None %action %start = OpLabel\n${body}\nOpReturn OpFunctionEnd`,
    after,
  ].join('\n');
}

/**
 * Tests that a listing is valid, and that each edit `[from, to, message]` makes an error with that message first.
 * A message that starts with `warning: ` is for a module that stays valid.
 */
export function rules(topic, parts, edits) {
  const text = typeof parts === 'string' ? parts : listing(parts);
  test(`${topic}: valid`, () => expect(formatDiagnostics(validate(assembled(text)))).toBe(''));
  test.each(edits)(`${topic}: %s becomes %s`, (from, to, message) => {
    expect(text).toContain(from);
    const found = validate(assembled(text.replace(from, to)));
    const isWarning = message.startsWith('warning: ');
    const error = found.find(({ severity }) => severity === 'error');
    if (isWarning) expect(error).toBeUndefined();
    expect((isWarning ? found[0] : error)?.message).toContain(message.replace('warning: ', ''));
  });
}

/** A storage buffer `%buffer` of floats, with `%floats` and `%first` to be taken from it by `BUFFER.body`. */
export const BUFFER = {
  decorations: `OpDecorate %array ArrayStride 4 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0`,
  globals: `%array = OpTypeRuntimeArray %f32 %block = OpTypeStruct %array %toBlock = OpTypePointer StorageBuffer %block
    %toArray = OpTypePointer StorageBuffer %array %toFloat = OpTypePointer StorageBuffer %f32
    %buffer = OpVariable %toBlock StorageBuffer`,
  body: '%floats = OpAccessChain %toArray %buffer %u0 %first = OpAccessChain %toFloat %buffer %u0 %u1',
};

export const withBuffer = (parts) => ({
  ...parts,
  ...Object.fromEntries(Object.entries(BUFFER).map(([key, text]) => [key, `${text}\n${parts[key] ?? ''}`])),
});
