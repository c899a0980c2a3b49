// Selects instructions for operations on vectors.
import { Code, has, isShift, Trait } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { Address, type VirtualRegister } from './code.js';
import { broadcast, selectBlend, selectComparison, selectExpand } from './conditions.js';
import { Flag, type Form, X } from './forms.js';
import { ROUNDINGS, TO_NEAREST } from './scalars.js';
import type { Selector } from './selector.js';

const XMM = 16;

// biome-ignore format: a table
const INTEGER: Readonly<Partial<Record<Code, Form>>> = {
  [Code.Add]: X.vpaddd, [Code.Sub]: X.vpsubd, [Code.Mul]: X.vpmulld,
  [Code.And]: X.vpand, [Code.Or]: X.vpor, [Code.Xor]: X.vpxor,
  [Code.Shl]: X.vpsllvd, [Code.Shr]: X.vpsravd, [Code.ShrU]: X.vpsrlvd,
  [Code.Min]: X.vpminsd, [Code.Max]: X.vpmaxsd, [Code.MinU]: X.vpminud, [Code.MaxU]: X.vpmaxud,
  [Code.ConvertInRange]: X.vcvttps2dq,
};

// biome-ignore format: a table
const FLOAT: Readonly<Partial<Record<Code, Form>>> = {
  [Code.Add]: X.vaddps, [Code.Sub]: X.vsubps, [Code.Mul]: X.vmulps, [Code.Div]: X.vdivps, [Code.Sqrt]: X.vsqrtps,
  [Code.Min]: X.vminps, [Code.Max]: X.vmaxps, [Code.Convert]: X.vcvtdq2ps,
};

const BY_IMMEDIATE: Readonly<Partial<Record<Code, Form>>> = {
  [Code.Shl]: X.vpslld,
  [Code.Shr]: X.vpsrad,
  [Code.ShrU]: X.vpsrld,
};

/** The immediate of a shuffle. */
const choosing = (lanes: readonly number[]): number =>
  lanes.reduce((bits, lane, i) => bits | ((lane & 3) << (2 * i)), 0);

/** The size of a vector's worth of 16-bit numbers, as instructions name it. */
export const halfSize = ({ size }: Selector): number => Math.max(size / 2, XMM);

/** Packs the lower halves of the lanes side by side. Their upper halves are zero. */
export function narrowed(s: Selector, vector: VirtualRegister): VirtualRegister {
  if (s.hasAvx512) return s.emit(X.vpmovdw, s.size, s.vector(halfSize(s)), { reg: vector });
  const pairs = s.packed(X.vpackusdw, vector, vector);
  return s.size === XMM ? pairs : s.packed(X.vpermq, null, pairs, choosing([0, 2, 0, 2]));
}

export const toHalves = (s: Selector, vector: VirtualRegister): VirtualRegister =>
  s.emit(X.vcvtps2ph, s.size, s.vector(halfSize(s)), { reg: vector, immediate: TO_NEAREST });

/** The first may be a register, which the rest are put beside. */
export function joinQuads(s: Selector, quads: readonly (VirtualRegister | Address)[]): VirtualRegister {
  const [first] = quads;
  let vector = first instanceof Address ? s.packed(X.vmovups, null, first, 0, XMM) : first;
  for (let i = 1; i < quads.length; i++) vector = s.packed(X.vinsertf128, vector, quads[i], i, i === 1 ? 32 : 64);
  return vector;
}

function pack(s: Selector, { repr, args }: Value, part: number): VirtualRegister {
  const wordOf = (scalar: Value): VirtualRegister =>
    repr === Repr.F32 ? s.emit(X.vmovdTo, 4, s.general(), { reg: s.of(scalar) }) : s.of(scalar);
  const quads: VirtualRegister[] = [];
  for (const [lane, scalar] of args.slice(part * s.width, (part + 1) * s.width).entries()) {
    const rm = wordOf(scalar);
    quads[lane >> 2] =
      lane % 4 === 0
        ? s.emit(X.vmovd, 4, s.vector(XMM), { rm })
        : s.packed(X.vpinsrd, quads[lane >> 2], rm, lane % 4, XMM);
  }
  return repr === Repr.Bool ? s.packed(X.vpsubd, s.constant(0), joinQuads(s, quads)) : joinQuads(s, quads);
}

function splat(s: Selector, scalar: Value): VirtualRegister {
  // A scalar that holds is 1, in memory too, but a lane is all ones.
  if (scalar.repr === Repr.Bool) return broadcast(s, s.emit(X.neg, 4, s.general(), { tied: s.of(scalar) }));
  const rm = s.operand(scalar);
  return rm instanceof Address || scalar.repr === Repr.F32 ? s.packed(X.vbroadcastss, null, rm) : broadcast(s, rm);
}

function shuffle(s: Selector, { args: [x, y], pattern }: Value, part: number): VirtualRegister {
  const all = (pattern as readonly number[]).slice(part * s.width, (part + 1) * s.width);
  const first = all.slice(0, 4);
  if (all.some((choice, lane) => choice !== first[lane % 4]))
    return s.packed(X.vpermilps, s.of(x, part), s.constant(...all));
  const v = s.of(x, part);
  if (x === y) return s.packed(X.vshufps, v, v, choosing(first));
  // The legaliser asks only for a zip, or for two lanes of each.
  const form = first[1] < 4 ? X.vshufps : first[0] === 0 ? X.vunpcklps : X.vunpckhps;
  return s.packed(form, v, s.operand(y, part), choosing(first));
}

function multiplyHigh(s: Selector, x: VirtualRegister, y: VirtualRegister): VirtualRegister {
  const odd = (vector: VirtualRegister): VirtualRegister => s.packed(X.vpshufd, null, vector, choosing([1, 1, 3, 3]));
  const both = s.packed(
    X.vshufps,
    s.packed(X.vpmuludq, x, y),
    s.packed(X.vpmuludq, odd(x), odd(y)),
    choosing([1, 3, 1, 3]),
  );
  return s.packed(X.vpshufd, null, both, choosing([0, 2, 1, 3]));
}

/** A quotient of words is exact as a double. Beside the upper word of 2^52, a word is that double plus the word. */
function divide(s: Selector, x: VirtualRegister, y: VirtualRegister): VirtualRegister {
  const upperWord = 0x4330_0000;
  const bias = s.constant(0, upperWord);
  const [low, high] = [X.vunpcklps, X.vunpckhps].map((zip) => {
    const [top, bottom] = [x, y].map((words) => s.packed(X.vsubpd, s.packed(zip, words, s.constant(upperWord)), bias));
    return s.packed(X.vaddpd, s.packed(X.vroundpd, null, s.packed(X.vdivpd, top, bottom), ROUNDINGS[Code.Trunc]), bias);
  });
  return s.packed(X.vshufps, low, high, choosing([0, 2, 0, 2]));
}

function arithmetic(s: Selector, { code, repr, args }: Value, part: number): VirtualRegister {
  const isFloat = repr === Repr.F32;
  const form = (isFloat ? FLOAT : INTEGER)[code] ?? X.vroundps;
  if (args.length === 1) return s.packed(form, null, s.operand(args[0], part), ROUNDINGS[code]);
  if (isShift(code) && !args[1].isVector)
    return s.packed(BY_IMMEDIATE[code] as Form, null, s.of(args[0], part), args[1].literal & 31);
  const isSwapped = isFloat && (code === Code.Min || code === Code.Max);
  const isLoadFirst = (form.flags & Flag.Commutes) !== 0 && s.isPending(args[0]);
  const [x, y] = isSwapped || isLoadFirst ? [args[1], args[0]] : args;
  return s.packed(form, s.of(x, part), s.operand(y, part));
}

function selectPart(s: Selector, value: Value, part: number): VirtualRegister {
  const { code, args } = value;
  const [x, y, z] = args;
  if (has(code, Trait.Compares)) return selectComparison(s, value, part);
  // biome-ignore format: a table
  switch (code) {
    case Code.Select: return selectBlend(s, args, part);
    case Code.Pack: return pack(s, value, part);
    case Code.Shuffle: return shuffle(s, value, part);
    case Code.Not: return s.packed(X.vpxor, s.of(x, part), s.constant(-1));
    case Code.Neg: return s.packed(X.vpxor, s.of(x, part), s.constant(1 << 31));
    case Code.Abs: return s.packed(X.vpand, s.of(x, part), s.constant(~(1 << 31)));
    case Code.MulHighU: return multiplyHigh(s, s.of(x, part), s.of(y, part));
    case Code.DivU: return divide(s, s.of(x, part), s.of(y, part));
    case Code.DecodeHalf: return s.packed(X.vcvtph2ps, null, narrowed(s, s.of(x, part)));
    case Code.EncodeHalf: return s.packed(X.vpmovzxwd, null, toHalves(s, s.of(x, part)));
    case Code.RoundHalf: return s.packed(X.vcvtph2ps, null, toHalves(s, s.of(x, part)));
    case Code.Fma: case Code.MulAdd:
      return s.emit(X.vfmadd231ps, s.size, s.vector(), { tied: s.of(z, part), v: s.of(x, part), rm: s.operand(y, part) });
    default: return arithmetic(s, value, part);
  }
}

export function selectVector(s: Selector, value: Value): VirtualRegister[] {
  const { code, args } = value;
  if (code === Code.Expand) return selectExpand(s, args[0]);
  const everywhere = code === Code.Splat ? splat(s, args[0]) : undefined;
  return s.eachPart((part) => everywhere ?? selectPart(s, value, part));
}
