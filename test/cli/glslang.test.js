import { expect, test } from 'vitest';
import { assemble } from '../../src/index.ts';
import { bindingsIn, standIn, wordsInText, wordsOf } from '../support/command.js';
import { shader } from '../support/shaders.js';

const glslang = (files) => standIn('glslang', files);
const EMPTY = '#version 450\nvoid main() {}\n';
const FAILED = 'SPIR-V is not generated for failed compile or link\n';

test('each stage goes to STAGE.spv, and the names of the inputs are printed', () => {
  const { run, listing } = glslang({ 'a.comp': EMPTY, 'b.vert.glsl': EMPTY });
  expect(run('-V a.comp b.vert.glsl')).toMatchObject({ status: 0, stdout: '', stderr: 'a.comp\nb.vert.glsl\n' });
  expect(listing('comp.spv')).toMatch(/Version: 1.0.*GLCompute/s);
  expect(listing('vert.spv')).toContain('OpEntryPoint Vertex');
});

test('--stdin, --quiet, and a target that implies -V', () => {
  const { run, listing } = glslang();
  const args = '--stdin -S comp --quiet --spirv-val --target-env vulkan1.1 --target-env spirv1.4 -o k';
  expect(run(args, EMPTY)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(listing('k', 'vulkan1.2')).toContain('Version: 1.4');
});

test('-H, -x and --vn give the same module', () => {
  const { run, read } = glslang({ 'k.comp': EMPTY });
  const { stdout } = run('-H k.comp');
  run('-V -x k.comp -o hex');
  run('-V --vn kernel k.comp -o k.h');
  const words = wordsOf(read('comp.spv'));
  expect(stdout).toMatch(/^\/\/ Module Version 10000/);
  expect([assemble(stdout).spirv, wordsInText(read('hex')), wordsInText(read('k.h'))]).toEqual([words, words, words]);
  expect(`${read('k.h')}`).toMatch(/#pragma once\nconst uint32_t kernel\[\] = \{\n\t0x07230203,.*\w\n\};\n$/s);
});

test('-e renames the entry point with --sep, and warns without it', () => {
  const { run } = glslang({ 'k.comp': EMPTY });
  expect(run('-V --spirv-dis -e start --sep main k.comp').stdout).toContain('GLCompute %main "start"');
  expect(run('-V --spirv-dis -e start k.comp')).toMatchObject({
    stdout: expect.stringContaining('GLCompute %main "main"'),
    stderr: expect.stringMatching(/^WARNING: -e start/),
  });
});

test('-D, -U and -P apply in order, and -E is not for Vulkan', () => {
  const args = ['-E', '--stdin', '-S', 'comp', '-DA', '--D', 'B=2', '-DC=3', '-UC', '-UD', '-DD=4', '-P#define E 5'];
  expect(glslang().run(args, '#version 450\n[A] B C D E VULKAN').stdout).toBe('#version 450\n[] 2 C 4 5 VULKAN\n\n');
});

test('a preamble and --glsl-version serve a source that has no #version', () => {
  const args = ['-V', '--glsl-version', '460', '-P#extension GL_EXT_null_initializer : require', 'k.comp'];
  expect(glslang({ 'k.comp': 'shared int x = {};\nvoid main() {}' }).run(args).status).toBe(0);
});

test('includes are looked for beside every includer, and go in the depfile', () => {
  const { run, read } = glslang({
    'a b/k.comp': shader('', { globals: '#include "sub/one"' }),
    'a b/sub/one': '#include "two"\n#include "three"',
    'a b/two': '',
    'lib/three': '',
  });
  expect(run(['-V', '-Ilib', 'a b/k.comp', '--depfile', 'd', '-o', 'a b/k.spv']).status).toBe(0);
  expect(`${read('d')}`).toBe('a\\ b/k.spv: a\\ b/k.comp a\\ b/sub/one a\\ b/two lib/three\n');
});

test('shifts go by set', () => {
  const globals = 'layout(set = 1) buffer A { uint n; } a;\nlayout(set = 2, binding = 1) buffer B { uint n; } b;';
  const { run, listing } = glslang({ 'k.comp': shader('a.n = b.n;', { globals }).replace(/.*buffer Out.*\n/, '') });
  run('-V --amb --sbb 20 --shift-ssbo-binding comp 7 1 9 0 k.comp');
  expect(bindingsIn(listing('comp.spv'))).toEqual({ a: 7, b: 21 });
});

test.each([
  ['--ku', /OpName %spare/, /OpLine/],
  ['-g', /uint spare.*OpLine/s, /DebugInfo/],
  ['-g -g0', /OpStore/, /OpName|OpSource|OpLine/],
  ['-gV', /NonSemantic.Shader.DebugInfo.100/, /uint spare/],
  ['-gVS -Os', /uint spare.*DebugLine/s, /OpLine/],
])('%s', (flags, present, absent) => {
  const { run, listing } = glslang({ 'k.comp': shader('o[0] = 1;', { globals: 'uint spare() { return 1; }' }) });
  run(`-V ${flags} k.comp`);
  expect(listing('comp.spv')).toMatch(present);
  expect(listing('comp.spv')).not.toMatch(absent);
});

test('a compile error exits with 2, and nothing is written', () => {
  const { run, list } = glslang({ 'k.comp': shader('x;'), 'k.vert': EMPTY });
  expect(run('-V --error-column k.vert k.comp')).toMatchObject({
    status: 2,
    stdout: FAILED,
    stderr: expect.stringMatching(
      /^k.vert\nk.comp\nERROR: k.comp:5:1: 'x' : .*\nERROR: 1 compilation errors. {2}No code generated.\n/,
    ),
  });
  expect(list()).toEqual(['k.comp', 'k.vert']);
  expect(run('-V -s k.comp')).toMatchObject({ status: 2, stderr: '' });
});

test.each(['', 'void f();\nvoid main() { f(); }', 'void main() { main(); }'])(
  '%j is a link error, and exits with 3',
  (code) => {
    expect(glslang({ 'k.comp': `#version 450\n${code}` }).run('-V k.comp')).toMatchObject({
      status: 3,
      stdout: FAILED,
    });
  },
);

test.each([
  ['-V --foo k.comp', '--foo: unrecognized command-line option'],
  ['-G k.comp', "'-G' is not supported"],
  ['-V -D k.comp', "'-D' is not supported: spvkit does not compile HLSL"],
  ['-V -R k.comp', "'-R' is not supported"],
  ['k.comp', 'add -V'],
  ['-V k.glsl', 'give one with -S'],
  ['-V --stdin', 'must provide -S'],
  ['-V -E k.comp', "can't use -E"],
  ['-V k.comp k.comp', 'linking several files'],
  ['-V --vn x[]={};// k.comp', 'not the name of a C variable'],
])('%s is a wrong call', (args, message) => {
  const { status, stderr } = glslang({ 'k.comp': EMPTY }).run(args);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^glslang: Error: .*\n$/)]);
  expect(stderr).toContain(message);
});

test('--version starts as builds expect', () => {
  expect(glslang().run('--version').stdout).toMatch(/^Glslang Version: 11:16\.6\.0\n.*spvkit/);
});
