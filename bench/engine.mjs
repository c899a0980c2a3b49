// The CPU engine against lavapipe: one thread each, then two threads, then checked, then the time to a first result.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { geometricMean, median, run, stop } from './harness.mjs';
import { jobsIn, onVulkan, relativeError } from './jobs.mjs';

const TURNS = 3;
const RUNS_IN_A_TURN = 4;
const FIRST_RUN = fileURLToPath(new URL('first-run.mjs', import.meta.url));

/** Gives the best time of several dispatches, each from the job's inputs. */
async function bestOf(library, job, buffers, options, runs = RUNS_IN_A_TURN) {
  const bindings = Object.fromEntries(job.buffers.map(({ binding }, i) => [`0.${binding}`, buffers[i]]));
  let best = Number.POSITIVE_INFINITY;
  for (let i = 0; i < runs; i++) {
    for (const [j, { output }] of job.buffers.entries()) if (output) buffers[j].write(job.inputs[j]);
    const { dispatchMs, findings } = await library.run(job.spirv, {
      groups: job.groups,
      push: job.push,
      bindings,
      ...options,
    });
    if (findings.length > 0) stop(`${job.name}: ${library.formatDiagnostics(findings)}`);
    best = Math.min(best, dispatchMs);
  }
  return best;
}

function checkResults(job, buffers, { output }) {
  for (const [i, buffer] of job.buffers.entries()) {
    const error = buffer.output ? relativeError(buffers[i].read(job.inputs[i].slice()), output(buffer)) : 0;
    if (!(error <= job.tolerance)) stop(`${job.name}: binding ${buffer.binding} differs from lavapipe's by ${error}`);
  }
}

/** One workgroup, in a new process. */
function firstRuns(job, scratch) {
  const rounds = Array.from({ length: TURNS }, () => {
    const { pipeline_ms, first_ms } = onVulkan({ ...job, groups: [1, 1, 1] }, scratch, 0);
    const { stderr } = run(process.execPath, [
      FIRST_RUN,
      join(scratch, 'kernel.spv'),
      join(scratch, 'push'),
      job.buffers.length,
    ]);
    return { peer: pipeline_ms + first_ms, ...JSON.parse(stderr) };
  });
  return Object.fromEntries(['peer', 'cold', 'warm'].map((key) => [key, median(rounds.map((round) => round[key]))]));
}

export async function raceEngine({ library, kernelFolder, scratch, only }) {
  const rows = {};
  for (const job of jobsIn(kernelFolder, library, only)) {
    const buffers = job.inputs.map((data) => library.createBuffer(data));
    let [peer, one, two, checked] = [Infinity, Infinity, Infinity, Infinity];
    for (let turn = 0; turn < TURNS; turn++) {
      const vulkan = onVulkan(job, scratch, RUNS_IN_A_TURN - 1);
      peer = Math.min(peer, vulkan.best_ms);
      one = Math.min(one, await bestOf(library, job, buffers, { threads: 1 }));
      checkResults(job, buffers, vulkan);
      two = Math.min(two, await bestOf(library, job, buffers, { threads: 2 }));
      checkResults(job, buffers, vulkan);
      checked = Math.min(checked, await bestOf(library, job, buffers, { check: true }, 1));
      checkResults(job, buffers, vulkan);
    }
    for (const buffer of buffers) buffer.destroy();
    const first = firstRuns(job, scratch);
    rows[job.name] = {
      'lavapipe ms': peer,
      'engine ms': one,
      'times as fast': peer / one,
      'two threads': one / two,
      'checked, times as long': checked / peer,
      'lavapipe first ms': first.peer,
      'first run': first.peer / first.warm,
      'in a new process': first.peer / first.cold,
    };
  }
  const all = Object.values(rows);
  rows['geometric mean'] = Object.fromEntries(
    Object.keys(all[0]).map((key) => [key, geometricMean(all.map((row) => row[key]))]),
  );
  for (const row of Object.values(rows)) for (const key in row) row[key] = Number(row[key].toFixed(2));
  console.table(rows);
}
