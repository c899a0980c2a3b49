import { isWide, Repr, type Value } from '../../ir/nodes.js';
import { entryWord, locationOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { Space } from '../../lower/pointer.js';
import { initialiserOf } from '../../lower/variables.js';
import { splitWords } from '../../math/bits.js';
import { Entry } from '../../memory-map.js';
import { Memory, ScopeLevel } from '../run/barrier-order.js';
import { byLane, type Probe } from '../run/checker.js';
import { AccessKind, type AccessSite, Argument } from '../run/sites.js';
import { type AccessEvent, type Atomicity, nameElement } from './access-event.js';
import type { Probes } from './probes.js';

function bitsOf({ b }: Lowering, value: Value): Value[] {
  return isWide(value.repr) ? splitWords(b, value) : [b.bitcast(value, Repr.I32)];
}

function raceProbe(site: AccessSite, atomicity: Atomicity | undefined): Probe {
  const plain: Probe = (run, first, mask) => run.races[site.memory].access(site, first, mask);
  if (!atomicity) return plain;
  const { semantics, reads } = atomicity;
  const ordering = byLane((run, invocation) => {
    const { lane, releases } = run;
    const address = run.word(Argument.Address);
    if (reads) releases.read(site.memory, address, invocation, semantics);
    plain(run, invocation - lane, 1 << lane);
    if (site.kind === AccessKind.AtomicWrite) releases.write(site.memory, address, invocation, semantics, reads);
  });
  return (run, first, mask) => (run.releases.ignores(site.memory, semantics) ? plain : ordering)(run, first, mask);
}

export function probeRaces(p: Probes, { pointer, guard, bytes, kind, condition, value, atomicity }: AccessEvent): void {
  const { l } = p;
  const { b } = l;
  const { space, buffer, variable } = pointer.extent;
  if (space !== Space.Shared && space !== Space.Buffer) return;
  const isShared = space === Space.Shared;
  if (!isShared) p.ownership.note({ pointer, guard, bytes });
  const isWatched = isShared ? guard : b.and(guard, b.ne(entryWord(l, buffer as Value, Entry.CanRace), 0));
  const args = [locationOf(l, pointer, guard).address, ...(kind === AccessKind.Write ? bitsOf(l, value as Value) : [])];
  const name = nameElement(l, pointer);
  // No spread here: it would give each site a shape of its own, and the hot loop reads them all.
  const site = p.site((id) => ({
    origin: p.spot().origin,
    name: name.root,
    isWrite: kind === AccessKind.Write,
    id,
    kind,
    memory: isShared ? Memory.Shared : Memory.Buffer,
    bytes,
    scope: atomicity?.semantics.scope ?? ScopeLevel.Invocation,
    needsValue:
      isShared && (atomicity?.needsValue ?? kind === AccessKind.Read) && !(variable && initialiserOf(variable)),
    element: name.reader(args.length),
  }));
  p.addWide(
    b.and(isWatched, condition ?? b.bool(true)),
    [...args, ...name.indices],
    raceProbe(site, atomicity),
    kind === AccessKind.Read ? value : undefined,
  );
}
