import { F16 } from '../../base/numeric/formats.js';
import { Code, isLoad } from '../ir/codes.js';
import { HALF_DIGITS } from '../ir/digits.js';
import { isValue, type Region, Repr, type Value, walk } from '../ir/nodes.js';
import { decodeNarrow, encodeNarrow } from '../math/narrow-floats.js';
import type { Machine } from './machine.js';

/** True for a kernel that stores f16s and computes none. It may be moving bits that are no numbers at all. */
export function onlyMovesHalves(root: Region): boolean {
  let [encodes, rounds] = [false, false];
  walk(root.body, ({ code }) => {
    encodes ||= code === Code.EncodeHalf;
    rounds ||= code === Code.RoundHalf;
  });
  return encodes && !rounds;
}

/** The machine without its own conversions of f16, which make a signalling NaN quiet. */
export const keepingHalfBits = (machine: Machine): Machine => ({
  ...machine,
  loadsHalves: false,
  expand(b, code, repr, args) {
    if (code === Code.DecodeHalf) return decodeNarrow(b, F16, args[0]);
    return code === Code.EncodeHalf ? encodeNarrow(b, F16, args[0]) : machine.expand(b, code, repr, args);
  },
});

/** A load of 16 bits that are only ever read as an f16 becomes a load of that number. */
export function fuseHalfLoads(root: Region): void {
  const decoders = new Map<Value, Value[]>();
  walk(root.body, (statement) => {
    const { code, args } = statement;
    if (code === Code.DecodeHalf) decoders.get(args[0])?.push(statement as Value);
    else if (decoders.size > 0) for (const arg of args) decoders.delete(arg);
    if (isValue(statement) && isLoad(code) && statement.access.bytes === 2) decoders.set(statement, []);
  });
  for (const [load, users] of decoders) {
    if (users.length === 0) continue;
    [load.repr, load.digits] = [Repr.F32, HALF_DIGITS];
    for (const user of users) user.code = Code.Copy;
  }
}
