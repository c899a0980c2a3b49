// `spvkit run`, which needs nearly all of the library.
import { runProgram } from '../program.js';
import { addRunCommand } from '../run/command.js';

export const main = (): Promise<void> => runProgram(addRunCommand);
