// Optimising glslc's plain modules, against spirv-opt, for the variants that the manifest optimises.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { geometricMean, mean, run, variantArguments, warmTime, wordsOf } from './harness.mjs';

export function raceOptimisers({ library: { optimize }, folder, sample, scratch }) {
  const paths = sample
    .filter((variant) => variant.optimize)
    .map((variant, i) => {
      const path = join(scratch, `plain-${i}.spv`);
      run('glslc', ['-fshader-stage=compute', ...variantArguments(folder, variant, path)]);
      return path;
    });
  const ours = (path) => optimize(wordsOf(path), { stripDebug: true });
  const own = warmTime(paths, ours);
  const peer = mean(paths.map((path) => run('spirv-opt', ['-O', '--strip-debug', path, '-o', `${path}.native`]).ms));
  const size = geometricMean(paths.map((path) => ours(path).byteLength / statSync(`${path}.native`).size));
  console.log(
    `${'optimize():'.padEnd(20)} ${own.toFixed(2)} ms a module against ${peer.toFixed(1)} ms, ${(peer / own).toFixed(1)} times as fast, ${size.toFixed(3)} times the size (${paths.length} modules)`,
  );
}
