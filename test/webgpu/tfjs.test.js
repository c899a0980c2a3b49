// TensorFlow.js, unchanged, on the networks of the benchmark at a small size.
import { expect, test } from 'vitest';
import { relativeError } from '../../bench/jobs.mjs';
import { create, globals, takeFindings } from '../../src/hosts/webgpu/index.ts';

const gpu = create(['check', 'quiet']);
Object.assign(globalThis, globals);
globalThis.navigator ??= { userAgent: 'Node.js' };
navigator.gpu = gpu;
const { load } = await import('../../bench/networks/tfjs.mjs');

test('a convolutional network agrees with the CPU back end, and the checker finds its one fault', async () => {
  const outputOn = async (isOnWebGpu) =>
    (await (await load('convolutional', isOnWebGpu, { side: 48, width: 4 }))()).output;
  expect(relativeError(await outputOn(true), await outputOn(false))).toBeLessThan(1e-5);
  // The last tile of a convolution reads rows past the end of its filter, and multiplies them by zero.
  const findings = await takeFindings(gpu);
  expect(new Set(findings.map(({ pipeline, kind }) => `${pipeline}: ${kind}`))).toEqual(
    new Set(['Conv2DMMProgram: bounds']),
  );
}, 120_000);
