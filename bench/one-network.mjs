// Runs one network in a new process, for networks.mjs, and prints its times and its result as JSON.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const [library, network, side, runs, ...flags] = process.argv.slice(2);

/** By the clock alone: Dawn spins while it waits for its driver, so its processor time would flatter us. */
async function timed(action) {
  const began = performance.now();
  const value = await action();
  return { value, ms: performance.now() - began };
}

/** The library then asks for a device of its own. Its loading, which is the same on both sides, is not timed. */
async function startWebGpu() {
  const dawn = () => pathToFileURL(createRequire(import.meta.url).resolve('webgpu'));
  const { create, globals } = await import(side === 'dawn' ? dawn() : '../dist/webgpu.js');
  Object.assign(globalThis, globals);
  globalThis.navigator ??= { userAgent: 'Node.js' };
  navigator.gpu = create(flags);
  return (await navigator.gpu.requestAdapter()).requestDevice();
}

const start = await timed(side === 'reference' ? () => {} : startWebGpu);
const { load } = await import(`./networks/${library}.mjs`);
const infer = await load(network, side !== 'reference');
const first = await timed(infer);
const warm = [];
while (warm.length < Number(runs)) warm.push(await timed(infer));
const times = { first: start.ms + first.ms, warm: Math.min(...warm.map(({ ms }) => ms)) };
const results = Object.fromEntries(Object.entries(first.value).map(([name, values]) => [name, [...values]]));
// Dawn keeps the event loop alive.
process.stdout.write(JSON.stringify({ times, results }), () => process.exit());
