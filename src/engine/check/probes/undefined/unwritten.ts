// Memory that is read before it is written: shared variables, and the locals that the optimiser left in memory. Each has
// a twin of the same layout, whose bytes start as zeros and become ones where the kernel stores.
import { isVariable } from '../../../../spirv/definitions.js';
import { StorageClass } from '../../../../spirv/generated/enums.js';
import type { Location } from '../../../ir/builder.js';
import { Repr, type Value } from '../../../ir/nodes.js';
import { allocateLocal, locationOf } from '../../../lower/access.js';
import type { Lowering } from '../../../lower/lowering.js';
import { type Extent, Pointer, Space } from '../../../lower/pointer.js';
import { initialiserOf } from '../../../lower/variables.js';
import type { NumberAccess } from '../../../lower/watcher.js';
import { ElementName } from '../access-paths.js';
import type { Probes } from '../probes.js';
import { isPoison, undefinedIf } from './tracking.js';

/** The start of the twin of all shared memory. */
const sharedTwin = ({ plan, shared }: Lowering): number => plan.zeroedInFrame(shared.size);

/** By the start of a local. Null if its first store gave it a value, so that it has no twin. */
const localTwins = (): Map<number, Pointer | null> => new Map();

const initialisedShared = ({ unit }: Lowering): unknown[] =>
  unit.globals.filter(
    (node) => isVariable(node.opcode) && node.operands[0] === StorageClass.Workgroup && initialiserOf(node),
  );

/** Where the twin of a shared variable starts, unless it needs none. */
export function sharedMarksOf(l: Lowering, { start, variable }: Extent): number | undefined {
  const initialised = l.memo(initialisedShared);
  if (variable ? initialised.includes(variable) : initialised.length > 0) return undefined;
  return start - l.shared.start + l.memo(sharedTwin);
}

function twinOf(p: Probes, { pointer, guard }: NumberAccess): Location | undefined {
  const { l } = p;
  const { extent, offset, terms } = pointer;
  const { space, start } = extent;
  const marks = space === Space.Shared ? sharedMarksOf(l, extent) : undefined;
  if (marks !== undefined)
    return p.ofRecords(locationOf(l, new Pointer({ ...extent, start: marks }, offset, terms), guard));
  const twin = space === Space.Local && l.memo(localTwins).get(start);
  return twin ? p.ofRecords(locationOf(l, new Pointer(twin.extent, offset, terms), guard)) : undefined;
}

/** Marks for up to eight bytes. */
const allWritten = ({ b }: Lowering, bytes: number): Value =>
  bytes === 8 ? b.bits(Repr.I64, -1, -1) : b.i32(2 ** (8 * bytes) - 1);

/** Gives the bits to store. Poison that goes into a local only marks its place as unwritten. */
export function noteWritten(p: Probes, access: NumberAccess, bits: Value): Value {
  const { l } = p;
  const { space, start, size, variable } = access.pointer.extent;
  const twins = l.memo(localTwins);
  const unsets = space === Space.Local && isPoison(bits);
  if (space === Space.Local && variable && !twins.has(start))
    twins.set(start, unsets ? allocateLocal(l, size / 4) : null);
  const twin = twinOf(p, access);
  if (!twin) return bits;
  l.b.store(twin, unsets ? l.b.i32(0) : allWritten(l, access.bytes), access.bytes);
  return unsets ? bits.args[0] : bits;
}

export function markUnwritten(p: Probes, access: NumberAccess, value: Value): Value {
  const { l } = p;
  const { b } = l;
  const { pointer, guard, bytes } = access;
  const twin = twinOf(p, access);
  if (!twin) return value;
  const written = allWritten(l, bytes);
  const isUnwritten = b.and(guard, b.ne(b.load(written.repr, twin, bytes), written));
  const { root: name } = new ElementName(l, pointer, false);
  const who = pointer.extent.space === Space.Shared ? 'no invocation has' : 'nothing has';
  const message = `this reads a part of '${name}' that ${who} set`;
  return undefinedIf(p, isUnwritten, value, { kind: 'uninitialised', spot: p.spot({ name }), message });
}
