// Lists of past accesses, newest first. A run can make billions, so they are linked words in one array, not objects.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import type { Timeline } from './timeline.js';

/** The index of a record's first word, which also stands for the list that starts there. */
export type List = number;
export const EMPTY: List = 0;

const enum Field {
  Time,
  /** The site, above the bits of the invocation. */
  Maker,
  Older,
  /** In a record of the running workgroup: the first older one that another workgroup made. */
  Foreign,
  Count,
}

export function checkSize(bytes: number): void {
  check(
    bytes <= Limit.CheckedBytes,
    `the checker needs more than ${Limit.CheckedBytes} bytes to follow this dispatch; check a smaller one`,
  );
}

export class Records {
  /** How many are in lists. */
  count = 0;
  private words = new Int32Array(256 * Field.Count);
  private end: number = Field.Count;
  private unused = EMPTY;
  private readonly invocationBits: number;

  constructor(private readonly timeline: Timeline) {
    this.invocationBits = 32 - Math.clz32(timeline.workgroup.invocations);
  }

  time(record: List): number {
    return this.words[record + Field.Time];
  }

  site(record: List): number {
    return this.words[record + Field.Maker] >>> this.invocationBits;
  }

  invocation(record: List): number {
    return this.words[record + Field.Maker] & ((1 << this.invocationBits) - 1);
  }

  older(record: List): List {
    return this.words[record + Field.Older];
  }

  /** The rest of a list, after the records of the running workgroup. */
  foreign(list: List): List {
    return this.time(list) < this.timeline.groupStart ? list : this.words[list + Field.Foreign];
  }

  clear(): void {
    this.count = 0;
    this.end = Field.Count;
    this.unused = EMPTY;
  }

  private allocate(): List {
    const record = this.unused;
    this.count++;
    if (record !== EMPTY) {
      this.unused = this.older(record);
      return record;
    }
    if (this.end === this.words.length) {
      checkSize(2 * this.words.byteLength);
      const words = new Int32Array(2 * this.words.length);
      words.set(this.words);
      this.words = words;
    }
    this.end += Field.Count;
    return this.end - Field.Count;
  }

  /** Gives the list with an access that is made now. */
  add(list: List, site: number, invocation: number): List {
    const { now, groupStart } = this.timeline;
    const maker = (site << this.invocationBits) | invocation;
    const isRepeat = this.words[list + Field.Maker] === maker && this.time(list) >= groupStart;
    const record = isRepeat ? list : this.allocate();
    const { words } = this;
    words[record + Field.Time] = now;
    if (isRepeat) return list;
    words[record + Field.Maker] = maker;
    words[record + Field.Older] = list;
    words[record + Field.Foreign] = this.foreign(list);
    return record;
  }

  /** Gives the rest of the list. */
  private freeFirst(list: List): List {
    const rest = this.older(list);
    this.words[list + Field.Older] = this.unused;
    this.unused = list;
    this.count--;
    return rest;
  }

  free(list: List): void {
    for (let rest = list; rest !== EMPTY; ) rest = this.freeFirst(rest);
  }

  /** Gives the list without those of its first `most` records that pass the test, which sees them in order. */
  without(list: List, test: (record: List) => boolean, most = Number.POSITIVE_INFINITY): List {
    const { words, timeline } = this;
    const foreign = this.foreign(list);
    let first = list;
    let kept = EMPTY;
    let hasLostForeign = false;
    for (let record = list, left = most; record !== EMPTY && left > 0; left--) {
      if (!test(record)) {
        kept = record;
        record = this.older(record);
        continue;
      }
      hasLostForeign ||= record === foreign;
      record = this.freeFirst(record);
      if (kept === EMPTY) first = record;
      else words[kept + Field.Older] = record;
    }
    if (!hasLostForeign) return first;
    let rest = first;
    while (this.time(rest) >= timeline.groupStart) rest = this.older(rest);
    for (let record = first; record !== rest; record = this.older(record)) words[record + Field.Foreign] = rest;
    return first;
  }

  /**
   * Drops the records that a newer one of the same site stands for, because whatever races with them races with it too:
   * those of the same invocation, and all of those whose workgroups have ended without a release.
   */
  thinned(list: List): List {
    if (this.older(list) === EMPTY) return list;
    const { timeline } = this;
    const unreleasedSites = new Set<number>();
    const makers = new Set<number>();
    let group = -1;
    return this.without(list, (record) => {
      const time = this.time(record);
      const isUnreleased = time < timeline.groupStart && !timeline.hasReleased(time);
      if (!isUnreleased && timeline.groupAt(time) !== group) {
        group = timeline.groupAt(time);
        makers.clear();
      }
      const seen = isUnreleased ? unreleasedSites : makers;
      return seen.size === seen.add(isUnreleased ? this.site(record) : this.words[record + Field.Maker]).size;
    });
  }
}
