// The race detector.
//
// Two accesses race if they touch the same bytes, one of them writes, and the Vulkan memory model does not order them.
// The engine runs invocations in one fixed order, so the question is not what did come first but what had to, and a
// race is found in a run where it did no harm. The model itself is in `../races`. This file feeds it the probes, and
// turns its answers into findings.
import { Advice } from '../races/advice.js';
import { HappensBefore } from '../races/happens-before.js';
import { History, type Race } from '../races/history.js';
import { isError } from '../races/location-order.js';
import { Memory, type Program, ScopeLevel } from '../races/model.js';
import type { Timeline } from '../races/timeline.js';
import { lowestLane } from './arrivals.js';
import type { Checker } from './checker.js';
import type { Entry } from './findings.js';
import { MOST_READS_KEPT, type RacingRead } from './racing-reads.js';
import { type AccessSite, Argument } from './sites.js';

const PLACES = ['the same subgroup', 'the same subgroup', 'another subgroup', 'another workgroup'];

const verbOf = ({ writes, isAtomic }: AccessSite): string =>
  isAtomic ? `${writes ? 'updated' : 'read'} atomically` : writes ? 'written' : 'read';

export class RaceDetector {
  readonly order: HappensBefore;
  /** Of the races between a plain read and a write. */
  readonly reads: RacingRead[] = [];
  /** The findings with a read that is not among those. */
  readonly unfinished = new Set<Entry>();
  private readonly shared: History<AccessSite>;
  /** Of buffers and images, which may share their bytes. */
  private readonly global: History<AccessSite>;
  private readonly advice: Advice;

  constructor(
    private readonly run: Checker,
    private readonly timeline: Timeline,
    program: Program<AccessSite>,
  ) {
    const { sites, hasVulkanModel } = program;
    this.order = new HappensBefore(timeline, program);
    this.advice = new Advice(timeline, this.order, hasVulkanModel);
    [this.shared, this.global] = [true, false].map((isShared) => {
      const own = sites.filter(({ memory }) => (memory === Memory.Shared) === isShared);
      return new History(timeline, this.order, sites, own);
    });
  }

  startGroup(): void {
    this.order.startGroup();
    this.shared.clear();
  }

  access(site: AccessSite, first: number, mask: number): void {
    const { run, order } = this;
    const { semantics, memory } = site;
    const history = memory === Memory.Shared ? this.shared : this.global;
    const hasValue = site.writes && !semantics;
    for (let left = mask; left !== 0; left &= left - 1) {
      run.lane = lowestLane(left);
      const invocation = first + run.lane;
      const address = run.word(Argument.Address);
      const low = hasValue ? run.word(Argument.LowBits) : 0;
      const high = hasValue && site.bytes > 4 ? run.word(Argument.HighBits) : 0;
      if (semantics) order.beforeAtomic(site, semantics, invocation, address);
      const race = history.access(site, invocation, address, low, high);
      if (race) this.report(race, site, invocation, address);
      if (semantics) order.afterAtomic(site, semantics, invocation, address);
      else if (hasValue) order.sequences.end(memory, address);
    }
  }

  private report(race: Race<AccessSite>, site: AccessSite, invocation: number, address: number): void {
    const { run } = this;
    const known = run.findings.repeats('race', site, race.site);
    const isNews = !known || (known.severity === 'warning' && isError(race.lack));
    // An error between the same two sites takes over from a warning.
    if (known && isNews) known.count--;
    const entry = isNews ? this.add(race, site, invocation) : known;
    if (!site.writes || !race.site.writes) this.keepRead(entry, race, site, invocation, address);
  }

  private keepRead(entry: Entry, race: Race<AccessSite>, later: AccessSite, invocation: number, address: number): void {
    const { timeline, order } = this;
    const site = later.writes ? race.site : later;
    if (site.isAtomic || this.reads.length === MOST_READS_KEPT) {
      this.unfinished.add(entry);
      return;
    }
    const { now: time, groupStart } = timeline;
    const settled = order.barriers.settledIn(ScopeLevel.Workgroup, invocation, site.memory);
    const since = later.writes ? Math.max(Math.min(settled, race.time), groupStart) : undefined;
    this.reads.push({ entry, site, address, invocation, time, groupStart, since });
  }

  private add(race: Race<AccessSite>, site: AccessSite, invocation: number): Entry {
    const { run } = this;
    const [agent, other] = [run.agent(invocation), run.agent(race.invocation, race.time)];
    const apart = this.timeline.commonScope(race.time, race.invocation, invocation);
    const who = ({ cooperation }: AccessSite, name: string): string =>
      cooperation ? `as part of a matrix by ${name}` : `by ${name}`;
    const entry = run.findings.add(
      'race',
      { spot: site, agent, message: `data race on '${site.element(run)}', ${verbOf(site)} ${who(site, agent.name)}` },
      {
        spot: race.site,
        agent: other,
        message: `also ${verbOf(race.site)} here ${who(race.site, other.name)}, in ${PLACES[apart]}`,
      },
      this.advice.about(race, site, invocation),
    );
    if (!isError(race.lack)) entry.severity = 'warning';
    return entry;
  }
}
