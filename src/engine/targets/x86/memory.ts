// Selects instructions for loads, stores and atomics. An address is a word, so adding it to the memory's base cannot
// lead further than the unmapped pages that the system keeps after a WebAssembly memory.
import { Code } from '../../ir/codes.js';
import { AtomicKind, isFloat, Repr, type Value } from '../../ir/nodes.js';
import { consecutive } from '../../ir/shape.js';
import { Address, Bank, CONTEXT_BASE, JumpTarget, MEMORY_BASE, RAX, RDX, type VirtualRegister } from './code.js';
import { putInMask } from './conditions.js';
import { Context } from './context.js';
import { Condition, type Form, X } from './forms.js';
import { halfToFloat } from './scalars.js';
import { immediateOf, type Selector } from './selector.js';
import { halfSize, joinQuads, narrowed, toHalves } from './vectors.js';

const XMM = 16;

function loadInteger(
  s: Selector,
  bytes: number,
  rm: Address | VirtualRegister,
  result = s.general(Math.max(bytes, 4)),
): VirtualRegister {
  return s.emit(bytes === 1 ? X.movzxByte : bytes === 2 ? X.movzxWord : X.mov, Math.max(bytes, 4), result, { rm });
}

function loadScalar(s: Selector, load: Value): VirtualRegister {
  const { repr, args, access } = load;
  const rm = s.addressOf(args[0], access.offset);
  if (!isFloat(repr)) return loadInteger(s, access.bytes, rm);
  if (access.bytes === 2) return halfToFloat(s, loadInteger(s, 2, rm));
  return s.emit(repr === Repr.F64 ? X.vmovsd : X.vmovss, XMM, s.like(load), { rm });
}

/** Narrow numbers side by side, from a place for each quad. */
function joinNarrow(s: Selector, bytes: number, places: readonly Address[]): VirtualRegister {
  if (bytes === 1)
    return places
      .slice(1)
      .reduce((row, rm, i) => s.packed(X.vpinsrd, row, rm, i + 1, XMM), s.packed(X.vmovss, null, places[0], 0, XMM));
  const pairs: VirtualRegister[] = [];
  for (let i = 0; i < places.length; i += 2)
    pairs.push(s.packed(X.vmovhps, s.packed(X.vmovsd, null, places[i], 0, XMM), places[i + 1], 0, XMM));
  return joinQuads(s, pairs);
}

function loadQuads(s: Selector, load: Value, part: number): VirtualRegister {
  const { repr, args, access, pattern } = load;
  const { bytes } = access;
  const widen = bytes === 4 ? X.vmovups : bytes === 1 ? X.vpmovzxbd : repr === Repr.F32 ? X.vcvtph2ps : X.vpmovzxwd;
  const run = s.runOf(load, part);
  if (run) return s.packed(widen, null, run);
  const quads = consecutive(s.width / 4, 1, (part * s.width) / 4);
  const places = quads.map((quad) => s.addressOf(args[quad], (pattern as number[])[quad]));
  if (bytes < 4) return s.packed(widen, null, joinNarrow(s, bytes, places));
  const isOne = places.every(
    ({ index, displacement }) => index === places[0].index && displacement === places[0].displacement,
  );
  return isOne ? s.packed(X.vbroadcastf128, null, places[0]) : joinQuads(s, places);
}

/** Its indices are signed, so they count from the middle of the memory. */
function gather(s: Selector, { args: [address, guard], access }: Value, part: number): VirtualRegister {
  const rm = new Address(RAX, access.offset + 1, s.packed(X.vpxor, s.of(address, part), s.constant(1 << 31)));
  const tied = s.constant(0);
  // The instruction clears its mask as it goes.
  const v = s.hasAvx512 ? null : s.packed(X.vmovups, null, s.of(guard, part));
  if (s.hasAvx512) putInMask(s, guard);
  s.emit(X.lea, 8, RAX, { rm: new Address(MEMORY_BASE, 2 ** 31 - 1) });
  return s.emit(X.vpgatherdd, s.size, s.vector(), { tied, v, rm, isMasked: s.hasAvx512 });
}

export function selectLoad(s: Selector, load: Value): VirtualRegister[] {
  const { code, args, access } = load;
  if (!load.isVector) return [loadScalar(s, load)];
  if (code !== Code.LoadSplat) return s.eachPart((part) => (code === Code.Gather ? gather : loadQuads)(s, load, part));
  const rm = s.addressOf(args[0], access.offset);
  const everywhere =
    access.bytes === 4
      ? s.packed(X.vbroadcastss, null, rm)
      : s.packed(X.vcvtph2ps, null, s.packed(X.vpbroadcastw, null, rm, 0, halfSize(s)));
  return s.eachPart(() => everywhere);
}

function storeLowest(s: Selector, bytes: number, rm: Address, reg: VirtualRegister): void {
  s.emit(bytes === 4 ? X.vmovssTo : bytes === 8 ? X.vmovsdTo : X.vmovupsTo, Math.max(bytes, XMM), null, { rm, reg });
}

function storeVector(s: Selector, value: Value, part: number, bytes: number, rm: Address): void {
  const total = bytes * s.width;
  if (bytes === 2 && value.code === Code.EncodeHalf && s.isPending(value)) {
    storeLowest(s, total, rm, toHalves(s, s.of(value.args[0], part)));
    return;
  }
  const reg = s.of(value, part);
  if (bytes === 4) storeLowest(s, total, rm, reg);
  else if (s.hasAvx512) s.emit(bytes === 2 ? X.vpmovdw : X.vpmovdb, s.size, null, { rm, reg });
  else {
    const halves = narrowed(s, reg);
    storeLowest(s, total, rm, bytes === 2 ? halves : s.packed(X.vpackuswb, halves, halves, 0, XMM));
  }
}

function storeQuad(s: Selector, { args: [address, value], access: { bytes, offset }, index }: Value): void {
  const quads = s.width / 4;
  const [reg, immediate] = [s.of(value, Math.floor(index / quads)), index % quads];
  const rm = s.addressOf(address, offset);
  if (immediate > 0 && bytes === XMM) s.emit(X.vextractf128, s.size, null, { rm, reg, immediate });
  else
    storeLowest(
      s,
      bytes,
      rm,
      immediate === 0 ? reg : s.emit(X.vextractf128, s.size, s.vector(XMM), { reg, immediate }),
    );
}

/** Goes through the bits of the mask, with the addresses and the values in the context. */
function scatter(s: Selector, { args: [address, value, mask], access: { bytes, offset } }: Value): void {
  const { listing } = s;
  const [addresses, values] = [Context.Scratch, Context.Scratch + 64];
  s.eachPart((part) => {
    storeLowest(s, s.size, new Address(CONTEXT_BASE, addresses + part * s.size), s.of(address, part));
    storeLowest(s, s.size, new Address(CONTEXT_BASE, values + part * s.size), s.of(value, part));
  });
  const [left, end] = [listing.register(Bank.General, 4, true), new JumpTarget()];
  listing.move(left, s.of(mask));
  s.emit(X.cmpImm, 4, null, { rm: left, immediate: 0 });
  listing.jump(end, Condition.Equal);
  listing.repeat((top) => {
    s.emit(X.tzcnt, 4, RAX, { rm: left });
    s.emit(X.mov, 4, RDX, { rm: new Address(CONTEXT_BASE, values, RAX, 4) });
    s.emit(X.mov, 4, RAX, { rm: new Address(CONTEXT_BASE, addresses, RAX, 4) });
    s.emit(X.movTo, bytes, null, { rm: new Address(MEMORY_BASE, offset, RAX), reg: RDX });
    listing.move(left, s.emit(X.blsr, 4, s.general(), { rm: left }));
    listing.jump(top, Condition.NotEqual);
  });
  listing.label(end);
}

function addToMemory(s: Selector, amount: Value, bytes: number, rm: Address): void {
  const immediate = immediateOf(amount);
  if (immediate === undefined) s.emit(X.addTo, bytes, null, { rm, reg: s.of(amount) });
  else s.emit(X.addImm, bytes, null, { rm, immediate });
}

export function selectStore(s: Selector, store: Value): void {
  const { code, args, access } = store;
  const [address, value] = args;
  const { bytes, offset } = access;
  const immediate = bytes >= 4 && !value.isVector ? immediateOf(value) : undefined;
  if (code === Code.Scatter) scatter(s, store);
  else if (code === Code.StoreQuad) storeQuad(s, store);
  else if (value.isVector)
    s.eachPart((part) => storeVector(s, value, part, bytes, s.addressOf(address, offset + part * bytes * s.width)));
  else if (isFloat(value.repr)) storeLowest(s, bytes, s.addressOf(address, offset), s.of(value));
  else if (value.code === Code.Add && bytes >= 4 && s.isPending(value) && s.isPending(value.args[0]))
    addToMemory(s, value.args[1], bytes, s.addressOf(address, offset));
  else if (immediate !== undefined) s.emit(X.movImm, bytes, null, { rm: s.addressOf(address, offset), immediate });
  else s.emit(X.movTo, bytes, null, { rm: s.addressOf(address, offset), reg: s.of(value) });
}

const BITWISE: Readonly<Partial<Record<AtomicKind, Form>>> = {
  [AtomicKind.And]: X.and,
  [AtomicKind.Or]: X.or,
  [AtomicKind.Xor]: X.xor,
};

/** The old value ends up in `rax`. Only addition and exchange give it back, so the rest retry a compare-and-swap. */
export function selectAtomic(s: Selector, { args, access: { atomic, bytes } }: Value): VirtualRegister {
  const [rm, operand, expected] = [s.addressOf(args[0], 0), s.of(args[1]), s.of(args[2])];
  const size = Math.max(bytes, 4);
  const bitwise = BITWISE[atomic];
  if (atomic === AtomicKind.Load || bitwise) loadInteger(s, bytes, rm, RAX);
  else s.emit(X.mov, size, RAX, { rm: atomic === AtomicKind.CompareExchange ? expected : operand });
  if (atomic === AtomicKind.CompareExchange) s.emit(X.cmpxchg, bytes, null, { rm, reg: operand });
  else if (atomic === AtomicKind.Add || atomic === AtomicKind.Exchange)
    s.emit(atomic === AtomicKind.Add ? X.xadd : X.xchg, bytes, null, { rm, reg: RAX });
  else if (bitwise)
    s.listing.repeat((top) => {
      s.emit(X.mov, size, RDX, { rm: RAX });
      s.emit(bitwise, size, RDX, { rm: operand });
      s.emit(X.cmpxchg, bytes, null, { rm, reg: RDX });
      s.listing.jump(top, Condition.NotEqual);
    });
  return loadInteger(s, bytes, RAX);
}
