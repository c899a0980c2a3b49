// Every command but `compile` and `run`, which are here only to be listed.
import { addModuleCommands } from '../modules.js';
import { COMPILE_SUMMARY, RUN_SUMMARY, runProgram } from '../program.js';

export function main(): Promise<void> {
  return runProgram((program) => {
    program.command('compile').description(COMPILE_SUMMARY);
    addModuleCommands(program);
    program.command('run').description(RUN_SUMMARY);
  });
}
