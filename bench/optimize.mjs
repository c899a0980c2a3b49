// Optimising glslc's plain modules, against spirv-opt, for the variants that the manifest optimises.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { geometricMean, mean, run, variantArguments } from './harness.mjs';

export function raceOptimisers({ library: { optimize }, folder, sample, scratch }) {
  const paths = sample
    .filter((variant) => variant.optimize)
    .map((variant, i) => {
      const path = join(scratch, `plain-${i}.spv`);
      run('glslc', ['-fshader-stage=compute', ...variantArguments(folder, variant, path)]);
      return path;
    });
  const start = performance.now();
  for (const path of paths) {
    const words = new Uint32Array(new Uint8Array(readFileSync(path)).buffer);
    writeFileSync(`${path}.ours`, optimize(words, { stripDebug: true }));
  }
  const own = (performance.now() - start) / paths.length;
  const peer = mean(paths.map((path) => run('spirv-opt', ['-O', '--strip-debug', path, '-o', `${path}.native`]).ms));
  const size = geometricMean(paths.map((path) => statSync(`${path}.ours`).size / statSync(`${path}.native`).size));
  console.log(
    `${'optimize():'.padEnd(20)} ${own.toFixed(2)} ms a module against ${peer.toFixed(1)} ms, ${(peer / own).toFixed(1)} times as fast, ${size.toFixed(3)} times the size (${paths.length} modules)`,
  );
}
