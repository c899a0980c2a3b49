import { isWide, Repr, type Value } from '../../ir/nodes.js';
import { entryWord, locationOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { Space } from '../../lower/pointer.js';
import { splitWords } from '../../math/bits.js';
import { Entry } from '../../memory-map.js';
import { AccessKind } from '../run/sites.js';
import { type AccessEvent, nameElement } from './access-event.js';
import type { Probes } from './probes.js';
import { canRace } from './race-facts.js';
import { cooperationOf, memoryOf, sharingOf } from './semantics.js';

function bitsOf({ b }: Lowering, value: Value): Value[] {
  return isWide(value.repr) ? splitWords(b, value) : [b.bitcast(value, Repr.I32)];
}

export function probeRaces(p: Probes, { pointer, guard, bytes, kind, condition, value, atomicity }: AccessEvent): void {
  const { l } = p;
  const { b } = l;
  const { space, buffer } = pointer.extent;
  if (!canRace(pointer)) return;
  const isShared = space === Space.Shared;
  if (!isShared) p.ownership.note({ pointer, guard, bytes });
  const isWatched = isShared ? guard : b.and(guard, b.ne(entryWord(l, buffer as Value, Entry.CanRace), 0));
  const args = [locationOf(l, pointer, guard).address, ...(kind === AccessKind.Write ? bitsOf(l, value as Value) : [])];
  const name = nameElement(l, pointer);
  const isWrite = kind === AccessKind.Write;
  const { isPrivate, coherence } = atomicity
    ? { isPrivate: false, coherence: atomicity.semantics.scope }
    : sharingOf(l, pointer, isWrite);
  // No spread here: it would give each site a shape of its own, and the hot loop reads them all.
  const site = p.site((id) => ({
    origin: p.spot().origin,
    name: name.root,
    isWrite,
    id,
    memory: memoryOf(l, pointer),
    bytes,
    reads: atomicity?.reads ?? !isWrite,
    writes: isWrite || kind === AccessKind.AtomicWrite,
    isAtomic: atomicity !== undefined,
    isPrivate,
    coherence,
    cooperation: cooperationOf(l),
    semantics: atomicity?.semantics ?? null,
    element: name.reader(args.length),
  }));
  p.addWide(
    b.and(isWatched, condition ?? b.bool(true)),
    [...args, ...name.indices],
    (run, first, mask) => run.races.access(site, first, mask),
    kind === AccessKind.Read ? value : undefined,
  );
}
