// From a pointer to an address, with the guard that keeps an access inside its buffer or variable.
import { StorageClass } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Location } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { Memory, Repr, type Value } from '../ir/nodes.js';
import { Entry, Table, ZEROS_ADDRESS } from '../memory-map.js';
import { Robust } from '../robustness.js';
import type { Lowering } from './lowering.js';
import { type Extent, Pointer, Space } from './pointer.js';
import { tableWord } from './workgroup.js';

/** No buffer and no variable is this large. */
const BEYOND = 2 ** 31;

/**
 * The invocations' own words are interleaved in blocks of `localWidth` invocations, so that the same word of a group of
 * lanes is one vector. This is the distance from one word of an invocation to its next.
 */
export const localPitch = ({ localWidth }: Lowering): number => 4 * localWidth;

/** The address of the first word of the block that starts with this invocation. */
export function localBlock({ b, localWidth }: Lowering, first: Value): Value {
  const start = b.add(b.frame, tableWord(b, Table.Locals));
  return localWidth === b.grid.padded ? start : b.add(start, b.mul(first, tableWord(b, Table.Locals + 4)));
}

function localBase(l: Lowering): Value {
  const { b, localWidth } = l;
  const { lanes, padded } = b.grid;
  if (localWidth === padded) return b.add(localBlock(l, b.i32(0)), b.mul(b.invocation, 4));
  const first = localWidth === lanes ? b.and(b.invocation, -lanes) : b.subgroupStart;
  return b.add(localBlock(l, first), b.mul(b.and(b.invocation, localWidth - 1), 4));
}

/** A variable starts as zeros, so that no result depends on what ran before. */
export function allocateLocal(l: Lowering, words: number, variable?: Node): Pointer {
  const { b } = l;
  const start = l.plan.inLocals(words, b.grid.padded) * localPitch(l);
  const pointer = new Pointer({ space: Space.Local, start, size: 4 * words, variable });
  if (variable) b.repeat(words, (i) => b.store(locationOf(l, pointer.indexed(i, 4), b.bool(true)), b.i32(0)), 8);
  return pointer;
}

/** A word of a buffer's entry, or zero for a number that no buffer has. */
export function entryWord(l: Lowering, buffer: Value, field: Entry): Value {
  const { b } = l;
  const address = b.add(b.add(tableWord(b, Table.Entries), b.mul(buffer, Entry.Bytes)), field);
  const guard = b.ltU(buffer, b.divU(tableWord(b, Table.Entries + 4), Entry.Bytes));
  return b.loadFixed(Repr.I32, { ...b.at(address), guard });
}

/** The address of a tensor's shape or of an image's record. Without one, it is that of zeros. */
export const recordOf = (l: Lowering, buffer: Value): Value =>
  l.b.maxU(entryWord(l, buffer, Entry.Shape), ZEROS_ADDRESS);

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
    case Space.Local: return b.add(localBase(l), start);
    default: return b.add(b.table, start);
  }
}

/** The bytes from the start of its extent, which wrap as an address does. */
export function offsetOf({ b }: Lowering, { offset, terms }: Pointer, scale = 1): Value {
  return terms.reduce((sum, [index, stride]) => b.add(sum, b.mul(index, stride * scale)), b.i32(offset * scale));
}

/** The length of a runtime array. */
export function elementCount(l: Lowering, extent: Extent, start: Value, stride: number): Value {
  const { b } = l;
  return b.divU(b.sub(b.maxU(sizeOf(l, extent), start), start), stride);
}

/** An index that is clamped to its own runtime array is inside unless that is empty, which is the same for all lanes. */
function guardOfClamped(
  l: Lowering,
  { offset, terms: [[index, stride]], extent }: Pointer,
  end: number,
): Value | undefined {
  const { b } = l;
  const start = offset - (offset % stride);
  if (index.code !== Code.MinU || end > start + stride || !isRobustAccess(l, extent)) return undefined;
  // What comes out of a loop is set only in the lanes that ran it, and idle lanes load too.
  if (index.loop && !index.loop.isOpen) return undefined;
  const count = elementCount(l, extent, b.i32(start), stride);
  return index.args[1] === b.sub(count, 1) ? b.ne(count, 0) : undefined;
}

export function guardOf(l: Lowering, pointer: Pointer, bytes: number): Value {
  const { b } = l;
  const { offset, terms, extent } = pointer;
  if (extent.texel) return extent.texel.isInside;
  const end = offset + bytes;
  if (end >= BEYOND) return b.bool(false);
  const size = sizeOf(l, extent);
  if (terms.length === 0) return b.leU(end, size);
  const limitFor = (stride: number): Value => b.select(b.leU(end, size), b.add(b.divU(b.sub(size, end), stride), 1), 0);
  if (terms.length === 1) return guardOfClamped(l, pointer, end) ?? b.ltU(terms[0][0], limitFor(terms[0][1]));
  const isInside = b.ltU(offsetOf(l, new Pointer(extent, 0, terms)), limitFor(1));
  return terms.reduce((all, [index, stride]) => b.and(all, b.ltU(index, Math.ceil(BEYOND / stride))), isInside);
}

/**
 * Whether all the lines of a matrix lie inside the extent, so that its elements need no guards. Each has `bytes`, and
 * starts `stride` units after the last.
 */
export function areLinesInside(
  l: Lowering,
  first: Pointer,
  lines: number,
  bytes: number,
  stride: Value,
  unit: number,
): Value {
  if (l.watcher?.needsEachNumber) return l.b.bool(false);
  return l.b.and(guardOf(l, first, bytes), guardOf(l, first.indexed(stride, (lines - 1) * unit), bytes));
}

/** Robust access covers a descriptor's buffer, but not addresses, nor the instructions on vectors and tensors. */
export function isRobustAccess({ robustness, node }: Lowering, { space, variable, texel, isFixed }: Extent): boolean {
  if (robustness === Robust.None || space !== Space.Buffer || !(variable ?? texel)) return false;
  const instruction = opcodeName(node?.opcode ?? 0);
  if (/Vector\w+NV$|Tensor/.test(instruction)) return false;
  const isUniform = isFixed && variable?.operands[0] === StorageClass.Uniform;
  const resource = texel?.coveredBy ?? (isUniform ? Robust.UniformBuffers : Robust.StorageBuffers);
  const needed = instruction.startsWith('OpCooperativeMatrix') ? resource | Robust.Matrices : resource;
  return (robustness & needed) === needed;
}

function memoryOf(l: Lowering, extent: Extent): Memory {
  const { space } = extent;
  if (space === Space.Local || space === Space.Shared) return Memory.Frame;
  const isForgiven = isRobustAccess(l, extent) || extent.texel?.isDropped;
  return space === Space.Buffer && !isForgiven ? Memory.Watched : Memory.Common;
}

export function locationOf(l: Lowering, pointer: Pointer, guard: Value): Location {
  const { extent } = pointer;
  const scale = extent.space === Space.Local ? localPitch(l) / 4 : extent.isWidened ? 2 : 1;
  return { address: l.b.add(baseOf(l, extent), offsetOf(l, pointer, scale)), guard, memory: memoryOf(l, extent) };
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
  const location = locationOf(l, pointer, guard);
  const canChange = space === Space.Buffer ? !isFixed : location.memory === Memory.Frame;
  const value = canChange ? b.load(repr, location, bytes) : b.loadFixed(repr, location, bytes);
  const loaded = l.watcher?.loaded({ pointer, guard, bytes }, value) ?? value;
  if (space === Space.Descriptors) l.descriptorSources.set(loaded, pointer);
  return loaded;
}

export function storeAt(l: Lowering, pointer: Pointer, guard: Value, bits: Value, bytes: number): void {
  const stored = l.watcher?.storing({ pointer, guard, bytes }, bits) ?? bits;
  l.b.store(locationOf(l, pointer, guard), stored, bytes);
}

/** Tells the host which bindings to copy back. */
export function noteWrite({ plan }: Lowering, { extent: { space, variable } }: Pointer): void {
  if (space !== Space.Buffer) return;
  const slot = plan.slots.find((candidate) => candidate.variable === variable?.result);
  if (slot) slot.isWritten = true;
  else plan.writesAnywhere = true;
}
