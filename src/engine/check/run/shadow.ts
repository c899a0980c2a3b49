// Shadow memory: the last accesses to each granule, which is as small as the narrowest write in the kernel.
//
// A granule has a cell for each kind of access, and a second one for an access of that kind that was concurrent with
// the first. Most memory sees only one or two kinds, so a page keeps each of the eight cells in an array of its own,
// called a plane. Only the pages and the planes that a run touches take room.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { type BarrierOrder, Memory, ScopeLevel } from './barrier-order.js';
import { AccessKind, type AccessSite, writes } from './sites.js';

/** Masks of a page's planes. */
export const enum Planes {
  Writes = 0x0f,
  Atomics = 0xcc,
  All = 0xff,
}

export const enum Paging {
  Bits = 13,
  Granules = 1 << Bits,
}

/**
 * Plane `2 * kind` has each granule's latest access of that kind, and the next plane one that was concurrent with it.
 */
export class Page {
  /** A bit for each plane that exists. */
  used = 0;
  /** Two words for each granule: the time, or 0 if it is empty, and who made the access where. */
  readonly planes = new Array<Int32Array | null>(2 * AccessKind.Count).fill(null);
}

export class ShadowMemory {
  private readonly pages: (Page | null)[] = [];
  private bytes = 0;
  /** A granule has `2 ** shift` bytes. */
  readonly shift: number;
  /** A cell names its site above the bits of the invocation that made it. */
  readonly accessorBits: number;
  readonly accessorMask: number;

  constructor(granule: number, invocations: number) {
    this.shift = 31 - Math.clz32(granule);
    this.accessorBits = 32 - Math.clz32(invocations);
    this.accessorMask = (1 << this.accessorBits) - 1;
  }

  tagOf({ id }: AccessSite): number {
    return id << this.accessorBits;
  }

  pageOf(granule: number): Page {
    const { pages } = this;
    const index = granule >>> Paging.Bits;
    if (index < pages.length && pages[index] !== null) return pages[index];
    while (pages.length <= index) pages.push(null);
    pages[index] = new Page();
    return pages[index];
  }

  addPlane(page: Page, plane: number): Int32Array {
    const cells = new Int32Array(2 * Paging.Granules);
    this.bytes += cells.byteLength;
    check(
      this.bytes <= Limit.CheckedBytes,
      `the checker needs more than ${Limit.CheckedBytes} bytes to follow this dispatch; check a smaller one`,
    );
    page.used |= 1 << plane;
    page.planes[plane] = cells;
    return cells;
  }

  record(order: BarrierOrder, site: AccessSite, invocation: number, page: Page, at: number): void {
    const latest = page.planes[2 * site.kind] ?? this.addPlane(page, 2 * site.kind);
    this.displace(order, site, invocation, page, at);
    latest[at] = order.now;
    latest[at + 1] = this.tagOf(site) | invocation;
  }

  /** Of the concurrent accesses that a new one displaces, the farthest stays: it is the hardest to order. */
  displace(order: BarrierOrder, site: AccessSite, invocation: number, page: Page, at: number): void {
    const plane = 2 * site.kind;
    const latest = page.planes[plane] as Int32Array;
    const distance = this.concurrency(order, site, invocation, latest, at);
    if (distance === ScopeLevel.Invocation) return;
    const second = page.planes[plane + 1] ?? this.addPlane(page, plane + 1);
    if (distance <= this.concurrency(order, site, invocation, second, at)) return;
    second[at] = latest[at];
    second[at + 1] = latest[at + 1];
  }

  /** How far away a recorded access was made, or `ScopeLevel.Invocation` if there is none or a barrier orders it. */
  private concurrency(
    order: BarrierOrder,
    site: AccessSite,
    invocation: number,
    cells: Int32Array,
    at: number,
  ): ScopeLevel {
    const time = cells[at];
    if (time < order.oldestIn(site.memory)) return ScopeLevel.Invocation;
    const accessor = cells[at + 1] & this.accessorMask;
    const distance = order.commonScope(time, accessor, invocation);
    const memory = writes(site) ? site.memory : Memory.Execution;
    return order.isBehindBarrier(time, accessor, distance, memory) ? ScopeLevel.Invocation : distance;
  }
}
