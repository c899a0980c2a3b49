// What holds for every command: the encoding of its input does not matter, and it ends cleanly whatever happens.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { disassemble } from '../../src/index.ts';
import { bytesOf, workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const GLSL = `#version 460
// café
#define TWICE(x) \\
  (2 * (x))
#include "a part.h"
layout(binding = 0) buffer A { uint a; };
layout(binding = 1) buffer B { uint b; }; /* café */
void main() { a = TWICE(N); b = __LINE__; }
`;
const PART = '#ifndef N // café\n#define N 3\n#endif\n';
const WGSL = `// café
@group(0) @binding(0) var<storage, read_write> a: u32;
@compute @workgroup_size(1) fn main() { a = 6; } // café
`;
const MODULE = moduleOf(GLSL, { include: (fileName) => ({ fileName, source: PART }) });
const TEXTS = {
  'a kernel.comp': GLSL,
  'a part.h': PART,
  'a kernel.wgsl': WGSL,
  'a listing.spvasm': `${disassemble(MODULE)}; café\n`,
  'a listing.txt': `// café\n${disassemble(MODULE, { dialect: 'glslang' })}`,
  'a manifest': '{"name":"an output","file":"a kernel.comp"}\n',
  'some flags': '-DN=4\n"a kernel.comp"\n',
  'a fault.comp': '#version 460\n// café\nvoid main() { missing; }\n',
};
const FILES = { ...TEXTS, 'a module.spv': bytesOf(MODULE) };
const BUFFERS = ['-b', 'a=zeros', '-b', 'b=zeros'];

const scriptOf = (command) => resolve(`dist/${command}.cjs`);

/** With a byte-order mark and CRLF, with its accents in Latin-1, and without its last line break. */
const mangled = (text) =>
  Buffer.concat([Buffer.from('\ufeff'), Buffer.from(text.trimEnd().replaceAll('\n', '\r\n'), 'latin1')]);

test.each([
  [0, 'spvkit', 'compile', 'a kernel.comp', '-o', 'an output.spv'],
  [0, 'spvkit', 'compile', 'a kernel.wgsl', '-o', 'an output.spv'],
  [0, 'spvkit', 'compile', '--manifest', 'a manifest', '-o', '.'],
  [1, 'spvkit', 'compile', 'a fault.comp'],
  [0, 'spvkit', 'as', 'a listing.spvasm', '-o', 'an output.spv'],
  [0, 'spvkit', 'as', 'a listing.txt', '-o', 'an output.spv'],
  [0, 'spvkit', 'run', 'a kernel.comp', ...BUFFERS, '--check'],
  [0, 'spvkit', 'run', 'a listing.txt', ...BUFFERS],
  [0, 'spvkit-glslc', '@some flags', '-o', 'an output.spv', '-MD'],
  [0, 'spvkit-glslc', '-E', 'a kernel.comp'],
  [0, 'spvkit-glslang', '-V', 'a kernel.comp', '-o', 'an output.spv'],
])('the encoding changes nothing: status %i from %s %s %s', (status, command, ...args) => {
  const outcomeWith = (encode) => {
    const space = workspace(Object.fromEntries(Object.entries(TEXTS).map(([name, text]) => [name, encode(text)])));
    const result = space.run(args, { script: scriptOf(command) });
    const outputs = space.list().filter((name) => !(name in TEXTS));
    return { ...result, outputs: outputs.map((name) => [name, space.read(name)]) };
  };
  const plain = outcomeWith((text) => text);
  expect(plain.status).toBe(status);
  expect(outcomeWith(mangled)).toEqual(plain);
});

describe('a closed pipe', () => {
  async function runWithClosed(stream, command, args) {
    const child = spawn(process.execPath, [scriptOf(command), ...args], { cwd: workspace(FILES).folder });
    child[stream].destroy();
    const other = child[stream === 'stdout' ? 'stderr' : 'stdout'].toArray();
    const [status] = await once(child, 'close');
    return { status, printed: (await other).join('') };
  }

  test.each([
    [0, 'spvkit', '--help'],
    [0, 'spvkit', 'compile', 'a kernel.comp', '-o', '-'],
    [0, 'spvkit', 'compile', 'a kernel.comp', 'a kernel.wgsl'],
    [1, 'spvkit', 'compile', 'a fault.comp', '--format', 'json'],
    [0, 'spvkit', 'dis', 'a module.spv'],
    [0, 'spvkit', 'val', 'a module.spv', '--format', 'json'],
    [0, 'spvkit', 'run', 'a module.spv', ...BUFFERS],
    [1, 'spvkit', 'run', 'a module.spv', ...BUFFERS, '--expect', 'a=7', '--format', 'json'],
    [0, 'spvkit-glslc', '-E', 'a kernel.comp'],
    [2, 'spvkit-glslang', '-V', '-s', 'a fault.comp'],
  ])('for standard output is quiet, and keeps the status %i of %s %s %s', async (status, command, ...args) => {
    expect(await runWithClosed('stdout', command, args)).toEqual({ status, printed: '' });
  });

  test.each([
    [2, 'spvkit', 'compile', '--unknown'],
    [0, 'spvkit-glslc', '-std=450', 'a kernel.comp'],
    [0, 'spvkit-glslang', '-V', 'a kernel.comp'],
  ])('for standard error keeps the status %i of %s %s %s', async (status, command, ...args) => {
    expect(await runWithClosed('stderr', command, args)).toEqual({ status, printed: '' });
  });
});

test.each([
  ['spvkit', 'compile', 'a kernel.comp', '-o', 'old', '--depfile', 'folder'],
  ['spvkit-glslc', 'a kernel.comp', '-o', 'old', '-MD', '-MF', 'folder'],
  ['spvkit-glslang', '-V', 'a kernel.comp', '-o', 'old', '--depfile', 'folder'],
])('%s %s writes neither output if it cannot write both', (command, ...args) => {
  const space = workspace({ ...FILES, old: 'as it was', 'folder/file': '' });
  const before = space.list();
  expect(space.run(args, { script: scriptOf(command) }).status).not.toBe(0);
  expect(`${space.read('old')}`).toBe('as it was');
  expect(space.list()).toEqual(before);
});
