import { isAbsolute, join, normalize, sep } from 'node:path';
import { SpvkitError } from '../../../base/error.js';
import {
  BOOLEAN,
  checkAgainst,
  checkKind,
  type OptionTable,
  oneOf,
  RECORD,
  STRING,
} from '../../../base/option-table.js';
import { settingsFrom } from '../../../compiler/options.js';
import type { CompileOptions, Diagnostic } from '../../../index.js';
import type { CompileTask } from '../../node/compile-task.js';
import { readText } from '../../node/files.js';
import { TARGET_FORMATS, type TargetFormat } from './outputs.js';

interface Variant extends Pick<CompileOptions, 'targetEnv' | 'optimize' | 'defines'> {
  name?: string;
  file?: string;
  to?: TargetFormat;
}

const KEYS: OptionTable<Variant> = {
  name: STRING,
  file: STRING,
  to: oneOf(TARGET_FORMATS),
  targetEnv: STRING,
  optimize: BOOLEAN,
  defines: RECORD,
};

interface Defaults {
  readonly root: string;
  readonly outputFolder: string;
  /** What depends on a variant's format, or on the command's if it has none. */
  outputFor(to: TargetFormat | undefined): { ending: string; wgsl: CompileTask['wgsl'] };
  readonly options: CompileTask['options'];
}

/** A macro keeps its number as it is written: as a JavaScript number, `2.0` would become the integer 2. */
function definesIn(line: string): Variant['defines'] {
  const quoted = line.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (text, number) => (number ? `"${text}"` : text));
  return (JSON.parse(quoted) as Variant).defines;
}

function taskFrom(line: string, { root, outputFolder, outputFor, options }: Defaults): CompileTask {
  const variant: Variant = JSON.parse(line);
  checkKind('a variant', variant, RECORD);
  checkAgainst(KEYS, variant, 'key');
  const { name, file, targetEnv = options.targetEnv } = variant;
  if (!name || !file) throw new SpvkitError("a variant needs a 'name' and a 'file'");
  const hasNumbers = Object.values(variant.defines ?? {}).some((value) => typeof value === 'number');
  const defines = hasNumbers ? definesIn(line) : variant.defines;
  if (isAbsolute(name) || normalize(name).split(sep).includes('..'))
    throw new SpvkitError(`the name '${name}' leads out of the output folder`);
  settingsFrom({ targetEnv, defines });
  const optimize = options.optimize || Boolean(variant.optimize);
  const { ending, wgsl } = outputFor(variant.to);
  return {
    name,
    wgsl,
    input: isAbsolute(file) ? file : join(root, file),
    output: join(outputFolder, `${name}${ending}`),
    options: { ...options, targetEnv, optimize, defines: { ...options.defines, ...defines } },
  };
}

/** The tasks of the lines that are sound, and an error for each other line. */
export function readManifest(path: string, defaults: Defaults): { tasks: CompileTask[]; errors: Diagnostic[] } {
  const tasks: CompileTask[] = [];
  const errors: Diagnostic[] = [];
  const lineOfOutput = new Map<string, number>();
  for (const [index, text] of readText(path).split('\n').entries()) {
    if (text.trim() === '') continue;
    try {
      const task = taskFrom(text.trim(), defaults);
      const earlier = lineOfOutput.get(task.output);
      if (earlier) throw new SpvkitError(`line ${earlier} already has the name '${task.name}'`);
      lineOfOutput.set(task.output, index + 1);
      tasks.push(task);
    } catch (failure) {
      if (!(failure instanceof SpvkitError || failure instanceof SyntaxError)) throw failure;
      const message =
        failure instanceof SyntaxError ? `this line is not one JSON object: ${failure.message}` : failure.message;
      errors.push({ severity: 'error', message, fileName: path, line: index + 1 });
    }
  }
  return { tasks, errors };
}
