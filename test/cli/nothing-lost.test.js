import { existsSync, linkSync, lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bytesOf, standIn, workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const PLAIN = '#version 460\nvoid main() {}\n';
const HEADER = '#define RADIUS 3\n';
const including = (name) =>
  `#version 460\n#extension GL_GOOGLE_include_directive : require\n#include "${name}"\nvoid main() {}\n`;
const PAIR = `#version 460
#include "common.h"
layout(binding = 0) buffer A { float a[]; };
layout(binding = 1) buffer B { float b[]; };
void main() { a[0] = 1; b[0] = 2; }`;
const variants = (...pairs) => pairs.map(([name, file]) => `${JSON.stringify({ name, file })}\n`).join('');

const FILES = {
  'plain.comp': PLAIN,
  'k.comp': including('common.h'),
  'pair.comp': PAIR,
  'common.h': HEADER,
  'data.bin': bytesOf(Float32Array.of(5)),
  'k.spv': bytesOf(moduleOf(PLAIN)),
  'sub/k.spv': bytesOf(moduleOf(PLAIN)),
  'sub/k.comp': PLAIN,
  'own.jsonl': variants(['common', 'k.comp']),
  'self.spv': variants(['self', 'plain.comp']),
  'flags.txt': 'plain.comp',
  'late.comp': including('plain.comp.spv'),
  'plain.comp.spv': HEADER,
  old: 'old',
  'mine.wgsl': 'fn f() {}',
};

/** Runs a line that must fail, and leave the folder as it was. */
function expectRefused(line, message) {
  const [tool, ...words] = line.split(' ');
  const space = tool === 'spvkit' ? workspace(FILES) : standIn(tool, FILES);
  const at = (name) => join(space.folder, name);
  symlinkSync('.', at('here'));
  symlinkSync('common.h', at('soft.h'));
  symlinkSync('new.bin', at('dangling'));
  linkSync(at('common.h'), at('hard.h'));
  const before = [space.list(), space.list('sub')];
  const { status, stderr } = space.run(words);
  expect(stderr).toContain(message);
  expect(status).toBeGreaterThan(0);
  expect([space.list(), space.list('sub')]).toEqual(before);
  for (const [name, content] of Object.entries(FILES)) expect(space.read(name)).toEqual(Buffer.from(content));
}

const RUN = 'spvkit run pair.comp -b a=data.bin -b b=0';

describe.skipIf(process.platform === 'win32')('no file is lost', () => {
  test.each([
    'spvkit compile k.comp -o common.h',
    'spvkit compile k.comp -o soft.h',
    'spvkit compile k.comp -o hard.h',
    'spvkit compile k.comp -o here/k.comp',
    'spvkit compile k.comp -o absent/../k.comp',
    'spvkit compile k.comp -o new.spv --depfile common.h',
    'spvkit compile k.comp pair.comp -o out --depfile common.h',
    'spvkit compile --manifest own.jsonl -o . --c-header',
    'spvkit compile --manifest self.spv -o .',
    'spvkit dis k.spv -o here/k.spv',
    'spvkit opt k.spv -o .',
    `${RUN} -o a=common.h`,
    `${RUN} -o a=here/data.bin`,
    'spvkit run pair.comp -b a=0 -b b=0 --expect a=data.bin -o b=data.bin',
    'glslc k.comp -o soft.h',
    'glslc @flags.txt -o flags.txt',
    'glslc -c plain.comp late.comp',
    'glslc -c k.comp -MD -MF common.h',
    'glslang -V k.comp -o here/common.h',
    'glslang -V @flags.txt --depfile flags.txt',
  ])('an output is an input: %s', (line) => expectRefused(line, 'would replace the input'));

  test.each([
    `${RUN} -o a=new.bin -o b=./here/new.bin`,
    `${RUN} -o a=new.bin -o b=dangling`,
    'spvkit compile k.comp -o new.spv --depfile here/new.spv',
    'spvkit opt k.spv sub/k.spv -o out',
    'glslc -c k.comp sub/k.comp',
    'glslang -V k.comp -o old --depfile here/old',
  ])('two outputs are one: %s', (line) => expectRefused(line, 'would replace the output'));

  test.each([
    `${RUN} -o a=old -o b=plain.comp/y.npy`,
    `${RUN} -o a=made/for/it.npy -o b=sub`,
    `${RUN} -o a=new -o b=new/inside`,
    'spvkit compile k.comp -o old --depfile sub',
    'spvkit compile k.comp pair.comp -o out --depfile sub',
    'glslc k.comp -o old -MD -MF absent/k.d',
    'glslang -V k.comp -o old --depfile sub',
  ])('the second output cannot be written: %s', (line) => expectRefused(line, 'cannot'));

  test.each([
    ['spvkit exec --coverage k.comp true', "the coverage would replace 'k.comp', which is not an lcov file"],
    ['spvkit exec --coverage sub true', "the coverage must go to a file, and 'sub' is not one"],
    ['spvkit exec --check -o k.spv true', "the findings would replace 'k.spv', which is not a file of findings"],
    [`${RUN} --coverage plain.comp`, 'which is not an lcov file'],
    ['spvkit compile plain.comp -o mine.wgsl', "add '--to wgsl'"],
    ['spvkit compile plain.comp --to wgsl -o k.spv', "'k.spv' names a SPIR-V module"],
    [`${RUN} -o a=new.jpg`, 'use .png'],
  ])('an output is of another kind than its file: %s', expectRefused);

  test('a report replaces an empty file, and then itself', () => {
    const { run, read } = workspace({ ...FILES, info: '' });
    for (let i = 0; i < 2; i++) expect(run(`${RUN} --coverage info`.split(' ').slice(1)).status).toBe(0);
    expect(`${read('info')}`.match(/^SF:pair.comp$/gm)).toHaveLength(1);
  });

  test.runIf(existsSync('/dev/full'))('a device is full', () => {
    expectRefused(`${RUN} -o a=old -o b=/dev/full`, 'no space');
  });

  test('a variant does not replace what a later one includes, on any thread', () => {
    const padding = Array.from({ length: 40 }, (_, i) => [`pad${i}`, 'plain.comp']);
    const { run, read } = workspace({ ...FILES, m: variants(['common', 'plain.comp'], ...padding, ['k', 'k.comp']) });
    const { status, stdout } = run('compile --manifest m -o . --c-header -j 3 --format json'.split(' '));
    expect([status, read('common.h').toString()]).toEqual([1, HEADER]);
    expect(JSON.parse(stdout)).toMatchObject({ compiled: 41, failed: ['common'] });
  });

  test('old outputs are replaced, through a link too, and nothing else is left', () => {
    const { run, read, list, folder } = workspace({ ...FILES, older: '' });
    symlinkSync('old', join(folder, 'link'));
    const before = list();
    expect(run(`${RUN} -o a=link -o b=older -o a=/dev/null -o b=/dev/null`.split(' ').slice(1)).status).toBe(0);
    expect([read('old').readFloatLE(), read('older').readFloatLE(), list()]).toEqual([1, 2, before]);
    expect(lstatSync(join(folder, 'link')).isSymbolicLink()).toBe(true);
  });
});

test.each([
  'compile wide.comp',
  'compile outer.comp',
  'run wide.comp',
  'as wide.comp',
  'compile --manifest wide.comp -o out',
])('%s says that a file is UTF-16', (line) => {
  const { run } = workspace({
    'wide.comp': Buffer.from(`\ufeff${PLAIN}`, 'utf16le'),
    'outer.comp': including('wide.comp'),
  });
  expect(run(line.split(' '))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('wide.comp: error: cannot read the file: it is UTF-16'),
  });
});

test.each(['compile k.spv', 'compile --manifest k.spv -o out'])('%s says that a file is a module', (line) => {
  expect(workspace(FILES).run(line.split(' '))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('k.spv: error: cannot read the file: it is a SPIR-V module, where text is needed'),
  });
});
