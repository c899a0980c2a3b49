// All that is asked of one access to memory: that it is inside its bounds, free of races, and defined.
import { Op } from '../../../spirv/generated/enums.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { guardOf } from '../../lower/access.js';
import type { Data } from '../../lower/pointer.js';
import type { NumberAccess } from '../../lower/watcher.js';
import { AccessKind } from '../run/sites.js';
import type { AccessEvent } from './access-event.js';
import { probeBounds } from './bounds.js';
import { markFootprint } from './footprint.js';
import type { Probes } from './probes.js';
import { probeRaces } from './races.js';
import { readPoison } from './undefined/sources.js';
import { markUnwritten, noteWritten } from './undefined/unwritten.js';
import { requireAddress, requireStored } from './undefined/uses.js';
import { probeWrite } from './writes.js';

/** For any access but a plain load. */
export function probeAccess(p: Probes, event: AccessEvent): void {
  requireAddress(p, event);
  probeBounds(p, event, undefined);
  probeRaces(p, event);
  probeWrite(p, event);
  markFootprint(p, event);
}

export function afterLoad(p: Probes, access: NumberAccess, value: Value): Value {
  const event = { ...access, kind: AccessKind.Read, value };
  requireAddress(p, access, value);
  markFootprint(p, event);
  const read = probeRaces(p, event) as Value;
  return probeBounds(p, event, markUnwritten(p, access, readPoison(p, access.pointer, read)));
}

export function beforeStore(p: Probes, access: NumberAccess, bits: Value): Value {
  probeAccess(p, { ...access, kind: AccessKind.Write, value: bits });
  requireStored(p, access, bits);
  return noteWritten(p, access, bits);
}

/** Only a store or an exchange sets a place. Any other atomic builds on what is there, and so leaves it unset. */
export function afterAtomic(p: Probes, { opcode, type, operands }: Node, result: Data | undefined): Data | undefined {
  const { l } = p;
  const pointer = l.pointer(operands[0]);
  const held = opcode === Op.AtomicStore ? l.typeOf(operands[3]) : l.unit.types.get(type);
  const bytes = l.typeParts.layouts.size(held);
  const access = { pointer, guard: guardOf(l, pointer, bytes), bytes };
  const old = result && held.isScalar ? markUnwritten(p, access, result as Value) : result;
  if (opcode === Op.AtomicStore || opcode === Op.AtomicExchange) noteWritten(p, access, l.b.i32(0));
  return old;
}
