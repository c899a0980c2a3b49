// The resource heap holds only descriptors, each of `DESCRIPTOR_BYTES`. A shader's offsets and strides pick among them.
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Holds, type Type } from '../../spirv/types.js';
import { DESCRIPTOR_BYTES, Table } from '../memory-map.js';
import type { Lowering } from './lowering.js';
import { type Pointer, Space } from './pointer.js';

export const isInHeap = ({ extent }: Pointer): boolean =>
  extent.space === Space.Descriptors && extent.start === Table.Heap;

export function descendHeap(l: Lowering, start: Pointer, whole: Type, indices: readonly Id[]): Pointer {
  const { layouts } = l.anatomy;
  // An array of nothing but descriptors goes slot by slot, whatever room a device would need for each.
  const isPlain = whole.isArray && whole.holds & Holds.Descriptor && whole.element.opcode !== Op.TypeStruct;
  let [pointer, type] = [start, whole];
  for (const id of indices) {
    const index = l.index(id);
    pointer =
      type.opcode === Op.TypeStruct
        ? pointer.plus(layouts.offset(type, index.literal) ?? 0)
        : pointer.indexed(index, isPlain ? DESCRIPTOR_BYTES : (layouts.stride(type) ?? DESCRIPTOR_BYTES));
    type = type.part(index.literal);
  }
  return pointer;
}

export function checkHeapLoad(l: Lowering, pointer: Pointer, type: Type): void {
  if (isInHeap(pointer) && (type.opcode === Op.TypeStruct || !(type.holds & Holds.Descriptor)))
    l.refuse('a read of plain data from a descriptor heap');
}
