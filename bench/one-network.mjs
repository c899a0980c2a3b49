// Runs one network in a new process, for networks.mjs, and prints its times and its result as JSON.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const [library, network, side, runs, ...flags] = process.argv.slice(2);

async function timed(action) {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const value = await action();
  const { user, system } = process.cpuUsage(used);
  return { value, clock: performance.now() - start, processor: (user + system) / 1000 };
}

if (side !== 'reference') {
  const dawn = () => pathToFileURL(createRequire(import.meta.url).resolve('webgpu'));
  const { create, globals } = await import(side === 'dawn' ? dawn() : '../dist/webgpu.js');
  Object.assign(globalThis, globals);
  globalThis.navigator ??= { userAgent: 'Node.js' };
  navigator.gpu = create(flags);
}
const { load } = await import(`./networks/${library}.mjs`);
const infer = await load(network, side !== 'reference');
const first = await timed(infer);
const warm = [];
while (warm.length < Number(runs)) warm.push(await timed(infer));
const times = {
  firstMs: first.clock,
  firstProcessorMs: first.processor,
  warmMs: Math.min(...warm.map(({ clock }) => clock)),
  warmProcessorMs: Math.min(...warm.map(({ processor }) => processor)),
};
const results = Object.fromEntries(Object.entries(first.value).map(([name, values]) => [name, [...values]]));
// Dawn keeps the event loop alive.
process.stdout.write(JSON.stringify({ times, results }), () => process.exit());
