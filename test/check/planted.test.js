import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { JOBS } from '../support/examples.js';
import { moduleOf } from '../support/kernels.js';

const sourceOf = (fileName) => readFileSync(new URL(`../../examples/${fileName}`, import.meta.url), 'utf8');

async function check(fileName, source, options) {
  const spirv = moduleOf(source, { fileName, debug: true });
  const job = JOBS[fileName]();
  const { findings } = await run(spirv, { ...job, check: true, ...options });
  return { findings, bindings: job.bindings };
}

test.each(Object.keys(JOBS))('%s is clean, and has the same results checked and in reverse', async (fileName) => {
  const source = sourceOf(fileName);
  const plain = await check(fileName, source, { check: false });
  expect(await check(fileName, source, { checkNumbers: true })).toEqual(plain);
  expect(await check(fileName, source, { order: 'reverse' })).toEqual(plain);
});

test.each([
  ['float8-matmul.comp', 'i < k', 'i <= k', 'bounds', ['coopMatLoad']],
  ['histogram.wgsl', 'id.x <', 'id.x <=', 'bounds', ['words[id.x]']],
  ['histogram.wgsl', 'i < 4', 'i <= 4', 'bounds', ['bytes[i]']],
  ['leaky-relu.comp', 'first >=', 'first >', 'bounds', ['values']],
  ['mlp.comp', 'index >=', 'index >', 'bounds', ['coopVecStoreNV']],
  ['softmax.comp', 'barrier();', '', 'race', ['REDUCE(workgroupSum', 'REDUCE(workgroupMax']],
  [
    'softmax.comp',
    'i < gl_NumSubgroups',
    'i <= gl_NumSubgroups',
    'uninitialised',
    ['values[i] =', 'REDUCE(workgroupMax'],
  ],
  ['softmax.comp', 'i < end', 'i <= end', 'race', ['values[i] =', 'max(largest, values[i])']],
  ['subgroup-matmul.wgsl', 'k < shape.k', 'k <= shape.k', 'bounds', ['subgroupMatrixLoad']],
  ['sum.comp', 'i < values', 'i <= values', 'bounds', ['values[i]']],
  ['sum.comp', 'barrier();', '', 'race', ['partial[me] +=', 'partial[me] +=']],
  ['sum.comp', 'me < step', 'me <= step', 'race', ['partial[me + step]']],
])('%s with %j as %j', async (fileName, right, wrong, kind, lines) => {
  const { findings } = await check(fileName, sourceOf(fileName).replace(right, wrong));
  const error = findings.find((finding) => finding.kind === kind && finding.severity === 'error');
  const shown = [error, ...(error.notes ?? [])].flatMap(({ excerpt }) => excerpt?.text ?? []);
  expect(shown).toEqual(expect.arrayContaining(lines.map((text) => expect.stringContaining(text))));
});
