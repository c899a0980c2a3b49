// TensorFlow.js, unchanged, on the networks of the benchmark at a small size.
import { afterAll, expect, test, vi } from 'vitest';
import { relativeError } from '../../bench/jobs.mjs';
import { create, globals, takeFindings } from '../../src/hosts/webgpu/index.ts';

const gpu = create(['check', 'quiet']);
for (const [name, value] of Object.entries({ ...globals, navigator: { userAgent: 'Node.js', gpu } }))
  vi.stubGlobal(name, value);
afterAll(() => void vi.unstubAllGlobals());
const { load } = await import('../../bench/networks/tfjs.mjs');

test('a convolutional network agrees with the CPU back end, and the checker finds only overruns', async () => {
  const outputOn = async (isOnWebGpu) =>
    (await (await load('convolutional', isOnWebGpu, { side: 48, width: 4 }))()).output;
  expect(relativeError(await outputOn(true), await outputOn(false))).toBeLessThan(1e-5);
  // These kernels load whole tiles, and so read past the end of a buffer whose size is no multiple of theirs.
  const findings = await takeFindings(gpu);
  expect(new Set(findings.map(({ pipeline, kind }) => `${pipeline}: ${kind}`))).toEqual(
    new Set(
      ['Conv2DMM', 'DepthwiseConv2DVec4', 'MatMulPacked', 'MatMulSmallOutputSize'].map(
        (name) => `${name}Program: bounds`,
      ),
    ),
  );
});
