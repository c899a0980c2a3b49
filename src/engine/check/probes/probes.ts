import { Limit } from '../../../base/limits.js';
import type { Id } from '../../../spirv/module.js';
import type { Place } from '../../../spirv/place.js';
import type { Location } from '../../ir/builder.js';
import { Memory, type Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import { Mailbox, Table } from '../../memory-map.js';
import { type Mention, Origins } from '../origins.js';
import { byLane, type Checks, type LaneProbe, type Probe } from '../run/checker.js';
import type { MarkedSite, Spot } from '../run/findings.js';
import type { AccessSite } from '../run/sites.js';
import { Stage, Suspicion } from '../stage.js';
import { Ownership } from './ownership.js';
import { hasVulkanModel } from './semantics.js';

export interface CheckOptions {
  readonly checksNumbers: boolean;
  /** Whether it can say where it has run out of time. */
  readonly followsLoops?: boolean;
  /** Whether the screen for races must allow for a binding that is only read to share bytes with one that is written. */
  readonly hasAliases?: boolean;
  /** Whether a dispatch can ask who last wrote an element. */
  readonly tracesWrites?: boolean;
  /** Whether it reports each step of an invocation. */
  readonly tracesSteps?: boolean;
  /** Whether a dispatch can ask which bytes it has touched. */
  readonly marksFootprint?: boolean;
  readonly stage: Stage;
}

/** The probes of one kernel: a call in its code for each, and the function that answers it. */
export class Probes {
  /** How many barriers and cooperative operations there are. */
  barriers = 0;
  readonly ownership: Ownership;
  readonly markedSites: [reads: MarkedSite[], writes: MarkedSite[]] = [[], []];
  private readonly origins = new Origins();
  private readonly probes: Probe[] = [];
  private readonly sites: AccessSite[] = [];
  private readonly reads = { watchedReads: new Set<Id>(), unwatchedReads: new Set<Id>() };
  /** For each condition, a screen's latest report of it. */
  private readonly suspicions = new Map<Value, Value>();
  private mostArguments = 0;

  constructor(
    readonly l: Lowering,
    readonly options: CheckOptions,
  ) {
    this.ownership = new Ownership(l);
  }

  /** The arguments are 32-bit integers. With a `subject`, the probe goes if nothing uses that value. */
  addWide(condition: Value, args: readonly Value[], probe: Probe, subject?: Value): void {
    if (condition.is(0) || this.isInspection) return;
    if (this.isScreen) this.suspectValue(condition, subject);
    else this.listen(condition, args, probe, subject);
  }

  /** A probe that is not about a fault, and so is the only kind that an inspection has. */
  listen(condition: Value, args: readonly Value[], probe: Probe, subject?: Value): void {
    if (condition.is(0)) return;
    this.mostArguments = Math.max(this.mostArguments, args.length);
    this.l.b.report(this.probes.push(probe) - 1, condition, args, subject);
  }

  add(condition: Value, args: readonly Value[], probe: LaneProbe, subject?: Value): void {
    this.addWide(condition, args, byLane(probe), subject);
  }

  get isScreen(): boolean {
    return this.options.stage === Stage.Screen;
  }

  get isInspection(): boolean {
    return this.options.stage === Stage.Inspection;
  }

  /** Whether races are left to the detector, and not screened for. */
  get detectsRaces(): boolean {
    return this.options.stage === Stage.Races || this.options.stage === Stage.RacingReads;
  }

  get screensRaces(): boolean {
    return this.options.stage < Stage.Races;
  }

  /** Only for a screen. The numbers of a vector often have one condition, which is tested once. */
  suspectValue(condition: Value, subject?: Value): void {
    const { b } = this.l;
    const earlier = this.suspicions.get(condition);
    if (subject && !subject.isConstant && earlier?.region?.isOpen) b.keepWith(subject, earlier);
    else {
      const report = b.report(Suspicion.Value, condition, [], subject);
      if (subject && !subject.isConstant) this.suspicions.set(condition, report);
    }
  }

  suspectRace(condition: Value): void {
    const { b } = this.l;
    if (condition.is(0)) return;
    if (this.isScreen) b.report(Suspicion.Race, condition, []);
    else b.when(condition, () => b.store(b.at(b.add(b.table, Table.Suspicions + 4 * Suspicion.Race)), b.i32(1)));
  }

  /** Tells the host whether the screen for races follows the reads through a binding. */
  noteRead(variable: Id, isWatched: boolean): void {
    this.reads[isWatched ? 'watchedReads' : 'unwatchedReads'].add(variable);
  }

  /** A probe for the lanes in which the value is undefined. Its first argument is the value's origin. */
  observe(value: Value, condition: Value, args: readonly Value[], probe: LaneProbe, subject?: Value): void {
    const { b } = this.l;
    if (this.isInspection) return;
    this.mostArguments = Math.max(this.mostArguments, 1 + args.length);
    if (this.isScreen) b.observe(Suspicion.Value, value, condition, [], subject);
    else b.observe(this.probes.push(byLane(probe)) - 1, value, condition, args, subject);
  }

  /** A place in the frame for the checker's own records, which need no shadows. */
  ofRecords(location: Location): Location {
    return { ...location, memory: this.isScreen ? Memory.Frame : Memory.Common };
  }

  /** A probe that only keeps a record for a later finding's sake. Unlike the others, it also runs in a sound kernel. */
  note(condition: Value, args: readonly Value[], probe: Probe): void {
    if (!this.isScreen) this.addWide(condition, args, probe);
  }

  always(probe: Probe): void {
    this.addWide(this.l.b.bool(true), [], probe);
  }

  /** By default in the instruction being lowered. */
  spot({ name, isWrite }: Mention = {}, place: Place | null = this.l.b.place): Spot {
    return { origin: this.origins.of(place), name, isWrite };
  }

  site(make: (id: number) => AccessSite): AccessSite {
    const { sites, l } = this;
    if (sites.length * l.workgroup.invocations >= Limit.CheckedSites)
      l.refuse('a checked kernel with so many accesses');
    return sites[sites.push(make(sites.length)) - 1];
  }

  /** The granule is that of the screen's records of buffers. */
  finish(granule: number): Checks {
    const { probes, sites, barriers, l } = this;
    return {
      workgroup: l.workgroup,
      origins: this.origins,
      probes,
      sites,
      markedSites: this.markedSites,
      hasVulkanModel: hasVulkanModel(l),
      barriers,
      owned: this.ownership.owned,
      screen: { granule, ...this.reads },
      mailbox: l.plan.inFrame(this.mostArguments * Mailbox.RowBytes),
    };
  }
}
