import { isWide, Repr, type Value } from '../../ir/nodes.js';
import { entryWord, locationOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { Space } from '../../lower/pointer.js';
import { splitWords } from '../../math/bits.js';
import { Entry } from '../../memory-map.js';
import { AccessKind, type AccessSite } from '../run/sites.js';
import { Stage } from '../stage.js';
import { type AccessEvent, nameElement } from './access-event.js';
import type { Probes } from './probes.js';
import { canRace } from './race-facts.js';
import { screenAccess } from './screen/index.js';
import { cooperationOf, memoryOf, sharingOf } from './semantics.js';
import { originOfRaces } from './undefined/tracking.js';

function bitsOf({ b }: Lowering, value: Value): Value[] {
  return isWide(value.repr) ? splitWords(b, value) : [b.bitcast(value, Repr.I32)];
}

/** In the run that asks whether races matter, each lane is told the origin of what it has read, or zero. */
const answers = ({ b, plan }: Lowering): number => plan.inFrame(4 * b.grid.lanes);

function markRacing(p: Probes, site: AccessSite, isWatched: Value, address: Value, value: Value): Value {
  const { b } = p.l;
  const at = p.l.memo(answers);
  p.add(isWatched, [address], (run, invocation) => {
    const { racingReads, frame, order } = run;
    const entries = racingReads?.of(site, run.word(0), frame, order.now, invocation) ?? [];
    run.words[((frame + at) >>> 2) + run.lane] = originOfRaces(run, entries);
  });
  const lane = b.and(b.invocation, b.grid.lanes - 1);
  const origin = b.load(Repr.I32, p.ofRecords(b.inFrame(b.add(b.mul(lane, 4), at))));
  return b.markUndefined(value, b.and(isWatched, b.ne(origin, 0)), origin);
}

/** Gives the event's value, to go on with. */
export function probeRaces(p: Probes, event: AccessEvent): Value | undefined {
  const { pointer, guard, bytes, kind, condition, value, atomicity } = event;
  const { l } = p;
  const { b } = l;
  const { space, buffer } = pointer.extent;
  if (!canRace(pointer)) return value;
  const isShared = space === Space.Shared;
  if (!isShared) p.ownership.note({ pointer, guard, bytes });
  if (!p.detectsRaces) {
    if (p.screensRaces) screenAccess(p, event);
    return value;
  }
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
  const isAsked = p.options.stage === Stage.RacingReads && kind === AccessKind.Read;
  return isAsked ? markRacing(p, site, isWatched, args[0], value as Value) : value;
}
