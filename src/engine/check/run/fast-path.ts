// The race detector's fast path, where a checked run spends its time. It takes the accesses whose conflicting cells are
// empty, the invocation's own, or published by a barrier of the whole workgroup. Any other is left to `races.ts`, so a
// test here may be too cautious but never too bold. What holds for all lanes is read once, and the predicates take
// plain numbers, so that V8 inlines them.
import { lowestLane } from './arrivals.js';
import { Memory } from './barrier-order.js';
import type { Checker } from './checker.js';
import { Paging, Planes, type ShadowMemory } from './shadow.js';
import { type AccessSite, Argument, isAtomic, writes } from './sites.js';

/** Stands for a plane that a page lacks. */
let empty: Int32Array | undefined;

/** Whether no barrier of the whole running workgroup, which began at `groupStart`, has published an access. */
const isUnpublished = (time: number, groupStart: number, publishedBefore: number): boolean =>
  time < groupStart || time >= publishedBefore;

/** Whether program order has an access before ours. An index names the same invocation only within a workgroup. */
const isOwn = (time: number, groupStart: number, accessor: number, invocation: number): boolean =>
  time >= groupStart && accessor === invocation;

/**
 * Whether an invocation of this workgroup is no farther away than a second. Each is given as the exclusive or of its
 * index with ours, in which a higher bit means a wider scope.
 */
const isNoFarther = (apart: number, secondApart: number, subgroupSize: number): boolean =>
  apart === 0 || secondApart >= subgroupSize || (secondApart > 0 && apart < subgroupSize);

/**
 * Records accesses in lane order until one may race or lies in another page, and gives the lanes that are left.
 * With `hasWideAtomics`, every atomic has a scope that holds all who can reach the memory.
 */
export function recordOrdered(
  run: Checker,
  shadow: ShadowMemory,
  hasWideAtomics: boolean,
  site: AccessSite,
  first: number,
  mask: number,
): number {
  const { order, words } = run;
  const { now, groupStart } = order;
  const { shift, accessorMask } = shadow;
  const { memory, needsValue } = site;
  const addresses = run.mailbox + Argument.Address;
  const cellWords = 2 * (site.bytes >> shift || 1);
  const origin = (words[addresses + lowestLane(mask)] >>> shift) & -Paging.Granules;
  const page = shadow.pageOf(origin);
  const own = 2 * site.kind;
  empty ??= new Int32Array(2 * Paging.Granules);
  const latest = page.planes[own] ?? shadow.addPlane(page, own);
  const second = page.planes[own + 1] ?? empty;
  const written = page.planes[0] ?? empty;
  const compared =
    (writes(site) ? Planes.All : Planes.Writes) & ~(hasWideAtomics && isAtomic(site) ? Planes.Atomics : 0);
  const otherPlanes = page.used & compared & ~1;
  const oldest = order.oldestIn(memory);
  const writesPublished = order.publishedByAll(memory);
  const readsPublished = order.publishedByAll(Memory.Execution);
  const ownPublished = writes(site) ? writesPublished : readsPublished;
  const recent = Math.max(order.lastBarrier, groupStart);
  const { subgroupSize } = order.workgroup;
  const tag = shadow.tagOf(site);
  // A plain write is compared with its neighbours', but of other accesses a third from one subgroup adds nothing.
  const mostRepeats = compared & (1 << own) || subgroupSize < 8 ? 8 : 2;
  let last = -1;
  let repeats = 0;

  for (let left = mask; left !== 0; left &= left - 1) {
    const lane = lowestLane(left);
    const invocation = first + lane;
    const start = (2 * ((words[addresses + lane] >>> shift) - origin)) | 0;
    repeats = start === last ? repeats + 1 : 0;
    last = start;
    if (repeats >= mostRepeats) continue;
    if (start < 0 || start + cellWords > 2 * Paging.Granules) return left;
    for (let at = start; at < start + cellWords; at += 2) {
      const writeTime = written[at];
      if (writeTime < oldest) {
        if (needsValue) return left;
      } else if (isUnpublished(writeTime, groupStart, writesPublished)) {
        if (!isOwn(writeTime, groupStart, written[at + 1] & accessorMask, invocation)) return left;
      }
      for (let planes = otherPlanes; planes !== 0; planes &= planes - 1) {
        const plane = lowestLane(planes);
        const cells = page.planes[plane] as Int32Array;
        const time = cells[at];
        const published = (1 << plane) & Planes.Writes ? writesPublished : readsPublished;
        if (time < oldest || !isUnpublished(time, groupStart, published)) continue;
        if (!isOwn(time, groupStart, cells[at + 1] & accessorMask, invocation)) return left;
      }
      // The access that this one replaces moves to the second cell, unless that holds one that is as hard to order.
      const time = latest[at];
      if (time >= oldest && isUnpublished(time, groupStart, ownPublished)) {
        const apart = (latest[at + 1] & accessorMask) ^ invocation;
        const secondTime = second[at];
        const secondApart = secondTime >= recent ? (second[at + 1] & accessorMask) ^ invocation : 0;
        const isSecondFromOtherGroup = secondTime >= oldest && secondTime < groupStart;
        const staysSecond =
          isSecondFromOtherGroup || (time >= groupStart && isNoFarther(apart, secondApart, subgroupSize));
        if (!staysSecond) shadow.displace(order, site, invocation, page, at);
      }
      latest[at] = now;
      latest[at + 1] = tag | invocation;
    }
  }
  return 0;
}
