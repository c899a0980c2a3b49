// The notes that the compiler leaves in a module are stored formats. A later version of one needs a fixture of its own.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compile, disassemble, optimize, reflect, run } from '../../src/index.ts';
import { assembled } from '../support/modules.js';

const LISTING = readFileSync('test/stored/notes-version-1.spvasm', 'utf8');
const STORED = assembled(LISTING);

async function resultWith(spec, bindings = {}) {
  const o = new Uint32Array(4);
  await run(STORED, { groups: [1, 1, 1], bindings: { o, ...bindings }, spec });
  return [...o.subarray(0, 3)];
}

describe('spvkit.wgsl.1', () => {
  test('tells which overrides are required and which are derived', () => {
    const [scale, width, stride] = reflect(STORED).specConstants;
    expect([scale.required, width.required, stride.givenId]).toEqual([true, undefined, 3]);
  });

  test("gives a struct's size with its padding", () => expect(reflect(STORED).bindings[0].type.size).toBe(16));

  test('lets a derived override take the value that is its default', async () => {
    expect(await resultWith({ scale: 3, width: 8 })).toEqual([3, 8, 8]);
    expect(await resultWith({ scale: 3, width: 8, stride: 16 })).toEqual([3, 8, 16]);
  });

  test('reports pipeline-creation errors', async () => {
    await expect(resultWith({})).rejects.toThrow('scale');
    expect(() => optimize(STORED, { spec: { scale: 1, width: 0 } })).toThrow('k.wgsl:6: this divides by zero');
  });
});

describe('spvkit.omitted.1', () => {
  test('lists the binding', () => {
    expect(reflect(STORED).omittedBindings).toEqual([{ set: 0, binding: 1, names: ['spare', 'spare_block'] }]);
  });

  test.each(['spare', '0.1'])('lets it be given as %s', async (name) => {
    expect(await resultWith({ scale: 2 }, { [name]: new Uint32Array(1) })).toEqual([2, 4, 16]);
  });

  test('lets no other be given', async () => {
    await expect(resultWith({ scale: 2 }, { other: new Uint32Array(1) })).rejects.toThrow('other');
  });
});

test('the compiler writes these versions', () => {
  const source = LISTING.match(/(?<=^; {3}).*/gm).join('\n');
  const prefixes = disassemble(compile(source, { fileName: 'k.wgsl' }).spirv).match(/spvkit\.\w+\.\d+/g);
  expect(prefixes.sort()).toEqual(['spvkit.omitted.1', 'spvkit.wgsl.1']);
});
