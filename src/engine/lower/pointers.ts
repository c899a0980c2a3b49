// The instructions that make, compare and use pointers.
import { U8 } from '../../base/numeric/formats.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Type } from '../../spirv/types.js';
import { Repr, type Value } from '../ir/nodes.js';
import { joinWords, signExtend, splitWords, truncate } from '../math/bits.js';
import { reprOf } from '../math/floats.js';
import { DESCRIPTOR_BYTES } from '../memory-map.js';
import { elementCount, offsetOf } from './access.js';
import { checkHeapLoad, descendHeap, isInHeap } from './heap.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { copy, pointerFrom, pointerWords, read, readNumber, write, writeNumber } from './memory.js';
import { Pointer, Space } from './pointer.js';
import { formatOf } from './type-parts.js';
import { followDescriptor } from './variables.js';

/** An integer as the result type has it. */
export const asResult = ({ b }: Lowering, type: Type, value: Value, isSigned = false): Value =>
  truncate(b, b.convert(value, reprOf(formatOf(type)), isSigned), type.width);

function descend(l: Lowering, start: Pointer, whole: Type, indices: readonly Id[], { storage }: Type): Pointer {
  if (isInHeap(start)) return descendHeap(l, start, whole, indices);
  let [pointer, type] = [start, whole];
  for (const id of indices) {
    const index = l.index(id);
    const isBufferArray = pointer.extent.space === Space.Descriptors && type.element.opcode === Op.TypeStruct;
    if (isBufferArray) pointer = followDescriptor(l, pointer.indexed(index, DESCRIPTOR_BYTES), storage, type.element);
    else pointer = l.typeParts.step(pointer, type, index);
    type = type.part(index.literal);
  }
  return pointer;
}

const strideOf = ({ typeParts: { layouts } }: Lowering, pointer: Type, element: Type): number =>
  layouts.stride(pointer) ?? layouts.size(element);

/** An element may be negative, so the offset wraps. */
function moved(l: Lowering, pointer: Pointer, element: Id, stride: Value | number): Pointer {
  const { b } = l;
  const count = b.convert(signExtend(b, l.value(element), l.typeOf(element).width), Repr.I32);
  return new Pointer(pointer.extent, 0, [], pointer.matrix).indexed(
    b.add(offsetOf(l, pointer), b.mul(count, stride)),
    1,
  );
}

/** An untyped chain first names the type that it goes into. */
function chain(isUntyped: boolean, hasElement: boolean): Rule {
  return (l, { type, operands }) => {
    const [base, ...indices] = operands.slice(Number(isUntyped));
    const whole = isUntyped ? l.unit.types.get(operands[0]) : l.typeOf(base).element;
    const start = hasElement
      ? moved(l, l.pointer(base), indices.shift() as Id, strideOf(l, l.typeOf(base), whole))
      : l.pointer(base);
    return descend(l, start, whole, indices, type);
  };
}

function arrayLength(l: Lowering, result: Type, struct: Type, pointer: Pointer, member: number): Value {
  const { typeParts, b } = l;
  const array = typeParts.step(pointer, struct, b.i32(member));
  const stride = typeParts.stride(struct.members[member], false, array.matrix);
  return asResult(l, result, elementCount(l, array.extent, offsetOf(l, array), stride));
}

function areEqual(l: Lowering, ids: readonly Id[]): Value {
  const [x, y] = ids.map((id) => pointerWords(l, l.pointer(id)));
  return l.b.and(l.b.eq(x[0], y[0]), l.b.eq(x[1], y[1]));
}

const copySized: Rule = (l, { operands: [to, from, size] }) => {
  const { b } = l;
  const count = l.word(l.value(size));
  const end = b.openBlock();
  const top = b.openLoop([b.i32(0)]);
  const [i] = top.variables;
  b.exitIf(b.leU(count, i), end);
  writeNumber(l, l.pointer(to).indexed(i, 1), U8, readNumber(l, l.pointer(from).indexed(i, 1), U8));
  b.exit(top, [b.add(i, 1)]);
  b.close();
  b.closeBlock(end);
};

export const pointerRules = (): Rules => ({
  [Op.Load]: (l, { type, operands }) => {
    const pointer = l.pointer(operands[0]);
    checkHeapLoad(l, pointer, type);
    return read(l, pointer, type);
  },
  [Op.Store]: (l, { operands: [to, value] }) => {
    // A variable that stands for a constant table has its value already.
    if (l.pointer(to).extent.space !== Space.Constant) write(l, l.pointer(to), l.typeOf(value), l.get(value));
  },
  [Op.CopyMemory]: (l, { operands: [to, from] }) =>
    copy(l, l.pointer(to), l.pointer(from), l.typeOf(l.typeOf(to).opcode === Op.TypePointer ? to : from).element),
  [Op.CopyMemorySized]: copySized,
  [Op.AccessChain]: chain(false, false),
  [Op.InBoundsAccessChain]: chain(false, false),
  [Op.PtrAccessChain]: chain(false, true),
  [Op.InBoundsPtrAccessChain]: chain(false, true),
  [Op.UntypedAccessChainKHR]: chain(true, false),
  [Op.UntypedInBoundsAccessChainKHR]: chain(true, false),
  [Op.UntypedPtrAccessChainKHR]: chain(true, true),
  [Op.UntypedInBoundsPtrAccessChainKHR]: chain(true, true),
  [Op.RawAccessChainNV]: (l, { operands: [base, stride, index, offset] }) =>
    moved(l, moved(l, l.pointer(base), index, l.integer(stride)), offset, 1),
  [Op.BufferPointerEXT]: (l, { type, operands }) =>
    followDescriptor(l, l.pointer(operands[0]), type.storage, type.element),
  [Op.ArrayLength]: (l, { type, operands: [id, member] }) =>
    arrayLength(l, type, l.typeOf(id).element, l.pointer(id), member),
  [Op.UntypedArrayLengthKHR]: (l, { type, operands: [struct, id, member] }) =>
    arrayLength(l, type, l.unit.types.get(struct), l.pointer(id), member),
  [Op.PtrEqual]: (l, { operands }) => areEqual(l, operands),
  [Op.PtrNotEqual]: (l, { operands }) => l.b.not(areEqual(l, operands)),
  [Op.PtrDiff]: (l, { type, operands }) => {
    const [x, y] = operands.map((id) => pointerWords(l, l.pointer(id))[0]);
    const pointer = l.typeOf(operands[0]);
    return asResult(l, type, l.b.div(l.b.sub(x, y), strideOf(l, pointer, pointer.element)), true);
  },
  [Op.ConvertPtrToU]: (l, { type, operands }) => {
    const [offset, buffer] = pointerWords(l, l.pointer(operands[0]));
    return asResult(l, type, joinWords(l.b, offset, buffer));
  },
  [Op.ConvertUToPtr]: (l, { type, operands }) =>
    pointerFrom(l, type, splitWords(l.b, l.b.convert(l.value(operands[0]), Repr.I64, false))),
});
