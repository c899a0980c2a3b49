// From a pointer to an address, with the guard that keeps an access inside its buffer or variable.
import type { Access } from '../ir/builder.js';
import { Code, Repr, type Value } from '../ir/nodes.js';
import { Entry, Table } from '../memory-map.js';
import type { Lowering } from './lowering.js';
import { type Extent, Pointer, Space } from './pointer.js';
import { tableWord } from './workgroup.js';

/** No buffer and no variable is this large. */
const BEYOND = 2 ** 31;
const CACHE_LINE = 64;

/** From one word of an invocation to its next. A power of two would put them all in a few sets of the cache. */
export function localPitch({ b }: Lowering): number {
  const bytes = 4 * b.grid.padded;
  return bytes % (4 * CACHE_LINE) === 0 ? bytes + CACHE_LINE : bytes;
}

export function allocateLocal(l: Lowering, words: number, more: Partial<Extent> = {}): Pointer {
  const start = l.plan.inFrame(words * localPitch(l), more.variable !== undefined);
  return new Pointer({ space: Space.Local, start, size: 4 * words, ...more });
}

/** A word of a buffer's entry, or zero for a number that no buffer has. */
export function entryWord(l: Lowering, buffer: Value, field: Entry): Value {
  const { b } = l;
  const address = b.add(b.add(tableWord(b, Table.Entries), b.mul(buffer, Entry.Bytes)), field);
  const guard = b.ltU(buffer, b.divU(tableWord(b, Table.Entries + 4), Entry.Bytes));
  return b.loadFixed(Repr.I32, { address, guard, isPrivate: false });
}

export function sizeOf(l: Lowering, { space, start, size, buffer }: Extent): Value {
  if (space === Space.Buffer) return entryWord(l, buffer as Value, Entry.Size);
  return space === Space.Descriptors ? tableWord(l.b, start + 4) : l.b.i32(size);
}

function baseOf(l: Lowering, { space, start, buffer }: Extent): Value {
  const { b } = l;
  // biome-ignore format: a table
  switch (space) {
    case Space.Buffer: return entryWord(l, buffer as Value, Entry.Address);
    case Space.Descriptors: return tableWord(b, start);
    case Space.Shared: return b.add(b.frame, start);
    case Space.Local: return b.add(b.add(b.frame, b.mul(b.invocation, 4)), start);
    default: return b.add(b.table, start);
  }
}

/** The bytes from the start of its extent, which wrap as an address does. */
export function offsetOf({ b }: Lowering, { offset, terms }: Pointer, scale = 1): Value {
  return terms.reduce((sum, [index, stride]) => b.add(sum, b.mul(index, stride * scale)), b.i32(offset * scale));
}

export function guardOf(l: Lowering, pointer: Pointer, bytes: number): Value {
  const { b } = l;
  const { offset, terms, extent } = pointer;
  const end = offset + bytes;
  if (end >= BEYOND) return b.bool(false);
  const size = sizeOf(l, extent);
  if (terms.length === 0) return b.leU(end, size);
  const limitFor = (stride: number): Value => b.select(b.leU(end, size), b.add(b.divU(b.sub(size, end), stride), 1), 0);
  if (terms.length === 1) return b.ltU(terms[0][0], limitFor(terms[0][1]));
  const isInside = b.ltU(offsetOf(l, new Pointer(extent, 0, terms)), limitFor(1));
  return terms.reduce((all, [index, stride]) => b.and(all, b.ltU(index, Math.ceil(BEYOND / stride))), isInside);
}

export function accessAt(l: Lowering, pointer: Pointer, guard: Value): Access {
  const { extent } = pointer;
  const { space } = extent;
  const offset = offsetOf(l, pointer, space === Space.Local ? localPitch(l) / 4 : 1);
  return {
    address: l.b.add(baseOf(l, extent), offset),
    guard,
    isPrivate: space === Space.Local || space === Space.Shared,
  };
}

export function loadAt(l: Lowering, pointer: Pointer, guard: Value, repr: Repr, bytes: number): Value {
  const { b } = l;
  const { space, isFixed, values } = pointer.extent;
  if (values) {
    const offset = offsetOf(l, pointer);
    return b.bitcast(
      values.reduce((found, value, i) => b.select(b.binary(Code.Eq, offset, 4 * i), value, found), b.i32(0)),
      repr,
    );
  }
  if (space === Space.Push) l.plan.push?.offsetsRead.add(pointer.offset);
  const access = accessAt(l, pointer, guard);
  const canChange = space === Space.Buffer ? !isFixed : access.isPrivate;
  const value = canChange ? b.load(repr, access, bytes) : b.loadFixed(repr, access, bytes);
  l.watcher?.loaded({ pointer, guard, bytes }, value);
  return value;
}

export function storeAt(l: Lowering, pointer: Pointer, guard: Value, bits: Value, bytes: number): void {
  l.watcher?.storing({ pointer, guard, bytes }, bits);
  l.b.store(accessAt(l, pointer, guard), bits, bytes);
}

/** Tells the host which bindings to copy back. */
export function noteWrite({ plan }: Lowering, { extent: { space, variable } }: Pointer): void {
  if (space !== Space.Buffer) return;
  const slot = plan.slots.find((candidate) => candidate.variable === variable?.result);
  if (slot) slot.isWritten = true;
  else plan.writesAnywhere = true;
}
