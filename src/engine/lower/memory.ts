// Reads, writes and copies values of any type.
import { type NumberFormat, NumberKind, U32 } from '../../base/numeric/formats.js';
import { Op, StorageClass } from '../../spirv/generated/enums.js';
import type { Type } from '../../spirv/types.js';
import { Repr, type Value } from '../ir/nodes.js';
import { joinWords, splitWords } from '../math/bits.js';
import { isNarrowFloat, reprOf } from '../math/floats.js';
import { allocateLocal, guardOf, loadAt, noteWrite, offsetOf, storeAt } from './access.js';
import type { Lowering } from './lowering.js';
import { type Data, Pointer, Space } from './pointer.js';
import { formatOf, MOST_UNROLLED } from './type-parts.js';

export function bytesIn({ isInWords }: Pointer, { width, kind }: NumberFormat): number {
  return width === 64 ? 8 : isInWords || kind === NumberKind.Bool ? 4 : width / 8;
}

const needsCoding = (pointer: Pointer, format: NumberFormat): boolean =>
  format.kind === NumberKind.Bool || (isNarrowFloat(format) && !pointer.isInWords);

export function readNumber(
  l: Lowering,
  pointer: Pointer,
  format: NumberFormat,
  guard = guardOf(l, pointer, bytesIn(pointer, format)),
): Value {
  const bytes = bytesIn(pointer, format);
  if (bytes === 8 && pointer.isInWords) {
    const [low, high] = [0, 4].map((offset) => loadAt(l, pointer.plus(offset), guard, Repr.I32, 4));
    return l.b.bitcast(joinWords(l.b, low, high), reprOf(format));
  }
  if (pointer.extent.isWidened) return loadAt(l, pointer, guard, Repr.F32, 4);
  if (needsCoding(pointer, format)) return l.floats.fromBits(format, loadAt(l, pointer, guard, Repr.I32, bytes));
  return loadAt(l, pointer, guard, reprOf(format), bytes);
}

export function writeNumber(
  l: Lowering,
  pointer: Pointer,
  format: NumberFormat,
  value: Value,
  guard = guardOf(l, pointer, bytesIn(pointer, format)),
): void {
  const { b } = l;
  const bytes = bytesIn(pointer, format);
  noteWrite(l, pointer);
  if (bytes === 8 && pointer.isInWords)
    for (const [i, word] of splitWords(b, value).entries()) storeAt(l, pointer.plus(4 * i), guard, word, 4);
  else if (pointer.extent.isWidened) storeAt(l, pointer, guard, value, 4);
  else storeAt(l, pointer, guard, needsCoding(pointer, format) ? l.floats.toBits(format, value) : value, bytes);
}

/** A pointer as a value: its offset, and a number for what it leads into. Both are zero for null. */
export function pointerWords(l: Lowering, pointer: Pointer): Value[] {
  const { b } = l;
  const { space, start, buffer } = pointer.extent;
  if (space === Space.Buffer) return [offsetOf(l, pointer), buffer as Value];
  if (space !== Space.Shared) l.refuse('a variable pointer to anything but a buffer or shared memory');
  return [b.add(offsetOf(l, pointer), start - l.shared.start), buffer ?? b.i32(1)];
}

export function pointerFrom(l: Lowering, { storage }: Type, [offset, buffer]: readonly Value[]): Pointer {
  if (storage === StorageClass.PhysicalStorageBuffer) l.plan.usesAddresses = true;
  const where =
    storage === StorageClass.Workgroup
      ? { space: Space.Shared, ...l.shared }
      : { space: Space.Buffer, start: 0, size: 0 };
  return new Pointer({ ...where, buffer }).indexed(offset, 1);
}

/** Visits the parts of a composite in memory. Those of a vector share one guard. */
function mapParts<Result>(
  l: Lowering,
  pointer: Pointer,
  type: Type,
  visit: (part: Pointer, type: Type, i: number, guard?: Value) => Result,
): Result[] {
  const { typeParts, b } = l;
  const parts = Array.from({ length: typeParts.count(type) }, (_, i) => typeParts.step(pointer, type, b.i32(i)));
  const isShort = type.isVector && parts.length <= 4;
  const guard = isShort ? guardOf(l, parts[parts.length - 1], bytesIn(pointer, formatOf(type))) : undefined;
  return parts.map((part, i) => visit(part, typeParts.part(type, i), i, guard));
}

export const allocateFor = (l: Lowering, type: Type): Pointer => allocateLocal(l, l.typeParts.words(type));

export function read(l: Lowering, pointer: Pointer, type: Type, guard?: Value): Data {
  if (type.isScalar) return readNumber(l, pointer, formatOf(type), guard);
  if (type.isPointer)
    return pointerFrom(
      l,
      type,
      [0, 4].map((offset) => readNumber(l, pointer.plus(offset), U32)),
    );
  if (!l.typeParts.isStored(type))
    return mapParts(l, pointer, type, (part, partType, _, shared) => read(l, part, partType, shared));
  if (pointer.extent.space === Space.Constant) return pointer;
  const slot = allocateFor(l, type);
  copy(l, slot, pointer, type);
  return slot;
}

export function write(l: Lowering, pointer: Pointer, type: Type, data: Data, guard?: Value): void {
  if (type.isScalar) writeNumber(l, pointer, formatOf(type), data as Value, guard);
  else if (type.isPointer)
    for (const [i, word] of pointerWords(l, data as Pointer).entries()) writeNumber(l, pointer.plus(4 * i), U32, word);
  else if (data instanceof Pointer) copy(l, pointer, data, type);
  else mapParts(l, pointer, type, (part, partType, i, shared) => write(l, part, partType, (data as Data[])[i], shared));
}

export function copy(l: Lowering, to: Pointer, from: Pointer, type: Type): void {
  const { typeParts, b } = l;
  if (!typeParts.isStored(type)) write(l, to, type, read(l, from, type));
  else if (to.isInWords && from.isInWords)
    b.repeat(
      typeParts.words(type),
      (i) => writeNumber(l, to.indexed(i, 4), U32, readNumber(l, from.indexed(i, 4), U32)),
      MOST_UNROLLED,
    );
  else {
    const copyPart = (i: Value): void =>
      copy(l, typeParts.step(to, type, i), typeParts.step(from, type, i), typeParts.part(type, i.literal));
    b.repeat(typeParts.count(type), copyPart, type.opcode === Op.TypeStruct ? type.count : 1);
  }
}
