// How the engine's time and memory grow with the job: each shape at two sizes, in a process of its own.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SHAPES } from './growth-shapes.mjs';
import { beside, COMMAND, run, workingBackends } from './harness.mjs';

/** What ten times the size may cost. */
const MOST_GROWTH = 15;
const MOST_SECONDS = 30;
/** Less than this is lost in the steps by which V8 grows its heap. */
const LEAST_MEGABYTES = 16;

/** Gives `{ ms, megabytes }`, or else the `failure`. */
function measure(name, size, backend, scratch) {
  // The compiler has a process of its own, so that its peak of memory cannot hide the engine's.
  const [source, module] = ['growth.comp', 'growth.spv'].map((file) => join(scratch, file));
  writeFileSync(source, SHAPES[name].source(size));
  run(process.execPath, [COMMAND, 'compile', source, '-o', module]);
  const args = [beside('one-growth.mjs'), name, size, backend, module];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    timeout: 1000 * MOST_SECONDS,
  });
  if (status === 0) return JSON.parse(stdout);
  // Node does not end while V8 is still optimising a kernel in the background.
  if (error && stdout) return { failure: `${size}: it gave its result, but had not ended after ${MOST_SECONDS} s` };
  const cause =
    error?.code === 'ETIMEDOUT'
      ? `over ${MOST_SECONDS} s`
      : (stderr.match(/^\w*(?:Error|FATAL).*/m)?.[0] ?? 'it crashed');
  return { failure: `${size}: ${cause}` };
}

export async function measureGrowth({ library, backend, only, scratch }) {
  const plain = backend ? [backend] : await workingBackends(library);
  const checked = backend ? [backend] : await workingBackends(library, { check: true });
  const [rows, faults] = [{}, []];
  for (const [name, { size, options }] of Object.entries(SHAPES)) {
    if (!name.includes(only ?? '')) continue;
    for (const target of options?.check ? checked : plain) {
      const title = `${name}, ${target}`;
      const [small, large] = [size / 10, size].map((count) => measure(name, count, target, scratch));
      if (small.failure || large.failure) {
        faults.push(`${title} fails at ${small.failure ?? large.failure}`);
        continue;
      }
      const [time, memory] = [large.ms / small.ms, large.megabytes / Math.max(small.megabytes, LEAST_MEGABYTES)];
      if (Math.max(time, memory) > MOST_GROWTH) faults.push(`${title} grows more than ${MOST_GROWTH} times`);
      rows[title] = {
        'large size': size,
        'large ms': Math.round(large.ms),
        'times the time': Number(time.toFixed(1)),
        'large MB': Math.round(large.megabytes),
        'times the memory': Number(memory.toFixed(1)),
      };
    }
  }
  console.table(rows);
  for (const fault of faults) console.error(fault);
  if (faults.length > 0) process.exitCode = 1;
}
