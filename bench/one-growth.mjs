// Prints the processor time and the memory that one shape of job takes, from its module to its result.
import { compile, createBuffer, run } from '../dist/index.js';
import { INVOCATIONS, SHAPES } from './growth-shapes.mjs';
import { wordsOf } from './harness.mjs';

const [name, size, backend, module] = process.argv.slice(2);
const { options, makesBuffers } = SHAPES[name];

/** Buffers of many sizes, every other one of which leaves a gap for later ones to fill. */
function makeBuffers(count) {
  const buffers = Array.from({ length: count }, (_, i) => createBuffer(64 * (1 + (i % 8))));
  for (let i = 0; i < count; i += 2) buffers[i].destroy();
  for (let i = 0; i < count; i += 2) createBuffer(64 * (1 + (i % 13)));
}

async function dispatch(spirv, count) {
  if (makesBuffers) makeBuffers(count);
  const given = Uint32Array.from({ length: INVOCATIONS + count }, (_, i) => i);
  const bindings = { o: new Uint32Array(INVOCATIONS), given };
  const { findings } = await run(spirv, { groups: [1, 1, 1], bindings, threads: 1, backend, ...options });
  if (findings.length > 0) throw new Error(findings[0].message);
}

const spirv = wordsOf(module);
await dispatch(compile(SHAPES[name].source(10)).spirv, 10);
const [start, resident] = [process.cpuUsage(), process.memoryUsage.rss()];
await dispatch(spirv, Number(size));
const { user, system } = process.cpuUsage(start);
const megabytes = (process.resourceUsage().maxRSS * 1024 - resident) / 1e6;
console.log(JSON.stringify({ ms: (user + system) / 1000, megabytes }));
