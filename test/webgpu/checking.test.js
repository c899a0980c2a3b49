import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { create, takeFindings } from '../../src/hosts/webgpu/index.ts';
import { blocksOf } from '../support/transcripts.js';
import { bufferOf, deviceOf, dispatch, kernel, pipelineOf, read } from '../support/webgpu.js';
import { projectWith } from '../support/webgpu-project.js';

const RACY = kernel('values[0] += i;');

test('a finding is printed once, and can be taken each time that it happens', async () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const gpu = create(['check']);
  for (let round = 0; round < 2; round++) {
    const device = await deviceOf(gpu);
    const pipeline = pipelineOf(device, RACY, { label: 'sum' });
    for (const groups of [1, 1, 2]) dispatch(device, pipeline, [bufferOf(device, 4)], groups);
    expect(await takeFindings(gpu)).toMatchObject([
      { kind: 'race', severity: 'error', pipeline: 'sum', entryPoint: 'main', fileName: 'sum.wgsl', line: 6 },
    ]);
  }
  expect(await takeFindings(gpu)).toEqual([]);
  expect(printed.mock.calls).toEqual([[expect.stringMatching(/pipeline 'sum'.*\nsum.wgsl:6:.*error: data race/)]]);
});

test('an index that WebGPU clamps is still clamped, and is reported', async () => {
  const gpu = create(['check', 'quiet']);
  const device = await deviceOf(gpu);
  const values = bufferOf(device, 8);
  dispatch(device, pipelineOf(device, kernel('values[i + 5] = 9;', { size: 1 })), [values]);
  expect(await read(device, values)).toEqual([0, 9]);
  expect(await takeFindings(gpu)).toMatchObject([{ kind: 'bounds', line: 6 }]);
});

test.each([
  ['--import', RACY, '1', 1],
  ['--require', RACY, '1', 1],
  ['--import', RACY, '0', 0],
  ['--import', kernel('values[i] = i;'), '1', 0],
])('%s register sets the exit status (%#)', (flag, code, isChecked, status) => {
  const { run } = projectWith(code, { 'main.mjs': 'WORK\nawait work(); process.exit(0);' });
  const result = run([flag, 'spvkit/webgpu/register', 'main.mjs'], { SPVKIT_CHECK: isChecked });
  expect([result.status, result.stderr.includes('data race')]).toEqual([status, status === 1]);
});

test.each([
  [{ SPVKIT_CHECK: 'true' }, "SPVKIT_CHECK must be 0 or 1, not 'true'"],
  [{ SPVKIT_WEBGPU: 'quiet, chek' }, "there is no WebGPU flag 'chek'"],
  [{ SPVKIT_WEBGPU: 'profile="my gpu.json" quiet' }, "'my gpu.json'"],
  [{ SPVKIT_BACKEND: 'foo' }, 'SPVKIT_BACKEND'],
])('register refuses %j in one line', (variables, message) => {
  const { run } = projectWith('', { 'main.mjs': '' });
  const { status, stderr } = run(['--import', 'spvkit/webgpu/register', 'main.mjs'], variables);
  expect([status, stderr.trim().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
});

test.each([false, true])('an error fails a run of Vitest, with globals: %s', (globals) => {
  const { run } = projectWith(RACY, {
    'vitest.config.mjs': `export default { test: { globals: ${globals}, setupFiles: ['spvkit/webgpu/register'] } };`,
    'sum.test.mjs': "import { test } from 'vitest';\nWORK\ntest('sum', () => work());",
  });
  const { status, stdout, stderr } = run([resolve('node_modules/vitest/vitest.mjs'), 'run'], { SPVKIT_CHECK: '1' });
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/SpvkitError.*unlabelled pipeline/)]);
});

test.each(['README.md', 'docs/webgpu.md'])('the example prints what %s shows', (page) => {
  const args = ['--import', 'spvkit/webgpu/register', 'examples/webgpu/sum.mjs'];
  const { stderr } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    env: { ...process.env, SPVKIT_CHECK: '1' },
  });
  const { body } = blocksOf(page).find((block) => block.body.startsWith('spvkit: in the pipeline'));
  expect(stderr).toContain(body.split('sum: ')[0]);
});
