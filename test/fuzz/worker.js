// Runs one target from a seed on, and tells `npm run fuzz` how far it is.
import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Random } from '../support/random-expressions.js';
import { backendSides, buildSide, checkedSide, compareSides, inspectedSide, reduce } from './backends.js';
import { checkProgram } from './differential.js';
import { smallKernel } from './kernels/index.js';
import { racesTarget } from './races/index.js';
import { roundTripTarget } from './round-trips.js';
import { shadersIn, targetsFor } from './targets.js';
import { tracesTarget } from './traces.js';

const job = JSON.parse(process.argv[2]);
const { name, folders, progress, first, end, deadline, usesVulkan, against, without, crashed } = job;

async function backendsTarget() {
  const { sides, refusals } = await backendSides();
  for (const refusal of refusals) console.log(`skipped: ${refusal}`);
  if (name !== 'backends') sides.splice(1, 1, name === 'checked' ? checkedSide : inspectedSide);
  else if (against) {
    const other = buildSide(against, await import(pathToFileURL(join(against, 'dist/index.js'))));
    sides.splice(refusals.length > 0 ? 1 : sides.length, 1, other);
  }
  return {
    make: (_, seed) => smallKernel(seed, without),
    describe: ({ source, optimize, options }) => ({ fileName: 'kernel.comp', source, optimize, ...options }),
    async check(kernel) {
      const fault = await compareSides(kernel, sides);
      if (!fault) return;
      const reduced = await reduce(kernel, sides, fault);
      kernel.source = reduced.source;
      throw reduced.fault;
    },
  };
}

function chooseTarget() {
  if (['backends', 'checked', 'inspected'].includes(name)) return backendsTarget();
  if (name === 'races') return racesTarget(Number(job.compileEvery));
  if (name === 'round-trips') return roundTripTarget;
  if (name === 'traces') return tracesTarget;
  if (name === 'programs') return { make: (_, seed) => seed, check: (seed) => checkProgram(seed, { usesVulkan }) };
  return targetsFor(shadersIn(folders))[name]();
}

const { make, check, describe = (input) => input } = await chooseTarget();
const send = (message) => new Promise((resume) => process.send(message, resume));
const file = openSync(progress, 'w');
const begin = (seed) => writeSync(file, Uint32Array.of(seed), 0, 4, 0);
const textOf = (failure) =>
  failure.code === 'ERR_ASSERTION' ? (failure.actual?.trim?.() ?? failure.message) : (failure.stack ?? failure);

begin(first);
await send({});
// The input that ended the worker before this one is made again, but not checked.
if (crashed) await send({ ...crashed, input: describe(make(new Random(crashed.seed), crashed.seed)) });
for (let seed = first; seed < end && Date.now() < deadline; begin(++seed)) {
  const input = make(new Random(seed), seed);
  try {
    await check(input);
  } catch (failure) {
    await send({ seed, input: describe(input), fault: textOf(failure) });
  }
}
process.disconnect();
