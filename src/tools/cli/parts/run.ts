// `spvkit run` and `spvkit devices`, which need nearly all of the library.
import { addDevicesCommand } from '../devices.js';
import { runProgram } from '../program.js';
import { addRunCommand } from '../run/command.js';

export const main = (): Promise<void> =>
  runProgram((program) => {
    addRunCommand(program);
    addDevicesCommand(program);
  });
