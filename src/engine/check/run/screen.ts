// Where a checked run spends its time. It clears all lanes of a probe at once, plane by plane, if no access needs thought.
import type { Checker } from './checker.js';
import { lowestLane } from './meeting.js';
import { Memory } from './order.js';
import { type Page, Paging, Planes, type Shadow } from './shadow.js';
import { type AccessSite, Act, Argument, isAtomic, writes } from './sites.js';

/** Eight lanes of eight bytes. */
const MOST_GRANULES = 64;

export class Screen {
  /** For each granule that the lanes touch: where its records are in the page, and who touches it. */
  private readonly places = new Int32Array(MOST_GRANULES);
  private readonly invocations = new Int32Array(MOST_GRANULES);
  private count = 0;

  constructor(
    private readonly run: Checker,
    private readonly shadow: Shadow,
    /** Whether every atomic has a scope that holds all who can reach this memory. */
    private readonly hasWideAtomics: boolean,
  ) {}

  /** Records the accesses and gives true, or does nothing. */
  passes(site: AccessSite, first: number, mask: number): boolean {
    const harmless = isAtomic(site) && this.hasWideAtomics ? Planes.Atomics : 0;
    const page = this.gather(site, first, mask, writes(site) && harmless === 0);
    if (!page) return false;
    const compared = page.used & (writes(site) ? Planes.All : Planes.Writes);
    if (site.needsValue && !this.areWritten(page)) return false;
    for (let planes = compared & ~harmless; planes !== 0; planes &= planes - 1)
      if (!this.areOrdered(site, page, lowestLane(planes))) return false;
    this.record(site, page);
    return true;
  }

  /** Gives the one page that all lanes touch. Lanes that `exclude` each other must have rising addresses. */
  private gather(site: AccessSite, first: number, mask: number, exclude: boolean): Page | null {
    const { places, invocations, shadow } = this;
    const { words, mailbox } = this.run;
    const { shift } = shadow;
    const granules = site.bytes >> shift || 1;
    const origin = (words[mailbox + Argument.Address + lowestLane(mask)] >>> shift) & -Paging.Granules;
    let count = 0;
    let last = -1;
    let repeats = 0;
    for (let lane = 0; mask >> lane !== 0; lane++) {
      if (((mask >> lane) & 1) === 0) continue;
      const start = ((words[mailbox + Argument.Address + lane] >>> shift) - origin) | 0;
      if (start < 0 || start + granules > Paging.Granules || (exclude && start <= last)) return null;
      repeats = start === last ? repeats + 1 : 0;
      last = start + (exclude ? granules - 1 : 0);
      // Only two accesses to a place are kept, and a third from a neighbour adds nothing to them.
      for (let i = 0; i < granules && repeats < 2; i++, count++) {
        places[count] = 2 * (start + i);
        invocations[count] = first + lane;
      }
    }
    this.count = count;
    return shadow.pageOf(origin);
  }

  private areWritten({ planes }: Page): boolean {
    const { places, count } = this;
    const { groupStart } = this.run.order;
    const plain = planes[2 * Act.Write];
    const atomic = planes[2 * Act.AtomicWrite];
    for (let i = 0; i < count; i++)
      if ((plain === null || plain[places[i]] < groupStart) && (atomic === null || atomic[places[i]] < groupStart))
        return false;
    return true;
  }

  /** Whether each record is empty, behind a barrier of the whole workgroup, or the invocation's own. */
  private areOrdered({ memory }: AccessSite, page: Page, plane: number): boolean {
    const { places, invocations, count } = this;
    const { order } = this.run;
    const { groupStart } = order;
    const { makerMask } = this.shadow;
    const records = page.planes[plane] as Int32Array;
    const oldest = order.oldestIn(memory);
    const settled = order.settledFor(plane < 2 * Act.Read ? memory : Memory.Execution);
    for (let i = 0; i < count; i++) {
      const time = records[places[i]];
      if (time < oldest) continue;
      if (time < groupStart || (time >= settled && (records[places[i] + 1] & makerMask) !== invocations[i]))
        return false;
    }
    return true;
  }

  private record(site: AccessSite, page: Page): void {
    const { places, invocations, count, shadow } = this;
    const { order } = this.run;
    const { now, groupStart, lastBarrier } = order;
    const { subgroupSize } = order.workgroup;
    const { makerMask } = shadow;
    const plane = 2 * site.act;
    const latest = page.planes[plane] ?? shadow.addPlane(page, plane);
    const second = page.planes[plane + 1];
    const tag = shadow.tagOf(site);
    const oldest = order.oldestIn(site.memory);
    const settled = order.settledFor(writes(site) ? site.memory : Memory.Execution);
    const recent = Math.max(lastBarrier, groupStart);
    for (let i = 0; i < count; i++) {
      const at = places[i];
      const invocation = invocations[i];
      const time = latest[at];
      if (time >= oldest && (time < groupStart || time >= settled)) {
        // Invocations are farther apart the higher the bits in which they differ.
        const apart = (latest[at + 1] & makerMask) ^ invocation;
        const other = second === null ? 0 : second[at];
        const otherApart = other >= recent ? ((second as Int32Array)[at + 1] & makerMask) ^ invocation : 0;
        const isOutdone =
          (other >= oldest && other < groupStart) ||
          (time >= groupStart &&
            (apart === 0 || otherApart >= subgroupSize || (otherApart > 0 && apart < subgroupSize)));
        if (!isOutdone) shadow.displace(order, site, invocation, page, at);
      }
      latest[at] = now;
      latest[at + 1] = tag | invocation;
    }
  }
}
