// `spvkit run` and `spvkit devices`, which need nearly all of the library.

import { runProgram } from '../program.js';
import { addRunCommand } from '../run/command.js';
import { addDevicesCommand } from '../run/list-devices.js';

export const main = (): Promise<void> =>
  runProgram((program) => {
    addRunCommand(program);
    addDevicesCommand(program);
  });
