// Runs one target from a seed on, and tells `npm run fuzz` how far it is.
import { openSync, writeSync } from 'node:fs';
import { Random } from '../support/random-expressions.js';
import { checkProgram } from './differential.js';
import { shadersIn, targetsFor } from './targets.js';

const { name, folders, progress, first, end, deadline, usesVulkan } = JSON.parse(process.argv[2]);
const target =
  name === 'programs'
    ? { make: (_, seed) => seed, check: (seed) => checkProgram(seed, { usesVulkan }) }
    : targetsFor(shadersIn(folders))[name]();

const send = (message) => new Promise((resume) => process.send(message, resume));
const file = openSync(progress, 'w');
const begin = (seed) => writeSync(file, Uint32Array.of(seed), 0, 4, 0);

begin(first);
await send({});
for (let seed = first; seed < end && Date.now() < deadline; begin(++seed)) {
  const input = target.make(new Random(seed), seed);
  try {
    await target.check(input);
  } catch (failure) {
    await send({
      seed,
      input,
      fault: failure.code === 'ERR_ASSERTION' ? (failure.actual?.trim?.() ?? failure.message) : failure.stack,
    });
  }
}
process.disconnect();
