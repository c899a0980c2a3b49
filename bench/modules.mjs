// Validating, disassembling and assembling glslc's modules, against SPIRV-Tools.
import { readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { race, raceProcesses, run, stop, variantArguments, wordsOf } from './harness.mjs';

export function raceModuleTools({ library: { assemble, disassemble, validate }, folder, sample, scratch }) {
  const modules = sample.map((variant, i) => {
    const [binary, text] = [join(scratch, `${i}.spv`), join(scratch, `${i}.spvasm`)];
    run('glslc', ['-fshader-stage=compute', ...variantArguments(folder, variant, binary)]);
    run('spirv-dis', [binary, '-o', text]);
    return { binary, text, targetEnv: variant.targetEnv ?? 'vulkan1.3' };
  });
  const races = {
    validate: {
      native: ({ binary, targetEnv }) => run('spirv-val', [binary, '--target-env', targetEnv, '--scalar-block-layout']),
      ours: ({ binary, targetEnv }) =>
        validate(wordsOf(binary), { targetEnv, scalarBlockLayout: true }).some(
          ({ severity }) => severity === 'error',
        ) && stop(`${binary} was refused`),
    },
    disassemble: {
      native: ({ binary }) => run('spirv-dis', [binary, '-o', devNull]),
      ours: ({ binary }) => Buffer.from(disassemble(wordsOf(binary))),
    },
    assemble: {
      native: ({ text, targetEnv }) => run('spirv-as', [text, '--target-env', targetEnv, '-o', devNull]),
      ours: ({ text, targetEnv }) =>
        assemble(readFileSync(text, 'utf8'), { targetEnv }).spirv ?? stop(`${text} was refused`),
    },
  };
  for (const [name, { native, ours }] of Object.entries(races)) race(name, modules, ours, native);

  // One process has one target, and this one takes every module.
  const rules = ['--target-env', 'vulkan1.3', '--scalar-block-layout'];
  const [binaries, texts] = [modules.map(({ binary }) => binary), modules.map(({ text }) => text)];
  const intoFolder = (paths) => [...paths, '-o', join(scratch, 'out/')];
  const intoFile = (tool) => (path) => run(tool, [path, '-o', `${path}.native`]);
  raceProcesses(
    'val',
    binaries,
    (paths) => [...paths, ...rules],
    (path) => run('spirv-val', [path, ...rules]),
  );
  raceProcesses('dis', binaries, intoFolder, intoFile('spirv-dis'));
  raceProcesses('as', texts, intoFolder, intoFile('spirv-as'));
}
