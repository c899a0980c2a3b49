// Lanes that store at the same moment cannot find each other's value in memory, so each first offers it in the frame.
import type { Location } from '../../../ir/builder.js';
import { bytesOf, type Repr, type Value } from '../../../ir/nodes.js';
import type { Lowering } from '../../../lower/lowering.js';
import type { Probes } from '../probes.js';

const offers = ({ b, plan }: Lowering): number => plan.inFrame(8 * b.grid.padded);

function placeOf(p: Probes, invocation: Value, repr: Repr): Location {
  const { b } = p.l;
  const location = b.inFrame(b.add(b.mul(invocation, bytesOf(repr)), p.l.memo(offers)));
  return p.ofRecords({ ...location, guard: b.ltU(invocation, b.grid.padded) });
}

/** Gives its bits. */
export function offer(p: Probes, value: Value): Value {
  const { b } = p.l;
  const bits = b.asInteger(value);
  b.store(placeOf(p, b.invocation, bits.repr), bits);
  return bits;
}

export const offeredBy = (p: Probes, invocation: Value, repr: Repr): Value =>
  p.l.b.load(repr, placeOf(p, invocation, repr));
