// Finds the barriers that are missing between the commands of a queue.
//
// The engine runs each command to its end, so a missing barrier changes no result here, though it would on a GPU. The
// history keeps the bytes that recent commands have touched, and the barriers between them. A new command is held
// against each earlier one that nothing else has waited for. Programs bind far more than a dispatch uses, so for a
// dispatch these are the bytes that its kernel has marked.
import type { MarkedSite } from '../../../engine/check/run/findings.js';
import type { Footprint } from '../../../engine/check/run/footprint.js';
import { type Barrier, isOrdered, Stage, type StagedAccess } from './dependencies.js';

/** Bytes of the engine's memory. */
export interface Touch {
  readonly start: number;
  readonly end: number;
  readonly isWrite: boolean;
  /** If it has these, it has touched only the bytes whose marks are not zero. */
  readonly marks?: Uint8Array;
}

/** What a command has done in one stage. */
export interface Work {
  /** Such as `vkCmdCopyBuffer`, or `the pipeline 'blur'`. */
  readonly title: string;
  readonly stage: Stage;
  readonly touches: readonly Touch[];
  /** Of a dispatch. */
  readonly footprint?: Footprint;
}

export interface Side {
  readonly work: Work;
  readonly touch: Touch;
}

export interface Hazard {
  readonly earlier: Side;
  readonly later: Side;
  /** The first byte at which they conflict. */
  readonly address: number;
  /** Whether any barrier at all lies between them. */
  readonly hasBarrier: boolean;
}

interface Entry {
  readonly work: Work;
  readonly time: number;
  /** Those since. */
  readonly barriers: Barrier[];
  readonly markedBytes: number;
}

/** Past either limit, the oldest entry is forgotten. */
const MOST_ENTRIES = 256;
const MOST_MARKED_BYTES = 2 ** 29;

const markAt = ({ marks, start }: Touch, address: number): number => (marks ? marks[address - start] : 1);

export const siteAt = ({ work, touch }: Side, address: number): MarkedSite | undefined =>
  work.footprint?.siteOf(markAt(touch, address), touch.isWrite);

const accessOf = ({ work, touch }: Side, isCoherent = false): StagedAccess => ({
  stage: work.stage,
  isWrite: touch.isWrite,
  isCoherent,
});

/** Atomics on one place need no barrier, and coherent accesses need less of one. An unknown site is taken for either. */
function isExcused(earlier: Side, barriers: readonly Barrier[], later: Side, address: number): boolean {
  const sides = [earlier, later];
  if (sides.some(({ work }) => work.stage !== Stage.Compute)) return false;
  const sites = sides.map((side) => siteAt(side, address));
  if (sites.some(Boolean) && sites.every((site) => site?.isAtomic ?? true)) return true;
  const [from, to] = sides.map((side, i) => accessOf(side, sites[i]?.isCoherent ?? true));
  return isOrdered(from, barriers, to, [address, address + 1]);
}

/** No barrier starts or ends between `start` and `end`. */
function conflictIn(earlier: Side, barriers: readonly Barrier[], later: Side, start: number, end: number): number {
  const excusedPairs = new Set<number>();
  for (let address = start; address < end; address++) {
    const first = markAt(earlier.touch, address);
    const second = first && markAt(later.touch, address);
    if (second === 0 || excusedPairs.has((first << 8) | second)) continue;
    if (!isExcused(earlier, barriers, later, address)) return address;
    excusedPairs.add((first << 8) | second);
  }
  return -1;
}

/** The first byte at which they conflict, or -1. */
function conflictOf(earlier: Side, barriers: readonly Barrier[], later: Side): number {
  const [first, second] = [earlier.touch, later.touch];
  const [start, end] = [Math.max(first.start, second.start), Math.min(first.end, second.end)];
  const isCovered = (range: [number, number]): boolean =>
    isOrdered(accessOf(earlier), barriers, accessOf(later), range);
  if (isCovered([start, end])) return -1;
  // Barriers on parts of a buffer may cover it between them.
  const inner = barriers.flat().flatMap((own) => [own.start, own.end].filter((at) => start < at && at < end));
  const cuts = [...new Set([start, end, ...inner])].sort((x, y) => x - y);
  for (let i = 1; i < cuts.length; i++) {
    const address = isCovered([cuts[i - 1], cuts[i]]) ? -1 : conflictIn(earlier, barriers, later, cuts[i - 1], cuts[i]);
    if (address >= 0) return address;
  }
  return -1;
}

function hazardOf({ work, barriers }: Entry, next: Work): Hazard | undefined {
  for (const first of work.touches)
    for (const second of next.touches) {
      if (!(first.isWrite || second.isWrite) || first.end <= second.start || second.end <= first.start) continue;
      const earlier = { work, touch: first };
      const later = { work: next, touch: second };
      const address = conflictOf(earlier, barriers, later);
      if (address >= 0) return { earlier, later, address, hasBarrier: barriers.length > 0 };
    }
  return undefined;
}

export class History {
  /** How many commands have touched memory. */
  time = 0;
  private entries: Entry[] = [];

  /** Something other than a barrier has waited for the commands up to then. */
  forget(time: number): void {
    this.entries = this.entries.filter((entry) => entry.time > time);
  }

  /** An event's barrier is only for the commands up to when it was set. */
  addBarrier(barrier: Barrier, time: number = this.time): void {
    for (const entry of this.entries) if (entry.time <= time) entry.barriers.push(barrier);
  }

  /** The work of one command. Gives a hazard for each earlier one that it conflicts with, the latest first. */
  add(works: readonly Work[]): Hazard[] {
    const { entries } = this;
    const hazards = entries.flatMap((entry) => works.flatMap((work) => hazardOf(entry, work) ?? [])).reverse();
    const time = ++this.time;
    for (const work of works) {
      const markedBytes = work.touches.reduce((sum, { marks }) => sum + (marks?.length ?? 0), 0);
      entries.push({ work, time, barriers: [], markedBytes });
    }
    let kept = entries.reduce((sum, { markedBytes }) => sum + markedBytes, 0);
    while (entries.length > MOST_ENTRIES || kept > MOST_MARKED_BYTES) kept -= (entries.shift() as Entry).markedBytes;
    return hazards;
  }
}
