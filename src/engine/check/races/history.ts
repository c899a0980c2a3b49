// The accesses to one address space that can still be part of a race.
//
// A new access is compared with the earlier ones that conflict with it, and then joins them. A plain write that is
// ordered after an access takes its place, since what races with the old one races with the write too. So a granule
// keeps its last write and all accesses since, and no race hides behind another: a granule that has a race gets a
// finding, though not for every pair.
//
// Writes of the same value are forgiven their race with each other, because kernels commonly have all invocations set
// one flag. That makes two exceptions. A granule may have many last writes. And a write does not quite take the place
// of what it overwrites, since a write of the same value can race with that and not with it. So one generation of
// overwritten accesses is kept, for such writes alone to be compared with.
import { type Conflict, Families, type Family, isPlainWrite } from './families.js';
import type { HappensBefore } from './happens-before.js';
import { isError, Lack, LocationOrder } from './location-order.js';
import { type Access, ScopeLevel } from './model.js';
import { EMPTY, type List, Records } from './records.js';
import { type Page, Paging, ShadowMemory, wordAt } from './shadow.js';
import type { Timeline } from './timeline.js';

/** The earlier access of a race. */
export interface Race<Site> {
  readonly site: Site;
  readonly time: number;
  readonly invocation: number;
  readonly lack: Lack;
}

/** A write looks among this many of the same value for those that it overwrites. Any others stay, which is safe. */
const SAME_VALUE_WRITES = 32;
const FIRST_SWEEP = 1 << 20;

export class History<Site extends Access> {
  private readonly records: Records;
  private readonly shadow: ShadowMemory;
  private readonly families: Families;
  private readonly locationOrder: LocationOrder;
  private readonly plainWriters: readonly Family[];
  /** The plane of the value that a granule's last plain writes stored. */
  private readonly values: number;
  /** A granule has `2 ** shift` bytes. */
  private readonly shift: number;
  /** A workgroup with more records than this in one list has repeated itself. */
  private readonly longList: number;
  private nextSweep = FIRST_SWEEP;
  /** The worst that the running access has met. */
  private race: Race<Site> | null = null;

  constructor(
    private readonly timeline: Timeline,
    private readonly order: HappensBefore,
    /** All of the kernel's, and those that touch this space. */
    private readonly sites: readonly Site[],
    own: readonly Site[],
  ) {
    this.records = new Records(timeline);
    this.families = new Families(own);
    this.locationOrder = new LocationOrder(timeline, order);
    this.plainWriters = this.families.all.filter(({ sample }) => isPlainWrite(sample));
    this.values = 2 * this.families.all.length;
    this.shadow = new ShadowMemory(this.values + 1);
    // Two accesses conflict only if one writes, so the narrowest write sets the granule.
    this.shift = Math.log2(own.reduce((least, { writes, bytes }) => (writes ? Math.min(least, bytes) : least), 4)) | 0;
    this.longList = 2 * own.length * timeline.workgroup.invocations;
  }

  clear(): void {
    if (this.records.count === 0) return;
    this.records.clear();
    this.shadow.clear();
  }

  /** Gives the worst race that an access has with earlier ones. A plain write stores the words `low` and `high`. */
  access(site: Site, invocation: number, address: number, low: number, high: number): Race<Site> | null {
    const { shift, shadow, records } = this;
    const family = this.families.bySite[site.id];
    this.race = null;
    for (let offset = 0; offset < site.bytes; offset += 1 << shift) {
      const granule = (address + offset) >>> shift;
      const page = shadow.pageOf(granule);
      const at = granule & (Paging.Granules - 1);
      if (isPlainWrite(site)) {
        const value = ((offset < 4 ? low : high) >> (8 * offset)) << (32 - (8 << shift));
        this.write(site, invocation, page, at, value);
      } else for (const conflict of family.conflicts) this.compare(site, invocation, conflict, page, at, false);
      shadow.set(page, family.current, at, records.add(wordAt(page, family.current, at), site.id, invocation));
    }
    if (records.count >= this.nextSweep) this.sweep();
    return this.race;
  }

  private holdsValue(page: Page, at: number, value: number): boolean {
    if (wordAt(page, this.values, at) !== value) return false;
    for (const { current } of this.plainWriters) if (wordAt(page, current, at) !== EMPTY) return true;
    return false;
  }

  private write(site: Site, invocation: number, page: Page, at: number, value: number): void {
    const { shadow, records } = this;
    const isSameValue = this.holdsValue(page, at, value);
    for (const conflict of this.families.bySite[site.id].conflicts) {
      const { sample, current, overwritten } = conflict.earlier;
      const list = wordAt(page, current, at);
      if (isSameValue) this.compare(site, invocation, conflict, page, at, true);
      if (isSameValue && isPlainWrite(sample)) {
        shadow.set(page, current, at, this.withoutOrdered(list, site, invocation));
        continue;
      }
      // What has been overwritten stays until a newer access of its family can stand for it.
      if (list === EMPTY && !isPlainWrite(sample)) continue;
      this.compare(site, invocation, conflict, page, at, false);
      records.free(wordAt(page, overwritten, at));
      shadow.set(page, overwritten, at, wordAt(page, current, at));
      shadow.set(page, current, at, EMPTY);
    }
    shadow.set(page, this.values, at, value);
  }

  private lackAfter(record: List, site: Site, invocation: number, isOverwritten: boolean): Lack {
    const { records } = this;
    const earlier = this.sites[records.site(record)];
    const [time, accessor] = [records.time(record), records.invocation(record)];
    return this.locationOrder.lack(earlier, time, accessor, site, invocation, isOverwritten);
  }

  private withoutOrdered(list: List, site: Site, invocation: number): List {
    const isOrdered = (record: List): boolean => this.lackAfter(record, site, invocation, false) === Lack.Nothing;
    return list === EMPTY ? list : this.records.without(list, isOrdered, SAME_VALUE_WRITES);
  }

  /** Goes through one list, up to the first error. */
  private compare(
    site: Site,
    invocation: number,
    { earlier, isAtomicInWorkgroup, isSettledByBarrier }: Conflict,
    page: Page,
    at: number,
    isOverwritten: boolean,
  ): void {
    const { records } = this;
    const plane = isOverwritten ? earlier.overwritten : earlier.current;
    const list = wordAt(page, plane, at);
    if (list === EMPTY || (this.race && isError(this.race.lack))) return;
    const { groupStart } = this.timeline;
    const settled = isSettledByBarrier
      ? this.order.barriers.settledIn(ScopeLevel.Workgroup, invocation, earlier.sample.memory)
      : 0;
    let ownRecords = 0;
    for (let record = list; record !== EMPTY; ) {
      const time = records.time(record);
      if (time >= groupStart && (isAtomicInWorkgroup || time < settled)) {
        record = records.foreign(record);
        continue;
      }
      const lack = this.lackAfter(record, site, invocation, isOverwritten);
      if (lack !== Lack.Nothing && (!this.race || isError(lack)))
        this.race = { site: this.sites[records.site(record)], time, invocation: records.invocation(record), lack };
      if (isError(lack)) break;
      if (time >= groupStart) ownRecords++;
      record = records.older(record);
    }
    if (ownRecords > this.longList) this.shadow.set(page, plane, at, records.thinned(list));
  }

  /** Thins every list. The next sweep waits until the work of this one has been earned again. */
  private sweep(): void {
    const { records, shadow } = this;
    for (const page of shadow.pages)
      for (const lists of page.slice(0, this.values))
        for (let at = 0; lists && at < lists.length; at++) lists[at] = records.thinned(lists[at]);
    this.nextSweep = Math.max(FIRST_SWEEP, 2 * records.count + shadow.words / 4);
  }
}
