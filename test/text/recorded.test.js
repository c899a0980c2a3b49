// Both dialects against the real tools. For each shader in recorded/, NAME.txt is what glslang 16.6 printed with
// `-H --target-env vulkan1.3`, and NAME.spvasm is what spirv-dis 2026.4 printed for the same module.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { assemble, disassemble, formatDiagnostics, validate } from '../../src/index.ts';
import { Inspector } from '../support/inspector.js';
import { assembled } from '../support/modules.js';

describe.each(['kernel.comp', 'shade.frag'])('%s', (name) => {
  const [glslang, tools] = ['txt', 'spvasm'].map((ending) =>
    readFileSync(`test/text/recorded/${name}.${ending}`, 'utf8'),
  );
  // That dialect keeps the numbers of its ids, so this is glslang's own module.
  const words = assembled(glslang);

  test('is valid', () => expect(formatDiagnostics(validate(words))).toBe(''));

  test('is printed as glslang prints it', () => {
    expect(disassemble(words, { dialect: 'glslang' }).trimEnd()).toBe(glslang.trimEnd());
  });

  test('is printed as spirv-dis prints it', () => expect(disassemble(words)).toBe(tools));

  test('is printed the same from the other byte order', () => {
    expect(disassemble(new Uint32Array(Uint8Array.from(Buffer.from(words.slice().buffer).swap32()).buffer))).toBe(
      tools,
    );
  });

  test('comes back word for word from a listing with raw ids', () => {
    const again = assembled(disassemble(words, { rawIds: true }), { preserveNumericIds: true });
    expect(again.subarray(5)).toEqual(words.subarray(5));
  });

  test('comes back from named ids with only their numbers changed', () => {
    const again = assembled(tools);
    const unnumbered = (spirv) => disassemble(spirv, { header: false, indent: false }).replace(/%\w+/g, '%');
    expect(unnumbered(again)).toBe(unnumbered(words));
    expect(formatDiagnostics(validate(again))).toBe('');
  });

  test("is refused when glslang's listing is cut short", () => {
    const { spirv, diagnostics } = assemble(glslang.split('\n').slice(0, -6).join('\n'));
    expect([spirv, diagnostics[0].severity]).toEqual([undefined, 'error']);
  });
});

test.each([
  ['""', []],
  ['"abc"', [0x63_6261]],
  ['"abcd"', [0x6463_6261]],
  ['"a\\"\\\\"', [0x5c_2261]],
  ['"é;"', [0x3b_a9c3]],
  ['"a\nb"', [0x62_0a61]],
])('the string %j is packed and printed again', (literal, start) => {
  const module = assembled(`OpSourceExtension ${literal}`);
  const [{ operands }] = new Inspector(module).instructions;
  expect([...operands]).toEqual(start.length === 0 || start[0] >>> 24 ? [...start, 0] : start);
  expect(disassemble(module, { header: false, indent: false })).toBe(`OpSourceExtension ${literal}\n`);
});

test("a case's literal is as wide as the selector", () => {
  const text = `%long = OpTypeInt 64 1 %x = OpUndef %long OpSwitch %x %a -2 %b`;
  const module = assembled(text);
  expect([...module.subarray(-3, -1)]).toEqual([0xffff_fffe, 0xffff_ffff]);
  expect(disassemble(module)).toMatch(/OpSwitch %\w+ %\w+ -2 %/);
});

test('names that collide or cannot be ids are made distinct', () => {
  const module = assembled('OpName %a "x y" OpName %b "x_y" %a = OpTypeVoid %b = OpTypeBool');
  expect(disassemble(module).match(/%\w+(?= = )/g)).toEqual(['%x_y', '%x_y_0']);
});
