// Tells a race that can change the result from one whose read is thrown away.
//
// A read is often found to race only when the write comes, by which time its value has been used. So the dispatch runs
// once more. The engine is deterministic, and this time each read that raced gives an undefined value.
import { lastAtMost } from '../../../base/source.js';
import { Memory } from '../races/model.js';
import type { Entry } from './findings.js';
import type { AccessSite } from './sites.js';

/**
 * A read that meets an earlier write stands for itself. A write that meets earlier reads names only one of them, which
 * stands for all reads of that place by earlier workgroups, and by the other invocations since the last barrier.
 */
export interface RacingRead {
  readonly entry: Entry;
  readonly site: AccessSite;
  /** In the engine's memory, where the later access starts. */
  readonly address: number;
  /** Who made the later access, when, and when its workgroup began. */
  readonly invocation: number;
  readonly time: number;
  readonly groupStart: number;
  /** If that access is the write: the time of the last barrier. */
  readonly since: number | undefined;
}

/** In one dispatch. A finding whose reads do not fit stays an error. */
export const MOST_READS_KEPT = 2 ** 18;

/** A read is held against so many of the writes that follow it. */
const MOST_WRITES_COMPARED = 64;

/** The same in both runs, though their frames lie apart. */
const placeOf = ({ memory, bytes }: AccessSite, address: number, frame: number): number =>
  (memory === Memory.Shared ? frame - address - 1 : address >>> 0) & -bytes;

export class RacingReads {
  /** The findings none of whose reads has mattered yet. */
  readonly harmless = new Set<Entry>();
  /** By place, each list in the order of time. */
  private readonly reads = new Map<string, RacingRead[]>();

  /** Takes what the detector kept in a run with this frame. */
  constructor(kept: readonly RacingRead[], unfinished: ReadonlySet<Entry>, frame: number) {
    for (const { entry } of kept) if (entry.severity === 'error' && !unfinished.has(entry)) this.harmless.add(entry);
    for (const read of kept.filter(({ entry }) => this.harmless.has(entry))) {
      const { site, address, since, time, invocation } = read;
      const place = placeOf(site, address, frame);
      const key = since === undefined ? `${place} at ${time} by ${invocation}` : `${place}`;
      if (!this.reads.get(key)?.push(read)) this.reads.set(key, [read]);
    }
  }

  /** The findings that a read of the second run takes part in. */
  of(site: AccessSite, address: number, frame: number, time: number, invocation: number): Entry[] {
    const place = placeOf(site, address, frame);
    const found = new Set(this.reads.get(`${place} at ${time} by ${invocation}`)?.map(({ entry }) => entry));
    const early = this.reads.get(`${place}`) ?? [];
    const first = lastAtMost(early.length, (at) => early[at].time, time - 1) + 1;
    const races = ({ groupStart, since = 0, invocation: writer }: RacingRead): boolean =>
      time < groupStart ? site.memory !== Memory.Shared : time >= since && invocation !== writer;
    for (const read of early.slice(first, first + MOST_WRITES_COMPARED)) if (races(read)) found.add(read.entry);
    return [...found];
  }
}
