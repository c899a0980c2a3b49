import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Command, Option } from 'commander';
import { SpvkitError } from '../../../base/error.js';
import { checkAgainst, optionsIn } from '../../../base/option-table.js';
import { STAGES } from '../../../compiler/options.js';
import type { BindingOptions, SpecValues, Stage } from '../../../index.js';
import { BINDING_OPTIONS } from '../../../spirv/reflect/webgpu-layouts.js';
import { type Compiler, type CompileTask, runTask } from '../../node/compile-task.js';
import { FileError, fileDiagnostic, filesRead, isFolder, SourceFiles, STANDARD_STREAM } from '../../node/files.js';
import { type Output, writeOutputs } from '../../node/writing.js';
import { addSpec, parseThreads, type SourceFlags, withBindingFlags, withSourceFlags } from '../flags.js';
import { COMPILE_SUMMARY, examples } from '../program.js';
import { type Format, faultOf, formatOption, Report } from '../report.js';
import { tuneForOneFile } from '../tuning.js';
import { readManifest } from './manifest.js';
import {
  checkEnding,
  endingOf,
  type OutputFlags,
  TARGET_FORMATS,
  type TargetFormat,
  withOutputFlags,
  withOutputs,
} from './outputs.js';

interface Flags extends SourceFlags, OutputFlags, BindingOptions {
  to?: TargetFormat;
  flipY?: boolean;
  spec?: SpecValues;
  output?: string;
  stage?: Stage;
  entryPoint?: string;
  clampIndices: boolean;
  optimize?: boolean;
  debug?: boolean;
  debugInfo?: boolean;
  keepUncalled?: boolean;
  format: Format;
  root?: string;
  threads?: number;
}

function optionsOf(flags: Flags): CompileTask['options'] {
  const { define: defines, targetEnv, language, stage, entryPoint } = flags;
  const { clampIndices, optimize, debug, debugInfo, autoMap, keepUncalled } = flags;
  const switches = { clampIndices, optimize, debug, debugInfo, autoMap, keepUncalled };
  return { defines, targetEnv, language, stage, entryPoint, ...switches };
}

function outputFor(flags: Flags, to = flags.to): { ending: string; wgsl: CompileTask['wgsl'] } {
  const { flipY, spec } = flags;
  return {
    ending: endingOf(flags, to),
    wgsl: to === 'wgsl' ? { ...optionsIn(BINDING_OPTIONS, flags), flipY, spec } : undefined,
  };
}

function fileTasks(inputs: readonly string[], flags: Flags): CompileTask[] {
  const { ending, wgsl } = outputFor(flags);
  const { output = '.' } = flags;
  const isOneFile = inputs.length === 1 && !isFolder(output);
  return inputs.map((input) => {
    const name = input === STANDARD_STREAM ? 'stdin' : basename(input);
    const path = isOneFile ? output : join(output, `${name}${ending}`);
    return { name, input, wgsl, output: path, options: optionsOf(flags) };
  });
}

/** For a run that writes no WGSL, in which they would do nothing. */
function refuseWgslFlags(flags: Flags): void {
  const { flipY, spec } = flags;
  const [name] = Object.keys({ ...optionsIn(BINDING_OPTIONS, flags), ...(flipY && { flipY }), ...(spec && { spec }) });
  if (name) throw new SpvkitError(`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} applies only to --to wgsl`);
}

function checkUsage(inputs: readonly string[], flags: Flags): void {
  const { manifest, output, root, to } = flags;
  checkAgainst(BINDING_OPTIONS, optionsIn(BINDING_OPTIONS, flags));
  if (to !== 'wgsl' && manifest === undefined) refuseWgslFlags(flags);
  if (inputs.length === 1 && output !== undefined && !isFolder(output)) checkEnding(output, to);
  const isBatch = manifest !== undefined || inputs.length > 1;
  if ((manifest === undefined) === (inputs.length === 0))
    throw new SpvkitError('give either some files to compile or --manifest');
  if (manifest !== undefined && output === undefined)
    throw new SpvkitError('--manifest needs an output folder: add -o FOLDER');
  if (manifest === undefined && root !== undefined) throw new SpvkitError('--root applies only to --manifest');
  if (isBatch && [output, ...inputs].includes(STANDARD_STREAM))
    throw new SpvkitError("'-' stands for a standard stream, which can carry only one shader");
}

async function compileBatch(
  compile: Compiler,
  inputs: readonly string[],
  flags: Flags,
  workerScript: string,
): Promise<Report> {
  const { manifest, root = '.', output: outputFolder = '.', includeDir: includeFolders = [], threads } = flags;
  let planned: ReturnType<typeof readManifest>;
  try {
    planned =
      manifest === undefined
        ? { tasks: fileTasks(inputs, flags), errors: [] }
        : readManifest(manifest, {
            root,
            outputFolder,
            outputFor: (to) => outputFor(flags, to),
            options: optionsOf(flags),
          });
  } catch (failure) {
    if (!(failure instanceof FileError)) throw failure;
    planned = { tasks: [], errors: [fileDiagnostic(failure)] };
  }
  if (flags.to !== 'wgsl' && planned.errors.length === 0 && !planned.tasks.some(({ wgsl }) => wgsl))
    refuseWgslFlags(flags);
  const tasks = withOutputs(planned.tasks, flags, true);
  const rules: string[] = [];
  const held = new Map<CompileTask, readonly Output[]>();
  const report = new Report(flags.format, tasks.length + planned.errors.length);
  for (const error of planned.errors) report.addError(error);
  // The optimiser leaves much garbage, and V8 would let each heap grow fourfold before collecting it.
  setFlagsFromString('--heap-growing-percent=100');
  // Loaded only here, since threads are a cost to the start of every other run.
  const { runBatch } = await import('../../node/batch.js');
  await runBatch(tasks, {
    compile,
    includeFolders,
    threads,
    workerScript,
    onOutcome: (task, outcome) => {
      report.addOutcome(task, outcome);
      rules.push(outcome.rule ?? '');
      for (const path of outcome.read) filesRead.add(path);
      if (outcome.held) held.set(task, outcome.held);
    },
  });
  const outputs = [...held.values()].flat();
  if (flags.depfile !== undefined && !report.hasFailures) outputs.push([flags.depfile, rules.join('')]);
  try {
    writeOutputs(outputs);
  } catch (failure) {
    report.addUnwritten([...held.keys()], faultOf(manifest ?? outputFolder, failure));
  }
  return report;
}

function compileOne(compile: Compiler, input: string, flags: Flags): Report {
  const report = new Report(flags.format, null);
  const [task] = withOutputs(fileTasks([input], flags), flags, false);
  tuneForOneFile(input);
  report.addOutcome(task, runTask(compile, task, new SourceFiles(flags.includeDir ?? [])));
  return report;
}

export function addCompileCommand(program: Command, compile: Compiler, workerScript: string): void {
  const command = program
    .command('compile')
    .addHelpText(
      'after',
      examples(
        'compile kernel.comp -O -DTILE=16 -I include -o kernel.spv',
        'compile scene.wgsl -e shade',
        'compile --to wgsl shader.frag',
        'compile --manifest variants.jsonl --root shaders -o build',
      ),
    )
    .description(COMPILE_SUMMARY)
    .argument('[files...]', "the shaders, or '-' for standard input")
    .option(
      '-o, --output <path>',
      "the file to write, '-' for standard output, or a folder (default: NAME.spv in this folder)",
    );
  withSourceFlags(withOutputFlags(command))
    .addOption(
      new Option('--stage <stage>', "GLSL: the stage, if not the one that the file's name ends in").choices(STAGES),
    )
    .option('-e, --entry-point <name>', 'from or to WGSL: compile only this entry point')
    .option('--no-clamp-indices', 'WGSL: do not keep indices inside their arrays')
    .option('-g, --debug', 'put the source and its line numbers in the module')
    .option('--debug-info', 'describe functions, scopes, types and variables for a debugger; with the source if -g')
    .option('-O, --optimize', 'optimise the module')
    .option('--keep-uncalled', 'keep functions that nothing calls')
    .addOption(
      new Option(
        '--to <format>',
        'what to write (default: spirv); for wgsl, a file may also be a module or a listing',
      ).choices(TARGET_FORMATS),
    )
    .option('--flip-y', "to WGSL: negate the position's Y, for a shader that was written for Vulkan's clip space")
    .option('--spec <key=value>', 'to WGSL: fix a specialisation constant, by id or by name', addSpec);
  withBindingFlags(command)
    .addOption(formatOption())
    .option('--manifest <file>', 'compile the variants that this file lists, one JSON object a line')
    .option('--root <folder>', 'what the files in the manifest are relative to (default: this folder)')
    .option('-j, --threads <count>', 'how many threads a batch uses (default: by its size and the cores)', parseThreads)
    .action(async (inputs: string[], flags: Flags) => {
      checkUsage(inputs, flags);
      const report =
        inputs.length === 1
          ? compileOne(compile, inputs[0], flags)
          : await compileBatch(compile, inputs, flags, workerScript);
      report.finish(flags.output === STANDARD_STREAM);
      process.exitCode = report.hasFailures ? 1 : 0;
    });
}
