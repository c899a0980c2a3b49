import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { escapeForMake, makeRule } from '../../src/tools/node/depfile.ts';
import { wordsInText, wordsOf, workspace } from '../support/command.js';
import { build, shader } from '../support/shaders.js';

const SOURCE = shader('o[0] = N;', { globals: '#include "n.h"' });
const FILES = { 'a b.comp': SOURCE, '2.comp': SOURCE, 'n.h': '#define N 1' };
const MANIFEST = '{"name":"x/one","file":"a b.comp"}\n{"name":"two","file":"2.comp"}';

test.each([
  ['a b/$c#d', '/', 'a\\ b/$$c\\#d'],
  ['a:b/c\\d\\ e', '/', 'a\\:b/c\\d\\\\\\ e'],
  ['C:\\My Shaders\\a.glsl', '\\', 'C:/My\\ Shaders/a.glsl'],
  ['\\\\host\\share\\a.glsl', '\\', '//host/share/a.glsl'],
])('%s is escaped for Make', (path, separator, escaped) => {
  expect(escapeForMake(path, separator)).toBe(escaped);
});

test.each([
  ['a;b', 'a$(strip \\;)b: a$(strip \\;)b a$(strip \\;)b'],
  ['a|b', 'a|b: a\\|b a\\|b'],
  ['a%b', 'a\\%b: a%b a%b'],
  ['ab=c', 'ab$(strip =)c: ab$(strip =)c ab=c'],
  ['a*', 'a\\*: a\\* a\\*'],
])('%s is spelt for its place in a rule', (path, rule) => {
  expect(makeRule(escapeForMake(path), [path, path])).toBe(`${rule}\n`);
});

test('a path cannot add a line to a depfile', () => {
  expect(() => escapeForMake('a\n\techo')).toThrow('line break');
});

test('one file gets a header and a depfile', () => {
  const { run, read } = workspace(FILES);
  expect(run(['compile', 'a b.comp', '--vn', 'kernel', '--depfile', 'deps/k.d'])).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(`${read('a b.comp.h')}`).toMatch(
    /^#pragma once\n#include <stdint.h>\n\nstatic const uint32_t kernel\[\] = \{\n/,
  );
  expect(wordsInText(read('a b.comp.h'))).toEqual(build(shader('o[0] = 1;')).words);
  expect(`${read('deps/k.d')}`).toBe('a\\ b.comp.h: a\\ b.comp n.h\n');
});

test('a batch gets a header and a depfile for each', () => {
  const { run, read, list } = workspace(FILES);
  run(['compile', 'a b.comp', '2.comp', '--c-header', '--depfiles', '-o', 'out']);
  expect(list('out')).toEqual(['2.comp.h', '2.comp.h.d', 'a b.comp.h', 'a b.comp.h.d']);
  expect(`${read('out/2.comp.h')}${read('out/a b.comp.h')}`).toMatch(/ shader_2_comp_spv\[\].* a_b_comp_spv\[\]/s);
  expect(`${read('out/2.comp.h.d')}`).toBe('out/2.comp.h: 2.comp n.h\n');
});

test("a manifest's one depfile has every rule, and names the manifest", () => {
  const { run, read } = workspace({ ...FILES, list: MANIFEST });
  run(['compile', '--manifest', 'list', '--depfile', 'all.d', '-o', 'out']);
  expect(`${read('all.d')}`).toBe('out/x/one.spv: a\\ b.comp n.h list\nout/two.spv: 2.comp n.h list\n');
});

test('a batch that fails leaves its one depfile as it was', () => {
  const { run, read } = workspace({ ...FILES, '2.comp': 'bad', 'all.d': 'earlier' });
  expect(run(['compile', 'a b.comp', '2.comp', '--depfile', 'all.d']).status).toBe(1);
  expect(`${read('all.d')}`).toBe('earlier');
});

test.each([
  [['2.comp', '--depfile', '2.comp'], 'would replace'],
  [['2.comp', '--depfiles', '-o', '-'], 'needs an output file'],
  [['2.comp', '--vn', 'a b'], 'not the name of a C variable'],
  [['2.comp', 'a b.comp', '--vn', 'x'], "both have the array 'x'"],
])('%j is a wrong call', (args, message) => {
  expect(workspace(FILES).run(['compile', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('--debug-info', () => {
  expect(workspace(FILES).run(['compile', '2.comp', '--debug-info', '-o', '-']).stdout).toContain('DebugInfo.100');
});

test("'..' in an include leads out of the folder that a link points to", () => {
  const { run, folder } = workspace({
    'real/src/k.comp': SOURCE.replace('n.h', '../n.h'),
    'real/n.h': '#define N 1',
    'n.h': '#error',
  });
  symlinkSync(join(folder, 'real/src'), join(folder, 'link'), 'junction');
  expect(wordsOf(run(['compile', 'link/k.comp', '-o', '-']).bytes)).toEqual(build(shader('o[0] = 1;')).words);
});
