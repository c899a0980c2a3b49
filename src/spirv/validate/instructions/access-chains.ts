// Instructions that make or compare pointers.
import { counted } from '../../../base/words.js';
import { Capability, Decoration, Op, RawAccessChainOperands, StorageClass } from '../../generated/enums.js';
import type { Type } from '../../types.js';
import { checkVariablePointer, isLogical } from '../module/uses.js';
import { BOOL, INT, INT32, INT32_OR_64, POINTER, TYPED_POINTER, UINT32, UNTYPED_POINTER, unsigned } from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';
import { isComposite } from './composites.js';

const STRIDED = [StorageClass.Workgroup, StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer];

/** Where the indexes from operand `first` on lead. */
function follow(v: Validator, start: Type, first: number): Type {
  let type = start;
  if (v.operands.length - first > 255) v.fail('there can be at most 255 indexes');
  for (let i = first; i < v.operands.length; i++) {
    v.want(i, INT);
    if (!isComposite(type) && type.opcode !== Op.TypeNodePayloadArrayAMDX)
      v.reject(i, `is one index too many: ${v.name(type.id)} has no parts`);
    if (type.opcode !== Op.TypeStruct) {
      if (v.isNegative(i) && isLogical(v, v.result))
        v.reject(i, 'is negative, which an index of a logical pointer cannot be');
      type = type.element;
      continue;
    }
    const member = v.integer(i) ?? v.reject(i, 'selects a member, so it must be an OpConstant');
    type =
      type.members[member] ??
      v.reject(i, `is past the end of ${v.name(type.id)}, which has ${counted(type.count, 'member')}`);
  }
  return type;
}

/** Operand `base` is stepped through as an element of an array, by the operand after it. */
function checkElement(v: Validator, base: number, isTyped: boolean): void {
  const pointer = v.type(base);
  v.want(base + 1, INT);
  if (v.isVulkan) v.wantStorage(base, STRIDED);
  const isLaidOut =
    pointer.storage === StorageClass.Workgroup
      ? v.has(Capability.WorkgroupMemoryExplicitLayoutKHR)
      : STRIDED.includes(pointer.storage as StorageClass);
  if (v.isShader && isTyped && isLaidOut && !v.decorations.has(pointer.id, Decoration.ArrayStride))
    v.reject(base, 'must have a type with an ArrayStride');
}

function chain(isTyped: boolean, hasElement: boolean): Rule {
  const base = isTyped ? 0 : 1;
  return (v) => {
    const result = v.wantResult(isTyped ? TYPED_POINTER : UNTYPED_POINTER);
    const pointer = v.want(base, isTyped ? TYPED_POINTER : POINTER);
    if (result.storage !== pointer.storage)
      v.fail(`the result must point to ${v.storageName(pointer.storage)} memory, as the base does`, result.id);
    const start = isTyped ? pointer.element : v.typeOperand(0);
    if (!isTyped && start.isPointer) v.reject(0, 'cannot be a pointer type');
    if (hasElement) checkElement(v, base, isTyped);
    const end = follow(v, start, base + (hasElement ? 2 : 1));
    if (isTyped && end !== result.element)
      v.fail(
        `the indexes lead to a ${v.name(end.id)}, but the result points to a ${v.name(result.element.id)}`,
        result.id,
      );
  };
}

function checkArrayLength(v: Validator): void {
  v.wantResult(v.has(Capability.Int64) ? unsigned(INT32_OR_64) : UINT32);
  const isTyped = v.opcode === Op.ArrayLength;
  const pointer = isTyped ? v.want(0, TYPED_POINTER) : v.want(1, POINTER);
  const struct = isTyped ? pointer.element : v.typeOperand(0);
  if (struct.members.at(-1)?.opcode !== Op.TypeRuntimeArray)
    v.reject(0, `must ${isTyped ? 'point to' : 'be'} a struct that ends in a runtime array`);
  if (v.operands[isTyped ? 1 : 2] !== struct.count - 1) v.fail(`the runtime array is member ${struct.count - 1}`);
  if (v.isVulkan && pointer.storage === StorageClass.Uniform && v.decorations.has(struct.id, Decoration.Block))
    v.fail('a runtime array in a uniform block has no length');
}

function checkComparison(v: Validator): void {
  v.wantResult(v.opcode === Op.PtrDiff ? INT : BOOL);
  const [left, right] = [v.want(0, POINTER), v.want(1, POINTER)];
  const isMixed =
    v.opcode !== Op.PtrDiff && (left.opcode === Op.TypeUntypedPointerKHR || right.opcode === Op.TypeUntypedPointerKHR);
  if (!isMixed || left.storage !== right.storage) v.wantType(1, left);
  if (isLogical(v, left)) checkVariablePointer(v, left);
  else if (left.storage === StorageClass.PhysicalStorageBuffer)
    v.fail('pointers to PhysicalStorageBuffer memory cannot be compared');
}

function checkRawChain(v: Validator): void {
  const { storage, element, id } = v.wantResult(TYPED_POINTER);
  v.wantStorage(0, [StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.Uniform]);
  if (storage !== v.type(0).storage) v.fail('the result must have the storage class of the base', id);
  if (isComposite(element) && !element.isVector)
    v.fail('the result cannot point to an array, a matrix or a struct', id);
  const stride = v.wantConstant(1, INT);
  v.want(2, INT32);
  v.want(3, INT32);
  const robustness = v.operands[4] ?? 0;
  if (robustness & (robustness - 1)) v.fail('robustness is either for each component or for each element');
  if (robustness && storage === StorageClass.PhysicalStorageBuffer)
    v.fail('PhysicalStorageBuffer memory has no robustness');
  if (robustness & RawAccessChainOperands.RobustnessPerElementNV && stride === 0)
    v.reject(1, 'cannot be zero with robustness for each element');
}

export const accessChainRules = (): RuleTable => [
  [chain(true, false), Op.AccessChain, Op.InBoundsAccessChain],
  [chain(true, true), Op.PtrAccessChain, Op.InBoundsPtrAccessChain],
  [chain(false, false), Op.UntypedAccessChainKHR, Op.UntypedInBoundsAccessChainKHR],
  [chain(false, true), Op.UntypedPtrAccessChainKHR, Op.UntypedInBoundsPtrAccessChainKHR],
  [checkArrayLength, Op.ArrayLength, Op.UntypedArrayLengthKHR],
  [checkComparison, Op.PtrEqual, Op.PtrNotEqual, Op.PtrDiff],
  [checkRawChain, Op.RawAccessChainNV],
];
