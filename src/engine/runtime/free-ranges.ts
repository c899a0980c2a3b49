// The gaps between a heap's allocations, kept so that no operation has to look at them all.

/** Of the ranges that may be too small, only this many are tried. */
const MOST_TRIES = 8;

const binOf = (size: number): number => 31 - Math.clz32(size);

export class FreeRanges {
  private readonly ends = new Map<number, number>();
  private readonly starts = new Map<number, number>();
  /** The starts of ranges, by the highest bit of their size. */
  private readonly bins = Array.from({ length: 32 }, () => new Set<number>());

  add(start: number, end: number): void {
    this.ends.set(start, end);
    this.starts.set(end, start);
    this.bins[binOf(end - start)].add(start);
  }

  /** Removes the range that starts here, if there is one, and gives its end. */
  takeFrom(start: number): number {
    const end = this.ends.get(start);
    if (end === undefined) return start;
    this.ends.delete(start);
    this.starts.delete(end);
    this.bins[binOf(end - start)].delete(start);
    return end;
  }

  /** Removes the range that ends here, if there is one, and gives its start. */
  takeUpTo(end: number): number {
    const start = this.starts.get(end);
    if (start !== undefined) this.takeFrom(start);
    return start ?? end;
  }

  /** Removes this many bytes, and gives their start. */
  take(size: number): number | undefined {
    for (let bin = binOf(size); bin < 32 && this.ends.size > 0; bin++) {
      let tries = 0;
      for (const start of this.bins[bin]) {
        const end = this.ends.get(start) as number;
        if (end - start >= size) {
          this.takeFrom(start);
          if (end > start + size) this.add(start + size, end);
          return start;
        }
        if (++tries === MOST_TRIES) break;
      }
    }
    return undefined;
  }
}
