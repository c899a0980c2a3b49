import { expect, test } from 'vitest';
import * as spvkit from '../src/index.ts';
import * as plugin from '../src/tools/unplugin/index.ts';
import loadGlslang from '../src/tools/webgpu-glslang.ts';
import { wordsOf, workspace } from './support/command.js';

const SOURCE = `#version 460
layout(local_size_x = TILE) in;
layout(binding = 0) buffer Data { float value; };
void main() { value = 1 / SCALE; }`;
const defines = { TILE: '8', SCALE: '2.0' };
const { spirv } = spvkit.compile(SOURCE, { defines });

const CALLS = {
  compile: (options) => spvkit.compile(SOURCE, options),
  assemble: (options) => spvkit.assemble('', options),
  disassemble: (options) => spvkit.disassemble(spirv, options),
  validate: (options) => spvkit.validate(spirv, options),
  reflect: (options) => spvkit.reflect(spirv, options),
  optimize: (options) => spvkit.optimize(spirv, options),
  formatDiagnostics: (options) => spvkit.formatDiagnostics([], options),
  ...plugin.default,
};

test.each([
  ['compile', { optimise: true }, "unknown option 'optimise'; did you mean 'optimize'?"],
  ['compile', { target: 'vulkan1.2' }, "did you mean 'targetEnv'?"],
  ['compile', { optimize: 'false' }, "the option 'optimize' must be true or false, not the string 'false'"],
  ['compile', { defines: new Map() }, "the option 'defines' must be an object, not a Map"],
  ['compile', { defines: { TILE: Number.NaN } }, "'TILE' must be a number or a string of one line, not NaN"],
  ['compile', [], 'the options must be an object, not an Array'],
  ['assemble', { filename: 'a' }, "did you mean 'fileName'?"],
  ['assemble', { preserveNumericIds: 1 }, 'true or false, not 1'],
  ['disassemble', { rawId: true }, "did you mean 'rawIds'?"],
  ['disassemble', { dialect: 'tint' }, "must be 'spirv-tools' or 'glslang'"],
  ['validate', { scalarLayout: true }, "unknown option 'scalarLayout'; it can be targetEnv, "],
  ['reflect', { specs: {} }, "did you mean 'spec'?"],
  ['optimize', { stripDebug: null }, 'true or false, not null'],
  ['formatDiagnostics', { colour: true }, "did you mean 'color'?"],
  ['vite', { includeDir: ['a'] }, "did you mean 'includeDirs'?"],
  ['rollup', null, 'the options must be an object, not null'],
  ['esbuild', { includeDirs: 'a' }, 'an array of strings'],
  ['webpack', { stage: 'pixel' }, "unknown stage 'pixel'"],
])('%s refuses %j', (name, options, message) => {
  expect(() => CALLS[name](options)).toThrow(spvkit.SpvkitError);
  expect(() => CALLS[name](options)).toThrow(message);
});

test('spvkit/glslang refuses a flag that is no boolean', () => {
  expect(() => loadGlslang().compileGLSL(SOURCE, 'compute', '1.3')).toThrow('gen_debug must be true or false');
});

test("a macro's value may be a number, and an option may be undefined", () => {
  const numbered = spvkit.compile(SOURCE, { defines: { TILE: 8n, SCALE: 0.5 }, optimize: undefined });
  expect(numbered.spirv).toEqual(spvkit.compile(SOURCE, { defines: { TILE: '8', SCALE: '0.5' } }).spirv);
});

function compileManifest(keys) {
  const space = workspace({ 'k.comp': SOURCE, 'list.jsonl': `{"name": "k 1", "file": "k.comp", ${keys}}` });
  return { ...space, ...space.run(['compile', '--manifest', 'list.jsonl', '-o', '.']) };
}

test('a number in a manifest is defined as it is written, so 2.0 stays a float', () => {
  expect(wordsOf(compileManifest('"defines": {"TILE": 8, "SCALE": 2.0}').read('k 1.spv'))).toEqual(spirv);
});

test.each([
  ['"optimise": true', "list.jsonl:1: error: unknown key 'optimise'; did you mean 'optimize'?"],
  ['"optimize": "false"', "the key 'optimize' must be true or false"],
  ['"defines": {"TILE": true}', "the macro 'TILE' must be a number or a string"],
])('a manifest with %s is refused', (keys, message) => {
  expect(compileManifest(keys)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
