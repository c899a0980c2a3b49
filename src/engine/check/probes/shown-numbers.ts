// A number of any type as two arguments of a probe, and the way back to its text.
import { Repr, type Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import { splitWords } from '../../math/bits.js';
import type { Checker } from '../run/checker.js';

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

export const wordsOf = ({ b }: Lowering, value: Value, isSigned: boolean): Value[] =>
  splitWords(b, b.convert(value, Repr.F64, isSigned));

/** The number in the `i`th pair of arguments. */
export function numberAt(run: Checker, i: number): string {
  scratch.setInt32(0, run.word(2 * i), true);
  scratch.setInt32(4, run.word(2 * i + 1), true);
  const value = scratch.getFloat64(0, true);
  return `${Number.isInteger(value) && Math.abs(value) < 2 ** 53 ? value : Number(value.toPrecision(7))}`;
}
