// Runs a checked dispatch up the ladder of kernels that `check/stage.ts` describes.
import type { Job } from '../../job/job.js';
import { Checker } from '../check/run/checker.js';
import type { LastWriters } from '../check/run/last-writers.js';
import { RacingReads } from '../check/run/racing-reads.js';
import { Stage, Suspicion } from '../check/stage.js';
import { TimeLimitError } from './dispatch.js';
import { Hazards } from './hazards.js';
import { MarkMaps } from './marks.js';
import type { Program } from './program.js';
import { ifRoom, type Snapshot } from './snapshot.js';
import type { Staging } from './staging.js';

/** A screen does not know its loops. If it runs out of time, the kernel that does gets at most this long to name one. */
const MOST_DIAGNOSIS_MS = 1000;

/** Runs one kernel on what has been staged, and gives the time that it took. */
export type Dispatcher = (program: Program, job: Job, checker: Checker | undefined) => Promise<number>;

export class Ladder {
  /** The last kernel that ran, and what it found. A screen has no checker. */
  program: Program;
  checker: Checker | undefined;
  /** Without compiling. */
  elapsedMs = 0;
  /** For a kernel that marks its footprint, if there was room. */
  readonly marks: MarkMaps | undefined;
  private hazards: Hazards;

  constructor(
    private base: Program,
    private readonly job: Job,
    private readonly staging: Staging,
    private readonly snapshot: Snapshot,
    private readonly dispatch: Dispatcher,
    private readonly lastWriters: LastWriters | undefined,
  ) {
    this.program = base;
    this.hazards = new Hazards(staging, base, job, snapshot);
    this.marks = base.variant.check?.marksFootprint ? ifRoom(() => new MarkMaps(staging, snapshot)) : undefined;
  }

  private get timeLeftMs(): number | undefined {
    const { timeoutMs } = this.job;
    return timeoutMs && Math.max(timeoutMs - this.elapsedMs, 1);
  }

  private async run(stage: Stage, timeoutMs = this.timeLeftMs, racingReads?: RacingReads): Promise<void> {
    const { base, job, staging, hazards, marks } = this;
    const program = base.rung(stage, stage < Stage.Races && hazards.hasAliases, job);
    await program.ready;
    const { checks, variant } = program;
    this.program = program;
    this.checker =
      checks && stage !== Stage.Screen
        ? new Checker(checks, job.groups, variant.isReversed, this.lastWriters, racingReads)
        : undefined;
    const start = performance.now();
    try {
      // A host's program, or another queue, may be writing other parts of the same buffers.
      this.snapshot.rewind(marks && ((range) => marks.writtenIn(range)));
      if (stage < Stage.Races) hazards.clearRecords();
      staging.writeTable(program, hazards);
      marks?.prepare(program);
      await this.dispatch(program, timeoutMs === job.timeoutMs ? job : { ...job, timeoutMs }, this.checker);
    } catch (failure) {
      // The user knows only of the whole limit.
      if (failure instanceof TimeLimitError)
        failure.message = failure.message.replace(/[\d.]+ ms/, `${job.timeoutMs} ms`);
      throw failure;
    } finally {
      this.elapsedMs += performance.now() - start;
    }
  }

  /** Gives whether the screens have settled it. */
  private async screen(): Promise<boolean> {
    const { staging } = this;
    try {
      await this.run(Stage.Screen);
      if (staging.suspects(Suspicion.Race)) return false;
      if (staging.suspects(Suspicion.Value)) await this.run(Stage.Values);
      return !staging.suspects(Suspicion.Race);
    } catch (failure) {
      if (failure instanceof TimeLimitError)
        await this.run(Stage.Races, Math.min(this.job.timeoutMs as number, MOST_DIAGNOSIS_MS)).catch(() => {});
      throw failure;
    }
  }

  /** A race whose reads are all thrown away is only a warning. */
  private async excuseRaces(): Promise<void> {
    const { program, checker } = this;
    const reads = checker && new RacingReads(checker.races.reads, checker.races.unfinished, checker.frame);
    if (!reads?.harmless.size || !this.snapshot.canRewind) return;
    try {
      await this.run(Stage.RacingReads, this.timeLeftMs, reads);
      for (const entry of reads.harmless) entry.severity = 'warning';
    } finally {
      [this.program, this.checker] = [program, checker];
    }
  }

  async climb(): Promise<void> {
    if (this.base.variant.check?.stage === Stage.Inspection) return this.run(Stage.Inspection);
    await this.findFaults();
    if (!this.base.variant.isCovered || !this.checker?.findings.hasAny || !this.snapshot.canRewind) return;
    // The marks of coverage keep branches that the optimiser would remove, and so can make a value seem to matter.
    this.base = this.base.derive({ isCovered: false });
    this.hazards = new Hazards(this.staging, this.base, this.job, this.snapshot);
    await this.findFaults();
  }

  private async findFaults(): Promise<void> {
    const startsLow = this.base.variant.check?.stage === Stage.Screen && this.hazards.canScreen;
    if (startsLow && (await this.screen())) return;
    await this.run(Stage.Races);
    await this.excuseRaces();
  }
}
