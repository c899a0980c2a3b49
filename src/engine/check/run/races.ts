// Compares each access to shared memory or a buffer with the earlier ones to the same bytes.
import type { Checker } from './checker.js';
import type { Spot } from './findings.js';
import { Memory, Reach } from './order.js';
import { Act, PAGE_GRANULES, type Page, Shadow } from './shadow.js';

/** A place in the kernel that touches one number. */
export interface AccessSite extends Spot {
  readonly id: number;
  readonly act: Act;
  readonly memory: Memory;
  readonly bytes: number;
  /** Of an atomic. Any other access is safe only from its own invocation. */
  readonly scope: Reach;
  /** Whether what it reads must have been written in this workgroup. */
  readonly needsValue: boolean;
  /** The element that the running lane touches. */
  readonly element: (run: Checker) => string;
}

/** The first arguments of a site's probe. Only a plain write has the bits. */
export const enum Argument {
  Address,
  LowBits,
  HighBits,
}

const WRITE_PLANES = 0x0f;
const ALL_PLANES = 0xff;

export const writes = ({ act }: AccessSite): boolean => act <= Act.AtomicWrite;
const VERBS = ['written', 'updated atomically', 'read', 'read atomically'];

export class Races {
  private readonly shadows: Shadow[];
  private readonly sites: readonly AccessSite[];
  /** A record names its site above this many bits of its invocation. */
  private readonly invocationBits: number;

  constructor(private readonly run: Checker) {
    const { sites, workgroup } = run.checks;
    this.sites = sites;
    this.invocationBits = 32 - Math.clz32(workgroup.invocations);
    // Two accesses conflict only if one writes, so the narrowest write sets the granule.
    const narrowest = (memory: Memory): number =>
      sites.reduce((least, site) => (site.memory === memory && writes(site) ? Math.min(least, site.bytes) : least), 4);
    this.shadows = [Memory.Shared, Memory.Buffer].map((memory) => new Shadow(Math.log2(narrowest(memory))));
  }

  access(site: AccessSite, invocation: number): void {
    const shadow = this.shadows[site.memory];
    const first = this.run.word(Argument.Address) >>> shadow.shift;
    const end = first + (site.bytes >> shadow.shift || 1);
    let isClean = true;
    for (let granule = first; granule < end; granule++) {
      const page = shadow.pageOf(granule);
      const at = 2 * (granule & (PAGE_GRANULES - 1));
      // One access is one finding, however many granules it has.
      if (isClean) isClean = this.compare(site, invocation, page, at);
      this.record(site, invocation, shadow, page, at);
    }
  }

  /** What an earlier workgroup did to shared memory is no longer there. */
  private oldestTime({ memory }: AccessSite): number {
    return memory === Memory.Shared ? this.run.order.groupStart : 1;
  }

  private compare(site: AccessSite, invocation: number, page: Page, at: number): boolean {
    const oldest = this.oldestTime(site);
    let isWritten = false;
    let isClean = true;
    for (let planes = page.used & (writes(site) ? ALL_PLANES : WRITE_PLANES); planes !== 0; planes &= planes - 1) {
      const plane = 31 - Math.clz32(planes & -planes);
      const records = page.planes[plane] as Int32Array;
      const time = records[at];
      if (time < oldest) continue;
      isWritten ||= plane < 2 * Act.Read;
      const other = this.sites[records[at + 1] >>> this.invocationBits];
      const maker = records[at + 1] & ((1 << this.invocationBits) - 1);
      const distance = this.run.order.distance(time, maker, invocation);
      if (distance !== Reach.Invocation && distance <= Math.min(site.scope, other.scope)) continue;
      if (this.isOrdered(other, time, maker, distance, invocation)) {
        // Whatever races with the earlier access now races with this one too.
        if (site.act === Act.Write) records[at] = 0;
      } else if (isClean && !(site.act === Act.Write && other.act === Act.Write && this.changesNothing(site))) {
        this.reportRace(site, invocation, other, time, maker);
        isClean = false;
      }
    }
    if (isWritten || !site.needsValue) return isClean;
    this.reportUnwritten(site, invocation);
    return false;
  }

  private isOrdered(earlier: AccessSite, time: number, maker: number, distance: Reach, invocation: number): boolean {
    const { order, releases } = this.run;
    return (
      order.isBehindBarrier(time, maker, distance, writes(earlier) ? earlier.memory : Memory.Execution) ||
      releases.hasAcquired(invocation, earlier.memory, time, maker)
    );
  }

  /** The probe comes before its store, so the writes of the lanes below are not in memory yet. */
  private changesNothing({ bytes }: AccessSite): boolean {
    const { run } = this;
    const address = run.word(Argument.Address);
    const byteOf = (lane: number, i: number): number => (run.word(Argument.LowBits + (i >> 2), lane) >> (8 * i)) & 0xff;
    let lane = run.lane - 1;
    while (lane >= 0 && !(run.mask & (1 << lane) && run.word(Argument.Address, lane) === address)) lane--;
    for (let i = 0; i < bytes; i++)
      if (byteOf(run.lane, i) !== (lane < 0 ? run.byteAt(address + i) : byteOf(lane, i))) return false;
    return true;
  }

  /** Of the concurrent accesses that a new one displaces, the farthest stays: it is the hardest to order. */
  private record(site: AccessSite, invocation: number, shadow: Shadow, page: Page, at: number): void {
    const plane = 2 * site.act;
    const latest = page.planes[plane] ?? shadow.addPlane(page, plane);
    const distance = this.concurrency(site, invocation, latest, at);
    if (distance !== Reach.Invocation) {
      const second = page.planes[plane + 1] ?? shadow.addPlane(page, plane + 1);
      if (distance > this.concurrency(site, invocation, second, at)) {
        second[at] = latest[at];
        second[at + 1] = latest[at + 1];
      }
    }
    latest[at] = this.run.order.now;
    latest[at + 1] = (site.id << this.invocationBits) | invocation;
  }

  /** How far away a recorded access was made, or `Reach.Invocation` if there is none or a barrier orders it. */
  private concurrency(site: AccessSite, invocation: number, records: Int32Array, at: number): Reach {
    const time = records[at];
    if (time < this.oldestTime(site)) return Reach.Invocation;
    const { order } = this.run;
    const maker = records[at + 1] & ((1 << this.invocationBits) - 1);
    const distance = order.distance(time, maker, invocation);
    const memory = writes(site) ? site.memory : Memory.Execution;
    return order.isBehindBarrier(time, maker, distance, memory) ? Reach.Invocation : distance;
  }

  private reportUnwritten(site: AccessSite, invocation: number): void {
    const { run } = this;
    run.report(
      'uninitialised',
      site,
      invocation,
      (who) => `'${site.element(run)}' is read by ${who}, but nothing has written it`,
    );
  }

  private reportRace(site: AccessSite, invocation: number, other: AccessSite, time: number, maker: number): void {
    const { run } = this;
    const { findings, order } = run;
    if (findings.repeats('race', site, other)) return;
    const [actor, otherActor] = [run.actor(invocation), run.actor(maker, time)];
    const distance = order.distance(time, maker, invocation);
    const where = ['', 'the same subgroup', 'another subgroup', 'another workgroup'][distance];
    const advice =
      site.scope > Reach.Invocation && other.scope > Reach.Invocation
        ? 'the scope of these atomics does not hold both invocations'
        : order.isBehindBarrier(time, maker, distance, Memory.Execution)
          ? `a barrier lies between them, but it does not order ${site.memory === Memory.Shared ? 'shared memory' : 'buffers'} at that scope`
          : undefined;
    findings.add(
      'race',
      { spot: site, actor, message: `data race on '${site.element(run)}', ${VERBS[site.act]} by ${actor.name}` },
      { spot: other, actor: otherActor, message: `also ${VERBS[other.act]} here by ${otherActor.name}, in ${where}` },
      advice,
    );
  }
}
