// A value that the source computes can turn out to be a constant, and SPIR-V has rules that hold only for constants.
import { Capability, ExecutionMode, Op, RayFlags } from './generated/enums.js';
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

/** `declared` are the module's capabilities, which this adds to. */
function coverRayFlags(module: Module, declared: Instruction[]): Module {
  const { instructions } = module;
  const end = declared.length;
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

/** A constant count may not exceed the shader's maximum, even in code that never runs. A copy of one may. */
function hideLargeMeshCounts(module: Module): Module {
  const constants = new Map<Id, Instruction>();
  const maxima = new Map<ExecutionMode, number>();
  let { bound } = module;
  const instructions = module.instructions.flatMap((instruction) => {
    const { opcode, operands, place } = instruction;
    if (opcode === Op.Constant) constants.set(instruction.result, instruction);
    if (opcode === Op.ExecutionMode)
      maxima.set(operands[1], Math.min(operands[2], maxima.get(operands[1]) ?? operands[2]));
    if (opcode !== Op.SetMeshOutputsEXT) return instruction;
    const copies: Instruction[] = [];
    const counts = [ExecutionMode.OutputVertices, ExecutionMode.OutputPrimitivesEXT].map((mode, i) => {
      const count = constants.get(operands[i]);
      if (!count || count.operands[0] >>> 0 <= (maxima.get(mode) ?? 0)) return operands[i];
      copies.push(new Instruction(Op.CopyObject, count.type, bound, [count.result], place));
      return bound++;
    });
    return [...copies, new Instruction(opcode, 0, 0, counts, place)];
  });
  return { ...module, bound, instructions };
}

export function settleRevealedConstants(module: Module): Module {
  const { instructions } = module;
  const declared = instructions.slice(
    0,
    instructions.findIndex(({ opcode }) => opcode !== Op.Capability),
  );
  const has = (capability: Capability): boolean => declared.some(({ operands }) => operands[0] === capability);
  const settled = has(Capability.MeshShadingEXT) ? hideLargeMeshCounts(module) : module;
  const hasRays = [Capability.RayTracingKHR, Capability.RayTracingNV, Capability.RayQueryKHR].some(has);
  return hasRays && !has(Capability.RayTracingOpacityMicromapKHR) ? coverRayFlags(settled, declared) : settled;
}
