// The built package as a person uses it, on the files in commands/. The answers are model-labelled.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { disassemble, formatDiagnostics, listDevices, reflect, validate } from '../../src/index.ts';
import { bytesOf, wordsOf, workspace } from '../support/command.js';

const FOLDER = 'test/cases/commands';
const FILES = Object.fromEntries(readdirSync(FOLDER).map((name) => [name, readFileSync(`${FOLDER}/${name}`)]));
const RAMP = bytesOf(Float32Array.from({ length: 128 }, (_, i) => i));

/** Runs a command line among the files. `says` is both streams. */
function shell(line, files = {}) {
  const space = workspace({ ...FILES, ...files });
  const [command, ...args] = line.split(' ');
  const { status, stdout, stderr } = space.run(args, { script: resolve(`dist/${command}.cjs`) });
  return { ...space, status, says: stdout + stderr };
}

/** The module that a line writes, which must be valid. */
function moduleFrom(line, files) {
  const { status, says, read } = shell(`${line} -o m.spv`, files);
  expect(status, says).toBe(0);
  const spirv = wordsOf(read('m.spv'));
  expect(formatDiagnostics(validate(spirv))).toBe('');
  return spirv;
}

const numbersIn = (bytes, Type) => [...new Type(Uint8Array.from(bytes).buffer)];

// biome-ignore format: a table
test.each([
  ['spvkit compile precision-on-block.comp', /OpEntryPoint GLCompute/],
  ['spvkit compile atomic-on-writeonly.comp', /OpAtomic/],
  ['spvkit compile reference-with-instance-name.comp', /PhysicalStorageBuffer/],
  ['spvkit compile literal-swizzle.comp', /OpEntryPoint GLCompute/],
  ['spvkit compile ballot-unpack.comp', /OpEntryPoint GLCompute/],
  ['spvkit compile ray-flag.rgen', /OpEntryPoint RayGenerationKHR/],
  ['spvkit compile pragma-stage.glsl', /OpEntryPoint Vertex/],
  ['spvkit compile A.FRAG', /OpEntryPoint Fragment/, { 'A.FRAG': FILES['unused-binding.frag'] }],
  ['spvkit-glslang -V folding.comp', /OpConstant %float 1\.9632107$/m],
  ['spvkit-glslc unused-binding.frag', /Binding 1/],
  ['spvkit-glslc -O -fpreserve-bindings unused-binding.frag', /Binding 1/],
  ['spvkit-glslc function-named-as-builtin.frag', /"atan2\(f1;f1;"/],
])('%s writes a valid module', (line, pattern, files) => {
  expect(disassemble(moduleFrom(line, files))).toMatch(pattern);
});

// biome-ignore format: a table
test.each([
  ['spvkit compile bad-intrinsic.comp', 1, /bad-intrinsic.comp:\d+:\d+: error/],
  ['spvkit compile utf16.comp', 1, /UTF-16/],
  ['spvkit run override-derived.wgsl -b o=zeros:2 --spec width=16 --spec tiled=false --spec stride=8', 0, /\|\s+0\s+8\s*$/],
  ['spvkit run override-missing.wgsl -b o=1,2,3,4 --spec n=4', 1, /scale/],
  ['spvkit run override-error.wgsl -b o=zeros:2 --spec n=0', 1, /n = 0/],
  ['spvkit run subgroup-matrix-u8-old-form.wgsl -b a=range:64 -b o=zeros:16 --subgroup-size 8 --expect o=range:16', 0, /^$/],
  ['spvkit run coopmat-untyped-stride.spvasm -b 0.0=a.bin -b 0.1=zeros:64 --subgroup-size 8 --expect 0.1=range:64', 0, /^$/],
  ['spvkit run version-too-low.spvasm', 0, /warning.*1\.3/],
  ['spvkit run unused-binding.wgsl -b a=zeros:1 -b spare=zeros:1', 0, /^a: 1 of/],
  ['spvkit run two.comp -b a=0 -b b=0 -o a=x.npy -o b=x.npy', 2, /x\.npy/],
  ['spvkit run e4m3.comp -b v=e5m2.npy --print v', 0, /\|\s+1\s+2\s+3\s+-4\s*$/],
])('%s ends with %i', (line, status, pattern) => {
  const outcome = shell(line, { 'a.bin': RAMP.subarray(0, 256) });
  expect(outcome).toMatchObject({ status, says: expect.stringMatching(pattern) });
});

test('a stray access in an unchecked run is mentioned', () => {
  expect(shell('spvkit run short.comp -b a=1,2 -b o=ones:4').says).toContain('--check');
});

describe('a manifest', () => {
  test('cannot write a header over an include', () => {
    const { status, read } = shell('spvkit compile --manifest blur.jsonl -o . --c-header');
    expect(status).not.toBe(0);
    expect(read('blur.h')).toEqual(FILES['blur.h']);
  });

  test('may give a macro a number', () => {
    const spirv = wordsOf(shell('spvkit compile --manifest tile.jsonl -o out').read('out/tile.spv'));
    expect(reflect(spirv).entryPoints[0].workgroupSize[0]).toBe(16);
  });
});

test("a WGSL struct's size has its padding", () => {
  const text = JSON.stringify(reflect(moduleFrom('spvkit compile struct-size.wgsl')));
  expect(text).toContain('"size":80');
  expect(text).not.toContain('"size":76');
});

test('a matrix steps over the padding of an array of vec3', () => {
  const line = 'spvkit run subgroup-matrix-vec3.wgsl -b a=a.bin -b o=zeros:64 --subgroup-size 8 -o o=o.bin';
  expect(numbersIn(shell(line, { 'a.bin': RAMP }).read('o.bin'), Float32Array)[8]).toBe(16);
});

test('a run that cannot write one output writes none', () => {
  const { status, list } = shell('spvkit run two.comp -b a=0 -b b=0 -o a=x.npy -o b=floats.comp/y.npy');
  expect(status).not.toBe(0);
  expect(list()).not.toContain('x.npy');
});

test.each([
  ['floats.comp', 'row.csv', [1, 2, 3, 4]],
  ['floats.comp', 'sheet.csv', [1.5, 2, 3, -4]],
  ['words.comp', 'mask.npy', [1, 0, 1, 1, 0, 0, 1, 0]],
  ['floats.comp', 'float64.npy', [0.5, 1.5, 2.5]],
  ['floats.comp', 'fortran.npy', [0, 1, 2, 3, 4, 5]],
  ['floats.comp', 'one.npz', [0, 1, 2, 3]],
  ['floats.comp', '1,-inf', [1, -Infinity]],
])('%s reads %s', (kernel, source, values) => {
  const bytes = shell(`spvkit run ${kernel} -b v=${source} -o v=out.bin`).read('out.bin');
  expect(numbersIn(bytes, kernel === 'words.comp' ? Uint32Array : Float32Array)).toEqual(values);
});

test('a buffer is written as CSV', () => {
  expect(`${shell('spvkit run floats.comp -b v=1.5,2 -o v=out.csv').read('out.csv')}`).toBe('1.5\n2\n');
});

describe('a program that imports the package', () => {
  const outputOf = (name) => execFileSync(process.execPath, [`${FOLDER}/${name}`], { encoding: 'utf8' }).trim();

  test.each([
    ['two-halves.mjs', /^1,1,1,1,5,5,5,5$/],
    ['reused-options.mjs', /^1,1,1,1,0,0,0,0$/],
    ['doubles-for-floats.mjs', /^SpvkitError/],
    ['misspelt-option.mjs', /^SpvkitError.*chek/],
    ['behind-a-long-run.mjs', /^ran$/],
    ['clamped-overrun.mjs', /^bounds on line 2 0,0,0,7$/],
  ])('%s prints %s', (name, pattern) => expect(outputOf(name)).toMatch(pattern));
});

test.each([
  ['offset-on-output.spvasm', 'vulkan1.3', /error.*Offset/],
  ['duplicate-decoration.spvasm', 'vulkan1.0', /^(?!.*error)/s],
])('the verdict on %s for %s is %s', (name, targetEnv, pattern) => {
  const spirv = wordsOf(shell(`spvkit as ${name} -o m.spv --target-env ${targetEnv}`).read('m.spv'));
  expect(formatDiagnostics(validate(spirv, { targetEnv }))).toMatch(pattern);
});

test.each([
  ['clock.comp', 'shaderDeviceClock'],
  ['float-exchange.comp', 'shaderBufferFloat32Atomics'],
  ['rotate-clustered.comp', 'shaderSubgroupRotateClustered'],
  ['frag-store.frag', 'fragmentStoresAndAtomics'],
  ['denorm32.comp', 'shaderDenormPreserveFloat32'],
])('%s needs %s of a device', (name, need) => {
  const needs = JSON.stringify(reflect(moduleFrom(`spvkit compile ${name}`)).vulkan);
  expect(needs).toContain(need);
  expect(needs).not.toContain('PreserveFloat16');
});

const devices = await listDevices().catch(() => []);

test.skipIf(!devices.some(({ name }) => name.startsWith('llvmpipe'))).each([
  ['big-endian.spv -b v=3', 0, /\|\s+6\s*$/],
  ['coopmat-odd-shape.comp -b o=zeros:60', 1, /5 x 12/],
  ['coopmat-half-subgroup.comp -b o=zeros:64', 1, /subgroup/],
])('on lavapipe, %s ends with %i', (job, status, pattern) => {
  expect(shell(`spvkit run ${job} --vulkan-device llvmpipe`)).toMatchObject({
    status,
    says: expect.stringMatching(pattern),
  });
});
