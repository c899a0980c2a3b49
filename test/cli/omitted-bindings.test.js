// A binding that the source declares and the kernel never uses may be given.
import { expect, test } from 'vitest';
import { createKernel, reflect, run, validate } from '../../src/index.ts';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const SOURCES = {
  'k.comp': `#version 460
    layout(binding = 0) buffer Used { uint a[]; };
    layout(binding = 1) buffer Spare { dvec2 wide[]; } spare;
    layout(binding = 2) buffer Dead { uint dead[]; };
    void main() { uint unread = dead[0]; a[0] = 7; }`,
  'k.wgsl': `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> spare: array<vec2i>;
    @group(0) @binding(2) var<storage> dead: array<u32>;
    @compute @workgroup_size(1) fn main() { let unread = dead[0]; a[0] = 7; }`,
};
const NAMES = Object.keys(SOURCES);
const groups = [1, 1, 1];

test.each(NAMES.flatMap((name) => [{}, { optimize: true }, { debugInfo: true }].map((options) => [name, options])))(
  'the library takes one for %s with %j',
  async (fileName, options) => {
    const spirv = moduleOf(SOURCES[fileName], { fileName, ...options });
    expect([validate(spirv), reflect(spirv).capabilities]).toEqual([[], ['Shader']]);
    const [a, spare, dead] = [1, 4, 1].map((length) => new Uint32Array(length));
    await run(spirv, { groups, bindings: { a, spare, dead } });
    expect(a[0]).toBe(7);
    const kernel = await createKernel(spirv);
    await kernel.dispatch({ groups, bindings: { a, 0.1: spare, dead } });
    await expect(kernel.dispatch({ groups, bindings: { a, spar: spare, dead } })).rejects.toThrow(
      "the module has no binding 'spar'; did you mean 'spare'?",
    );
  },
);

test.each(NAMES)(
  'the command gives one its declared type in %s',
  (name) => {
    const { run: command, read } = workspace(SOURCES);
    const given = ['-b', 'a=zeros:1', '-b', 'dead=1'];
    const { status, stdout } = command([
      'run',
      name,
      ...given,
      '-b',
      'spare=range:2',
      '--print',
      '0.1',
      '-o',
      'spare=s.csv',
    ]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^spare.*: 2x2 of (f64|i32)/)]);
    expect(`${read('s.csv')}`).toBe('0,1\n2,3\n');
    expect(command(['run', name, ...given, '-b', '0.7=1']).stderr).toContain('the module has no binding 0.7');
    command(['compile', name, '-o', 'k.spv']);
    expect(command(['run', 'k.spv', ...given, '-b', 'spare=1,2', '-o', 'a=a.txt']).status).toBe(0);
    expect(`${read('a.txt')}`).toBe('7\n');
  },
  30_000,
);
