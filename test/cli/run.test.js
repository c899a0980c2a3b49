import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { assemble, compile, disassemble } from '../../src/index.ts';
import { bytesOf, npy, workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const SCALE = `#version 460
layout(local_size_x = 4) in;
layout(constant_id = 0) const float BIAS = 0.0;
layout(binding = 0) buffer Data { float values[]; };
layout(push_constant) uniform Push { float factor; };
void main() { values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * factor + BIAS; }
`;
const DOUBLED = 'values: 4 of f32\n  0 | 0 2 4 6\n';

function scaling(files) {
  const space = workspace({ 'scale.comp': SCALE, ...files });
  return { ...space, scale: (...args) => space.run(['run', 'scale.comp', '-p', 'factor=2', ...args]) };
}

describe('the kernel', () => {
  const spirv = moduleOf(SCALE);
  const WGSL = `@group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { values[i] *= 2; }`;
  test.each([
    ['my kernel.comp', `\ufeff${SCALE.replaceAll('\n', '\r\n')}`],
    ['kernel.spv', bytesOf(spirv)],
    ['kernel.spvasm', disassemble(spirv)],
    ['pasted.txt', disassemble(spirv, { dialect: 'glslang' })],
    ['kernel.wgsl', WGSL],
  ])('can be %s', (name, content) => {
    const push = name.endsWith('wgsl') ? [] : ['-p', 'factor=2'];
    expect(workspace({ [name]: content }).run(['run', name, '-b', 'values=range:4', ...push])).toMatchObject({
      status: 0,
      stdout: DOUBLED,
      stderr: '',
    });
  });

  test.each([
    ['1.3', 'OpExtension "SPV_KHR_vulkan_memory_model"'],
    ['1.4', 'OpExtension "SPV_KHR_workgroup_memory_explicit_layout"'],
  ])('runs with a warning if it needs SPIR-V %s and its header names less', (version, extension) => {
    const listing = disassemble(compile(SCALE, { targetEnv: 'vulkan1.1' }).spirv)
      .replace('Version: 1.3', 'Version: 1.0')
      .replace('OpCapability Shader', `$&\n${extension}`);
    const { run } = workspace({ 'k.spvasm': listing, 'k.spv': bytesOf(assemble(listing).spirv) });
    for (const name of ['k.spvasm', 'k.spv'])
      expect(run(['run', name, '-b', 'values=range:4', '-p', 'factor=2'])).toMatchObject({
        status: 0,
        stdout: DOUBLED,
        stderr: `${name}: warning: the header names SPIR-V 1.0, but the module needs ${version}, and is run as that\n`,
      });
  });

  test('in the README shows what the README says', () => {
    const [, command, shown] = /spvkit\.cjs (run .*?)\n```\s+```text\n(.*?)```/s.exec(
      readFileSync('README.md', 'utf8'),
    );
    const args = command.replace('examples', resolve('examples')).split(/[\s\\]+/);
    expect(workspace().run(args)).toMatchObject({ status: 0, stdout: shown, stderr: '' });
  });
});

describe('a buffer', () => {
  test('comes from a list, a raw file or an array file', () => {
    const data = Float32Array.of(0, 1, 2, 3);
    const { scale } = scaling({ 'raw data': bytesOf(data), 'in.npy': npy('<f4', '4,', data) });
    for (const source of ['0,1,2,3', 'raw data', 'in.npy']) expect(scale('-b', `0.0=${source}`).stdout).toBe(DOUBLED);
  });

  test('is random by its seed', () => {
    const { scale } = scaling();
    const values = (seed) =>
      JSON.parse(scale('-b', 'values=random:4', '--seed', seed, '--format', 'json').stdout).buffers.Data.values;
    expect(values('1')).toEqual(values('1'));
    expect(values('1')).not.toEqual(values('2'));
    expect(values('1').every((value) => Math.abs(value) <= 2 && value !== 0)).toBe(true);
  });

  test('keeps its shape on its way to an array file or a picture', () => {
    const { scale, read } = scaling();
    const outputs = ['out.npy', 'values=out.png', 'out.bin'].flatMap((path) => ['-o', path]);
    expect(scale('-b', 'values=range:2x2', '--spec', 'BIAS=1', ...outputs)).toMatchObject({ status: 0, stdout: '' });
    expect(read('out.npy')).toEqual(npy('<f4', '2, 2', Float32Array.of(1, 3, 5, 7)));
    expect(read('out.bin')).toEqual(bytesOf(Float32Array.of(1, 3, 5, 7)));
    const { width, height, data } = PNG.sync.read(read('out.png'));
    expect([width, height, ...data.filter((_, i) => i % 4 === 0)]).toEqual([2, 2, 0, 85, 170, 255]);
  });

  test('is decoded through its type, padding and all', () => {
    const source = `#version 460
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_float_e4m3 : require
      struct Point { vec3 at; int id; };
      layout(binding = 0) buffer Scene { uint count; Point points[]; } scene;
      layout(binding = 1) buffer Small { floate4m3_t small[]; };
      layout(binding = 2) buffer Padded { vec3 padded[]; };
      void main() {
        scene.points[1].id = -int(small[0]);
        padded[1].x += 10;
        debugPrintfEXT("count is %u", scene.count);
      }`;
    const { run } = workspace({ 'a.comp': source, 'small.npy': npy('<f4', '2,', Float32Array.of(3, 0.3)) });
    expect(
      run(['run', 'a.comp', '-b', 'scene=range:2', '-b', 'small=small.npy', '-b', 'padded=1,2,3,4,5,6']).stdout,
    ).toBe(`count is 0
scene.count: u32 = 0
scene.points: 2 of Point
  0 | { at: [1, 2, 3], id: 4 }
  1 | { at: [5, 6, 7], id: -3 }
small: 2 of e4m3
  0 |     3 0.313
padded: 2x3 of f32
  0 |  1  2  3
  3 | 14  5  6
`);
  });

  test('can be a tensor, a heap slot or behind a pointer', () => {
    const { run } = workspace({
      'a.comp': `#version 460
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Words { uint w[]; };
        layout(push_constant) uniform Push { Words words; uvec2 at; };
        void main() { words.w[at.x] = at.y; }`,
    });
    expect(run(['run', 'a.comp', '-p', 'words=@zeros:2:u32', '-p', 'at=1,7']).stdout).toBe(
      'words: 2 of u32\n  0 | 0 7\n',
    );
    const pooled = run([
      'run',
      resolve('examples/max-pool.comp'),
      '-b',
      'source=range:1x2x4',
      '-b',
      'heap[2]=zeros:2',
      '-p',
      'slot=2',
    ]);
    expect(pooled.stdout).toBe('heap[2]: 2 of f32\n  0 | 5 7\n');
  });
});

test('--expect makes a run a test', () => {
  const { scale, read } = scaling({ 'want.npy': npy('<f4', '4,', Float32Array.of(0, 2, 4.01, 6)), kept: 'old' });
  expect(scale('-b', 'values=range:4', '--expect', 'want.npy', '--tolerance', '0.01')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  expect(scale('-b', 'values=range:4', '--expect', 'want.npy', '-o', 'kept')).toMatchObject({
    status: 1,
    stderr:
      "error: the binding 0.0 ('Data') differs from 'want.npy' in 1 of 4 values\nnote: [2] is 4, not 4.01\n" +
      "note: add --trace 'values[2]' to follow the invocation that wrote the first of these\n",
  });
  expect(read('kept').toString()).toBe('old');
});

test.each([
  [[], 1, "the binding 0.0 ('Data') is missing"],
  [['-b', 'values=zeros'], 1, "the binding 0.0 ('Data') needs a size, as in zeros:256"],
  [['-b', 'values=short.npy'], 1, "'short.npy' has 4 bytes of data, but its header promises 16"],
  [['-b', 'values=text.npy'], 1, "'text.npy' is not a NumPy array file"],
  [['-b', 'values=absent'], 1, 'absent: error: cannot read the file'],
  [['-b', 'values=zeros:4', '-o', 'flat.png'], 1, 'has the shape 4, but a picture needs HEIGHTxWIDTH'],
  [['-b', 'values'], 2, 'It must be a name, then =, then a value.'],
  [['--groups', '1,2,3,4'], 2, 'It must be one to three whole numbers'],
  [['-o', 'scale.comp'], 2, "would replace the input 'scale.comp'"],
])('%j fails with its cause', (args, status, message) => {
  const four = new Float32Array(4);
  const files = {
    'short.npy': npy('<f4', '4,', four.subarray(3)),
    'text.npy': 'one, two, three, four',
  };
  expect(scaling(files).scale(...args)).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
});

test('--timeout ends a kernel that never returns', () => {
  const { run } = workspace({
    'spin.comp': '#version 460\nlayout(binding = 0) buffer B { uint n; };\nvoid main() { while (n == 0) {} }',
  });
  expect(run(['run', 'spin.comp', '-b', 'n=0', '--timeout', '0.1'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('time limit of 100 ms'),
  });
});
