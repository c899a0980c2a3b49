// Tells `LastWriters` of each write to a buffer, in a run that was asked to trace them.
import { locationOf } from '../../lower/access.js';
import { Space } from '../../lower/pointer.js';
import { byLane } from '../run/checker.js';
import { AccessKind } from '../run/sites.js';
import type { AccessEvent } from './access-event.js';
import { rootName } from './access-paths.js';
import type { Probes } from './probes.js';

export function probeWrite(p: Probes, { pointer, guard, bytes, kind, condition }: AccessEvent): void {
  const { l } = p;
  const isWrite = kind === AccessKind.Write || kind === AccessKind.AtomicWrite;
  if (!p.options.tracesWrites || !isWrite || pointer.extent.space !== Space.Buffer) return;
  const spot = p.spot({ name: rootName(l, pointer), isWrite });
  p.listen(
    l.b.and(guard, condition ?? l.b.bool(true)),
    [locationOf(l, pointer, guard).address],
    byLane((run, invocation) => run.lastWriters?.noteWrite(run, spot, invocation, run.word(0), bytes)),
  );
}
