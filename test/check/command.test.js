import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/command.js';
import { shader } from '../support/shaders.js';
import { blocksOf } from '../support/transcripts.js';

test.each(['docs/debugging.md', 'docs/tracing.md'])('%s shows what its commands print', (page) => {
  const space = workspace();
  cpSync('examples/bugs', space.folder, { recursive: true });
  let path;
  let commands = 0;
  for (const { language, body } of blocksOf(page)) {
    const lines = body.split(/^/m);
    const side = (sign) => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('');
    if (language === 'glsl' || language === 'text') {
      path = join(space.folder, lines[0].replace(/^(\/\/|#)/, '').trim());
      writeFileSync(path, body);
    } else if (language === 'diff') writeFileSync(path, readFileSync(path, 'utf8').replace(side('-'), side('+')));
    else if (language === 'console') {
      const { status, stdout, stderr } = space.run(lines[0].trim().split(' ').slice(2));
      expect(stdout + stderr).toBe(lines.slice(1).join(''));
      expect(status).toBe(stderr.includes('error:') ? 1 : 0);
      commands++;
    }
  }
  expect(commands).toBeGreaterThan(1);
});

const kernel = (body) => shader(body, { globals: 'layout(local_size_x = 64) in;' });

test('a finding is data in JSON, and no file is written', () => {
  const space = workspace({ 'k.comp': kernel('o[gl_LocalInvocationIndex] = 1;') });
  const args = ['run', 'k.comp', '-b', 'o=zeros:60', '-o', 'o.npy', '--check'];
  const { status, stdout } = space.run([...args, '--format', 'json']);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ kind: 'bounds', count: 4, line: 5, invocation: [60, 0, 0] }]);
  expect([status, space.list()]).toEqual([1, ['k.comp']]);
  expect([space.run([...args, '--robust']).status, space.list()]).toEqual([0, ['k.comp', 'o.npy']]);
});

test("WGSL's clamping does not hide an overrun, unless the kernel counts on it", () => {
  const space = workspace({
    'k.wgsl': `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
      @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { data[i] = 1; }`,
  });
  const args = ['run', 'k.wgsl', '-b', 'data=zeros:3', '--check'];
  expect(space.run(args).stderr).toContain("out-of-bounds write to 'data[3]'");
  expect(space.run([...args, '--robust']).status).toBe(0);
});

test.each([
  ['workgroups', 'if (gl_LocalInvocationIndex == 0) atomicExchange(o[0], gl_WorkGroupID.x);'],
  ['subgroups', 'if (gl_WorkGroupID.x == 0) atomicExchange(o[0], gl_LocalInvocationIndex);'],
])('a sweep finds that the order of %s matters', (_, body) => {
  const { status, stderr } = workspace({ 'k.comp': kernel(body) }).run([
    'run',
    'k.comp',
    '--groups',
    '3',
    '-b',
    'o=zeros:1',
    '--sweep',
  ]);
  expect(status).toBe(1);
  expect(stderr.match(/^error.*/gm)).toEqual([
    expect.stringMatching(/subgroups of 32 in reverse order, .* differs from the result in forward order/),
  ]);
});

test('a sweep ends a run that waits for ever', () => {
  const body = 'while (gl_WorkGroupID.x > 0 && atomicAdd(o[0], 0) == 0) {}\natomicOr(o[0], 1);';
  const { stderr } = workspace({ 'k.comp': kernel(body) }).run([
    'run',
    'k.comp',
    '--groups',
    '2',
    '-b',
    'o=zeros:1',
    '--sweep',
    '--timeout',
    '0.5',
  ]);
  expect(stderr).toContain('with subgroups of 32 in reverse order, the dispatch ran past its time limit');
});

test('a device cannot check', () => {
  const { status, stderr } = workspace({ 'k.comp': kernel('') }).run([
    'run',
    'k.comp',
    '--check',
    '--device',
    'vulkan',
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('need the CPU engine')]);
});
