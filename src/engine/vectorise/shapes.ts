// Works out the shape of an operation's result from those of its operands. ir/shape.ts says what a shape is.
import { Code } from '../ir/codes.js';
import { type Grid, Repr, type Value } from '../ir/nodes.js';
import { areEqual, Shape, VARYING } from '../ir/shape.js';
import { fold } from '../ir/simplify.js';

/** Null for a uniform result, and undefined for one that varies. */
type Offsets = readonly number[] | null | undefined;

const lowestBits = (word: number, count: number): number => (count >= 32 ? word : word & ((1 << count) - 1)) >>> 0;
const offsetAt = ({ offsets }: Shape, lane: number): number => (offsets ? offsets[lane] : 0);

/** The offsets that lead from the first lane's result to each other's. */
function differences(lanes: number, resultIn: (lane: number) => number): Offsets {
  const first = resultIn(0);
  const offsets = [0];
  for (let lane = 1; lane < lanes; lane++) offsets.push((resultIn(lane) - first) | 0);
  return offsets.some((offset) => offset !== 0) ? offsets : null;
}

/** The fewest low bits in which the lanes differ, with no carry into those above. It is 33 if that is not known. */
function windowBits({ offsets, knownBits, lowBits }: Shape): number {
  if (!offsets) return 0;
  const [least, most] = [Math.min(...offsets), Math.max(...offsets)];
  for (let bits = 32 - Math.clz32(most - least); bits <= knownBits; bits++) {
    const low = lowestBits(lowBits, bits);
    if (low + least >= 0 && low + most < 2 ** bits) return bits;
  }
  return 33;
}

/** Applies an operation to the low bits of each lane's operands. */
function onLowBits(code: Code, x: Shape, y: Shape, bits: number, lanes: number): Offsets {
  const low = (shape: Shape, lane: number): number => lowestBits(shape.lowBits + offsetAt(shape, lane), bits) | 0;
  return differences(lanes, (lane) => fold(code, low(x, lane), low(y, lane)) as number);
}

function bitwise(code: Code, x: Value, y: Value, lanes: number): Offsets {
  const known = Math.min(x.shape.knownBits, y.shape.knownBits);
  const maskBits = code === Code.And && y.isConstant ? 32 - Math.clz32(y.literal) : 33;
  const bits = Math.min(maskBits, Math.max(windowBits(x.shape), windowBits(y.shape)));
  return bits <= known ? onLowBits(code, x.shape, y.shape, bits, lanes) : undefined;
}

function shiftedRight(code: Code, { shape, most }: Value, count: number, lanes: number): Offsets {
  const window = windowBits(shape);
  if (window <= count) return null;
  const offsets = shape.offsets as readonly number[];
  const cannotWrap = window < 32 || (code === Code.ShrU && most + Math.max(...offsets.map(Math.abs)) < 2 ** 32);
  const carriesAreKnown = shape.knownBits >= count || offsets.every((offset) => lowestBits(offset, count) === 0);
  if (!cannotWrap || !carriesAreKnown) return undefined;
  const low = lowestBits(shape.lowBits, count);
  return differences(lanes, (lane) => Math.floor((low + offsets[lane]) / 2 ** count));
}

/** For an operation whose first lane is the same operation on the bases. */
function offsetsOf({ code, repr, args: [x, y, z] }: Value, lanes: number): Offsets {
  if (code === Code.Copy) return x.shape.offsets;
  if (code === Code.Select) return areEqual(y.shape.offsets, z.shape.offsets) ? y.shape.offsets : undefined;
  if (y?.repr !== Repr.I32 || fold(code, 1, 1) === undefined) return undefined;
  const [left, right] = [x.shape, y.shape];
  if (repr === Repr.I32 && left.knownBits === 32 && right.knownBits === 32)
    return onLowBits(code, left, right, 32, lanes);
  const isLinear = code === Code.Add || code === Code.Sub || (y.isConstant && (code === Code.Mul || code === Code.Shl));
  if (isLinear) {
    const other = (lane: number): number =>
      code === Code.Add || code === Code.Sub ? offsetAt(right, lane) : y.literal;
    return differences(lanes, (lane) => fold(code, offsetAt(left, lane), other(lane)) as number);
  }
  if (code === Code.And || code === Code.Or || code === Code.Xor) return bitwise(code, x, y, lanes);
  if (code === Code.ShrU || code === Code.Shr)
    return y.isConstant ? shiftedRight(code, x, y.literal & 31, lanes) : undefined;
  // No multiple of the other operand lies between the lanes.
  const isAmong = (index: Shape, bound: Shape): boolean =>
    !bound.offsets && windowBits(index) <= Math.min(bound.trailingZeros, 30);
  if (code === Code.RemU) return isAmong(left, right) ? left.offsets : undefined;
  if (code === Code.DivU || code === Code.LtU || code === Code.Lt) return isAmong(left, right) ? null : undefined;
  return (code === Code.LeU || code === Code.Le) && isAmong(right, left) ? null : undefined;
}

/** How many of the low bits that two bases are known to have are the same. */
export function commonBits(x: Shape, y: Shape): number {
  const different = x.lowBits ^ y.lowBits;
  return Math.min(x.knownBits, y.knownBits, different === 0 ? 32 : 31 - Math.clz32(different & -different));
}

function knownBitsOf({ code, args }: Value): number {
  if (code === Code.Copy) return args[0].shape.knownBits;
  if (code === Code.Select) return commonBits(args[1].shape, args[2].shape);
  if (args.length !== 2 || fold(code, 1, 1) === undefined) return 0;
  const [x, y] = [args[0].shape, args[1].shape];
  const both = Math.min(x.knownBits, y.knownBits);
  if (both === 32) return 32;
  const count = y.lowBits & 31;
  // biome-ignore format: a table
  switch (code) {
    case Code.Add: case Code.Sub: case Code.Or: case Code.Xor: return both;
    case Code.Mul: return Math.min(x.knownBits + y.trailingZeros, y.knownBits + x.trailingZeros, 32);
    case Code.Shl: return y.knownBits >= 5 ? Math.min(x.knownBits + count, 32) : x.trailingZeros;
    case Code.ShrU: case Code.Shr: return y.knownBits >= 5 ? Math.max(x.knownBits - count, 0) : 0;
    case Code.And: return Math.max(both, x.trailingZeros, y.trailingZeros);
    default: return 0;
  }
}

function lowBitsOf({ code, args: [x, y] }: Value): number {
  if (code === Code.Copy || code === Code.Select) return (y ?? x).shape.lowBits;
  return fold(code, x.shape.lowBits | 0, y.shape.lowBits | 0) as number;
}

export function shapeWith(width: number, offsets: readonly number[] | null, known: number, bits: number): Shape {
  return new Shape(width, offsets, known, lowestBits(bits, known));
}

export function inferShape(value: Value, { lanes, subgroup, padded }: Grid): void {
  const { code, args } = value;
  let width = padded;
  let hasOffsets = false;
  for (let i = 0; i < args.length; i++) {
    const { uniformWidth, offsets } = args[i].shape;
    if (uniformWidth < width) width = uniformWidth;
    if (offsets) hasOffsets = true;
  }
  if (code === Code.Ballot || code === Code.Bits) {
    value.shape = new Shape(code === Code.Bits ? lanes : subgroup);
    return;
  }
  if (code === Code.Unclamped) {
    const { offsets, knownBits, lowBits } = args[0].shape;
    value.shape = new Shape(width, offsets, knownBits, lowBits);
    return;
  }
  const offsets = width < lanes ? undefined : hasOffsets ? offsetsOf(value, lanes) : null;
  if (offsets === undefined || code === Code.Atomic || code === Code.Expand) {
    value.shape = VARYING;
    return;
  }
  const known = value.repr === Repr.I32 ? knownBitsOf(value) : 0;
  const shape = shapeWith(width, offsets, known, known > 0 ? lowBitsOf(value) : 0);
  // What is too small to have any other bits is known whole.
  const isWhole = known > 0 && known < 32 && value.most < 2 ** known;
  value.shape = isWhole ? new Shape(width, offsets, 32, shape.lowBits) : shape;
}
