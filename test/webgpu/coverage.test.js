import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { create } from '../../src/hosts/webgpu/index.ts';
import { onEachTarget } from '../support/backends.js';
import { bufferOf, deviceOf, dispatch, kernel, pipelineOf, read } from '../support/webgpu.js';
import { projectWith } from '../support/webgpu-project.js';

const CODE = `override mode = 0;
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
fn unused() -> u32 {
  return 9;
}
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  if (mode == 1) {
    values[i] = 1;
  } else if (mode == 2) {
    values[i] = 2;
  } else {
    values[i] = 3;
  }
}
`;

/** For each record, its path, and its entries such as `DA:8,1`. */
const recordsIn = (path) =>
  readFileSync(path, 'utf8')
    .split('end_of_record\n')
    .slice(0, -1)
    .map((record) => ({ path: record.match(/^SF:(.*)/)[1], entries: record.split('\n') }));

const having = (...entries) => expect.arrayContaining(entries);

async function coveredDevice(files = {}, flags = []) {
  const { folder } = projectWith('', files);
  const report = join(folder, 'out/lcov.info');
  return { folder, report, device: await deviceOf(create([`coverage=${report}`, ...flags])) };
}

onEachTarget((backend) => {
  test.each([[[]], [['check']]])('the pipelines of one text share a record, with %j', async (flags) => {
    const { report, device } = await coveredDevice({}, [`backend=${backend}`, ...flags]);
    const values = bufferOf(device, 16);
    for (const mode of [0, 1, 1]) dispatch(device, pipelineOf(device, CODE, { constants: { mode } }), [values]);
    expect(await read(device, values)).toEqual([1, 1, 1, 1]);
    const [{ path, entries }, ...others] = recordsIn(report);
    expect([readFileSync(path, 'utf8'), others]).toEqual([CODE, []]);
    expect(entries).toEqual(having('DA:4,0', 'DA:7,3', 'DA:8,2', 'DA:10,0', 'DA:12,1', 'FNDA:0,unused', 'FNDA:3,main'));
    expect(entries).toEqual(having('BRDA:7,0,0,2', 'BRDA:7,0,1,1', 'BRDA:9,0,0,0', 'BRDA:9,0,1,1', 'BRF:4', 'FNF:2'));
  });
});

test('texts with one label stay apart, and one that is never dispatched counts as not run', async () => {
  const { report, device } = await coveredDevice({}, ['quiet']);
  const fragment = '@fragment fn main() {}';
  for (const code of [CODE, kernel('values[i] = 1;'), fragment, 'faulty'])
    device.createShaderModule({ label: '../a\nb', code });
  const record = { path: expect.stringMatching(/lcov.info.sources._a_b-\w+.wgsl$/), entries: having('LH:0') };
  expect(recordsIn(report)).toEqual([record, record]);
});

test.each([
  ['a.wgsl', `\ufeff${CODE.replaceAll('\n', '\r\n')}`, 'DA:12,1'],
  ['a.js', `// A script.\n\nconst code = \`${CODE}\`;`, 'DA:14,1'],
])('a label that is the path of %s leads there', async (name, text, entry) => {
  const { folder, report, device } = await coveredDevice({ [name]: text });
  const module = device.createShaderModule({ label: join(folder, name), code: CODE });
  dispatch(device, device.createComputePipeline({ layout: 'auto', compute: { module } }), [bufferOf(device, 16)]);
  await device.queue.onSubmittedWorkDone();
  expect(recordsIn(report)).toEqual([{ path: join(folder, name), entries: having(entry) }]);
});

test('only a report is replaced', () => {
  const { folder } = projectWith('', { 'a.wgsl': CODE });
  expect(() => create([`coverage=${join(folder, 'a.wgsl')}`])).toThrow(/a.wgsl', which is not an lcov file/);
  expect(() => create([`coverage=${folder}`])).toThrow(/not an lcov file/);
  expect(() => create([`coverage=${join(folder, 'a.wgsl/b')}`])).toThrow(/cannot write the coverage to/);
  expect(readFileSync(join(folder, 'a.wgsl'), 'utf8')).toBe(CODE);
});

test('a program that fails before its first shader leaves the last report', () => {
  const last = 'SF:a.wgsl\nDA:1,1\nend_of_record\n';
  const { folder, run } = projectWith('', { 'main.mjs': 'throw 1;', 'lcov.info': last });
  expect(run(['--import', 'spvkit/webgpu/register', 'main.mjs'], { SPVKIT_COVERAGE: 'lcov.info' }).status).toBe(1);
  expect(readFileSync(join(folder, 'lcov.info'), 'utf8')).toBe(last);
});

const VITEST = resolve('node_modules/vitest/vitest.mjs');

test.each([
  ['node:test', ['--import', 'spvkit/webgpu/register', '--test']],
  ['vitest', [VITEST, 'run', '--pool=forks']],
  ['vitest', [VITEST, 'run', '--pool=threads']],
])('the workers of %s write one file, in place of an earlier run (%#)', (runner, args) => {
  const testOf = (mode) => `import { test } from '${runner}';\nWORK\ntest('a', () => work({ mode: ${mode} }));`;
  const { folder, run } = projectWith(CODE, {
    'vitest.config.mjs': "export default { test: { setupFiles: ['spvkit/webgpu/register'] } };",
    'earlier.mjs': 'WORK\nawait work();',
    'a.test.mjs': testOf(1),
    'b.test.mjs': testOf(2),
  });
  const variables = { SPVKIT_COVERAGE: 'my lcov.info', SPVKIT_COVERAGE_RUN: '' };
  const report = join(folder, 'my lcov.info');
  run(['--import', 'spvkit/webgpu/register', 'earlier.mjs'], variables);
  expect(recordsIn(report)).toMatchObject([{ entries: having('DA:12,1') }]);
  expect(run(args, variables).status).toBe(0);
  expect(recordsIn(report)).toMatchObject([{ entries: having('DA:7,2', 'DA:8,1', 'DA:10,1', 'DA:12,0') }]);
});

test('commands that name one run add to one file', () => {
  const { folder, run } = projectWith(CODE, { 'main.mjs': 'WORK\nawait work(); process.exit(0);' });
  for (let i = 0; i < 2; i++)
    run(['--import', 'spvkit/webgpu/register', 'main.mjs'], { SPVKIT_COVERAGE: 'lcov.info', SPVKIT_COVERAGE_RUN: 'a' });
  expect(recordsIn(join(folder, 'lcov.info'))).toMatchObject([{ entries: having('DA:12,2') }]);
});
