// The race detector.
//
// Two accesses race if they touch the same bytes, one of them writes, and neither happens before the other, unless both
// are atomic at a scope that holds both invocations. The engine runs invocations in one fixed order, so the question is
// not what did come first but what had to: only program order, barriers (`barrier-order.ts`) and a release that is
// followed by an acquire (`releases.ts`) count. A race is thus found in a run where it did no harm.
//
// The method is that of FastTrack and ThreadSanitizer. Shadow memory (`shadow.ts`) remembers a few earlier accesses to
// each granule of memory, each as an epoch: who made it, and when. A new access is compared with those that conflict
// with it, and then takes the place of one. Unlike those tools, we seldom need a vector clock, because nearly all order
// in a kernel comes from barriers, for which one comparison of times is enough. `fast-path.ts` settles those accesses,
// and this file the rest.
//
// There are two approximations, and both can only miss a race. A granule remembers two accesses of each kind, so a race
// with a third is lost if the two that stayed are ordered and it is not. And a write that stores the value that is
// already there is forgiven its race with other writes, because kernels commonly have all invocations set one flag.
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
      const cells = page.planes[lowestLane(planes)] as Int32Array;
      const time = cells[at];
      if (time < oldest) continue;
      const other = checks.sites[cells[at + 1] >>> this.shadow.accessorBits];
      const accessor = cells[at + 1] & this.shadow.accessorMask;
      const distance = order.commonScope(time, accessor, invocation);
      isWritten ||= writes(other);
      const areMutuallyAtomic = distance <= Math.min(site.scope, other.scope);
      if (areMutuallyAtomic) continue;
      if (this.isOrdered(other, time, accessor, distance, invocation)) {
        // Whatever races with the earlier access now races with this one too, unless it writes the same value.
        if (site.kind === AccessKind.Write) cells[at] = 0;
      } else if (!this.isSameValueWrite(site, other)) {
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

  private isSameValueWrite(site: AccessSite, earlier: AccessSite): boolean {
    return site.kind === AccessKind.Write && earlier.kind === AccessKind.Write && this.changesNothing(site);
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
          ? 'a barrier lies between them, ' +
            `but it does not order ${site.memory === Memory.Shared ? 'shared memory' : 'buffers'} at that scope`
          : undefined;
    findings.add(
      'race',
      { spot: site, agent, message: `data race on '${site.element(run)}', ${VERBS[site.kind]} by ${agent.name}` },
      { spot: other, agent: otherAgent, message: `also ${VERBS[other.kind]} here by ${otherAgent.name}, in ${where}` },
      advice,
    );
  }
}
