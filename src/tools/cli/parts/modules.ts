// Every command but `compile`, `run`, `exec` and `devices`, which are here only to be listed.
import { addModuleCommands } from '../modules/commands.js';
import { COMPILE_SUMMARY, DEVICES_SUMMARY, EXEC_SUMMARY, RUN_SUMMARY, runProgram } from '../program.js';
import type { LoadPart } from './index.js';

export function main(load: LoadPart): Promise<void> {
  return runProgram((program) => {
    program.command('compile').description(COMPILE_SUMMARY);
    addModuleCommands(program, load);
    program.command('run').description(RUN_SUMMARY);
    program.command('exec').description(EXEC_SUMMARY);
    program.command('devices').description(DEVICES_SUMMARY);
  });
}
