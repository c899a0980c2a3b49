// Sites that the model treats alike form a family. Each granule has a list of accesses for each family, so that a new
// access can pass over a whole list, or a whole stretch of one, on what is known before the run.
import { areMutuallyAtomic, needOnlyOrder } from './location-order.js';
import { type Access, ScopeLevel, widestScope } from './model.js';

export interface Family {
  /** Any one of its sites. */
  readonly sample: Access;
  /** The planes of its accesses since the last plain write, and of those that a plain write has followed. */
  readonly current: number;
  readonly overwritten: number;
  /** The families whose earlier accesses can race with this one's. */
  readonly conflicts: Conflict[];
}

export interface Conflict {
  readonly earlier: Family;
  /** The two cannot race within a workgroup. */
  readonly isAtomicInWorkgroup: boolean;
  /** They cannot race across a barrier that orders their memory in the whole workgroup. */
  readonly isSettledByBarrier: boolean;
}

export const isPlainWrite = ({ writes, isAtomic }: Access): boolean => writes && !isAtomic;

const keyOf = ({ memory, reads, writes, isAtomic, bytes, isPrivate, coherence }: Access): string =>
  [memory, reads, writes, isAtomic && bytes, isPrivate, coherence].join();

const canRace = (x: Access, y: Access): boolean =>
  (x.writes || y.writes) && !areMutuallyAtomic(x, y, widestScope(x.memory));

export class Families {
  /** Those that write come first, since a race with a write says more. */
  readonly all: Family[] = [];
  /** By a site's id. */
  readonly bySite: Family[] = [];

  constructor(sites: readonly Access[]) {
    const byKey = new Map<string, Family>();
    for (const site of sites.toSorted((x, y) => Number(y.writes) - Number(x.writes))) {
      const planes = 2 * byKey.size;
      const family = byKey.get(keyOf(site)) ?? {
        sample: site,
        current: planes,
        overwritten: planes + 1,
        conflicts: [],
      };
      byKey.set(keyOf(site), family);
      while (this.bySite.length <= site.id) this.bySite.push(family);
      this.bySite[site.id] = family;
    }
    this.all.push(...byKey.values());
    for (const { sample, conflicts } of this.all)
      for (const earlier of this.all.filter((other) => canRace(other.sample, sample)))
        conflicts.push({
          earlier,
          isAtomicInWorkgroup: areMutuallyAtomic(earlier.sample, sample, ScopeLevel.Workgroup),
          isSettledByBarrier: needOnlyOrder(earlier.sample, sample, ScopeLevel.Workgroup),
        });
  }
}
