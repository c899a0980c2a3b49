// A load never branches on which lanes are active. Lanes whose guard fails read zeros, or are cleared afterwards.

import { isWide, Repr, type Value } from '../ir/nodes.js';
import { ZEROS_ADDRESS } from '../memory-map.js';
import { Wasm } from '../targets/wasm/encoder/opcodes.js';
import { readsWindow } from '../vectorise/predicate.js';
import { scalarLoad } from './instructions.js';
import type { Registers } from './registers.js';

/** Loads four lanes, each from the address and at the offset that `push` gives. */
function gather(r: Registers, load: Value, part: number, push: (lane: number) => number): void {
  const { out } = r;
  const { bytes } = load;
  const local = r.localOf(load, part);
  for (let lane = 0; lane < 4; lane++) {
    const offset = push(4 * part + lane);
    if (lane === 0 && bytes === 4) out.access(Wasm.V128Load32Zero, offset);
    else {
      if (lane === 0) r.splat(0);
      else out.get(local);
      out.access(Wasm.V128Load8Lane + Math.log2(bytes), offset).byte((4 * lane) / bytes);
    }
    out.set(local);
  }
}

function loadWindow(r: Registers, load: Value): void {
  const { out, spareScalar } = r;
  const { bytes, literal } = load;
  const [address, mask] = load.args;
  const { stride } = address;
  // An offset cannot be negative, so the base is the lowest lane.
  const lowest = stride < 0 ? r.lanes - 1 : 0;
  r.lane(address, lowest);
  if (mask) {
    out.i32(ZEROS_ADDRESS);
    r.scalar(mask).op(Wasm.Select);
  }
  out.set(spareScalar);
  const push = (lane: number): number => {
    out.get(spareScalar);
    return literal + stride * (lane - lowest);
  };
  for (let part = 0; part < r.vectors; part++) {
    if (stride !== bytes) {
      gather(r, load, part, push);
      continue;
    }
    out.access(bytes === 4 ? Wasm.V128Load : bytes === 2 ? Wasm.V128Load16x4U : Wasm.V128Load32Zero, push(4 * part));
    if (bytes === 1) out.op(Wasm.I16x8ExtendLowI8x16U).op(Wasm.I32x4ExtendLowI16x8U);
    r.define(load, part);
  }
  if (!mask) return;
  r.ifFull(mask, false);
  for (let part = 0; part < r.vectors; part++) {
    r.vector(load, part);
    r.expand(mask, part).op(Wasm.V128And);
    r.define(load, part);
  }
  out.op(Wasm.End);
}

function loadScattered(r: Registers, load: Value): void {
  const { out, spareVector } = r;
  const [address, guard] = load.args;
  for (let part = 0; part < r.vectors; part++) {
    r.vector(address, part);
    if (guard) {
      r.splat(ZEROS_ADDRESS);
      r.vector(guard, part).op(Wasm.V128Bitselect);
    }
    out.set(spareVector);
    gather(r, load, part, (lane) => {
      out
        .get(spareVector)
        .op(Wasm.I32x4ExtractLane)
        .byte(lane & 3);
      return load.literal;
    });
  }
}

function loadLane(
  r: Registers,
  { repr, bytes, literal, args: [address, guard] }: Value,
  lane: number,
  code = scalarLoad(repr, bytes),
): void {
  r.lane(address, lane);
  if (guard) {
    r.out.i32(ZEROS_ADDRESS);
    (guard.repr === Repr.Bool ? r.lane(guard, lane) : r.hasLane(guard, lane)).op(Wasm.Select);
  }
  r.out.access(code, literal);
}

function loadEverywhere(r: Registers, load: Value): void {
  loadLane(r, load, 0, Wasm.V128Load32Splat);
  for (let part = 1; part < r.vectors; part++) r.out.tee(r.localOf(load, part));
  r.define(load);
}

export function encodeLoad(r: Registers, load: Value): void {
  if (!r.varies(load)) {
    loadLane(r, load, 0);
    r.define(load);
  } else if (isWide(load.repr)) r.defineByLane(load, (lane) => loadLane(r, load, lane));
  else if (load.repr === Repr.F32 && load.args.every((arg) => r.isUniform(arg))) loadEverywhere(r, load);
  else if (readsWindow(load.args[0], r.lanes)) loadWindow(r, load);
  else loadScattered(r, load);
}

export function encodeRowLoad(r: Registers, load: Value): void {
  const [address] = load.args;
  const isAhead = address.stride > 0 && readsWindow(address, r.lanes);
  for (let part = 0; part < r.vectors; part++) {
    const lane = 4 * part + load.high;
    r.lane(address, isAhead ? 0 : lane).access(Wasm.V128Load, load.literal + (isAhead ? address.stride * lane : 0));
    r.define(load, part);
  }
}
