// Selects instructions for operations on scalars.
import { Code, has, isShift, Trait } from '../../ir/codes.js';
import { bytesOf, isFloat, Repr, type Value } from '../../ir/nodes.js';
import { Address, RAX, RDX, type VirtualRegister } from './code.js';
import { CMOV, Condition, type Form, SET, X } from './forms.js';
import { immediateOf, type Selector, scaleOf } from './selector.js';

/** The immediates of the rounding instructions, none of which raises the inexact flag. */
export const ROUNDINGS: Readonly<Partial<Record<Code, number>>> = {
  [Code.Nearest]: 8,
  [Code.Floor]: 9,
  [Code.Ceil]: 10,
  [Code.Trunc]: 11,
};

export const TO_NEAREST = 0;
const XMM = 16;

/** With a register, and with an immediate. */
// biome-ignore format: a table
const INTEGER: Readonly<Partial<Record<Code, readonly Form[]>>> = {
  [Code.Add]: [X.add, X.addImm], [Code.Sub]: [X.sub], [Code.Mul]: [X.imul],
  [Code.And]: [X.and, X.andImm], [Code.Or]: [X.or, X.orImm], [Code.Xor]: [X.xor, X.xorImm],
  [Code.Shl]: [X.shlx, X.shlImm], [Code.Shr]: [X.sarx, X.sarImm], [Code.ShrU]: [X.shrx, X.shrImm],
  [Code.Clz]: [X.lzcnt], [Code.Ctz]: [X.tzcnt], [Code.Popcount]: [X.popcnt],
};

/** For f32 and for f64. */
// biome-ignore format: a table
const FLOAT: Readonly<Partial<Record<Code, readonly Form[]>>> = {
  [Code.Add]: [X.vaddss, X.vaddsd], [Code.Sub]: [X.vsubss, X.vsubsd], [Code.Mul]: [X.vmulss, X.vmulsd],
  [Code.Div]: [X.vdivss, X.vdivsd], [Code.Min]: [X.vminss, X.vminsd], [Code.Max]: [X.vmaxss, X.vmaxsd],
  [Code.Sqrt]: [X.vsqrtss, X.vsqrtsd],
};

// biome-ignore format: a table
const CONDITIONS: Readonly<Partial<Record<Code, Condition>>> = {
  [Code.Eq]: Condition.Equal, [Code.Ne]: Condition.NotEqual, [Code.Lt]: Condition.Less, [Code.Le]: Condition.LessOrEqual,
  [Code.LtU]: Condition.Below, [Code.LeU]: Condition.BelowOrEqual,
  [Code.Min]: Condition.Less, [Code.Max]: Condition.Less, [Code.MinU]: Condition.Below, [Code.MaxU]: Condition.Below,
};

/** An unordered comparison sets the zero, carry and parity flags, so only "above" is false for NaN by itself. */
function compareFloats(s: Selector, code: Code, x: Value, y: Value): Condition {
  s.emit(x.repr === Repr.F64 ? X.vucomisd : X.vucomiss, XMM, null, { reg: s.of(y), rm: s.operand(x) });
  if (code === Code.Lt || code === Code.Le) return code === Code.Lt ? Condition.Above : Condition.AboveOrEqual;
  if (x === y) return Condition.NoParity ^ Number(code === Code.Ne);
  s.emit(SET[Condition.Equal], 4, RAX, {});
  s.emit(SET[Condition.NoParity], 4, RDX, {});
  s.emit(X.test, 1, null, { reg: RAX, rm: RDX });
  return code === Code.Eq ? Condition.NotEqual : Condition.Equal;
}

function compare(s: Selector, { code, args: [x, y] }: Value): Condition {
  if (isFloat(x.repr)) return compareFloats(s, code, x, y);
  const immediate = immediateOf(y);
  if (immediate === undefined) s.emit(X.cmp, bytesOf(x.repr), null, { reg: s.of(x), rm: s.operand(y) });
  else s.emit(X.cmpImm, bytesOf(x.repr), null, { rm: s.operand(x), immediate });
  return CONDITIONS[code] as Condition;
}

/** Sets the flags, and gives the condition under which the boolean is true. */
export function flagsFor(s: Selector, boolean: Value): Condition {
  if (s.isPending(boolean) && has(boolean.code, Trait.Compares)) return compare(s, boolean);
  if (s.isPending(boolean) && boolean.code === Code.Not) return flagsFor(s, boolean.args[0]) ^ 1;
  s.emit(X.cmpImm, 4, null, { rm: s.of(boolean), immediate: 0 });
  return Condition.NotEqual;
}

function divide(s: Selector, value: Value): VirtualRegister {
  const { code, repr, args } = value;
  const [size, [x, y]] = [bytesOf(repr), args.map((arg) => s.of(arg))];
  const isSigned = code === Code.Div || code === Code.Rem;
  s.emit(X.mov, size, RAX, { rm: x });
  if (isSigned) {
    s.emit(X.mov, size, RDX, { rm: RAX });
    s.emit(X.sarImm, size, RDX, { immediate: 8 * size - 1 });
  } else s.emit(X.movImm, 4, RDX, { immediate: 0 });
  s.emit(isSigned ? X.idiv : X.div, size, null, { rm: y });
  return s.emit(X.mov, size, s.like(value), { rm: code === Code.Div || code === Code.DivU ? RAX : RDX });
}

function integerOperation(s: Selector, value: Value): VirtualRegister {
  const { code, repr, args } = value;
  const [x, y] = args;
  const [size, result] = [bytesOf(repr), s.like(value)];
  const [plain, withImmediate] = INTEGER[code] as Form[];
  if (!y) return s.emit(plain, size, result, { rm: s.operand(x) });
  const immediate = immediateOf(y);
  if (immediate === undefined || (code === Code.Sub && immediate === -(2 ** 31))) {
    if (isShift(code)) return s.emit(plain, size, result, { v: s.of(y), rm: s.operand(x) });
    const scaled = code === Code.Add ? args.find((arg) => scaleOf(arg) && s.isPending(arg)) : undefined;
    if (scaled) {
      const rm = new Address(s.of(scaled === x ? y : x), 0, s.of(scaled.args[0]), scaleOf(scaled));
      return s.emit(X.lea, size, result, { rm });
    }
    return s.emit(plain, size, result, { tied: s.of(x), rm: s.operand(y) });
  }
  if (code === Code.Mul) return s.emit(X.imulImm, size, result, { rm: s.operand(x), immediate });
  if (code === Code.Add || code === Code.Sub)
    return s.emit(X.lea, size, result, { rm: new Address(s.of(x), code === Code.Add ? immediate : -immediate) });
  return s.emit(withImmediate, size, result, {
    tied: s.of(x),
    immediate: isShift(code) ? immediate & (8 * size - 1) : immediate,
  });
}

function floatOperation(s: Selector, value: Value): VirtualRegister {
  const { code, repr, args } = value;
  const [x, y, z] = args;
  const result = s.like(value);
  const isDouble = Number(repr === Repr.F64);
  if (z) return s.emit(X.vfmadd231ss, XMM, result, { tied: s.of(z), v: s.of(x), rm: s.operand(y) });
  if (code === Code.Neg || code === Code.Abs) {
    const sign = isDouble ? [0, 1 << 31] : [1 << 31];
    const bits = s.constant(...(code === Code.Neg ? sign : sign.map((word) => ~word)));
    return s.emit(code === Code.Neg ? X.vpxor : X.vpand, XMM, result, { v: s.of(x), rm: bits });
  }
  const form = (FLOAT[code] ?? [X.vroundss, X.vroundsd])[isDouble];
  if (!y) return s.emit(form, XMM, result, { v: s.of(x), rm: s.of(x), immediate: ROUNDINGS[code] });
  // These give their second operand unless the first is better, which is the other way round from the IR's.
  const [first, second] = code === Code.Min || code === Code.Max ? [y, x] : [x, y];
  return s.emit(form, XMM, result, { v: s.of(first), rm: s.operand(second) });
}

function convert(s: Selector, value: Value): VirtualRegister {
  const { code, repr, args } = value;
  const [x] = args;
  const [rm, result] = [s.operand(x), s.like(value)];
  if (!isFloat(x.repr) && !isFloat(repr))
    return s.emit(repr === Repr.I64 && code === Code.Convert ? X.movsxd : X.mov, 4, result, { rm });
  if (!isFloat(repr)) return s.emit(x.repr === Repr.F64 ? X.vcvttsd2si : X.vcvttss2si, bytesOf(repr), result, { rm });
  // They merge into their first operand, which must not be one that is still being computed.
  const v = s.constant(0);
  if (isFloat(x.repr)) return s.emit(repr === Repr.F64 ? X.vcvtss2sd : X.vcvtsd2ss, XMM, result, { v, rm });
  return s.emit(repr === Repr.F64 ? X.vcvtsi2sd : X.vcvtsi2ss, bytesOf(x.repr), result, { v, rm });
}

export function halfToFloat(s: Selector, bits: VirtualRegister): VirtualRegister {
  return s.emit(X.vcvtph2ps, XMM, s.vector(4), { rm: s.emit(X.vmovd, 4, s.vector(XMM), { rm: bits }) });
}

const floatToHalf = (s: Selector, x: Value): VirtualRegister =>
  s.emit(X.vcvtps2ph, XMM, s.vector(XMM), { reg: s.of(x), immediate: TO_NEAREST });

function laneOf(s: Selector, value: Value): VirtualRegister {
  const { repr, args, index } = value;
  const rm = new Address(null, 4 * (index % s.width), null, 1, s.of(args[0], Math.floor(index / s.width)));
  if (repr === Repr.F32) return s.emit(X.vmovss, XMM, s.like(value), { rm });
  const word = s.emit(X.mov, 4, s.general(), { rm });
  return repr === Repr.Bool ? s.emit(X.andImm, 4, s.general(), { tied: word, immediate: 1 }) : word;
}

export function selectScalar(s: Selector, value: Value): VirtualRegister {
  const { code, repr, args } = value;
  const [x, y, z] = args;
  const size = bytesOf(repr);
  if (has(code, Trait.Compares))
    return s.emit(X.movzxByte, 4, s.general(), { rm: s.emit(SET[compare(s, value)], 4, RAX, {}) });
  switch (code) {
    case Code.Lane:
      return laneOf(s, value);
    case Code.Not:
      return s.emit(X.xorImm, 4, s.general(), { tied: s.of(x), immediate: 1 });
    case Code.Select: {
      const [rm, tied] = [s.of(y), s.of(z)];
      return s.emit(CMOV[flagsFor(s, x)], size, s.like(value), { tied, rm });
    }
    case Code.Bitcast:
      return isFloat(repr)
        ? s.emit(X.vmovd, size, s.like(value), { rm: s.operand(x) })
        : s.emit(X.vmovdTo, size, s.like(value), { reg: s.of(x) });
    case Code.Convert:
    case Code.ConvertU:
    case Code.ConvertInRange:
      return convert(s, value);
    case Code.DecodeHalf:
      return halfToFloat(s, s.of(x));
    case Code.RoundHalf:
      return s.emit(X.vcvtph2ps, XMM, s.like(value), { rm: floatToHalf(s, x) });
    case Code.EncodeHalf:
      return s.emit(X.movzxWord, 4, s.general(), { rm: s.emit(X.vmovdTo, 4, RAX, { reg: floatToHalf(s, x) }) });
  }
  if (isFloat(repr)) return floatOperation(s, value);
  if (code in INTEGER) return integerOperation(s, value);
  const condition = CONDITIONS[code];
  if (condition === undefined) return divide(s, value);
  const [tied, rm] = [s.of(x), s.of(y)];
  s.emit(X.cmp, size, null, code === Code.Min || code === Code.MinU ? { reg: rm, rm: tied } : { reg: tied, rm });
  return s.emit(CMOV[condition], size, s.like(value), { tied, rm });
}
