// Encodes the pure operations: as one scalar, as vectors, or lane by lane where Wasm has no vector form.

import { Code, isWide, Repr, type Value } from '../ir/nodes.js';
import { ValueType, Wasm } from '../targets/wasm/encoder/opcodes.js';
import { scalarInstruction, vectorInstruction } from './instructions.js';
import type { Registers } from './registers.js';

function scalarOperation(r: Registers, { code, repr, args }: Value, lane: number): void {
  const [x, y, z] = args;
  if (code === Code.Select) {
    r.lane(y, lane);
    r.lane(z, lane);
    r.lane(x, lane).op(Wasm.Select);
  } else if (code >= Code.Min && code <= Code.MaxU) {
    const isMin = code === Code.Min || code === Code.MinU;
    for (const operand of isMin ? [y, x, y, x] : [y, x, x, y]) r.lane(operand, lane);
    r.out.op(scalarInstruction(code >= Code.MinU ? Code.LtU : Code.Lt, repr) as Wasm).op(Wasm.Select);
  } else {
    for (let i = 0; i < args.length; i++) r.lane(args[i], lane);
    if (code !== Code.Copy) r.out.op(scalarInstruction(code, x.repr, repr) as Wasm);
  }
}

function selectVectors(r: Registers, [condition, x, y]: readonly Value[], part: number): void {
  const isZeroing = r.varies(condition) && (x.is(0) || y.is(0));
  if (isZeroing) {
    r.vector(y.is(0) ? x : y, part);
    r.vector(condition, part).op(y.is(0) ? Wasm.V128And : Wasm.V128AndNot);
    return;
  }
  r.vector(x, part);
  r.vector(y, part);
  r.vector(condition, part).op(Wasm.V128Bitselect);
}

function vectorOperation(r: Registers, { code, args }: Value, part: number): void {
  if (code === Code.Select) selectVectors(r, args, part);
  else if (code === Code.Expand) r.expand(args[0], part);
  else {
    r.vector(args[0], part);
    if (isShift(code)) r.scalar(args[1]);
    else if (args.length > 1) r.vector(args[1], part);
    if (isZip(code)) r.out.op(Wasm.I8x16Shuffle).append(ZIPS[code - Code.ZipLow]);
    else if (code !== Code.Copy && code !== Code.Bitcast) r.out.op(vectorInstruction(code, args[0].repr) as Wasm);
  }
}

/** The bytes that each zip takes from its two operands. */
// biome-ignore format: a table
const ZIPS = [[0, 4, 1, 5], [2, 6, 3, 7], [0, 1, 4, 5], [2, 3, 6, 7]]
  .map((lanes) => lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)));

const isZip = (code: Code): boolean => code >= Code.ZipLow && code <= Code.ZipHighPairs;
const isShift = (code: Code): boolean => code >= Code.Shl && code <= Code.ShrU;

function hasVectorForm(r: Registers, { code, repr, args }: Value): boolean {
  if (isWide(repr) || isWide(args[0].repr)) return false;
  if (isShift(code)) return r.isUniform(args[1]);
  if (isZip(code)) return true;
  return (
    (code >= Code.Select && code <= Code.Bitcast) || code === Code.Expand || vectorInstruction(code, args[0].repr) !== 0
  );
}

/** Joins the signs of the vectors that `push` gives into a mask. */
function gatherBits(r: Registers, push: (part: number) => void): void {
  for (let part = 0; part < r.vectors; part++) {
    push(part);
    r.out.op(Wasm.I32x4Bitmask);
    if (part > 0)
      r.out
        .i32(4 * part)
        .op(Wasm.I32Shl)
        .op(Wasm.I32Or);
  }
}

/** Usually even the last lane is below the bound, which one scalar comparison shows. */
function compareBits(r: Registers, { literal: code, args: [index, bound] }: Value): void {
  const { out, lanes } = r;
  const extend = code === Code.Lt || code === Code.Le ? Wasm.I64ExtendI32S : Wasm.I64ExtendI32U;
  r.scalar(index)
    .op(extend)
    .i64(BigInt(index.stride * (lanes - 1)))
    .op(Wasm.I64Add);
  r.scalar(bound).op(extend).op(Wasm.I64LtS);
  out
    .op(Wasm.If)
    .byte(ValueType.I32)
    .i32(2 ** lanes - 1)
    .op(Wasm.Else);
  gatherBits(r, (part) => {
    r.vector(index, part);
    r.vector(bound, part).op(vectorInstruction(code, Repr.I32) as Wasm);
  });
  out.op(Wasm.End);
}

export function encodeOperation(r: Registers, value: Value): void {
  if (!r.varies(value)) {
    if (value.code === Code.Bits) gatherBits(r, (part) => r.vector(value.args[0], part));
    else if (value.code === Code.CompareBits) compareBits(r, value);
    else scalarOperation(r, value, 0);
    r.define(value);
  } else if (hasVectorForm(r, value)) {
    for (let part = 0; part < r.vectors; part++) {
      vectorOperation(r, value, part);
      r.define(value, part);
    }
  } else r.defineByLane(value, (lane) => scalarOperation(r, value, lane));
}

export function encodeSet(r: Registers, variable: Value, value: Value): void {
  const isVector = r.typeOf(variable) === ValueType.V128;
  for (let part = 0; part < (variable.locals as number[]).length; part++) {
    if (isVector) r.vector(value, part);
    else r.lane(value, part);
    r.define(variable, part);
  }
}
