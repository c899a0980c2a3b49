// Selects instructions for conditions in vectors. Between instructions of the IR a condition is a vector, all ones in
// each lane where it holds. AVX2 works on those. AVX-512 compares into a mask register and blends by one.
import { Code, has, Trait } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { K1, type VirtualRegister } from './code.js';
import { X } from './forms.js';
import type { Selector } from './selector.js';

/** For floats and integers alike. The opposite of each has 4 added. */
// biome-ignore format: a table
const PREDICATES: Readonly<Partial<Record<Code, number>>> = {
  [Code.Eq]: 0, [Code.Lt]: 1, [Code.LtU]: 1, [Code.Le]: 2, [Code.LeU]: 2, [Code.Ne]: 4,
};

const isComparison = (s: Selector, value: Value): boolean => s.isPending(value) && has(value.code, Trait.Compares);

/** AVX2 has only some comparisons of integers. Gives a vector, and whether that is the opposite of what was asked. */
function compareVectors(s: Selector, { code, args: [x, y] }: Value, part: number): [VirtualRegister, boolean] {
  if (x.repr === Repr.F32) return [s.packed(X.vcmpps, s.of(x, part), s.operand(y, part), PREDICATES[code]), false];
  if (code === Code.Eq || code === Code.Ne)
    return [s.packed(X.vpcmpeqd, s.of(x, part), s.operand(y, part)), code === Code.Ne];
  const isStrict = code === Code.Lt || code === Code.LtU;
  const [greater, lesser] = (isStrict ? [y, x] : [x, y]).map((arg) => s.of(arg, part));
  if (code === Code.Lt || code === Code.Le || Math.max(x.most, y.most) < 2 ** 31)
    return [s.packed(X.vpcmpgtd, greater, lesser), !isStrict];
  return [s.packed(X.vpcmpeqd, s.packed(X.vpmaxud, greater, lesser), lesser), isStrict];
}

function compareToMask(s: Selector, { code, args: [x, y] }: Value, part: number): void {
  const form = x.repr === Repr.F32 ? X.vcmppsToMask : code === Code.LtU || code === Code.LeU ? X.vpcmpud : X.vpcmpd;
  s.emit(form, s.size, K1, { v: s.of(x, part), rm: s.operand(y, part), immediate: PREDICATES[code] });
}

/** AVX-512 only. It must be the last thing before the mask's use. */
export function putInMask(s: Selector, condition: Value): void {
  if (isComparison(s, condition)) compareToMask(s, condition, 0);
  else if (s.isPending(condition) && condition.code === Code.Expand)
    s.emit(X.kmovw, 4, K1, { rm: s.of(condition.args[0]) });
  else s.emit(X.vpmovd2m, s.size, K1, { rm: s.of(condition) });
}

const vectorOrOpposite = (s: Selector, condition: Value, part: number): [VirtualRegister, boolean] =>
  isComparison(s, condition) ? compareVectors(s, condition, part) : [s.of(condition, part), false];

export function selectComparison(s: Selector, value: Value, part: number): VirtualRegister {
  if (s.hasAvx512) {
    compareToMask(s, value, part);
    return s.packed(X.vpmovm2d, null, K1);
  }
  const [vector, isOpposite] = compareVectors(s, value, part);
  return isOpposite ? s.packed(X.vpxor, vector, s.constant(-1)) : vector;
}

export function selectBlend(s: Selector, [condition, x, y]: readonly Value[], part: number): VirtualRegister {
  if (s.hasAvx512) {
    const [v, rm] = [s.of(y, part), s.operand(x, part)];
    putInMask(s, condition);
    return s.emit(X.vblendmps, s.size, s.vector(), { v, rm, isMasked: true });
  }
  const [fourth, isOpposite] = vectorOrOpposite(s, condition, part);
  const [whenSet, whenClear] = isOpposite ? [y, x] : [x, y];
  if (whenClear.is(0)) return s.packed(X.vpand, fourth, s.operand(whenSet, part));
  if (whenSet.is(0)) return s.packed(X.vpandn, fourth, s.operand(whenClear, part));
  return s.emit(X.vblendvps, s.size, s.vector(), { v: s.of(whenClear, part), rm: s.operand(whenSet, part), fourth });
}

export function selectBits(s: Selector, condition: Value): VirtualRegister {
  if (s.hasAvx512) {
    putInMask(s, condition);
    return s.emit(X.kmovwFrom, 4, s.general(), { rm: K1 });
  }
  const masks = s.eachPart((part) => {
    const [rm, isOpposite] = vectorOrOpposite(s, condition, part);
    const signs = s.emit(X.vmovmskps, s.size, s.general(), { rm });
    const mask = isOpposite ? s.emit(X.xorImm, 4, s.general(), { tied: signs, immediate: 2 ** s.width - 1 }) : signs;
    return part === 0 ? mask : s.emit(X.shlImm, 4, s.general(), { tied: mask, immediate: part * s.width });
  });
  return masks.reduce((tied, rm) => s.emit(X.or, 4, s.general(), { tied, rm }));
}

export function broadcast(s: Selector, word: VirtualRegister): VirtualRegister {
  if (s.hasAvx512) return s.packed(X.vpbroadcastd, null, word);
  return s.packed(X.vbroadcastss, null, s.emit(X.vmovd, 4, s.vector(16), { rm: word }));
}

export function selectExpand(s: Selector, mask: Value): VirtualRegister[] {
  if (s.hasAvx512) return [s.packed(X.vpmovm2d, null, s.emit(X.kmovw, 4, K1, { rm: s.of(mask) }))];
  const everywhere = broadcast(s, s.of(mask));
  return s.eachPart((part) => {
    const bits = s.constant(...Array.from({ length: s.width }, (_, lane) => 1 << (part * s.width + lane)));
    return s.packed(X.vpcmpeqd, s.packed(X.vpand, everywhere, bits), bits);
  });
}
