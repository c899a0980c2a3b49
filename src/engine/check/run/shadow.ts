// The last accesses to each piece of memory. Only the pages and the planes that a run touches take room.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';

export const enum Act {
  Write,
  AtomicWrite,
  Read,
  AtomicRead,
  Count,
}

const PAGE_BITS = 13;
export const PAGE_GRANULES: number = 1 << PAGE_BITS;

/** Plane `2 * act` has each granule's latest access of that kind, and the next plane one that was concurrent with it. */
export class Page {
  /** A bit for each plane that exists. */
  used = 0;
  /** Two words for each granule: the time, or 0 if it is empty, and who made the access where. */
  readonly planes = new Array<Int32Array | null>(2 * Act.Count).fill(null);
}

export class Shadow {
  private readonly pages: (Page | null)[] = [];
  private bytes = 0;

  /** A granule has `2 ** shift` bytes. */
  constructor(readonly shift: number) {}

  pageOf(granule: number): Page {
    const { pages } = this;
    const index = granule >>> PAGE_BITS;
    while (pages.length <= index) pages.push(null);
    pages[index] ??= new Page();
    return pages[index];
  }

  addPlane(page: Page, plane: number): Int32Array {
    const records = new Int32Array(2 * PAGE_GRANULES);
    this.bytes += records.byteLength;
    check(
      this.bytes <= Limit.CheckedBytes,
      `the checker needs more than ${Limit.CheckedBytes} bytes to follow this dispatch; check a smaller one`,
    );
    page.used |= 1 << plane;
    page.planes[plane] = records;
    return records;
  }
}
