// Encodes the pure operations.
import { Code } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { Wasm } from './encoder/opcodes.js';
import { scalarInstruction, vectorInstruction } from './instructions.js';
import type { Locals } from './locals.js';

const bytesOfLanes = (lanes: readonly number[]): number[] =>
  lanes.flatMap((lane) => [4 * lane, 4 * lane + 1, 4 * lane + 2, 4 * lane + 3]);

function signsOf(locals: Locals, condition: Value): void {
  const { out } = locals;
  for (let quad = 0; quad < locals.quads; quad++) {
    locals.get(condition, quad).op(Wasm.I32x4Bitmask);
    if (quad === 0) continue;
    out.i32(4 * quad).op(Wasm.I32Shl);
    out.op(Wasm.I32Or);
  }
}

function scalarOperation(locals: Locals, { code, repr, args, index }: Value): void {
  const { out } = locals;
  const [x, y, z] = args;
  const push = (...operands: Value[]): void => operands.forEach((operand) => void locals.get(operand));
  switch (code) {
    case Code.Bits:
      signsOf(locals, x);
      return;
    case Code.Lane:
      locals.get(x, index >> 2).op(repr === Repr.F32 ? Wasm.F32x4ExtractLane : Wasm.I32x4ExtractLane);
      out.byte(index & 3);
      if (repr === Repr.Bool) out.i32(1).op(Wasm.I32And);
      return;
    case Code.Select:
      push(y, z, x);
      out.op(Wasm.Select);
      return;
    case Code.Min:
    case Code.MinU:
    case Code.Max:
    case Code.MaxU:
      push(y, x, ...(code === Code.Min || code === Code.MinU ? [y, x] : [x, y]));
      out.op(scalarInstruction(code === Code.Min || code === Code.Max ? Code.Lt : Code.LtU, repr) as Wasm);
      out.op(Wasm.Select);
      return;
    default:
      for (let i = 0; i < args.length; i++) locals.get(args[i]);
      if (code !== Code.Copy) out.op(scalarInstruction(code, x.repr, repr) as Wasm);
  }
}

function select(locals: Locals, [condition, x, y]: readonly Value[], quad: number): void {
  if (x.is(0) || y.is(0)) {
    locals.get(y.is(0) ? x : y, quad);
    locals.get(condition, quad).op(y.is(0) ? Wasm.V128And : Wasm.V128AndNot);
    return;
  }
  locals.get(x, quad);
  locals.get(y, quad);
  locals.get(condition, quad).op(Wasm.V128Bitselect);
}

/** From one scalar, or from one for each lane. */
function fill(locals: Locals, repr: Repr, scalars: readonly Value[]): void {
  const { out } = locals;
  const isFloat = repr === Repr.F32;
  for (const [lane, scalar] of scalars.entries()) {
    locals.get(scalar);
    if (repr === Repr.Bool) out.i32(-1).op(Wasm.I32Mul);
    if (lane === 0) out.op(isFloat ? Wasm.F32x4Splat : Wasm.I32x4Splat);
    else out.op(isFloat ? Wasm.F32x4ReplaceLane : Wasm.I32x4ReplaceLane).byte(lane);
  }
}

function multiplyHigh(locals: Locals, [x, y]: readonly Value[], quad: number): void {
  for (const half of [Wasm.I64x2ExtmulLowI32x4U, Wasm.I64x2ExtmulHighI32x4U]) {
    locals.get(x, quad);
    locals.get(y, quad).op(half);
  }
  locals.out.op(Wasm.I8x16Shuffle).append(bytesOfLanes([1, 3, 5, 7]));
}

function vectorOperation(locals: Locals, value: Value, quad: number): void {
  const { out } = locals;
  const { code, repr, args, pattern } = value;
  if (code === Code.Select) select(locals, args, quad);
  else if (code === Code.Expand) locals.expand(args[0], quad);
  else if (code === Code.Splat && quad > 0) locals.get(value);
  else if (code === Code.Splat) fill(locals, repr, args);
  else if (code === Code.Pack) fill(locals, repr, args.slice(4 * quad, 4 * quad + 4));
  else if (code === Code.MulHighU) multiplyHigh(locals, args, quad);
  else {
    for (let i = 0; i < args.length; i++) locals.get(args[i], quad);
    if (pattern) out.op(Wasm.I8x16Shuffle).append(bytesOfLanes(pattern.slice(4 * quad, 4 * quad + 4)));
    else if (code !== Code.Copy && code !== Code.Bitcast) out.op(vectorInstruction(code, args[0].repr) as Wasm);
  }
}

export function encodeOperation(locals: Locals, value: Value): void {
  for (let quad = 0; quad < locals.partsOf(value); quad++) {
    if (value.isVector) vectorOperation(locals, value, quad);
    else scalarOperation(locals, value);
    locals.define(value, quad);
  }
}
