// Tells a race that can change the result from one whose read is thrown away.
//
// A read is often found to race only when the write comes, by which time its value has been used. So the dispatch runs
// once more. The engine is deterministic, and this time each read that raced gives an undefined value.
import { Memory } from '../races/model.js';
import type { Entry } from './findings.js';
import type { AccessSite } from './sites.js';

export interface RacingRead {
  readonly site: AccessSite;
  /** In the engine's memory. Of an earlier read, it is where the later access starts. */
  readonly address: number;
  /** How many workgroups ran before its own. */
  readonly group: number;
  /** Of a read that came before the write. The detector names one, so all others of that time count too. */
  readonly time: number | undefined;
}

/** A finding with more stays an error. */
export const MOST_READS_KEPT = 4096;

/** The same in both runs, though their frames lie apart. */
const placeOf = ({ memory, bytes }: AccessSite, address: number, frame: number): number =>
  (memory === Memory.Shared ? frame - address - 1 : address >>> 0) & -bytes;

export class RacingReads {
  /** The findings none of whose reads has mattered yet. */
  readonly harmless = new Set<Entry>();
  private readonly entries = new Map<string, Entry[]>();

  /** Takes what the detector kept in a run with this frame. */
  constructor(reads: ReadonlyMap<Entry, readonly RacingRead[]>, frame: number) {
    const add = (key: string, entry: Entry): void => {
      if (!this.entries.get(key)?.push(entry)) this.entries.set(key, [entry]);
    };
    for (const [entry, own] of reads) {
      if (entry.severity !== 'error' || own.length >= MOST_READS_KEPT || own.some(({ site }) => site.isAtomic))
        continue;
      this.harmless.add(entry);
      for (const { site, address, group, time } of own) {
        const place = placeOf(site, address, frame);
        add(`${place} by ${site.id} in ${group}`, entry);
        if (time !== undefined) add(`${place} at ${time}`, entry);
      }
    }
  }

  /** The findings that a read of the second run takes part in. */
  of(site: AccessSite, address: number, frame: number, group: number, time: number): Entry[] {
    const place = placeOf(site, address, frame);
    return [`${place} by ${site.id} in ${group}`, `${place} at ${time}`].flatMap((key) => this.entries.get(key) ?? []);
  }
}
