import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type CompileOptions, compile, type Diagnostic } from '../index.js';
import { FileError, replaceFile, type SourceFiles, STANDARD_STREAM } from './files.js';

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

export const fileDiagnostic = ({ path, message }: FileError): Diagnostic => ({
  severity: 'error',
  message,
  fileName: path,
});

const madeFolders = new Set<string>();

function write(path: string, spirv: Uint32Array): void {
  const bytes = new Uint8Array(spirv.buffer, spirv.byteOffset, spirv.byteLength);
  if (path === STANDARD_STREAM) {
    process.stdout.write(bytes);
    return;
  }
  const folder = dirname(path);
  try {
    if (!madeFolders.has(folder)) mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new FileError(path, 'make a folder for', cause);
  }
  madeFolders.add(folder);
  replaceFile(path, bytes);
}

export function runJob({ input, output, options }: Job, files: SourceFiles): Outcome {
  let diagnostics: Diagnostic[] = [];
  try {
    const result = compile(files.read(input), {
      ...options,
      fileName: input === STANDARD_STREAM ? '<stdin>' : input,
      include: files.include,
    });
    diagnostics = result.diagnostics;
    if (result.spirv) write(output, result.spirv);
    return { succeeded: result.spirv !== undefined, diagnostics };
  } catch (failure) {
    if (!(failure instanceof FileError)) throw failure;
    return { succeeded: false, diagnostics: [...diagnostics, fileDiagnostic(failure)] };
  }
}
