// Runs one target from a seed on, and tells `npm run fuzz` how far it is.
import { parentPort, workerData } from 'node:worker_threads';
import { Random } from '../support/random-expressions.js';
import { checkProgram } from './differential.js';
import { shadersIn, targetsFor } from './targets.js';

const { name, folders, progress, end, usesVulkan } = workerData;
const target =
  name === 'programs'
    ? { make: (_, seed) => seed, check: (seed) => checkProgram(seed, { usesVulkan }) }
    : targetsFor(shadersIn(folders))[name]();

parentPort.postMessage(null);
for (let seed = progress[0]; seed < end; Atomics.store(progress, 0, ++seed)) {
  const input = target.make(new Random(seed), seed);
  try {
    await target.check(input);
  } catch (failure) {
    parentPort.postMessage({
      seed,
      input,
      fault: failure.code === 'ERR_ASSERTION' ? (failure.actual?.trim?.() ?? failure.message) : failure.stack,
    });
  }
}
