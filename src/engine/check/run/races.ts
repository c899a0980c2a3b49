// Compares each access to shared memory or a buffer with the earlier ones to the same bytes.

import { lowestLane } from './arrivals.js';
import { Memory, ScopeLevel } from './barrier-order.js';
import type { Checker } from './checker.js';
import { recordOrdered } from './fast-path.js';
import { type Page, Paging, Planes, ShadowMemory } from './shadow.js';
import { AccessKind, type AccessSite, Argument, isAtomic, writes } from './sites.js';

const VERBS = ['written', 'updated atomically', 'read', 'read atomically'];

/** Of one kind of memory. */
export class RaceDetector {
  private readonly shadow: ShadowMemory;
  private readonly hasWideAtomics: boolean;

  constructor(
    private readonly run: Checker,
    memory: Memory,
  ) {
    const { sites, workgroup } = run.checks;
    const own = sites.filter((site) => site.memory === memory);
    // Two accesses conflict only if one writes, so the narrowest write sets the granule.
    const granule = own.filter(writes).reduce((least, { bytes }) => Math.min(least, bytes), 4);
    const widest = memory === Memory.Shared ? ScopeLevel.Workgroup : ScopeLevel.Device;
    this.shadow = new ShadowMemory(granule, workgroup.invocations);
    this.hasWideAtomics = own.filter(isAtomic).every(({ scope }) => scope >= widest);
  }

  access(site: AccessSite, first: number, mask: number): void {
    const { run, shadow, hasWideAtomics } = this;
    for (let left = mask; left !== 0; left &= left - 1) {
      left = recordOrdered(run, shadow, hasWideAtomics, site, first, left);
      if (left === 0) return;
      run.lane = lowestLane(left);
      this.accessOne(site, first + run.lane);
    }
  }

  private accessOne(site: AccessSite, invocation: number): void {
    const { shadow, run } = this;
    const first = run.word(Argument.Address) >>> shadow.shift;
    let isClean = true;
    for (let granule = first; granule < first + (site.bytes >> shadow.shift || 1); granule++) {
      const page = shadow.pageOf(granule);
      const at = 2 * (granule & (Paging.Granules - 1));
      // One access is one finding, however many granules it has.
      if (isClean) isClean = this.compare(site, invocation, page, at);
      shadow.record(run.order, site, invocation, page, at);
    }
  }

  private compare(site: AccessSite, invocation: number, page: Page, at: number): boolean {
    const { order, checks } = this.run;
    const oldest = order.oldestIn(site.memory);
    let isWritten = false;
    for (let planes = page.used & (writes(site) ? Planes.All : Planes.Writes); planes !== 0; planes &= planes - 1) {
      const records = page.planes[lowestLane(planes)] as Int32Array;
      const time = records[at];
      if (time < oldest) continue;
      const other = checks.sites[records[at + 1] >>> this.shadow.accessorBits];
      const accessor = records[at + 1] & this.shadow.accessorMask;
      const distance = order.commonScope(time, accessor, invocation);
      isWritten ||= writes(other);
      if (distance <= Math.min(site.scope, other.scope)) continue;
      if (this.isOrdered(other, time, accessor, distance, invocation)) {
        // Whatever races with the earlier access now races with this one too, unless it writes the same value.
        if (site.kind === AccessKind.Write) records[at] = 0;
      } else if (site.kind !== AccessKind.Write || other.kind !== AccessKind.Write || !this.changesNothing(site)) {
        this.reportRace(site, invocation, other, time, accessor);
        return false;
      }
    }
    if (isWritten || !site.needsValue) return true;
    this.reportUnwritten(site, invocation);
    return false;
  }

  private isOrdered(
    earlier: AccessSite,
    time: number,
    accessor: number,
    distance: ScopeLevel,
    invocation: number,
  ): boolean {
    const { order, releases } = this.run;
    return (
      order.isBehindBarrier(time, accessor, distance, writes(earlier) ? earlier.memory : Memory.Execution) ||
      releases.hasAcquired(invocation, earlier.memory, time, accessor)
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

  private reportUnwritten(site: AccessSite, invocation: number): void {
    const { run } = this;
    run.report(
      'uninitialised',
      site,
      invocation,
      (who) => `'${site.element(run)}' is read by ${who}, but nothing has written it`,
    );
  }

  private reportRace(site: AccessSite, invocation: number, other: AccessSite, time: number, accessor: number): void {
    const { run } = this;
    const { findings, order } = run;
    if (findings.repeats('race', site, other)) return;
    const [agent, otherAgent] = [run.agent(invocation), run.agent(accessor, time)];
    const distance = order.commonScope(time, accessor, invocation);
    const where = ['', 'the same subgroup', 'another subgroup', 'another workgroup'][distance];
    const advice =
      isAtomic(site) && isAtomic(other)
        ? 'the scope of these atomics does not hold both invocations'
        : order.isBehindBarrier(time, accessor, distance, Memory.Execution)
          ? `a barrier lies between them, but it does not order ${site.memory === Memory.Shared ? 'shared memory' : 'buffers'} at that scope`
          : undefined;
    findings.add(
      'race',
      { spot: site, agent, message: `data race on '${site.element(run)}', ${VERBS[site.kind]} by ${agent.name}` },
      { spot: other, agent: otherAgent, message: `also ${VERBS[other.kind]} here by ${otherAgent.name}, in ${where}` },
      advice,
    );
  }
}
