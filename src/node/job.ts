import type { CompileOptions, CompileResult, Diagnostic } from '../index.js';
import { displayName, FileError, fileDiagnostic, type SourceFiles, writeOutput } from './files.js';

/** One shader to compile. It is plain data, so that it can go to another thread. */
export interface Job {
  readonly name: string;
  readonly input: string;
  readonly output: string;
  readonly options: Omit<CompileOptions, 'include' | 'fileName'>;
}

export interface Outcome {
  readonly succeeded: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export type Compiler = (source: string, options: CompileOptions) => CompileResult;

export function runJob(compile: Compiler, { input, output, options }: Job, files: SourceFiles): Outcome {
  let diagnostics: Diagnostic[] = [];
  try {
    const result = compile(files.read(input), {
      ...options,
      fileName: displayName(input),
      include: files.include,
    });
    diagnostics = result.diagnostics;
    if (result.spirv) writeOutput(output, result.spirv);
    return { succeeded: result.spirv !== undefined, diagnostics };
  } catch (failure) {
    if (!(failure instanceof FileError)) throw failure;
    return { succeeded: false, diagnostics: [...diagnostics, fileDiagnostic(failure)] };
  }
}
