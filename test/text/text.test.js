import { describe, expect, test } from 'vitest';
import { assemble, disassemble } from '../../src/index.ts';
import { assembled, listing } from '../support/modules.js';

const TOOLS = `; SPIR-V
; Version: 1.3
; Generator: Khronos; 0
; Bound: 13
; Schema: 0
               OpCapability Shader
          %1 = OpExtInstImport "GLSL.std.450"
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main"
               OpExecutionMode %main LocalSize 8 1 1
               OpName %main "main"
               OpName %x "x"
       %void = OpTypeVoid
          %5 = OpTypeFunction %void
      %float = OpTypeFloat 32
%_ptr_Function_float = OpTypePointer Function %float
 %float_n1_5 = OpConstant %float -1.5
        %int = OpTypeInt 32 1
     %int_n7 = OpConstant %int -7
       %main = OpFunction %void DontInline|Pure %5
         %11 = OpLabel
          %x = OpVariable %_ptr_Function_float Function
         %12 = OpExtInst %float %1 FAbs %float_n1_5
               OpStore %x %12 Aligned 4
               OpReturn
               OpFunctionEnd
`;

const words = assembled(TOOLS);
const GLSLANG = disassemble(words, { dialect: 'glslang' });

test("the SPIRV-Tools dialect is spirv-dis's, character for character", () => {
  expect(disassemble(words)).toBe(TOOLS);
  expect(disassemble(words, { rawIds: true, header: false, indent: false })).toMatch(
    /^OpCapability Shader\n%1 = OpExtInstImport/,
  );
  expect(disassemble(words, { rawIds: true })).toContain('          %7 = OpTypePointer Function %6\n');
  expect(disassemble(words, { color: true })).toContain('\x1b[');
});

test("the glslang dialect has glslang's columns and spellings", () => {
  expect(GLSLANG).toContain('               8:    6(float) Constant 3217031168\n');
  expect(GLSLANG).toContain('              12:    6(float) ExtInst 1(GLSL.std.450) 4(FAbs) 8\n');
  expect(GLSLANG).toContain('                              Store 3(x) 12 Aligned 4\n');
});

test.each([
  ['OpTypeFloat 16', '0x1.8p+0', 0x3e00],
  ['OpTypeFloat 16 BFloat16KHR', '-0x1p+1', 0xc000],
  ['OpTypeFloat 8 Float8E4M3EXT', '0x1.cp+8', 0x7e],
  ['OpTypeFloat 4 Float4E2M1EXT', '0x1p-1', 0x1],
  ['OpTypeFloat 32', '0x1p+128', 0x7f800000],
  ['OpTypeFloat 32', '0.100000001', 0x3dcccccd],
  ['OpTypeInt 16 1', '-2', 0xfffffffe],
])('%s holds %s', (type, literal, bits) => {
  const module = assembled(`%t = ${type} %c = OpConstant %t ${literal}`);
  expect(module.at(-1)).toBe(bits);
  expect(disassemble(module).trimEnd().split(' ').at(-1)).toBe(literal);
});

describe.each([
  ['SPIRV-Tools', TOOLS],
  ['glslang', GLSLANG],
])('a %s listing', (_, text) => {
  const rows = text.trimEnd().split('\n');
  test.each([
    ['as it is', text],
    ['on one line', text.replace(/\s+/g, ' ')],
    ['without indentation', text.replace(/^ +/gm, '')],
    ['with tabs, CRLF and a byte-order mark', `\ufeff${text.replace(/ {2,}/g, '\t').replaceAll('\n', '\r\n')}`],
    ['in a fence', `Voilà:\n\`\`\`text\n${text}\`\`\`\nThanks!`],
    ['as the rows of a table', `| |\n|---|\n${rows.map((row) => `| ${row.replaceAll('|', '\\|')} |`).join('\n')}`],
    ["under a compiler's messages", `k.comp\nWARNING: 0:3: 'x' : unused\n\n${text}`],
  ])('assembles %s', (_, pasted) => expect(assembled(pasted)).toEqual(words));
});

test('an older name of an enumerant is read', () => {
  expect(assembled('OpCapability VulkanMemoryModelKHR')).toEqual(assembled('OpCapability VulkanMemoryModel'));
});

test('numeric ids are kept on request, and the target gives the version', () => {
  const text = '%name = OpTypeVoid %1 = OpTypeBool';
  expect([...assembled(text, { preserveNumericIds: true, targetEnv: 'vulkan1.0' })]).toEqual([
    0x07230203, 0x10000, 0, 3, 0, 0x20013, 2, 0x20014, 1,
  ]);
});

test.each([
  [TOOLS.replace('OpStore', 'OpStorr'), 24, "did you mean 'OpStore'"],
  [TOOLS.replace('-7', '3000000000'), 19, '3000000000'],
  [TOOLS.replace('%x "x"', '%x "x'), 12, 'string'],
  [TOOLS.replace('Aligned 4', 'Aligned'), 24, 'needs a number'],
  [GLSLANG.replace('Capability Shader', 'Capability Bad'), 5, 'has lost this Capability'],
])('a mistake has its line and cause (%#)', (text, line, message) => {
  const { spirv, diagnostics } = assemble(text, { fileName: 'k.txt' });
  expect(spirv).toBeUndefined();
  expect(diagnostics[0]).toMatchObject({ fileName: 'k.txt', line, message: expect.stringContaining(message) });
});

test('words that do not fit the grammar are refused with their offset', () => {
  expect(() => disassemble(assembled(listing({})).with(6, 999_999))).toThrow(
    'word 5: OpCapability has the unknown Capability 999999',
  );
});
