// A copy of the bytes that a dispatch can change, from which it can start again.
import { SpvkitError } from '../../base/error.js';
import type { Bound } from '../../job/resources.js';
import type { Program } from './program.js';
import type { Staging } from './staging.js';

/** Bytes of the engine's memory. */
export interface Span {
  readonly start: number;
  end: number;
}

/** Bytes that some buffers have in common, or that one has alone. */
export interface Range extends Span {
  readonly resources: Bound[];
}

export function findRanges(staging: Staging): Range[] {
  const ranges: Range[] = [];
  for (const { start, size, resource } of staging.spans().sort((x, y) => x.start - y.start)) {
    const last = ranges.at(-1);
    if (!last || start >= last.end) ranges.push({ start, end: start, resources: [] });
    const range = ranges.at(-1) as Range;
    range.end = Math.max(range.end, start + size);
    if (resource) range.resources.push(resource);
  }
  return ranges;
}

/** Undefined if the engine's memory has no room. */
export function ifRoom<Result>(allocate: () => Result): Result | undefined {
  try {
    return allocate();
  } catch (failure) {
    if (failure instanceof SpvkitError) return undefined;
    throw failure;
  }
}

export class Snapshot {
  readonly ranges: readonly Range[];
  private readonly copies: readonly number[] | undefined;
  private isTaken = false;

  constructor(
    private readonly staging: Staging,
    { plan }: Program,
  ) {
    const isWritten = ({ resources }: Range): boolean =>
      plan.writesAnywhere || resources.some((each) => each.isWritten);
    this.ranges = findRanges(staging).filter(isWritten);
    this.copies = ifRoom(() => this.ranges.map(({ start, end }) => staging.allocate(end - start)));
  }

  /** Whether there was room for the copy. */
  get canRewind(): boolean {
    return this.copies !== undefined;
  }

  /**
   * Before each run. The first call takes the copy. Where others may have written to a buffer meanwhile, `changedIn`
   * gives the parts of a range that the last run has written.
   */
  rewind(changedIn: (range: Range) => Iterable<Span> = (range) => [range]): void {
    const { bytes } = this.staging.heap;
    for (const [i, copy] of this.copies?.entries() ?? []) {
      const range = this.ranges[i];
      const distance = copy - range.start;
      if (!this.isTaken) bytes.copyWithin(copy, range.start, range.end);
      else for (const { start, end } of changedIn(range)) bytes.copyWithin(start, start + distance, end + distance);
    }
    this.isTaken = true;
  }
}
