// A heap holds only descriptors, each of `DESCRIPTOR_BYTES`. A shader's offsets and strides pick among them.
import { Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Holds, type Type } from '../../spirv/types.js';
import { DESCRIPTOR_BYTES, Table } from '../memory-map.js';
import type { Lowering } from './lowering.js';
import { type Pointer, Space } from './pointer.js';

export const isInHeap = ({ extent }: Pointer): boolean =>
  extent.space === Space.Descriptors && (extent.start === Table.Heap || extent.start === Table.SamplerHeap);

function strideIn(l: Lowering, array: Type): number {
  const stride = l.typeParts.layouts.stride(array) ?? DESCRIPTOR_BYTES;
  if (array.holds & Holds.Descriptor && stride % DESCRIPTOR_BYTES !== 0)
    l.refuse(`a heap array whose stride is ${stride}, since each of its descriptors takes ${DESCRIPTOR_BYTES} bytes`);
  return stride;
}

export function descendHeap(l: Lowering, start: Pointer, whole: Type, indices: readonly Id[]): Pointer {
  const { layouts } = l.typeParts;
  let [pointer, type] = [start, whole];
  for (const id of indices) {
    const index = l.index(id);
    pointer =
      type.opcode === Op.TypeStruct
        ? pointer.plus(layouts.offset(type, index.literal) ?? 0)
        : pointer.indexed(index, strideIn(l, type));
    type = type.part(index.literal);
  }
  return pointer;
}

export function checkHeapLoad(l: Lowering, pointer: Pointer, type: Type): void {
  if (isInHeap(pointer) && (type.opcode === Op.TypeStruct || !(type.holds & Holds.Descriptor)))
    l.refuse('a read of plain data from a descriptor heap');
}
