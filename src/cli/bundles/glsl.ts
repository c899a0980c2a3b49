// `spvkit compile` for a run that can only be of GLSL. It starts sooner without the WGSL front end.
import { readGlsl } from '../../glsl/index.js';
import type { Compiler } from '../../node/job.js';
import { compileWith } from '../../translate.js';
import { addCompileCommand } from '../compile.js';
import { runProgram } from '../program.js';

const compileGlsl: Compiler = (source, options) => compileWith(() => readGlsl, source, options);

export function main(workerScript: string): Promise<void> {
  return runProgram((program) => addCompileCommand(program, compileGlsl, workerScript));
}
