// Reads what a module says about ordering: the semantics of barriers and atomics, and how each access shares its data.
import {
  Decoration,
  ImageOperands,
  MemoryAccess,
  MemoryModel,
  MemorySemantics,
  Op,
  OperandKind,
  Scope,
  TensorOperands,
} from '../../../spirv/generated/enums.js';
import { instructionEntry } from '../../../spirv/grammar.js';
import { opcodeName } from '../../../spirv/grammar-names.js';
import type { Id } from '../../../spirv/module.js';
import { rootOf } from '../../../spirv/optimize/ir/effects.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Type } from '../../../spirv/types.js';
import { readExtras } from '../../lower/images/operands.js';
import type { Lowering } from '../../lower/lowering.js';
import { type Pointer, Space } from '../../lower/pointer.js';
import { type Cooperation, Memory, ScopeLevel, type Semantics, type Sharing } from '../races/model.js';

export const hasVulkanModel = ({ unit }: Lowering): boolean => unit.outline.memoryModel === MemoryModel.Vulkan;

export function levelOf(l: Lowering, id: Id): ScopeLevel {
  const scope = l.integer(id);
  if (scope === Scope.Invocation) return ScopeLevel.Invocation;
  if (scope === Scope.Subgroup) return ScopeLevel.Subgroup;
  return scope === Scope.Workgroup ? ScopeLevel.Workgroup : ScopeLevel.Device;
}

export function semanticsOf(l: Lowering, scope: Id, id: Id): Semantics {
  const bits = l.integer(id);
  const both = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent;
  const memories =
    (bits & MemorySemantics.WorkgroupMemory ? 1 << Memory.Shared : 0) |
    (bits & MemorySemantics.UniformMemory ? 1 << Memory.Buffer : 0) |
    (bits & MemorySemantics.ImageMemory ? 1 << Memory.Image : 0);
  const ordered = memories && memories | (1 << Memory.Execution);
  return {
    scope: levelOf(l, scope),
    releases: bits & (MemorySemantics.Release | both) ? ordered : 0,
    acquires: bits & (MemorySemantics.Acquire | both) ? ordered : 0,
    makesAvailable: bits & MemorySemantics.MakeAvailable ? memories : 0,
    makesVisible: bits & MemorySemantics.MakeVisible ? memories : 0,
  };
}

/** The storage class of an access by the instruction being lowered. */
export function memoryOf(l: Lowering, { extent }: Pointer): Memory {
  if (extent.space === Space.Shared) return Memory.Shared;
  return extent.texel || opcodeName((l.node as Node).opcode).startsWith('OpTensor') ? Memory.Image : Memory.Buffer;
}

/** Null unless the instruction being lowered loads or stores a cooperative matrix. */
export function cooperationOf(l: Lowering): Cooperation | null {
  if (!l.node || !/^OpCooperativeMatrix(Load|Store)/.test(opcodeName(l.node.opcode))) return null;
  const { type, operands } = l.node;
  const matrix = type ? l.unit.types.get(type) : l.typeOf(operands[1]);
  const shape = matrix.instruction.operands.slice(1).map((id) => l.integer(id));
  return {
    scope: l.typeParts.matrix(matrix).isWorkgroup ? ScopeLevel.Workgroup : ScopeLevel.Subgroup,
    arrangement: [matrix.element.width, ...shape].join(),
  };
}

/** The GLSL450 model has no private accesses, and the invocations of a workgroup share their caches. */
const WITHIN_WORKGROUP: Sharing = { isPrivate: false, coherence: ScopeLevel.Workgroup };
const COHERENT: Sharing = { isPrivate: false, coherence: ScopeLevel.Device };

const isCoherence = (kind: Decoration): boolean => kind === Decoration.Coherent || kind === Decoration.Volatile;
const isDecoratedCoherent = (node: Node | undefined): boolean =>
  Boolean(node?.decoration(Decoration.Coherent) ?? node?.decoration(Decoration.Volatile));

/** Without a `member`, any will do. */
function hasCoherentMember({ unit }: Lowering, struct: Type, member?: number): boolean {
  return (unit.find(struct.id)?.notes ?? []).some(
    ({ opcode, operands: [, index, kind] }) =>
      opcode === Op.MemberDecorate && index === (member ?? index) && isCoherence(kind),
  );
}

function passesCoherentMember(l: Lowering, { opcode, operands }: Node): boolean {
  const name = opcodeName(opcode);
  const isUntyped = name.includes('Untyped');
  let type = isUntyped ? l.unit.types.get(operands[0]) : l.typeOf(operands[0]).element;
  for (const id of operands.slice(1 + Number(isUntyped) + Number(name.includes('PtrAccess')))) {
    const member = type.opcode === Op.TypeStruct ? l.integer(id) : 0;
    if (type.opcode === Op.TypeStruct && hasCoherentMember(l, type, member)) return true;
    type = type.part(member);
  }
  return false;
}

function leadsToCoherent(l: Lowering, id: Id): boolean {
  const node = l.unit.node(id);
  if (isDecoratedCoherent(node)) return true;
  if (!opcodeName(node.opcode).includes('AccessChain')) return false;
  const base = node.operands[Number(opcodeName(node.opcode).includes('Untyped'))];
  return (node.opcode !== Op.RawAccessChainNV && passesCoherentMember(l, node)) || leadsToCoherent(l, base);
}

/** A pointer that was chosen at run time may lead to any member of its block. */
function mayLeadToCoherent(l: Lowering, id: Id, variable: Node | undefined): boolean {
  const { opcode } = rootOf(l.unit, id);
  const isChosen = opcode === Op.Phi || opcode === Op.Select || opcode === Op.FunctionParameter;
  const whole = l.typeOf(isChosen && variable ? variable.result : id).element;
  return leadsToCoherent(l, id) || hasCoherentMember(l, whole.innermost);
}

function sharingByDecoration(l: Lowering, { extent: { space, variable } }: Pointer): Sharing {
  if (space === Space.Shared) return WITHIN_WORKGROUP;
  const { ids, operands } = l.node as Node;
  const pointers = ids
    .map((at) => operands[at])
    .filter((id) => l.typeOf(id).isPointer && l.pointer(id).extent.variable === variable);
  const isCoherent = isDecoratedCoherent(variable) || pointers.some((id) => mayLeadToCoherent(l, id, variable));
  return isCoherent ? COHERENT : WITHIN_WORKGROUP;
}

const memoryOperandsAt = (opcode: Op): number =>
  instructionEntry(opcode)?.operands.findIndex(({ kind }) => kind === OperandKind.MemoryAccess) ?? -1;

/** The bits of a mask of operands. Those that take an operand do so in this order. */
type SharingBits = readonly [other: number, available: number, visible: number, nonPrivate: number];

const POINTER_BITS: SharingBits = [
  MemoryAccess.Aligned,
  MemoryAccess.MakePointerAvailable,
  MemoryAccess.MakePointerVisible,
  MemoryAccess.NonPrivatePointer,
];
const TENSOR_BITS: SharingBits = [
  TensorOperands.OutOfBoundsValueARM,
  TensorOperands.MakeElementAvailableARM,
  TensorOperands.MakeElementVisibleARM,
  TensorOperands.NonPrivateElementARM,
];

const countSet = (mask: number, bits: readonly number[]): number => bits.filter((bit) => mask & bit).length;

function sharingByMask(l: Lowering, at: number, bits: SharingBits, isWrite: boolean): Sharing {
  const { operands } = l.node as Node;
  const mask = operands[at] ?? 0;
  const wanted = isWrite ? 1 : 2;
  const scope = operands[at + 1 + countSet(mask, bits.slice(0, wanted))];
  return { isPrivate: !(mask & bits[3]), coherence: mask & bits[wanted] ? levelOf(l, scope) : ScopeLevel.Invocation };
}

/** Only the instructions on storage images can share their texels. */
function sharingOfTexel(l: Lowering, isWrite: boolean): Sharing {
  const { opcode, operands } = l.node as Node;
  const isOnStorage = isWrite || opcode === Op.ImageRead || opcode === Op.ImageSparseRead;
  const { mask, availableScope, visibleScope } = readExtras(isOnStorage ? operands.slice(isWrite ? 3 : 2) : []);
  const scope = isWrite ? availableScope : visibleScope;
  return {
    isPrivate: !(mask & ImageOperands.NonPrivateTexel),
    coherence: scope ? levelOf(l, scope) : ScopeLevel.Invocation,
  };
}

/** Of a plain access by the instruction being lowered. */
export function sharingOf(l: Lowering, pointer: Pointer, isWrite: boolean): Sharing {
  if (!hasVulkanModel(l)) return sharingByDecoration(l, pointer);
  if (pointer.extent.texel) return sharingOfTexel(l, isWrite);
  const { opcode, operands } = l.node as Node;
  if (opcode === Op.TensorReadARM || opcode === Op.TensorWriteARM)
    return sharingByMask(l, isWrite ? 3 : 2, TENSOR_BITS, isWrite);
  const at = memoryOperandsAt(opcode);
  // An instruction that takes no memory operands cannot be asked for them.
  if (at < 0) return WITHIN_WORKGROUP;
  // A copy may have a second mask, for its source.
  const second = at + 1 + countSet(operands[at] ?? 0, POINTER_BITS.slice(0, 3));
  const isCopy = opcode === Op.CopyMemory || opcode === Op.CopyMemorySized;
  return sharingByMask(l, isCopy && !isWrite && second < operands.length ? second : at, POINTER_BITS, isWrite);
}
