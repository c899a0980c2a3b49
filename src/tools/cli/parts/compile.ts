// `spvkit compile`. The WGSL front end, its writer, and debug information are each loaded when a shader needs them.
import { readGlsl } from '../../../compiler/glsl/index.js';
import { compileWith } from '../../../compiler/steps/compile-with.js';
import type { CompileOptions, CompileResult } from '../../../index.js';
import { cHeader } from '../../node/c-source.js';
import type { Compiler } from '../../node/compile-task.js';
import { addCompileCommand } from '../compile/command.js';
import { runProgram } from '../program.js';
import type { LoadPart } from './index.js';

function compilerFrom(load: LoadPart): Compiler {
  const compile = (source: string, options: CompileOptions): CompileResult =>
    compileWith(
      (language) => (language === 'wgsl' ? load('wgsl').readWgsl : readGlsl),
      source,
      options,
      options.debugInfo ? load('debug-info').withDebugInfo : undefined,
    );
  return (task, options, files) => {
    if (task.wgsl)
      return load('to-wgsl').convertFile(task, options, {
        compile,
        assemble: (text, fileName) => load('assemble').assemble(text, { fileName }),
        optimize: (spirv) => load('optimize').optimize(spirv),
      });
    const { spirv, diagnostics } = compile(files.read(task.input), options);
    return { content: spirv && task.variable ? cHeader(spirv, task.variable) : spirv, diagnostics };
  };
}

/** `workerScript` calls `serveAsWorker`. */
export function main(load: LoadPart, workerScript: string): Promise<void> {
  return runProgram((program) => addCompileCommand(program, compilerFrom(load), workerScript));
}

export async function serveAsWorker(load: LoadPart): Promise<void> {
  (await import('../../node/batch.js')).helpWithBatch(compilerFrom(load));
}
