import { closeSync, openSync, readSync } from 'node:fs';
import { SpvkitError } from '../../base/error.js';
import type { CompileOptions, Diagnostic, ToWgslOptions } from '../../index.js';
import { hasMagic } from '../../spirv/binary.js';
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
  /** If there are any, the output is WGSL. */
  readonly wgsl?: ToWgslOptions;
  /** If there is one, the output is a C header with an array of this name. */
  readonly variable?: string;
  /** Asks for a Make rule, which also lists `extra`. Without a `depfile`, it is only in the outcome. */
  readonly rule?: { readonly extra: readonly string[]; readonly depfile?: string };
}

export interface TaskOutcome {
  readonly succeeded: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly rule?: string;
  readonly description?: Product['description'];
  /** The source and its includes. */
  readonly read: readonly string[];
  /** Outputs that the caller is to write when the whole batch has been read. */
  readonly held?: readonly Output[];
}

export interface Product {
  /** Present exactly when no diagnostic is an error. */
  readonly content?: Uint32Array | string;
  readonly diagnostics: Diagnostic[];
  /** Of WGSL: what else `toWgsl` gave. */
  readonly description?: object;
}

export type Compiler = (task: CompileTask, options: CompileOptions, files: SourceFiles) => Product;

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
  const { input, output, options } = task;
  const read = new Set(input === STANDARD_STREAM ? [] : [input]);
  let diagnostics: Diagnostic[] = [];
  try {
    const include = recording(files.include, read);
    const result = compile(task, { ...options, fileName: displayName(input), include }, files);
    const { content, description } = result;
    diagnostics = result.diagnostics;
    if (!content) return { succeeded: false, diagnostics, read: [...read] };
    const outputs: Output[] = [[output, content]];
    const rule = task.rule && makeRule(escapeForMake(output), [...read, ...task.rule.extra]);
    if (rule && task.rule?.depfile) outputs.push([task.rule.depfile, rule]);
    const paths = outputs.map(([path]) => path);
    const isHeld = isBatch && ((task.rule !== undefined && !task.rule.depfile) || paths.some(mayBeSource));
    if (!isHeld) writeOutputs(outputs);
    return { succeeded: true, diagnostics, rule, description, read: [...read], held: isHeld ? outputs : undefined };
  } catch (failure) {
    if (!(failure instanceof FileError || failure instanceof SpvkitError)) throw failure;
    const error: Diagnostic =
      failure instanceof FileError ? fileDiagnostic(failure) : { severity: 'error', message: failure.message };
    return { succeeded: false, diagnostics: [...diagnostics, error], read: [...read] };
  }
}
