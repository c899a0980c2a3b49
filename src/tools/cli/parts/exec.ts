// `spvkit exec`, which needs the engine but no compiler.
import { addExecCommand } from '../exec/command.js';
import { runProgram } from '../program.js';

export const main = (sourceFolder: string): Promise<void> =>
  runProgram((program) => addExecCommand(program, sourceFolder));
