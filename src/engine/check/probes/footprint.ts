// Has a kernel mark the bytes of buffers that it reads and writes, for `run/footprint.ts`.
//
// The marks also say which bytes to put back before another run. So a write is marked before the kernel can next stop.
import { Memory, Repr, type Value } from '../../ir/nodes.js';
import { offsetOf } from '../../lower/access.js';
import { Space } from '../../lower/pointer.js';
import { tableWord } from '../../lower/workgroup.js';
import { Entry, Marks, Table } from '../../memory-map.js';
import { ScopeLevel } from '../races/model.js';
import { UNKNOWN_SITE } from '../run/footprint.js';
import { AccessKind } from '../run/sites.js';
import type { AccessEvent } from './access-event.js';
import { rootName } from './access-paths.js';
import type { Probes } from './probes.js';
import { sharingOf } from './semantics.js';

function markOf(p: Probes, { pointer, atomicity }: AccessEvent, isWrite: boolean): number {
  const sites = p.markedSites[Number(isWrite)];
  const spot = p.spot({ name: rootName(p.l, pointer), isWrite });
  const known = sites.findIndex(({ origin }) => origin === spot.origin);
  if (known >= 0) return known + 1;
  if (sites.length === UNKNOWN_SITE - 1) return UNKNOWN_SITE;
  const isAtomic = atomicity !== undefined;
  const isCoherent = isAtomic || sharingOf(p.l, pointer, isWrite).coherence >= ScopeLevel.Device;
  return sites.push({ ...spot, isAtomic, isCoherent });
}

export function markFootprint(p: Probes, event: AccessEvent): void {
  const { pointer, guard, bytes, kind, condition } = event;
  if (!p.options.marksFootprint || pointer.extent.space !== Space.Buffer) return;
  const { b } = p.l;
  const buffer = pointer.extent.buffer as Value;
  const isWrite = kind === AccessKind.Write || kind === AccessKind.AtomicWrite;
  const list = b.add(tableWord(b, Table.Marks), isWrite ? Marks.Writes : Marks.Reads);
  const marks = b.loadFixed(Repr.I32, {
    ...b.at(b.add(list, b.mul(buffer, Marks.Bytes))),
    guard: b.and(
      b.ne(tableWord(b, Table.Marks), 0),
      b.ltU(buffer, b.divU(tableWord(b, Table.Entries + 4), Entry.Bytes)),
    ),
  });
  const start = b.add(marks, offsetOf(p.l, pointer));
  const isMarked = b.and(b.and(b.ne(marks, 0), guard), condition ?? b.bool(true));
  const word = b.i32(Math.imul(markOf(p, event, isWrite), 0x0101_0101));
  for (let at = 0; at < bytes; at += 4)
    b.store({ address: b.add(start, at), guard: isMarked, memory: Memory.Common }, word, Math.min(bytes - at, 4));
}
