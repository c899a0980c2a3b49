import { SpvkitError } from '../base/error.js';
import type { CompileOptions, CompileResult, Diagnostic } from '../index.js';
import { cHeader } from './c-source.js';
import { escapeForMake, makeRule } from './depfile.js';
import {
  displayName,
  FileError,
  fileDiagnostic,
  type Output,
  recording,
  type SourceFiles,
  STANDARD_STREAM,
  writeOutputs,
} from './files.js';

/** One shader to compile. It is plain data, so that it can go to another thread. */
export interface Job {
  readonly name: string;
  readonly input: string;
  readonly output: string;
  readonly options: Omit<CompileOptions, 'include' | 'fileName'>;
  /** If there is one, the output is a C header with an array of this name. */
  readonly variable?: string;
  /** Asks for a Make rule, which also lists `extra`. Without a `depfile`, it is only in the outcome. */
  readonly rule?: { readonly extra: readonly string[]; readonly depfile?: string };
}

export interface Outcome {
  readonly succeeded: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly rule?: string;
}

export type Compiler = (source: string, options: CompileOptions) => CompileResult;

export function runJob(compile: Compiler, job: Job, files: SourceFiles): Outcome {
  const { input, output, options, variable } = job;
  const read = new Set(input === STANDARD_STREAM ? [] : [input]);
  let diagnostics: Diagnostic[] = [];
  try {
    const include = job.rule ? recording(files.include, read) : files.include;
    const result = compile(files.read(input), { ...options, fileName: displayName(input), include });
    diagnostics = result.diagnostics;
    if (!result.spirv) return { succeeded: false, diagnostics };
    const outputs: Output[] = [[output, variable ? cHeader(result.spirv, variable) : result.spirv]];
    const rule = job.rule && makeRule(escapeForMake(output), [...read, ...job.rule.extra]);
    if (rule && job.rule?.depfile) outputs.push([job.rule.depfile, rule]);
    writeOutputs(outputs);
    return { succeeded: true, diagnostics, rule };
  } catch (failure) {
    if (!(failure instanceof FileError || failure instanceof SpvkitError)) throw failure;
    const error: Diagnostic =
      failure instanceof FileError ? fileDiagnostic(failure) : { severity: 'error', message: failure.message };
    return { succeeded: false, diagnostics: [...diagnostics, error] };
  }
}
