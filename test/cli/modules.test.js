import { expect, test } from 'vitest';
import { assemble, disassemble, optimize, reflect } from '../../src/index.ts';
import { bytesOf, workspace } from '../support/command.js';
import { assembled, listing } from '../support/modules.js';
import { build, shader } from '../support/shaders.js';

const globals =
  'layout(constant_id = 0) const uint N = 2; shared uint s[N]; layout(binding = 1, scalar) buffer V { vec3 v[]; };';
const { words } = build(shader('o[0] = s[0] + uint(v[0].x);', { globals, extensions: 'EXT_scalar_block_layout' }));
const FILES = { 'my kernel.spv': bytesOf(words), 'cut.spv': bytesOf(words).subarray(0, 42), 'old.spv': 'earlier' };

test('dis and as are inverses, through files and streams', () => {
  const { run, read } = workspace(FILES);
  expect(run(['dis', 'my kernel.spv'])).toMatchObject({ status: 0, stdout: disassemble(words), stderr: '' });
  expect(run(['dis', '-', '--raw-id', '--no-header', '--no-indent'], { input: bytesOf(words) }).stdout).toBe(
    disassemble(words, { rawIds: true, header: false, indent: false }),
  );
  run(['dis', 'my kernel.spv', '--dialect', 'glslang', '-o', 'k.txt']);
  expect(run(['as', 'k.txt'])).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(read('out.spv')).toEqual(bytesOf(words));
});

test('as reads the curly quotes of a pasted listing', () => {
  const straight = disassemble(words);
  const { run, read } = workspace({ 'pasted.txt': straight.replace(/"(.*)"/g, '“$1”') });
  expect(run(['as', 'pasted.txt'])).toMatchObject({ status: 0, stderr: '' });
  expect(read('out.spv')).toEqual(bytesOf(assemble(straight).spirv));
});

test('val takes layout flags and several files', () => {
  const { run } = workspace({ ...FILES, 'plain.spv': bytesOf(assembled(listing({}))) });
  expect(run(['val', 'my kernel.spv', 'plain.spv', '--scalar-block-layout'])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  const { status, stdout } = run(['val', 'my kernel.spv', 'missing.spv', '--format', 'json']);
  expect([status, JSON.parse(stdout).diagnostics]).toMatchObject([
    1,
    [{ fileName: 'my kernel.spv', message: expect.stringContaining('stride of 12') }, { fileName: 'missing.spv' }],
  ]);
});

test('reflect prints a table or JSON', () => {
  const { run } = workspace(FILES);
  expect(run(['reflect', 'my kernel.spv', '--spec', 'N=16']).stdout).toContain('  main  compute  1 x 1 x 1  64\n');
  expect(JSON.parse(run(['reflect', 'my kernel.spv', '--format', 'json']).stdout)).toEqual(reflect(words));
});

test.each([
  [['dis', 'cut.spv', '-o', 'old.spv'], 1, 'cut.spv: error: word 10: the module ends inside a word\n'],
  [['reflect', 'old.spv'], 1, 'old.spv: error: word 0: this is not SPIR-V: the magic number is missing\n'],
  [
    ['as', 'my kernel.spv', '-o', 'old.spv'],
    1,
    'my kernel.spv: error: cannot read the file: it is a SPIR-V module, where text is needed\n',
  ],
  [['dis', 'old.spv', '-o', 'old.spv'], 2, "error: the output 'old.spv' would replace the input 'old.spv'\n"],
  [['reflect', 'my kernel.spv', '--spec', 'N'], 2, expect.stringContaining('a number, true or false')],
])('%j fails and loses nothing', (args, status, stderr) => {
  const { run, read } = workspace(FILES);
  expect(run(args)).toMatchObject({ status, stderr });
  expect(read('old.spv').toString()).toBe('earlier');
});

test('opt freezes constants and strips names, and leaves its output alone when it fails', () => {
  const { words } = build(shader('o[0] = N;', { globals: 'layout(constant_id = 0) const uint N = 1;' }));
  const { run, read } = workspace({ 'k.spv': bytesOf(words), 'bad.spv': bytesOf(words.slice(0, -1)) });
  const expected = bytesOf(optimize(words, { spec: { N: 4 }, stripDebug: true }));
  expect(run(['opt', 'k.spv', '--spec', 'N=4', '--strip-debug']).stderr).toBe('');
  expect(run(['opt', 'bad.spv'])).toMatchObject({ status: 1, stderr: expect.stringContaining('invalid') });
  expect(read('out.spv')).toEqual(expected);
});

test('dis, as, opt and reflect take many files, and carry on past a faulty one', () => {
  const { run, read, list } = workspace({ 'a.spv': bytesOf(words), 'in/b.spv': bytesOf(words), 'bad.spv': 'text' });
  const files = ['a.spv', 'bad.spv', 'in/b.spv'];
  const listing = run(['dis', 'a.spv']).stdout;
  expect(run(['dis', ...files])).toMatchObject({
    status: 1,
    stdout: `; a.spv\n${listing}; in/b.spv\n${listing}`,
    stderr: expect.stringMatching(/^bad.spv: error/),
  });
  const lines = run(['reflect', ...files, '--format', 'json'])
    .stdout.trim()
    .split('\n');
  expect(lines.map((line) => JSON.parse(line).fileName)).toEqual(['a.spv', 'in/b.spv']);
  for (const command of ['dis', 'opt', 'reflect']) expect(run([command, ...files, '-o', 'out']).status).toBe(1);
  expect(list('out')).toEqual(['a.spv', 'a.spvasm', 'a.txt', 'b.spv', 'b.spvasm', 'b.txt']);
  expect([read('out/b.spv'), read('out/b.spvasm').toString()]).toEqual([bytesOf(optimize(words)), listing]);
  expect(run(['as', 'out/a.spvasm', 'out/b.spvasm', '-o', 'again']).status).toBe(0);
  expect(list('again')).toEqual(['a.spv', 'b.spv']);
  expect(run(['opt', ...files])).toMatchObject({ status: 2, stderr: expect.stringContaining('-o FOLDER') });
});
