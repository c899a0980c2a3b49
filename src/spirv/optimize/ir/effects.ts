// What an instruction may do beside giving a result. Whatever is not named here may do anything.
import { basePointerOf } from '../../definitions.js';
import { BuiltIn, Decoration, GlslStd, MemoryAccess, Op, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Node } from './node.js';
import type { Unit } from './unit.js';

export const isChain = ({ opcode }: Node): boolean => opcode === Op.AccessChain || opcode === Op.InBoundsAccessChain;

export const isMath = (unit: Unit, { opcode, operands }: Node): boolean =>
  opcode === Op.ExtInst && unit.definitions.importedSet(operands[0])?.family === 'GLSL.std.450';

/** These take pointers. */
const IMPURE_MATH: readonly GlslStd[] = [
  GlslStd.Modf,
  GlslStd.Frexp,
  GlslStd.InterpolateAtCentroid,
  GlslStd.InterpolateAtSample,
  GlslStd.InterpolateAtOffset,
];

/** Whether the result follows from the operands alone. */
export function isPure(unit: Unit, node: Node): boolean {
  const { opcode } = node;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.AccessChain: case Op.InBoundsAccessChain: case Op.PtrAccessChain: case Op.ArrayLength: case Op.CopyLogical:
    case Op.UntypedAccessChainKHR: case Op.UntypedInBoundsAccessChainKHR: case Op.UntypedPtrAccessChainKHR:
    case Op.CompositeConstructReplicateEXT: case Op.CooperativeMatrixLengthKHR:
    case Op.SDot: case Op.UDot: case Op.SUDot: case Op.SDotAccSat: case Op.UDotAccSat: case Op.SUDotAccSat:
      return true;
    case Op.ExtInst:
      return isMath(unit, node) && !IMPURE_MATH.includes(node.operands[1]);
    default:
      // The composite instructions; then conversions, arithmetic, comparisons, logic and bits.
      return (opcode >= Op.VectorExtractDynamic && opcode <= Op.Transpose) ||
        (opcode >= Op.ConvertFToU && opcode <= Op.BitCount);
  }
}

/** The variable, or other source, that a pointer leads into. */
export function rootOf(unit: Unit, pointer: Id): Node {
  let node = unit.node(pointer);
  while (basePointerOf(node) !== 0) node = unit.node(basePointerOf(node));
  return node;
}

/** Whether a load or a store has no memory operand that asks for anything. */
export function isPlainAccess({ opcode, operands }: Node): boolean {
  return ((operands[opcode === Op.Load ? 1 : 2] ?? 0) & ~(MemoryAccess.Aligned | MemoryAccess.Nontemporal)) === 0;
}

function isPlainLoad(unit: Unit, node: Node): boolean {
  if (node.opcode !== Op.Load || !isPlainAccess(node)) return false;
  if (!unit.hasVolatileMemory) return true;
  const root = rootOf(unit, node.operands[0]);
  const { storage } = unit.types.get(root.type);
  const isOwn = storage === StorageClass.Function || storage === StorageClass.Private;
  const isGiven = storage === StorageClass.Input || storage === StorageClass.PushConstant;
  return (isOwn || isGiven) && !root.decoration(Decoration.Volatile);
}

/** Whether it is a load from memory that stays the same while an invocation runs. */
export function loadsFixedMemory(unit: Unit, node: Node): boolean {
  if (!isPlainLoad(unit, node)) return false;
  const root = rootOf(unit, node.operands[0]);
  const { storage, element } = unit.types.get(root.type);
  if (root.opcode !== Op.Variable) return false;
  if (storage === StorageClass.Uniform) return !unit.node(element.innermost.id).decoration(Decoration.BufferBlock);
  if (storage !== StorageClass.Input) return storage === StorageClass.PushConstant;
  const builtIn = root.decoration(Decoration.BuiltIn)?.operands[2];
  return builtIn !== BuiltIn.HelperInvocation && builtIn !== BuiltIn.RayTmaxKHR;
}

/** Whether it can go when nothing uses its result. */
export function isRemovable(unit: Unit, node: Node): boolean {
  const { opcode } = node;
  const readsTexture = opcode >= Op.SampledImage && opcode <= Op.ImageDrefGather;
  const queriesImage = opcode >= Op.Image && opcode <= Op.ImageQuerySamples;
  return isPure(unit, node) || isPlainLoad(unit, node) || readsTexture || queriesImage || opcode === Op.PoisonKHR;
}
