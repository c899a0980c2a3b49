// Every command but `compile`, which is here only to be listed.
import { addModuleCommands } from '../modules.js';
import { runProgram } from '../program.js';

export function main(): Promise<void> {
  return runProgram((program) => {
    program.command('compile').description('compile WGSL, or GLSL compute shaders, to SPIR-V');
    addModuleCommands(program);
  });
}
