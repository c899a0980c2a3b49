// glslang writes modules whose header names an older SPIR-V than their extensions need. Their meaning is clear.
import type { Diagnostic } from '../base/diagnostics.js';
import { SpvkitError } from '../base/error.js';
import { decodeModule, encodeModule } from '../spirv/binary.js';
import { isVariable } from '../spirv/definitions.js';
import { Op, StorageClass } from '../spirv/generated/enums.js';
import { Instruction, type Module } from '../spirv/module.js';
import { requireValid } from '../spirv/optimize/index.js';
import { Version, versionName } from '../spirv/target.js';

const NEWER_VERSIONS = [Version.V1_1, Version.V1_2, Version.V1_3, Version.V1_4, Version.V1_5, Version.V1_6];
const LISTED_OR_LOCAL = [StorageClass.Input, StorageClass.Output, StorageClass.Function];

function isValid(module: Module): boolean {
  try {
    requireValid(module, 'vulkan1.4', 'invalid');
    return true;
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
    return false;
  }
}

/** From SPIR-V 1.4, an entry point lists all its variables, and not only its inputs and outputs. */
function withVersion(module: Module, version: Version): Module {
  if (module.version >= Version.V1_4 || version < Version.V1_4) return { ...module, version };
  const globals = module.instructions
    .filter(({ opcode, operands }) => isVariable(opcode) && !LISTED_OR_LOCAL.includes(operands[0]))
    .map(({ result }) => result);
  const instructions = module.instructions.map((instruction) => {
    const { opcode, operands } = instruction;
    if (opcode !== Op.EntryPoint) return instruction;
    // The interface follows the stage, the function and the name, whose last word ends in a zero byte.
    const start = operands.findIndex((word, i) => i >= 2 && word >>> 24 === 0) + 1;
    return new Instruction(opcode, 0, 0, [
      ...operands.slice(0, start),
      ...new Set([...operands.slice(start), ...globals]),
    ]);
  });
  return { ...module, version, instructions };
}

/** Gives an invalid module the oldest newer version that makes it valid, if there is one, with a warning. */
export function raiseVersion(spirv: Uint32Array, fileName: string): { spirv: Uint32Array; diagnostics: Diagnostic[] } {
  const module = decodeModule(spirv);
  const newer = NEWER_VERSIONS.filter((version) => version > module.version);
  const version =
    newer.length === 0 || isValid(module) ? undefined : newer.find((each) => isValid(withVersion(module, each)));
  if (version === undefined) return { spirv, diagnostics: [] };
  const message = `the header names SPIR-V ${versionName(module.version)}, but the module needs ${versionName(version)}, and is run as that`;
  return {
    spirv: encodeModule(withVersion(module, version)),
    diagnostics: [{ severity: 'warning', message, fileName }],
  };
}
