// The engine on the jobs of a folder: against lavapipe and limit.c, on two threads, to a first result, and checked.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beside, median, printTable, run, stop, workingBackends } from './harness.mjs';
import { jobsIn, relativeError } from './jobs.mjs';
import { findLavapipe, findLimit } from './peers.mjs';

const TURNS = 3;
const RUNS_IN_A_TURN = 4;

/** A job whose buffers are in the engine. */
class Loaded {
  constructor(library, job) {
    this.library = library;
    this.job = job;
    this.buffers = job.inputs.map((data) => library.createBuffer(data));
  }

  outputs() {
    return this.job.buffers.map(({ output }, i) => output && this.buffers[i].read(this.job.inputs[i].slice()));
  }

  /** Gives the best time of several dispatches, each from the job's inputs, and holds the last to `wanted`. */
  async time(options, runs, wanted) {
    const { library, job, buffers } = this;
    const bindings = Object.fromEntries(job.buffers.map(({ binding }, i) => [`0.${binding}`, buffers[i]]));
    let best = Infinity;
    for (let i = 0; i < runs; i++) {
      for (const [j, { output }] of job.buffers.entries()) if (output) buffers[j].write(job.inputs[j]);
      const result = await library.run(job.spirv, { groups: job.groups, push: job.push, bindings, ...options });
      if (result.findings.length > 0) stop(`${job.name}: ${library.formatDiagnostics(result.findings)}`);
      best = Math.min(best, result.dispatchMs);
    }
    for (const [i, got] of wanted ? this.outputs().entries() : []) {
      const error = got ? relativeError(got, wanted[i]) : 0;
      if (!(error <= job.tolerance)) stop(`${job.name}, ${JSON.stringify(options)}: buffer ${i} is off by ${error}`);
    }
    return best;
  }

  /** lavapipe's best time and its outputs. Without it, the outputs are the Wasm target's. */
  async reference(lavapipe) {
    const { job } = this;
    if (!lavapipe) {
      await this.time({ backend: 'wasm', threads: 1 }, 1);
      return { ms: Number.NaN, wanted: this.outputs() };
    }
    const { best_ms, output } = lavapipe(job, RUNS_IN_A_TURN - 1);
    return { ms: best_ms, wanted: job.buffers.map((buffer) => buffer.output && output(buffer)) };
  }

  destroy() {
    for (const buffer of this.buffers) buffer.destroy();
  }
}

/** The best time of lavapipe and of each side, which is `[name, options, runs in a turn]`. They all take turns. */
async function bestTimes(library, job, lavapipe, sides, turns) {
  const loaded = new Loaded(library, job);
  const best = {};
  const note = (name, ms) => {
    best[name] = Math.min(best[name] ?? ms, ms);
  };
  for (let turn = 0; turn < turns; turn++) {
    const { ms, wanted } = await loaded.reference(lavapipe);
    note('lavapipe', ms);
    for (const [name, options, runs] of sides) note(name, await loaded.time(options, runs, wanted));
  }
  loaded.destroy();
  return best;
}

const tableOf = (jobs, rowOf) => Object.fromEntries(jobs.map((job) => [job.name, rowOf(job)]));

export async function raceEngine({ library, kernelFolder, scratch, only, backend }) {
  const backends = backend ? [backend] : await workingBackends(library);
  const [lavapipe, limit] = [findLavapipe(scratch), findLimit(scratch)];
  const sides = backends.flatMap((name) =>
    [1, 2].map((threads) => [`${name} ${threads}`, { backend: name, threads }, RUNS_IN_A_TURN]),
  );
  const [results, limits] = [[], []];
  for (const job of jobsIn(kernelFolder, library, only)) {
    results.push({ name: job.name, best: await bestTimes(library, job, lavapipe, sides, TURNS) });
    // One run of limit.c times all the jobs.
    if (limit) limits.push(limit());
  }
  for (const name of backends) {
    const rowOf = ({ name: job, best }) => {
      const [one, handWritten] = [best[`${name} 1`], Math.min(...limits.map((times) => times[job]))];
      return {
        'engine ms': one,
        'lavapipe ms': best.lavapipe,
        'limit.c ms': handWritten,
        'against lavapipe': best.lavapipe / one,
        'against limit.c': handWritten / one,
        'two threads': one / best[`${name} 2`],
      };
    };
    printTable(`${name}: times as fast`, tableOf(results, rowOf));
  }
}

export async function raceChecked({ library, kernelFolder, scratch, only, backend }) {
  const backends = backend ? [backend] : await workingBackends(library, { check: true });
  const lavapipe = findLavapipe(scratch);
  const sides = backends.flatMap((name) => [
    [name, { backend: name, threads: 1 }, RUNS_IN_A_TURN],
    [`${name} checked`, { backend: name, check: true }, 1],
  ]);
  const results = [];
  for (const job of jobsIn(kernelFolder, library, only))
    results.push({ name: job.name, best: await bestTimes(library, job, lavapipe, sides, 2) });
  for (const name of backends) {
    const rowOf = ({ best }) => ({
      'checked ms': best[`${name} checked`],
      'against lavapipe': best[`${name} checked`] / best.lavapipe,
      'against unchecked': best[`${name} checked`] / best[name],
    });
    printTable(`${name}, checked: times as long`, tableOf(results, rowOf));
  }
}

/** One workgroup, in a new process. */
export async function raceFirstResults({ library, kernelFolder, scratch, only, backend }) {
  const backends = backend ? [backend] : await workingBackends(library);
  const lavapipe = findLavapipe(scratch);
  const [module, push] = ['first.spv', 'first.push'].map((name) => join(scratch, name));
  const results = [];
  for (const job of jobsIn(kernelFolder, library, only)) {
    writeFileSync(module, job.spirv);
    writeFileSync(push, job.push);
    const onEngine = (name) =>
      JSON.parse(run(process.execPath, [beside('first-run.mjs'), module, push, job.buffers.length, name]).stderr);
    const rounds = Array.from({ length: TURNS }, () => {
      const times = lavapipe?.({ ...job, groups: [1, 1, 1] }, 0);
      return { peer: times?.pipeline_ms + times?.first_ms, engine: backends.map(onEngine) };
    });
    results.push({ name: job.name, rounds });
  }
  for (const [i, name] of backends.entries()) {
    const rowOf = ({ rounds }) => {
      const peer = median(rounds.map((round) => round.peer));
      const [warm, cold] = ['warm', 'cold'].map((key) => median(rounds.map(({ engine }) => engine[i][key])));
      return {
        'lavapipe ms': peer,
        'warm ms': warm,
        'new process ms': cold,
        warm: peer / warm,
        'new process': peer / cold,
      };
    };
    printTable(`${name}, first result: times as fast as lavapipe`, tableOf(results, rowOf));
  }
}
