// Turns the guards of accesses into one cheap test of whether any might fail. If none does, the accesses run as they
// are. If one might, a cold path does them lane by lane, so the test may err on that side.
import { Code, OPPOSITES } from '../ir/codes.js';
import { Access, Memory, Repr, type Value } from '../ir/nodes.js';
import { Table } from '../memory-map.js';
import type { Legaliser } from './legaliser.js';

/** Adding offsets this far apart cannot wrap twice. */
const MOST_SPAN = 2 ** 29;

/** A test that `index` plus each number from `least` to `most` is below a limit. */
interface Range {
  readonly index: Value;
  readonly limit: Value;
  readonly isSigned: boolean;
  least: number;
  most: number;
}

function rangeOf({ values }: Legaliser, { code, args: [sum, limit] }: Value): Range | undefined {
  if (!(code in OPPOSITES) || sum.repr !== Repr.I32 || !values.isUniform(limit)) return undefined;
  if (sum.shape.offsets?.some((offset) => Math.abs(offset) >= MOST_SPAN / 2)) return undefined;
  const [index, added] = sum.args;
  const hasOffset = sum.code === Code.Add && added.isConstant && Math.abs(added.literal) < MOST_SPAN / 2;
  const isSplit = hasOffset && code === Code.LtU;
  const offset = isSplit ? added.literal : 0;
  // The greatest lane may equal the limit. Some other lane is less, so the range is not empty.
  const slack = code === Code.LeU && sum.shape.offsets ? 1 : 0;
  return {
    index: isSplit ? index : sum,
    limit,
    isSigned: code === Code.Lt || code === Code.Le,
    least: offset,
    most: offset - slack,
  };
}

/** Both ends are below the limit if the first is below the limit less the span, and that cannot wrap. */
function mayLeave({ b, values }: Legaliser, { index, limit, isSigned, least, most }: Range): Value {
  const offsets = index.shape.offsets ?? [0];
  const lowest = least + Math.min(...offsets);
  const span = most + Math.max(...offsets) - lowest;
  const whole = values.held(limit);
  const room = span === 0 ? whole : b.sub(isSigned ? b.max(whole, span - 2 ** 31) : b.maxU(whole, span), span);
  const base = values.held(index);
  return b.binary(isSigned ? Code.Le : Code.LeU, room, lowest === 0 ? base : b.add(base, lowest));
}

/** A scalar that is false only if all of these hold in every lane. */
export function mayFail(l: Legaliser, guards: readonly Value[]): Value {
  const { b, values } = l;
  const ranges: Range[] = [];
  const failures: Value[] = [];
  const tests = new Set(guards);
  for (const test of tests) {
    const { code, args } = test;
    const range = rangeOf(l, test);
    const isExact = code === Code.LtU || code === Code.Lt || !values.isUniform(test);
    if (range && isExact) {
      const { index, limit, isSigned, least } = range;
      const same = ranges.find(
        (other) => other.index === index && other.limit === limit && other.isSigned === isSigned,
      );
      if (same) [same.least, same.most] = [Math.min(same.least, least), Math.max(same.most, least)];
      else ranges.push(range);
    } else if (code === Code.And) for (const arg of args) tests.add(arg);
    else failures.push(b.not(values.held(test)));
  }
  for (const range of ranges) failures.push(mayLeave(l, range));
  const any = (conditions: Value[]): Value => conditions.reduce(b.or, b.bool(false));
  const inLanes = any(failures.filter(({ isVector }) => isVector));
  return b.or(any(failures.filter(({ isVector }) => !isVector)), b.ne(b.maskOf(inLanes), 0));
}

/** The guard itself, worked out anew, so that a cold path does not keep its vector alive in the hot one. */
export function exactGuard(l: Legaliser, guard: Value): Value {
  const { b, values } = l;
  const { code, args } = guard;
  if (values.hopes.has(guard)) return values.exactVector(guard);
  if (values.isUniform(guard)) return values.vector(guard);
  if (code === Code.And) return b.and(exactGuard(l, args[0]), exactGuard(l, args[1]));
  return code in OPPOSITES ? values.compute(guard) : values.vector(guard);
}

/** The lanes in which a guard holds. */
export function lanesInside(l: Legaliser, guard: Value): Value {
  const { b, values } = l;
  return b.maskOf(values.isUniform(guard) && !values.hopes.has(guard) ? values.held(guard) : exactGuard(l, guard));
}

/** The lanes in which a condition holds. An index is usually below its bound in all, which the base alone shows. */
export function maskWhere(l: Legaliser, condition: Value): Value {
  const { b, values } = l;
  const { code, args } = condition;
  const [x, y] = args;
  const opposite = OPPOSITES[code];
  const isOnBases = opposite !== undefined && !values.varies(x) && !values.varies(y);
  if (!isOnBases || values.isUniform(x) === values.isUniform(y) || (values.isKnown(x) && values.isKnown(y)))
    return b.maskOf(values.vector(condition));
  const isReversed = values.isUniform(x);
  const [index, limit] = isReversed ? [y, x] : [x, y];
  if (index.shape.offsets?.some((offset) => Math.abs(offset) >= MOST_SPAN)) return b.maskOf(values.vector(condition));
  const range = { index, limit, isSigned: code === Code.Lt || code === Code.Le, least: 0, most: 0 };
  const usual = isReversed ? b.i32(0) : l.allLanes;
  return b.either(
    mayLeave(l, range),
    () => [b.maskOf(values.compute(condition))],
    () => [usual],
  )[0];
}

/** Tells the host if one of these accesses is outside a watched buffer in an active lane. */
export function noteStrays(l: Legaliser, accesses: readonly Value[]): void {
  const { b, values } = l;
  let lanes = b.i32(0);
  const seen = new Set<Value>();
  for (const { args, access } of accesses) {
    const guard = args[1];
    if (access.memory !== Memory.Watched || seen.has(guard)) continue;
    seen.add(guard);
    const outside = b.xor(lanesInside(l, guard), l.allLanes);
    lanes = b.or(lanes, b.and(outside, values.held(args[args.length - 1])));
  }
  const hasStrayed = b.ne(lanes, 0);
  const note = (table: Value): Value =>
    b.ordered(Code.Store, Repr.None, [table, b.i32(1)], new Access(4, Table.HasStrayed));
  // A store to the frame's spare bytes is quicker to compile than a branch.
  if (b.isCold && !hasStrayed.isConstant) note(b.select(hasStrayed, l.table, l.frame));
  else b.when(hasStrayed, () => note(l.table));
}
