import { closeSync, openSync, readSync } from 'node:fs';
import { SpvkitError } from '../../base/error.js';
import type { CompileOptions, CompileResult, Diagnostic } from '../../index.js';
import { hasMagic } from '../../spirv/binary.js';
import { cHeader } from './c-source.js';
import { escapeForMake, makeRule } from './depfile.js';
import {
  displayName,
  FileError,
  fileDiagnostic,
  recording,
  type SourceFiles,
  STANDARD_STREAM,
  statOf,
} from './files.js';
import { type Output, writeOutputs } from './writing.js';

/** One shader to compile. It is plain data, so that it can go to another thread. */
export interface CompileTask {
  readonly name: string;
  readonly input: string;
  readonly output: string;
  readonly options: Omit<CompileOptions, 'include' | 'fileName'>;
  /** If there is one, the output is a C header with an array of this name. */
  readonly variable?: string;
  /** Asks for a Make rule, which also lists `extra`. Without a `depfile`, it is only in the outcome. */
  readonly rule?: { readonly extra: readonly string[]; readonly depfile?: string };
}

export interface TaskOutcome {
  readonly succeeded: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly rule?: string;
  /** The source and its includes. */
  readonly read: readonly string[];
  /** Outputs that the caller is to write when the whole batch has been read. */
  readonly held?: readonly Output[];
}

export type Compiler = (source: string, options: CompileOptions) => CompileResult;

/** Whether a file is there that another shader might include. Only a module is known not to be text. */
function mayBeSource(path: string): boolean {
  if (!statOf(path)?.isFile()) return false;
  const start = new Uint32Array(1);
  try {
    const file = openSync(path, 'r');
    readSync(file, start);
    closeSync(file);
  } catch {
    return true;
  }
  return !hasMagic(start);
}

/** In a batch, outputs are held back if they could replace an include, or if the batch's depfile is still to come. */
export function runTask(compile: Compiler, task: CompileTask, files: SourceFiles, isBatch = false): TaskOutcome {
  const { input, output, options, variable } = task;
  const read = new Set(input === STANDARD_STREAM ? [] : [input]);
  let diagnostics: Diagnostic[] = [];
  try {
    const include = recording(files.include, read);
    const result = compile(files.read(input), { ...options, fileName: displayName(input), include });
    diagnostics = result.diagnostics;
    if (!result.spirv) return { succeeded: false, diagnostics, read: [...read] };
    const outputs: Output[] = [[output, variable ? cHeader(result.spirv, variable) : result.spirv]];
    const rule = task.rule && makeRule(escapeForMake(output), [...read, ...task.rule.extra]);
    if (rule && task.rule?.depfile) outputs.push([task.rule.depfile, rule]);
    const paths = outputs.map(([path]) => path);
    const isHeld = isBatch && ((task.rule !== undefined && !task.rule.depfile) || paths.some(mayBeSource));
    if (!isHeld) writeOutputs(outputs);
    return { succeeded: true, diagnostics, rule, read: [...read], held: isHeld ? outputs : undefined };
  } catch (failure) {
    if (!(failure instanceof FileError || failure instanceof SpvkitError)) throw failure;
    const error: Diagnostic =
      failure instanceof FileError ? fileDiagnostic(failure) : { severity: 'error', message: failure.message };
    return { succeeded: false, diagnostics: [...diagnostics, error], read: [...read] };
  }
}
