import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assemble, disassemble, optimize, reflect, SpvkitError, validate } from '../../src/index.ts';
import { decodeModule, encodeModule } from '../../src/spirv/binary.ts';
import { assembled } from '../support/modules.js';
import { build } from '../support/shaders.js';

const DIALECTS = ['spirv-tools', 'glslang'];
// glslang has no name for WGSL as a source language, so its dialect cannot hold those examples.
const modules = readdirSync('examples')
  .filter((name) => name.endsWith('.comp'))
  .map((fileName) => build(readFileSync(`examples/${fileName}`, 'utf8'), { fileName }).words);

const word = fc.oneof(fc.nat(120), fc.nat(7000), fc.nat(0xffffffff));
const damagedModule = fc
  .tuple(fc.constantFrom(...modules), fc.array(fc.tuple(fc.nat(), word, fc.boolean()), { minLength: 1, maxLength: 3 }))
  .map(([words, edits]) => {
    const copy = words.slice();
    // Keeping the upper half changes an opcode and leaves its word count.
    for (const [at, value, keepsCount] of edits)
      copy[at % copy.length] = keepsCount ? (copy[at % copy.length] & 0xffff0000) | (value & 0xffff) : value;
    return copy;
  });

function orRefusal(tool) {
  try {
    return tool();
  } catch (failure) {
    expect(failure).toBeInstanceOf(SpvkitError);
    return undefined;
  }
}

test.each(DIALECTS)('the examples come back from the %s dialect', (dialect) => {
  for (const words of modules)
    expect(assembled(disassemble(words, { dialect, rawIds: true }), { preserveNumericIds: true })).toEqual(words);
});

test('whatever decodes encodes to the same words, and whatever is valid comes back from text', () => {
  const property = fc.property(damagedModule, (words) => {
    const module = orRefusal(() => decodeModule(words));
    if (module) expect(encodeModule(module)).toEqual(words);
    if (validate(words).length > 0) return;
    const again = assembled(disassemble(words, { rawIds: true }), { preserveNumericIds: true });
    expect(disassemble(again, { header: false })).toBe(disassemble(words, { header: false }));
  });
  fc.assert(property, { numRuns: 1000 });
});

test('no damaged binary makes a tool throw a foreign error', () => {
  const property = fc.property(damagedModule, (words) => {
    orRefusal(() => JSON.stringify(reflect(words)));
    for (const dialect of DIALECTS) orRefusal(() => disassemble(words, { dialect }));
  });
  fc.assert(property, { numRuns: 500 });
});

test('a damaged binary is refused by the optimiser, or comes out valid', () => {
  const property = fc.property(damagedModule, (words) => {
    const optimised = orRefusal(() => optimize(words));
    if (optimised)
      expect(validate(optimised, { scalarBlockLayout: true }).filter(({ severity }) => severity === 'error')).toEqual(
        [],
      );
  });
  fc.assert(property, { numRuns: 500 });
});

test('a damaged listing gives a module or an error', () => {
  const texts = modules.flatMap((words) => DIALECTS.map((dialect) => disassemble(words, { dialect })));
  const insert = fc.oneof(
    fc.string({ maxLength: 4 }),
    fc.constantFrom('\n', '"', '%', '|', ' 99999999999 ', ' -0x1p+9999 ', ' = ', '```'),
  );
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.nat(),
    fc.nat(30),
    insert,
    (text, at, length, inserted) => {
      const start = at % text.length;
      const { spirv, diagnostics } = assemble(text.slice(0, start) + inserted + text.slice(start + length));
      expect(spirv === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    },
  );
  fc.assert(property, { numRuns: 500 });
});
