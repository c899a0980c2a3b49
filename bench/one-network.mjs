// Runs one network in a new process, for networks.mjs, and prints its times and its result as JSON.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const [library, network, side, runs, ...flags] = process.argv.slice(2);

async function timed(action) {
  const [began, used] = [performance.now(), process.cpuUsage()];
  const value = await action();
  const { user, system } = process.cpuUsage(used);
  return { value, clock: performance.now() - began, processor: (user + system) / 1000 };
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
const times = {
  startMs: start.clock,
  firstMs: start.clock + first.clock,
  firstProcessorMs: start.processor + first.processor,
  warmMs: Math.min(...warm.map(({ clock }) => clock)),
  warmProcessorMs: Math.min(...warm.map(({ processor }) => processor)),
};
const results = Object.fromEntries(Object.entries(first.value).map(([name, values]) => [name, [...values]]));
// Dawn keeps the event loop alive.
process.stdout.write(JSON.stringify({ times, results }), () => process.exit());
