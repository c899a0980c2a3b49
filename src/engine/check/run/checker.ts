// The state of one checked dispatch. The kernel calls it with a probe's number, and leaves the arguments in a mailbox.
import type { Id } from '../../../spirv/module.js';
import { localIndexOf, type Workgroup } from '../../lower/workgroup.js';
import { Mailbox } from '../../memory-map.js';
import type { Origins } from '../origins.js';
import { Timeline } from '../races/timeline.js';
import { Arrivals, lowestLane } from './arrivals.js';
import { type Agent, type Entry, Findings, type MarkedSite, type Spot } from './findings.js';
import type { FindingKind } from './kinds.js';
import type { LastWriters } from './last-writers.js';
import { Progress } from './progress.js';
import { RaceDetector } from './races.js';
import type { RacingReads } from './racing-reads.js';
import type { AccessSite } from './sites.js';

/** Runs for the lanes in which the probe's condition holds. */
export type Probe = (run: Checker, firstInvocation: number, mask: number) => void;
export type LaneProbe = (run: Checker, invocation: number) => void;

export function byLane(probe: LaneProbe): Probe {
  return (run, first, mask) => {
    for (let left = mask; left !== 0; left &= left - 1) {
      run.lane = lowestLane(left);
      probe(run, first + run.lane);
    }
  };
}

/** What compiling a checked kernel leaves for its runs. */
export interface Checks {
  readonly workgroup: Workgroup;
  readonly origins: Origins;
  readonly probes: readonly Probe[];
  readonly sites: readonly AccessSite[];
  /** What the marks of a footprint stand for: those of reads, and those of writes. */
  readonly markedSites: readonly (readonly MarkedSite[])[];
  readonly hasVulkanModel: boolean;
  readonly barriers: number;
  /** The bindings in which each invocation has an element of its own. */
  readonly owned: ReadonlySet<Id>;
  readonly screen: ScreenedBuffers;
  /** In the frame. */
  readonly mailbox: number;
}

/** What the screen for races needs to be given. Variable 0 stands for a read that is through no one binding. */
export interface ScreenedBuffers {
  /** The bytes that each of its records is about. */
  readonly granule: number;
  readonly watchedReads: Set<Id>;
  /** It takes these bindings for ones that nothing writes. */
  readonly unwatchedReads: Set<Id>;
}

/** The three ids of a linear index. */
export const unravel = (index: number, [x, y]: readonly number[]): number[] => [
  index % x,
  Math.floor(index / x) % y,
  Math.floor(index / (x * y)),
];

/** Only the axes that are in use are shown. */
function shown(ids: readonly number[], sizes: readonly number[]): string {
  const axes = sizes.findLastIndex((size) => size > 1) + 1;
  return axes <= 1 ? `${ids[0]}` : `(${ids.slice(0, axes).join(', ')})`;
}

export class Checker {
  readonly findings = new Findings();
  readonly order: Timeline;
  readonly races: RaceDetector;
  readonly arrivals: readonly Arrivals[];
  readonly progress = new Progress();
  /** The lanes of the running probe, and the one whose turn it is. */
  mask = 0;
  lane = 0;
  /** The engine's memory, and the index of the mailbox in it. */
  mailbox = 0;
  frame = 0;
  words: Int32Array = new Int32Array(0);
  private memory: WebAssembly.Memory | undefined;

  constructor(
    readonly checks: Checks,
    private readonly groups: readonly number[],
    private readonly isReversed: boolean,
    readonly lastWriters?: LastWriters,
    readonly racingReads?: RacingReads,
  ) {
    this.arrivals = Array.from({ length: checks.barriers }, () => new Arrivals());
    this.order = new Timeline(checks.workgroup);
    this.races = new RaceDetector(this, this.order, checks);
  }

  /** Gives the function that a kernel with this frame calls. */
  listenAt(memory: WebAssembly.Memory, frame: number): (probe: number, firstInvocation: number, mask: number) => void {
    const { probes, mailbox } = this.checks;
    [this.memory, this.frame] = [memory, frame];
    this.mailbox = (frame + mailbox) >>> 2;
    return (index, firstInvocation, mask) => {
      this.mask = mask;
      probes[index](this, firstInvocation, mask);
    };
  }

  /** The memory may have grown. */
  refreshWords(): void {
    const { buffer } = this.memory as WebAssembly.Memory;
    if (this.words.buffer !== buffer) this.words = new Int32Array(buffer);
  }

  startGroup(): void {
    this.refreshWords();
    this.progress.startGroup();
    this.order.startGroup();
    this.races.startGroup();
  }

  /** An argument of the running probe. */
  word(argument: number, lane: number = this.lane): number {
    return this.words[this.mailbox + argument * (Mailbox.RowBytes >> 2) + lane];
  }

  agent(index: number, time: number = this.order.now): Agent {
    const { groups, isReversed } = this;
    const { size } = this.checks.workgroup;
    const turn = this.order.groupAt(time);
    const workgroup = unravel(isReversed ? groups[0] * groups[1] * groups[2] - 1 - turn : turn, groups);
    const invocation = unravel(localIndexOf(this.checks.workgroup, index), size);
    return {
      name: `invocation ${shown(invocation, size)} of workgroup ${shown(workgroup, groups)}`,
      invocation,
      workgroup,
    };
  }

  /** `describe` gets the invocation's name, and is called only for the first finding at the spot. */
  report(kind: FindingKind, spot: Spot, invocation: number, describe: (who: string) => string): Entry {
    const known = this.findings.repeats(kind, spot);
    if (known) return known;
    const agent = this.agent(invocation);
    return this.findings.add(kind, { spot, agent, message: describe(agent.name) });
  }
}
