// Warm compiles of preprocessed sources, against one glslc process that is given all the files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, run, stop, variantArguments } from './harness.mjs';

const TURNS = 5;

export function racePreprocessed({ library: { compile }, folder, sample, scratch }) {
  const files = sample.map((variant) => {
    const fileName = join(scratch, `${variant.name}.comp`);
    run('glslc', ['-fshader-stage=compute', '-E', ...variantArguments(folder, variant, fileName)]);
    return fileName;
  });
  let pass = 0;
  const ours = () => {
    const start = performance.now();
    for (const fileName of files) {
      // Scanned text is kept between calls, so each pass gets texts of its own.
      const source = `${readFileSync(fileName, 'utf8')}// ${pass}`;
      if (!compile(source, { fileName }).spirv) stop(`${fileName} did not compile`);
    }
    pass++;
    return performance.now() - start;
  };
  for (let i = 0; i < TURNS; i++) ours();
  const turns = Array.from({ length: TURNS }, () => [
    ours(),
    run('glslc', ['--target-env=vulkan1.3', '-c', ...files], scratch).ms,
  ]);
  const [own, peer] = [0, 1].map((side) => median(turns.map((turn) => turn[side])) / files.length);
  console.log(
    `${'preprocessed:'.padEnd(20)} ${own.toFixed(2)} ms a file against ${peer.toFixed(2)} ms, ${(peer / own).toFixed(1)} times as fast (${files.length} files)`,
  );
}
