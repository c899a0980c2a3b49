// Every command but `compile`, which is here only to be listed.
import { addModuleCommands } from '../modules.js';
import { COMPILE_SUMMARY, runProgram } from '../program.js';

export function main(): Promise<void> {
  return runProgram((program) => {
    program.command('compile').description(COMPILE_SUMMARY);
    addModuleCommands(program);
  });
}
