// Shadow memory: a few words for each granule, which is as small as the narrowest write in the kernel.
//
// Most memory sees only one or two kinds of access, so a page keeps each of a granule's words in an array of its own,
// called a plane. Only the pages and the planes that a run touches take room.
import { checkSize, EMPTY } from './records.js';

export const enum Paging {
  Bits = 10,
  Granules = 1 << Bits,
}

export type Page = (Int32Array | null)[];

/** A word that has never been set is zero, which is also the empty list. */
export function wordAt(page: Page, plane: number, at: number): number {
  const words = page[plane];
  return words === null ? EMPTY : words[at];
}

export class ShadowMemory {
  /** How many words all planes have. */
  words = 0;
  /** The pages that exist, in no order. */
  readonly pages: Page[] = [];
  private readonly byNumber = new Map<number, Page>();
  private lastNumber = -1;
  private last: Page = [];

  constructor(private readonly planes: number) {}

  pageOf(granule: number): Page {
    const number = granule >>> Paging.Bits;
    if (number === this.lastNumber) return this.last;
    let page = this.byNumber.get(number);
    if (!page) {
      page = new Array(this.planes).fill(null);
      this.byNumber.set(number, page);
      this.pages.push(page);
    }
    this.lastNumber = number;
    this.last = page;
    return page;
  }

  set(page: Page, plane: number, at: number, word: number): void {
    if (page[plane] === null && word === EMPTY) return;
    page[plane] ??= this.newPlane();
    page[plane][at] = word;
  }

  private newPlane(): Int32Array {
    this.words += Paging.Granules;
    checkSize(4 * this.words);
    return new Int32Array(Paging.Granules);
  }

  clear(): void {
    for (const page of this.pages) for (const plane of page) plane?.fill(EMPTY);
  }
}
