import { expect, test } from 'vitest';
import { bytesOf, workspace } from '../support/command.js';
import { build, shader } from '../support/shaders.js';

const GOOD = shader('o[0] = N;', { globals: '#ifndef N\n#define N 1\n#endif' });
const BAD = shader('missing;');
const moduleWith = (N, options) => bytesOf(build(GOOD, { defines: { N: `${N}` }, ...options }).words);
const manifestOf = (variants) => variants.map((variant) => JSON.stringify(variant)).join('\r\n');

test("writes the library's module, silently", () => {
  const { run, read } = workspace({ 'my kernel.comp': `\ufeff${GOOD.replaceAll('\n', '\r\n')}` });
  expect(run(['compile', 'my kernel.comp', '-DN=5', '--target-env', 'vulkan1.1'])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  expect(read('my kernel.comp.spv')).toEqual(moduleWith(5, { targetEnv: 'vulkan1.1' }));
});

test('- is a standard stream', () => {
  expect(workspace().run(['compile', '-', '-o', '-'], { input: GOOD }).bytes).toEqual(moduleWith(1));
});

test('includes are found beside the includer, and then under -I', () => {
  const { run } = workspace({
    'src/k.comp': GOOD.replace('#ifndef', '#include "a"\n#ifndef'),
    'src/a': '#include "b"',
    'lib/a': '#error',
    'lib/b': '#define N 3',
  });
  expect(run(['compile', 'src/k.comp', '-I', 'lib', '-o', '-']).bytes).toEqual(moduleWith(3));
});

test('a fault exits with 1 and leaves the output as it was', () => {
  const { run, read, list } = workspace({ 'k.comp': BAD, 'k.spv': 'earlier' });
  expect(run(['compile', 'k.comp', '-o', 'k.spv'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^k\.comp:5:1: error: /),
  });
  expect([read('k.spv').toString(), list()]).toEqual(['earlier', ['k.comp', 'k.spv']]);
});

test('--format json gives diagnostics as data', () => {
  const { stdout, stderr } = workspace({ 'k.comp': BAD }).run(['compile', 'k.comp', '--format', 'json']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    compiled: 0,
    failed: ['k.comp'],
    diagnostics: [{ severity: 'error', fileName: 'k.comp', line: 5, column: 1 }],
  });
});

test.each([
  [['compile', 'gone.comp'], 1, 'gone.comp: error: cannot read the file: no such file'],
  [['compile', 'k.comp', '-o', 'k.comp/x.spv'], 1, 'cannot make a folder'],
  [['compile', '--manifest', 'gone', '-o', 'out'], 1, 'cannot read the file'],
  [['compile'], 2, 'give either some files'],
  [['compile', 'k.comp', '-o', 'k.comp'], 2, 'would replace'],
  [['compile', 'k.comp', '--target-env', 'opengl'], 2, 'vulkan1.0'],
  [['compile', 'k.comp', '-D', '1x'], 2, 'not the name of a macro'],
  [['complie'], 2, 'compile'],
])('%j exits with %i', (args, status, message) => {
  const outcome = workspace({ 'k.comp': GOOD }).run(args);
  expect(outcome).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(outcome.stderr).not.toMatch(/^\s+at /m);
});

test("the flags for WGSL need a manifest's variant that becomes WGSL", () => {
  const variant = (to) => JSON.stringify({ name: 'k', file: 'k.vert', to });
  const vertex = '#version 460\nvoid main() { gl_Position = vec4(1); }';
  const { run } = workspace({ 'k.vert': vertex, spirv: variant('spirv'), wgsl: variant('wgsl') });
  const compile = (manifest) => run(['compile', '--manifest', manifest, '-o', 'out', '--flip-y']);
  expect(compile('spirv')).toMatchObject({ status: 2, stderr: 'error: --flip-y applies only to --to wgsl\n' });
  expect(compile('wgsl').status).toBe(0);
});

test('many files go to a folder', () => {
  const { run, list } = workspace({ 'a.comp': GOOD, 'b.comp': GOOD });
  expect(run(['compile', 'a.comp', 'b.comp', '-o', 'out'])).toMatchObject({
    status: 0,
    stdout: 'compiled 2 shaders\n',
    stderr: '',
  });
  expect(list('out')).toEqual(['a.comp.spv', 'b.comp.spv']);
});

test('threads give each variant of a manifest its own module', () => {
  const variants = Array.from({ length: 600 }, (_, i) => ({
    name: `v${i}`,
    file: 'k.comp',
    optimize: i % 2 === 0,
    defines: { N: `${i}` },
  }));
  const { run, read } = workspace({ 'shaders/k.comp': GOOD, list: manifestOf(variants) });
  expect(run(['compile', '--manifest', 'list', '--root', 'shaders', '-o', 'out', '-j', '3'])).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(
    variants.filter(({ name }, i) => !read(`out/${name}.spv`).equals(moduleWith(i, { optimize: i % 2 === 0 }))),
  ).toEqual([]);
});

test('a batch carries on past bad variants and bad lines, and sums up', () => {
  const variants = [
    { name: 'bad', file: 'bad.comp' },
    { name: '../out', file: 'k.comp' },
    { name: 'good', file: 'k.comp' },
    { name: 'good', file: 'k.comp' },
  ];
  const { run, list } = workspace({ 'k.comp': GOOD, 'bad.comp': BAD, list: `\ufeff${manifestOf(variants)}\n{oops\n` });
  const { status, stderr } = run(['compile', '--manifest', 'list', '-o', 'out']);
  expect([status, list('out')]).toEqual([1, ['good.spv']]);
  expect(stderr).toContain('compiled 1 of 5 shaders; failed: line 2, line 4, line 5, bad');
});

test('WGSL is known by its ending, by --language, or in a manifest', () => {
  const source = '@compute @workgroup_size(1) fn a() {} @compute @workgroup_size(2) fn b() {}';
  const { run, read } = workspace({ 'k.wgsl': source, 'list.jsonl': '{"name": "k", "file": "k.wgsl"}' });
  const expected = bytesOf(build(source, { language: 'wgsl', entryPoint: 'b' }).words);
  expect(run(['compile', 'k.wgsl', '-e', 'b', '-o', '-']).bytes).toEqual(expected);
  expect(run(['compile', '-', '--language=wgsl', '-e', 'b', '-o', '-'], { input: source }).bytes).toEqual(expected);
  run(['compile', '--manifest', 'list.jsonl', '-e', 'b', '-o', 'out']);
  expect(read('out/k.spv')).toEqual(expected);
});
