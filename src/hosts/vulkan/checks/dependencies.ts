// What a barrier orders, and whether a run of barriers orders two accesses.
//
// Vulkan asks for more than order. A read after a write needs the write to be made available by one barrier and then
// visible to the reader, by that barrier or a later one that chains to it. A write after a write needs only the first
// half, and a write after a read only the order. Two barriers chain if the stages that wait for the first include one
// that the second waits for. Stages and accesses are kept as coarse as they can be, so that no right program is blamed.

/** A set of these is their sum. */
export const enum Stage {
  Indirect = 1,
  Compute = 2,
  /** With clears, and the conversion of matrices. */
  Transfer = 4,
  /** No command has it, but barriers can chain through it. */
  Other = 8,
  All = 15,
}

/** The masks of either version of a barrier. */
export interface Masks {
  readonly srcStageMask: number | bigint;
  readonly dstStageMask: number | bigint;
  readonly srcAccessMask?: number | bigint;
  readonly dstAccessMask?: number | bigint;
}

export interface Dependency {
  /** The stages that it waits for, and those that wait for it. */
  readonly after: number;
  readonly before: number;
  /** The stages whose writes it makes available, and those to whose reads it makes them visible. */
  readonly flushes: number;
  readonly reveals: number;
  /** The bytes of the engine's memory to which those two apply. */
  readonly start: number;
  readonly end: number;
}

const bits = (...positions: number[]): bigint => positions.reduce((mask, at) => mask | (1n << BigInt(at)), 0n);

// The bits of `VkPipelineStageFlags2` and `VkAccessFlags2`, whose low halves are those of the first versions.
const [TOP_OF_PIPE, BOTTOM_OF_PIPE, ALL_COMMANDS] = [bits(0), bits(13), bits(16)];
const [MEMORY_READ, MEMORY_WRITE] = [bits(15), bits(16)];
const STAGES: readonly { stage: Stage; mask: bigint; reads: bigint; writes: bigint }[] = [
  { stage: Stage.Indirect, mask: bits(1), reads: bits(0), writes: 0n },
  { stage: Stage.Compute, mask: bits(11), reads: bits(3, 5, 32, 33, 57, 58), writes: bits(6, 34) },
  { stage: Stage.Transfer, mask: bits(12, 32, 35, 44), reads: bits(11), writes: bits(12) },
];
const KNOWN_STAGES = STAGES.reduce((all, { mask }) => all | mask, 0n);

const sumOf = (holds: (row: (typeof STAGES)[number]) => bigint | boolean): number =>
  STAGES.reduce((sum, row) => (holds(row) ? sum | row.stage : sum), 0);

/** Only the order takes in the stages that come earlier or later in a dispatch. */
export function dependencyOf(masks: Masks, start = 0, end: number = Infinity): Dependency {
  const [source, target] = [BigInt(masks.srcStageMask), BigInt(masks.dstStageMask)];
  const [written, read] = [BigInt(masks.srcAccessMask ?? 0), BigInt(masks.dstAccessMask ?? 0)];
  const named = (stages: bigint): number => sumOf(({ mask }) => stages & (mask | ALL_COMMANDS));
  const ordered = (stages: bigint, last: bigint, from: Stage, implied: Stage): number =>
    stages & (last | ALL_COMMANDS)
      ? Stage.All
      : named(stages) | (named(stages) & from ? implied : 0) | (stages & ~KNOWN_STAGES ? Stage.Other : 0);
  return {
    after: ordered(source, BOTTOM_OF_PIPE, Stage.Compute, Stage.Indirect),
    before: ordered(target, TOP_OF_PIPE, Stage.Indirect, Stage.Compute),
    flushes: named(source) & sumOf(({ writes }) => written & (writes | MEMORY_WRITE)),
    reveals: named(target) & sumOf(({ reads }) => read & (reads | MEMORY_READ)),
    start,
    end,
  };
}

export interface StagedAccess {
  readonly stage: Stage;
  readonly isWrite: boolean;
  /** Whether a write makes itself available, or a read makes writes visible. */
  readonly isCoherent: boolean;
}

/** The dependencies of one command, which do not chain to each other. */
export type Barrier = readonly Dependency[];

/** Whether the barriers between two accesses keep them apart, at all the bytes from `start` to `end`. */
export function isOrdered(
  earlier: StagedAccess,
  barriers: readonly Barrier[],
  later: StagedAccess,
  [start, end]: readonly [number, number],
): boolean {
  const needsFlush = earlier.isWrite && !earlier.isCoherent;
  const needsReveal = !later.isWrite && !later.isCoherent;
  // The stages that wait for the earlier access, which for a write means for it to be available.
  let waiting = 0;
  for (const barrier of barriers) {
    let next = waiting;
    for (const { after, before, flushes, reveals, ...range } of barrier) {
      const covers = range.start <= start && end <= range.end;
      const isDirect = needsFlush ? covers && flushes & earlier.stage : after & earlier.stage;
      if (!isDirect && !(after & waiting)) continue;
      next |= before;
      if (needsReveal ? covers && reveals & later.stage : before & later.stage) return true;
    }
    waiting = next;
  }
  return false;
}
