// `spvkit compile`. The WGSL front end, or the debug information, is loaded when the first shader needs it.
import { readGlsl } from '../../../compiler/glsl/index.js';
import { compileWith } from '../../../compiler/steps/translate.js';
import type { Compiler } from '../../node/compile-task.js';
import { addCompileCommand } from '../compile/command.js';
import { runProgram } from '../program.js';
import type { LoadPart } from './index.js';

function compilerFrom(load: LoadPart): Compiler {
  return (source, options) =>
    compileWith(
      (language) => (language === 'wgsl' ? load('wgsl').readWgsl : readGlsl),
      source,
      options,
      options.debugInfo ? load('debug-info').withDebugInfo : undefined,
    );
}

/** `workerScript` calls `serveAsWorker`. */
export function main(load: LoadPart, workerScript: string): Promise<void> {
  return runProgram((program) => addCompileCommand(program, compilerFrom(load), workerScript));
}

export async function serveAsWorker(load: LoadPart): Promise<void> {
  (await import('../../node/batch.js')).helpWithBatch(compilerFrom(load));
}
