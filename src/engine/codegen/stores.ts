// Stores, atomics and reports. A lane that is not in the mask writes to the start of the frame, which needs no branch.

import { AtomicKind, Code, isWide, Parameter, type Value } from '../ir/nodes.js';
import { Mailbox } from '../memory-map.js';
import { NO_RESULT, Wasm } from '../targets/wasm/encoder/opcodes.js';
import { Callee, scalarInstruction, scalarLoad, scalarStore, scalarType } from './instructions.js';
import type { Registers } from './registers.js';

function pushAddress(r: Registers, address: Value, offset: number, mask: Value | undefined, lane: number): void {
  r.lane(address, lane);
  if (offset !== 0) r.out.i32(offset).op(Wasm.I32Add);
  if (!mask) return;
  r.out.get(Parameter.Frame);
  r.hasLane(mask, lane).op(Wasm.Select);
}

function scatter(r: Registers, { bytes, literal, args: [address, value] }: Value, mask: Value | undefined): void {
  const { out, spareVector } = r;
  if (isWide(value.repr)) {
    for (let lane = 0; lane < r.lanes; lane++) {
      pushAddress(r, address, literal, mask, lane);
      r.lane(value, lane).access(scalarStore(value.repr, bytes), 0);
    }
    return;
  }
  for (let part = 0; part < r.vectors; part++) {
    r.vector(address, part);
    if (literal !== 0) out.i32(literal).op(Wasm.I32x4Splat).op(Wasm.I32x4Add);
    if (mask) {
      out.get(Parameter.Frame).op(Wasm.I32x4Splat);
      r.expand(mask, part).op(Wasm.V128Bitselect);
    }
    out.set(spareVector);
    for (let lane = 0; lane < 4; lane++) {
      out.get(spareVector).op(Wasm.I32x4ExtractLane).byte(lane);
      r.vector(value, part)
        .access(Wasm.V128Store8Lane + Math.log2(bytes), 0)
        .byte((4 * lane) / bytes);
    }
  }
}

/** With a mask, the other lanes' words are written back as they were, which only the frame allows. */
function storeWords(r: Registers, { literal, args: [address, value] }: Value, mask?: Value): void {
  for (let part = 0; part < r.vectors; part++) {
    const offset = literal + 16 * part;
    r.scalar(address);
    r.vector(value, part);
    if (mask) {
      r.scalar(address).access(Wasm.V128Load, offset);
      r.expand(mask, part).op(Wasm.V128Bitselect);
    }
    r.out.access(Wasm.V128Store, offset);
  }
}

function storePacked(r: Registers, { bytes, literal, args: [address, value] }: Value): void {
  const { out, spareVector } = r;
  r.scalar(address);
  r.vector(value, 0);
  r.vector(value, r.vectors - 1).op(Wasm.I16x8NarrowI32x4U);
  if (bytes === 1) out.tee(spareVector).get(spareVector).op(Wasm.I8x16NarrowI16x8U);
  const total = bytes * r.lanes;
  if (total === 16) out.access(Wasm.V128Store, literal);
  else out.access(total === 8 ? Wasm.V128Store64Lane : Wasm.V128Store32Lane, literal).byte(0);
}

export function encodeStore(r: Registers, store: Value): void {
  const { out } = r;
  const { bytes, literal } = store;
  const [address, value, mask] = store.args;
  if (r.isUniform(address) && r.isUniform(value)) {
    if (mask) r.scalar(mask).op(Wasm.If).byte(NO_RESULT);
    r.scalar(address);
    r.scalar(value).access(scalarStore(value.repr, bytes), literal);
  } else if (address.stride === bytes && bytes <= 4) {
    if (mask) r.ifFull(mask);
    if (bytes === 4) storeWords(r, store);
    else storePacked(r, store);
    if (!mask) return;
    out.op(Wasm.Else);
    r.scalar(mask).op(Wasm.If).byte(NO_RESULT);
    if (store.isPrivate && bytes === 4) storeWords(r, store, mask);
    else scatter(r, store, mask);
    out.op(Wasm.End);
  } else {
    scatter(r, store, mask);
    return;
  }
  if (mask) out.op(Wasm.End);
}

// biome-ignore format: a table
const ATOMICS: Readonly<Record<AtomicKind, readonly [shared: Wasm, plain: Code]>> = {
  [AtomicKind.Load]: [Wasm.AtomicLoad, Code.Load],
  [AtomicKind.Add]: [Wasm.AtomicAdd, Code.Add],
  [AtomicKind.And]: [Wasm.AtomicAnd, Code.And],
  [AtomicKind.Or]: [Wasm.AtomicOr, Code.Or],
  [AtomicKind.Xor]: [Wasm.AtomicXor, Code.Xor],
  [AtomicKind.Exchange]: [Wasm.AtomicExchange, Code.Copy],
  [AtomicKind.CompareExchange]: [Wasm.AtomicCompareExchange, Code.Select],
};

function sharedAtomic(
  r: Registers,
  { literal, repr, bytes, args: [address, value, expected, mask] }: Value,
  lane: number,
): void {
  const kind: AtomicKind = literal;
  if (mask) r.hasLane(mask, lane).op(Wasm.If).byte(scalarType(repr));
  r.lane(address, lane);
  if (kind === AtomicKind.CompareExchange) r.lane(expected, lane);
  if (kind !== AtomicKind.Load) r.lane(value, lane);
  r.out.access(ATOMICS[kind][0] + [4, 8, 1, 2].indexOf(bytes), 0, Math.log2(bytes));
  if (!mask) return;
  r.out.op(Wasm.Else);
  r.lane(value, lane).op(Wasm.End);
}

/** A workgroup stays on one thread, so an atomic on its own memory is a load and a store. */
function plainAtomic(r: Registers, atomic: Value, mask: Value | undefined, lane: number): void {
  const { out, spareScalar } = r;
  const {
    repr,
    bytes,
    args: [address, value, expected],
  } = atomic;
  const [, code] = ATOMICS[atomic.literal as AtomicKind];
  const old = r.spare(scalarType(repr));
  pushAddress(r, address, 0, mask, lane);
  out.tee(spareScalar).access(scalarLoad(repr, bytes), 0);
  if (code === Code.Load) return;
  out.tee(old).get(spareScalar);
  r.lane(value, lane);
  if (code === Code.Select) {
    out.get(old).get(old);
    r.lane(expected, lane)
      .op(scalarInstruction(Code.Eq, repr) as Wasm)
      .op(Wasm.Select);
  } else if (code !== Code.Copy) out.get(old).op(scalarInstruction(code, repr) as Wasm);
  out.access(scalarStore(repr, bytes), 0);
}

export function encodeReport(r: Registers, { literal, args }: Value, mailbox: number): void {
  const { out } = r;
  const mask = args[args.length - 1];
  r.scalar(mask).op(Wasm.If).byte(NO_RESULT);
  for (let row = 0; row < args.length - 1; row++) {
    for (let part = 0; part < Math.max(r.vectors, 1); part++) {
      out.get(Parameter.Frame);
      const offset = mailbox + row * Mailbox.RowBytes + 16 * part;
      if (r.vectors === 0) r.scalar(args[row]).access(Wasm.I32Store, offset);
      else r.vector(args[row], part).access(Wasm.V128Store, offset);
    }
  }
  out.i32(literal).get(r.firstLane);
  r.scalar(mask).op(Wasm.Call).byte(Callee.Report).op(Wasm.End);
}

export function encodeAtomic(r: Registers, atomic: Value): void {
  const mask = atomic.args[3];
  if (!atomic.isPrivate) {
    r.defineByLane(atomic, (lane) => sharedAtomic(r, atomic, lane));
    return;
  }
  if (mask) r.ifFull(mask);
  r.defineByLane(atomic, (lane) => plainAtomic(r, atomic, undefined, lane));
  if (!mask) return;
  r.out.op(Wasm.Else);
  r.defineByLane(atomic, (lane) => plainAtomic(r, atomic, mask, lane));
  r.out.op(Wasm.End);
}
