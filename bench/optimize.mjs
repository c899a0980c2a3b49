// Optimising glslc's plain modules, against spirv-opt, for the variants that the manifest optimises.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { geometricMean, race, raceProcesses, run, variantArguments, wordsOf } from './harness.mjs';

export function raceOptimisers({ library: { optimize }, folder, sample, scratch }) {
  const paths = sample
    .filter((variant) => variant.optimize)
    .map((variant, i) => {
      const path = join(scratch, `plain-${i}.spv`);
      run('glslc', ['-fshader-stage=compute', ...variantArguments(folder, variant, path)]);
      return path;
    });
  const ours = (path) => optimize(wordsOf(path), { stripDebug: true });
  const native = (path) => run('spirv-opt', ['-O', '--strip-debug', path, '-o', `${path}.native`]);
  race('optimize', paths, ours, native);
  raceProcesses('opt', paths, (some) => [...some, '--strip-debug', '-o', join(scratch, 'out/')], native);
  const size = geometricMean(paths.map((path) => ours(path).byteLength / statSync(`${path}.native`).size));
  console.log(`${'optimised size:'.padEnd(20)} ${size.toFixed(3)} times spirv-opt's, as the geometric mean`);
}
