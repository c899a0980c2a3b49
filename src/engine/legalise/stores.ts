// Stores and atomics. Usually every lane is active and in bounds, and a cold path sees to the other cases.
import { Code } from '../ir/codes.js';
import { Access, AtomicKind, isWide, Memory, Repr, type Value } from '../ir/nodes.js';
import { splitWords } from '../math/bits.js';
import { lanesInside, mayFail, noteStrays } from './guards.js';
import type { Legaliser } from './legaliser.js';
import type { MachineBuilder } from './machine.js';
import { LaneAddresses, transposed } from './quads.js';
import { isContiguous, placeIn, type Row } from './rows.js';

/** The lanes in which an access is made. */
function lanesOf(l: Legaliser, { args }: Value): Value {
  const { b, values } = l;
  const [inside, active] = [lanesInside(l, args[1]), values.held(args[args.length - 1])];
  return active === l.allLanes ? inside : inside === l.allLanes ? active : b.and(inside, active);
}

function isIrregular(l: Legaliser, accesses: readonly Value[]): Value {
  const { b, values } = l;
  const guards = accesses.map(({ args }) => args[1]);
  return b.or(b.ne(values.held(accesses[0].args.at(-1) as Value), l.allLanes), mayFail(l, guards));
}

function scatter(l: Legaliser, store: Value): void {
  const { b, values } = l;
  const { args, access } = store;
  const value = values.vector(args[2]);
  const parts = isWide(value.repr) ? splitWords(b, value) : [value];
  for (const [i, part] of parts.entries()) {
    const own = new Access(Math.min(access.bytes, 4), access.offset + 4 * i, access.memory);
    b.ordered(Code.Scatter, Repr.None, [values.exactVector(args[0]), b.splat(part), lanesOf(l, store)], own);
  }
}

function storeByLane(
  b: MachineBuilder,
  addresses: LaneAddresses,
  vector: Value,
  { bytes, offset, memory }: Access,
): void {
  // A word that is only passing through is better off as an integer.
  const bits = vector.repr === Repr.F32 ? b.asInteger(vector) : vector;
  for (let lane = 0; lane < b.lanes; lane++) {
    const access = new Access(bytes, offset + addresses.offsetFor(lane), memory);
    b.ordered(Code.Store, Repr.None, [addresses.scalarFor(lane), b.lane(bits, lane)], access);
  }
}

/** Quad `q` of the vector goes to the address of lane `4 * q + inQuad`. */
function storeQuads(b: MachineBuilder, addresses: LaneAddresses, vector: Value, inQuad: number, access: Access): void {
  for (let lane = inQuad; lane < b.lanes; lane += 4) {
    const own = new Access(access.bytes, access.offset + addresses.offsetFor(lane), access.memory);
    b.ordered(Code.StoreQuad, Repr.None, [addresses.scalarFor(lane), b.splat(vector)], own).index = lane >> 2;
  }
}

function storeOne(l: Legaliser, addresses: LaneAddresses, store: Value): void {
  const { b, values } = l;
  const { args, access } = store;
  const value = values.vector(args[2]);
  if (isContiguous(store) && !isWide(value.repr))
    b.ordered(Code.Store, Repr.None, [values.held(args[0]), value], access);
  else if (isContiguous(store, 4) && access.bytes === 4)
    storeQuads(b, addresses, value, 0, new Access(16, access.offset, access.memory));
  else storeByLane(b, addresses, value, access);
}

/** The stores that fill whole words go as rows of four, two or one. */
function storeRow(l: Legaliser, row: Row): void {
  const { b, values } = l;
  const addresses = new LaneAddresses(l, row[0].args[0]);
  const { offset, memory } = row[0].access;
  const last = row[row.length - 1];
  const wholeBytes = row.length === 1 ? 0 : (placeIn(row, last) + last.access.bytes) & -4;
  const words: Value[] = [];
  for (const store of row) {
    const place = placeIn(row, store);
    if (place >= wholeBytes) storeOne(l, addresses, store);
    else {
      const bits = b.shl(b.asInteger(values.vector(store.args[2])), 8 * (place % 4));
      words[place >> 2] = b.splat(place % 4 === 0 ? bits : b.or(words[place >> 2], bits));
    }
  }
  const [x, y] = words;
  for (let inQuad = 0; inQuad < 4 && words.length >= 2; inQuad++) {
    const vector = transposed(b, words.length === 4 ? words : [x, y, x, y], inQuad);
    storeQuads(b, addresses, vector, inQuad, new Access(words.length === 4 ? 16 : 8, offset, memory));
  }
  if (words.length % 2 === 1)
    storeByLane(b, addresses, words[words.length - 1], new Access(4, offset + wholeBytes - 4, memory));
}

/** The other lanes' words are written back as they were, which only the frame allows. */
function blendInto({ b, values }: Legaliser, { args: [address, , value, mask], access }: Value): void {
  const base = values.held(address);
  const old = b.loadVector(value.repr, base, access);
  const blended = b.select(b.conditionOf(values.held(mask)), values.vector(value), old);
  b.ordered(Code.Store, Repr.None, [base, blended], access);
}

/** A row is stored at its last member. */
export function emitStore(l: Legaliser, store: Value, row: Row = [store]): void {
  const { b, values } = l;
  const { args, access } = store;
  const [address, guard, value] = args;
  if (store !== row[row.length - 1]) return;
  const isUniform = args.every((arg) => values.isUniform(arg));
  const canBlend = guard.is(1) && access.memory === Memory.Frame && access.bytes === 4 && isContiguous(store);
  const irregularly = (): Value[] => {
    noteStrays(l, row);
    if (isUniform) return [];
    if (canBlend) blendInto(l, store);
    else for (const each of row) scatter(l, each);
    return [];
  };
  // With an address for each lane, the quick path would be the same moves as the scatter's, written out.
  const isScattered = b.machine.scattersQuickly && row.length === 1 && values.varies(address);
  if (isScattered) {
    irregularly();
    return;
  }
  b.either(isUniform ? b.not(values.held(guard)) : isIrregular(l, row), irregularly, () => {
    if (isUniform) b.ordered(Code.Store, Repr.None, [values.held(address), values.held(value)], access);
    else storeRow(l, row);
    return [];
  });
}

const OPERATIONS: Readonly<Partial<Record<AtomicKind, Code>>> = {
  [AtomicKind.Add]: Code.Add,
  [AtomicKind.And]: Code.And,
  [AtomicKind.Or]: Code.Or,
  [AtomicKind.Xor]: Code.Xor,
};

/** A workgroup stays on one thread, so an atomic on its own memory is a load and a store. */
function plainAtomic(b: MachineBuilder, { bytes, atomic }: Access, [address, value, expected]: Value[]): Value {
  const access = new Access(bytes, 0, Memory.Frame);
  const old = b.ordered(Code.Load, value.repr, [address], access);
  if (atomic === AtomicKind.Load) return old;
  const code = OPERATIONS[atomic];
  const swapped = atomic === AtomicKind.CompareExchange ? b.select(b.eq(old, expected), value, old) : value;
  b.ordered(Code.Store, Repr.None, [address, code === undefined ? swapped : b.binary(code, old, value)], access);
  return old;
}

export function emitAtomic(l: Legaliser, atomic: Value): void {
  const { b, values } = l;
  const { args, access, repr } = atomic;
  const isPlain = access.memory === Memory.Frame;
  const operandsIn = (lane: number, addresses: Value): Value[] => [
    b.lane(addresses, lane),
    values.lane(args[2], lane),
    values.lane(args[3], lane),
  ];
  // A plain one of an idle lane goes to the spare bytes at the frame's start, which needs no branch.
  const choose = (): Value[] => {
    noteStrays(l, [atomic]);
    const lanes = lanesOf(l, atomic);
    return [isPlain ? b.splat(b.select(b.conditionOf(lanes), values.vector(args[0]), l.frame)) : lanes];
  };
  const [chosen] = b.either(isIrregular(l, [atomic]), choose, () => [isPlain ? values.vector(args[0]) : l.allLanes]);
  const inLane = (lane: number): Value => {
    if (isPlain) return plainAtomic(b, access, operandsIn(lane, chosen));
    const old = b.variable(repr, false);
    b.set(old, b.bits(repr, 0));
    b.when(b.ne(b.and(chosen, 1 << lane), 0), () =>
      b.set(old, b.ordered(Code.Atomic, repr, operandsIn(lane, values.vector(args[0])), access)),
    );
    return old;
  };
  values.define(atomic, b.eachLane(inLane));
}
