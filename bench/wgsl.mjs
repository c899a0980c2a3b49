// WGSL to SPIR-V, against Tint's front end alone, which runs inside the npm package `webgpu`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { geometricMean, median, stop } from './harness.mjs';

const WARM_UP_MS = 1500;
const ROUNDS = 15;
const ROUND_MS = 60;

let copies = 0;

/** Dawn caches modules by their text, so each call gets a source of its own. */
function millisecondsEach(action, source, duration) {
  const start = performance.now();
  let calls = 0;
  for (; performance.now() - start < duration; calls++) action(`${source}\n// ${copies++}`);
  return (performance.now() - start) / calls;
}

export async function raceWgsl({ library: { compile }, wgslFolder }) {
  const { create } = await import('webgpu').catch(() => stop('run `npm install --no-save webgpu` first'));
  const gpu = create(['backend=null']);
  const adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ['shader-f16', 'subgroups'] });
  const ratios = [];
  for (const name of readdirSync(wgslFolder).filter((file) => file.endsWith('.wgsl'))) {
    const source = readFileSync(join(wgslFolder, name), 'utf8');
    const tint = (code) => device.createShaderModule({ code });
    const ours = (code) => compile(code, { language: 'wgsl' }).spirv ?? stop(`${name} was refused`);
    const { messages } = await tint(source).getCompilationInfo();
    if (messages.some(({ type }) => type === 'error')) stop(`Tint refused ${name}`);
    millisecondsEach(ours, source, WARM_UP_MS);
    const rounds = Array.from({ length: ROUNDS }, () =>
      [ours, tint].map((action) => millisecondsEach(action, source, ROUND_MS)),
    );
    const [own, peer] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
    ratios.push(peer / own);
    console.log(`  ${name.padEnd(46)} ${own.toFixed(2)} ms against ${peer.toFixed(2)} ms`);
  }
  const ratio = geometricMean(ratios);
  console.log(`${'WGSL:'.padEnd(20)} ${ratio.toFixed(2)} times as fast, as the geometric mean`);
  device.destroy();
  // Dawn frees its objects when their owner is collected, so the owner must outlive the race.
  return gpu;
}
