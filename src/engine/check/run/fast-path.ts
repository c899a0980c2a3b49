// Where a checked run spends its time: accesses whose earlier records are empty, their own, or behind a barrier of the
// whole workgroup. What holds for all lanes is read once, and nothing is called for such an access.

import { lowestLane } from './arrivals.js';
import { Memory } from './barrier-order.js';
import type { Checker } from './checker.js';
import { Paging, Planes, type ShadowMemory } from './shadow.js';
import { type AccessSite, Argument, isAtomic, writes } from './sites.js';

/** Stands for a plane that a page lacks. */
let empty: Int32Array | undefined;

/**
 * Records accesses in lane order until one needs thought or lies in another page, and gives the lanes that are left.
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
  const span = 2 * (site.bytes >> shift || 1);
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
  const writesSettled = order.publishedByAll(memory);
  const readsSettled = order.publishedByAll(Memory.Execution);
  const ownSettled = writes(site) ? writesSettled : readsSettled;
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
    if (start < 0 || start + span > 2 * Paging.Granules) return left;
    for (let at = start; at < start + span; at += 2) {
      const writeTime = written[at];
      if (
        writeTime < oldest
          ? needsValue
          : writeTime < groupStart || (writeTime >= writesSettled && (written[at + 1] & accessorMask) !== invocation)
      )
        return left;
      for (let planes = otherPlanes; planes !== 0; planes &= planes - 1) {
        const plane = lowestLane(planes);
        const records = page.planes[plane] as Int32Array;
        const time = records[at];
        const settled = (1 << plane) & Planes.Writes ? writesSettled : readsSettled;
        if (
          time >= oldest &&
          (time < groupStart || (time >= settled && (records[at + 1] & accessorMask) !== invocation))
        )
          return left;
      }
      const time = latest[at];
      if (time >= oldest && (time < groupStart || time >= ownSettled)) {
        // Invocations are farther apart the higher the bits in which they differ.
        const apart = (latest[at + 1] & accessorMask) ^ invocation;
        const secondTime = second[at];
        const secondApart = secondTime >= recent ? (second[at + 1] & accessorMask) ^ invocation : 0;
        const isOutdone =
          (secondTime >= oldest && secondTime < groupStart) ||
          (time >= groupStart &&
            (apart === 0 || secondApart >= subgroupSize || (secondApart > 0 && apart < subgroupSize)));
        if (!isOutdone) shadow.displace(order, site, invocation, page, at);
      }
      latest[at] = now;
      latest[at + 1] = tag | invocation;
    }
  }
  return 0;
}
