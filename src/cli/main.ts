import { Command, CommanderError } from 'commander';
import { SpvkitError } from '../index.js';
import { addCompileCommand } from './compile.js';

/** The build puts the package's version here. */
declare const SPVKIT_VERSION: string;

const WRONG_CALL = 2;

/** `workerScript` calls `serveAsWorker`. */
export async function main(workerScript: string): Promise<void> {
  const program = new Command('spvkit')
    .description('a shader toolchain for SPIR-V')
    .version(SPVKIT_VERSION)
    .exitOverride();
  addCompileCommand(program, workerScript);
  try {
    await program.parseAsync();
  } catch (failure) {
    if (failure instanceof SpvkitError) process.stderr.write(`error: ${failure.message}\n`);
    else if (!(failure instanceof CommanderError)) throw failure;
    process.exitCode = failure instanceof CommanderError && failure.exitCode === 0 ? 0 : WRONG_CALL;
  }
}

export async function serveAsWorker(): Promise<void> {
  (await import('../node/batch.js')).helpWithBatch();
}
