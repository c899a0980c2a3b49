// Encodes loads, stores and atomics. A lane that must not be touched reads zeros, or writes to the frame's start.
import { Code } from '../../ir/codes.js';
import { AtomicKind, Parameter, type Value } from '../../ir/nodes.js';
import { ZEROS_ADDRESS } from '../../memory-map.js';
import { Wasm } from './encoder/opcodes.js';
import { scalarLoad, scalarStore } from './instructions.js';
import type { Locals } from './locals.js';

function loadQuad(locals: Locals, { args, access: { bytes }, pattern }: Value, quad: number): void {
  const code = bytes === 4 ? Wasm.V128Load : bytes === 2 ? Wasm.V128Load16x4U : Wasm.V128Load32Zero;
  locals.get(args[quad]).access(code, (pattern as number[])[quad]);
  if (bytes === 1) locals.out.op(Wasm.I16x8ExtendLowI8x16U).op(Wasm.I32x4ExtendLowI16x8U);
}

function gatherQuad(locals: Locals, { args: [address, guard], access }: Value, quad: number): void {
  const { out, spareVector } = locals;
  locals.get(address, quad);
  locals.splat(ZEROS_ADDRESS);
  locals.get(guard, quad).op(Wasm.V128Bitselect).set(spareVector);
  // The addresses lie under each other on the stack, with the first lane's on top.
  for (const lane of [3, 2, 1, 0]) out.get(spareVector).op(Wasm.I32x4ExtractLane).byte(lane);
  out.access(Wasm.V128Load32Zero, access.offset);
  for (const lane of [1, 2, 3]) out.access(Wasm.V128Load32Lane, access.offset).byte(lane);
}

export function encodeLoad(locals: Locals, load: Value): void {
  const { code, repr, args, access, pattern } = load;
  for (let quad = 0; quad < locals.partsOf(load); quad++) {
    const isRepeat =
      quad > 0 && (code === Code.LoadSplat || (args[quad] === args[0] && pattern?.[quad] === pattern?.[0]));
    if (code === Code.Gather) gatherQuad(locals, load, quad);
    else if (isRepeat) locals.get(load);
    else if (code === Code.LoadQuads) loadQuad(locals, load, quad);
    else
      locals.get(args[0]).access(load.isVector ? Wasm.V128Load32Splat : scalarLoad(repr, access.bytes), access.offset);
    locals.define(load, quad);
  }
}

function storeNarrow(locals: Locals, { args: [address, value], access: { bytes, offset } }: Value): void {
  const { out, spareVector, quads } = locals;
  locals.get(address);
  locals.get(value, 0);
  locals.get(value, quads - 1).op(Wasm.I16x8NarrowI32x4U);
  if (bytes === 1) out.tee(spareVector).get(spareVector).op(Wasm.I8x16NarrowI16x8U);
  storeLowest(locals, 4 * quads * bytes, offset);
}

function storeLowest({ out }: Locals, bytes: number, offset: number): void {
  if (bytes === 16) out.access(Wasm.V128Store, offset);
  else out.access(bytes === 8 ? Wasm.V128Store64Lane : Wasm.V128Store32Lane, offset).byte(0);
}

function scatter(locals: Locals, { args: [address, value, mask], access: { bytes, offset } }: Value): void {
  const { out, spareVector } = locals;
  for (let quad = 0; quad < locals.quads; quad++) {
    locals.get(address, quad).i32(offset).op(Wasm.I32x4Splat).op(Wasm.I32x4Add);
    out.get(Parameter.Frame).op(Wasm.I32x4Splat);
    locals.expand(mask, quad).op(Wasm.V128Bitselect).set(spareVector);
    for (let lane = 0; lane < 4; lane++) {
      out.get(spareVector).op(Wasm.I32x4ExtractLane).byte(lane);
      locals.get(value, quad).access(Wasm.V128Store8Lane + Math.log2(bytes), 0);
      out.byte((4 * lane) / bytes);
    }
  }
}

export function encodeStore(locals: Locals, store: Value): void {
  const { code, args, access, index } = store;
  const [address, value] = args;
  const { bytes, offset } = access;
  if (code === Code.Scatter) scatter(locals, store);
  else if (code === Code.StoreQuad) {
    locals.get(address);
    locals.get(value, index);
    storeLowest(locals, bytes, offset);
  } else if (value.isVector && bytes < 4) storeNarrow(locals, store);
  else
    for (let quad = 0; quad < locals.partsOf(value); quad++) {
      locals.get(address);
      locals
        .get(value, quad)
        .access(value.isVector ? Wasm.V128Store : scalarStore(value.repr, bytes), offset + 16 * quad);
    }
}

const ATOMICS: Readonly<Record<number, Wasm>> = {
  [AtomicKind.Load]: Wasm.AtomicLoad,
  [AtomicKind.Add]: Wasm.AtomicAdd,
  [AtomicKind.And]: Wasm.AtomicAnd,
  [AtomicKind.Or]: Wasm.AtomicOr,
  [AtomicKind.Xor]: Wasm.AtomicXor,
  [AtomicKind.Exchange]: Wasm.AtomicExchange,
  [AtomicKind.CompareExchange]: Wasm.AtomicCompareExchange,
};

export function encodeAtomic(locals: Locals, value: Value): void {
  const [address, operand, expected] = value.args;
  const { atomic, bytes } = value.access;
  locals.get(address);
  if (atomic === AtomicKind.CompareExchange) locals.get(expected);
  if (atomic !== AtomicKind.Load) locals.get(operand);
  locals.out.access(ATOMICS[atomic] + [4, 8, 1, 2].indexOf(bytes), 0, Math.log2(bytes));
  locals.define(value);
}
