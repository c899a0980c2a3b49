// Screens buffers for races, on all threads at once.
//
// It proves only the usual case: whatever is written is touched by one invocation alone, or by atomics alone. Each
// granule has a word for its writer and one for its reader, which may say "many". An access first claims its own word
// with an atomic exchange and then looks at the other, so of two that race, at least one sees the other.
import { Decoration } from '../../../../spirv/generated/enums.js';
import { AtomicKind, Repr, type Value } from '../../../ir/nodes.js';
import { entryWord, offsetOf } from '../../../lower/access.js';
import type { Lowering } from '../../../lower/lowering.js';
import { tableWord } from '../../../lower/workgroup.js';
import { Entry, Table } from '../../../memory-map.js';
import { ScopeLevel } from '../../races/model.js';
import { AccessKind } from '../../run/sites.js';
import type { AccessEvent } from '../access-event.js';
import type { Probes } from '../probes.js';
import { accessorScope } from '../race-facts.js';
import { phasesOf } from './phases.js';

/** No invocation has these numbers. */
const [MANY, ATOMICS] = [-1, -2];

/** Counted over the whole dispatch, from 1. */
function ownNumber({ b, workgroup }: Lowering): Value {
  const [x, y, z] = b.group;
  const [columns, rows] = [0, 4].map((offset) => tableWord(b, Table.GroupCounts + offset));
  const group = b.add(b.mul(b.add(b.mul(z, rows), y), columns), x);
  return b.add(b.add(b.mul(group, workgroup.invocations), b.invocation), 1);
}

/** The addresses of a granule's two words. */
interface Words {
  readonly writer: Value;
  readonly reader: Value;
}

function screenGranule(p: Probes, { kind, atomicity }: AccessEvent, { writer, reader }: Words): void {
  const { l } = p;
  const { b } = l;
  const isAlone = !atomicity && accessorScope(l) === ScopeLevel.Invocation;
  const own = isAlone ? ownNumber(l) : b.i32(atomicity ? ATOMICS : MANY);
  const load = (address: Value): Value => b.load(Repr.I32, b.at(address));
  const claim = (address: Value, by: Value): Value => b.atomic(AtomicKind.Exchange, b.at(address), 4, by);
  // Whoever loads or stores a matrix is not known, and so is never the same as before.
  const isOther = (found: Value): Value => b.and(b.ne(found, 0), own.is(MANY) ? b.bool(true) : b.ne(found, own));
  if (kind === AccessKind.Read) {
    const last = load(reader);
    b.when(b.and(b.ne(last, own), b.ne(last, MANY)), () => {
      const found = claim(reader, own);
      if (isAlone) b.when(isOther(found), () => claim(reader, b.i32(MANY)));
    });
    p.suspectRace(isOther(load(writer)));
    return;
  }
  const write = (): void => p.suspectRace(isOther(claim(writer, own)));
  if (atomicity) b.when(b.ne(load(writer), own), write);
  else write();
  b.when(b.ne(reader, writer), () => p.suspectRace(isOther(load(reader))));
}

export function screenBuffer(p: Probes, event: AccessEvent): void {
  const { l } = p;
  const { b } = l;
  const { pointer, guard, bytes, kind, atomicity } = event;
  const { buffer } = pointer.extent;
  const variable = pointer.extent.variable?.decoration(Decoration.Binding) && pointer.extent.variable;
  const phases = l.memo(phasesOf);
  if (kind === AccessKind.Read) {
    const isWatched = p.options.hasAliases || phases.mayWrite(variable);
    p.noteRead(variable?.result ?? 0, isWatched);
    if (!isWatched) return;
  }
  if (atomicity && atomicity.semantics.scope < ScopeLevel.Device) p.suspectRace(b.bool(true));
  const granule = phases.bufferGranule;
  const scale = 4 / granule;
  const writers = entryWord(l, buffer as Value, Entry.CanRace);
  b.when(b.ne(writers, 0), () =>
    b.when(guard, () => {
      const offset =
        bytes >= granule ? offsetOf(l, pointer, scale) : b.mul(b.and(offsetOf(l, pointer), -granule), scale);
      for (let at = 0; at < bytes * scale; at += 4) {
        const writer = b.add(b.add(writers, offset), at);
        screenGranule(p, event, { writer, reader: b.add(writer, tableWord(b, Table.Readers)) });
      }
    }),
  );
}
