// `spvkit compile` has a bundle to itself, so that it starts without loading the other tools.
import { compile } from '../../compile.js';
import { addCompileCommand } from '../compile.js';
import { runProgram } from '../program.js';

/** `workerScript` calls `serveAsWorker`. */
export function main(workerScript: string): Promise<void> {
  return runProgram((program) => addCompileCommand(program, compile, workerScript));
}

export async function serveAsWorker(): Promise<void> {
  (await import('../../node/batch.js')).helpWithBatch(compile);
}
