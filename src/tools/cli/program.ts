import { Command, CommanderError } from 'commander';
import { SpvkitError } from '../../base/error.js';
import { printTo } from '../node/streams.js';

/** The build puts the package's version here. */
declare const SPVKIT_VERSION: string;

const WRONG_CALL = 2;

/** Here, since the part without these commands lists them too. */
export const COMPILE_SUMMARY = 'compile GLSL or WGSL to SPIR-V, or convert a shader to WGSL';

export const RUN_SUMMARY = 'run a compute kernel on the CPU or on a Vulkan device';

export const EXEC_SUMMARY = 'run a Vulkan program with the engine as its device';

export const DEVICES_SUMMARY = 'list the Vulkan devices';

/** The end of a command's help. */
export const examples = (...calls: string[]): string =>
  `\nExamples:${calls.map((call) => `\n  spvkit ${call}`).join('')}`;

export async function runProgram(addCommands: (program: Command) => void): Promise<void> {
  const program = new Command('spvkit')
    .description('a shader toolchain for SPIR-V')
    .version(SPVKIT_VERSION)
    .addHelpText('after', examples('compile kernel.comp -O', 'run kernel.comp -b values=range:64 --check', 'help run'))
    .configureOutput({ writeOut: (text) => printTo('stdout', text), writeErr: (text) => printTo('stderr', text) })
    .exitOverride();
  addCommands(program);
  try {
    await program.parseAsync();
  } catch (failure) {
    if (failure instanceof SpvkitError) printTo('stderr', `error: ${failure.message}\n`);
    else if (!(failure instanceof CommanderError)) throw failure;
    process.exitCode = failure instanceof CommanderError && failure.exitCode === 0 ? 0 : WRONG_CALL;
  }
}
