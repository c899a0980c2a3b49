// Ray flags are values and not enumerants, so the grammar cannot tell what they ask of a device.
import { Capability, Op, RayFlags } from './generated/enums.js';
import { pushString, readString } from './literals.js';
import { type Id, Instruction, type Module } from './module.js';

export const OPACITY_EXTENSION = 'SPV_EXT_opacity_micromap';

/** The operand that holds the flags, or 0 for an instruction that has none. */
function flagsOf({ opcode, operands }: Instruction): Id {
  if (
    opcode === Op.TraceRayKHR ||
    opcode === Op.TraceRayMotionNV ||
    opcode === Op.TraceNV ||
    opcode === Op.TraceMotionNV
  )
    return operands[1];
  return opcode === Op.RayQueryInitializeKHR ? operands[2] : 0;
}

/** A flag that the source computes can turn out to be a constant, and then the module must declare its capability. */
export function coverRayFlags(module: Module): Module {
  const { instructions } = module;
  const end = instructions.findIndex(({ opcode }) => opcode !== Op.Capability);
  const declared = instructions.slice(0, end);
  const has = (capability: Capability): boolean => declared.some(({ operands }) => operands[0] === capability);
  const hasRays = [Capability.RayTracingKHR, Capability.RayTracingNV, Capability.RayQueryKHR].some(has);
  if (!hasRays || has(Capability.RayTracingOpacityMicromapKHR)) return module;
  const flags = new Set(instructions.map(flagsOf));
  const forcesTwoStates = ({ opcode, result, operands }: Instruction): boolean =>
    opcode === Op.Constant && flags.has(result) && (operands[0] & RayFlags.ForceOpacityMicromap2StateKHR) !== 0;
  if (!instructions.some(forcesTwoStates)) return module;
  declared.push(new Instruction(Op.Capability, 0, 0, [Capability.RayTracingOpacityMicromapKHR]));
  if (
    !instructions.some(
      ({ opcode, operands }) => opcode === Op.Extension && readString(operands, 0) === OPACITY_EXTENSION,
    )
  )
    declared.push(new Instruction(Op.Extension, 0, 0, pushString([], OPACITY_EXTENSION)));
  return { ...module, instructions: declared.concat(instructions.slice(end)) };
}
