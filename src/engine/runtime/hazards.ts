// The bytes of a checked dispatch that its kernel can change: a copy of them from which it can start again, and the
// records that the screen for races keeps about those that can race.
import { SpvkitError } from '../../base/error.js';
import type { Job } from '../../job/job.js';
import type { Bound } from '../../job/resources.js';
import type { Checks } from '../check/run/checker.js';
import type { Program } from './program.js';
import type { RaceRecords, Staging } from './staging.js';

/** Bytes that some buffers have in common, or that one has alone. */
interface Range {
  readonly start: number;
  end: number;
  readonly resources: Bound[];
  /** Where its copy is, and how far its records are from the first. */
  copy: number;
  records: number;
}

/** A screen numbers the invocations in 29 bits, and its records must leave room for the buffers. */
const MOST_INVOCATIONS = 2 ** 29 - 2;
const MOST_RECORD_BYTES = 2 ** 30;

export class Hazards implements RaceRecords {
  /** Whether there was room for the copies. */
  readonly canRepeat: boolean;
  readonly canScreen: boolean;
  /** Whether a binding that the kernel only reads shares bytes with one that it writes. */
  readonly hasAliases: boolean;
  readersDistance = 0;
  private readonly checks: Checks;
  private readonly written: Range[];
  private readonly racing: Range[];
  private records = 0;
  private recordBytes = 0;
  private hasRun = false;

  constructor(
    private readonly staging: Staging,
    private readonly program: Program,
    private readonly job: Job,
  ) {
    const { groups } = job;
    this.checks = program.checks as Checks;
    const isWritten = ({ resources }: Range): boolean =>
      program.plan.writesAnywhere || resources.some((resource) => resource.isWritten);
    this.written = this.findRanges().filter(isWritten);
    this.racing = this.written.filter((range) => !this.isOwned(range));
    this.hasAliases = this.isAnyReadThrough(this.checks.screen.unwatchedReads);
    this.canRepeat = this.tryTo(() => {
      for (const range of this.written) range.copy = staging.allocate(range.end - range.start);
    });
    const invocations = groups[0] * groups[1] * groups[2] * program.invocations;
    this.canScreen = this.canRepeat && invocations < MOST_INVOCATIONS && this.layOutRecords();
  }

  private tryTo(allocate: () => void): boolean {
    try {
      allocate();
      return true;
    } catch (failure) {
      if (failure instanceof SpvkitError) return false;
      throw failure;
    }
  }

  private findRanges(): Range[] {
    const ranges: Range[] = [];
    for (const { start, size, resource } of this.staging.spans().sort((x, y) => x.start - y.start)) {
      const last = ranges.at(-1);
      if (!last || start >= last.end) ranges.push({ start, end: start, resources: [], copy: 0, records: 0 });
      const range = ranges.at(-1) as Range;
      range.end = Math.max(range.end, start + size);
      if (resource) range.resources.push(resource);
    }
    return ranges;
  }

  private variablesIn({ resources }: Range): number[] {
    const { slots } = this.program.plan;
    return slots.flatMap(({ variable }, i) =>
      this.job.slots[i].some((own) => resources.includes(own)) ? variable : [],
    );
  }

  /** Whether one binding has the range alone, and keeps the invocations apart. */
  private isOwned(range: Range): boolean {
    const [x, y, z] = this.job.groups;
    const isRow = y * z === 1 && x * this.program.invocations <= 2 ** 32;
    return isRow && range.resources.length === 1 && this.variablesIn(range).some((id) => this.checks.owned.has(id));
  }

  private isAnyReadThrough(variables: ReadonlySet<number>): boolean {
    return this.racing.some((range) => this.variablesIn(range).some((id) => variables.has(id)));
  }

  /** A word for the writer of each granule, and then one for its reader if it can have any. */
  private layOutRecords(): boolean {
    const { granule, watchedReads } = this.checks.screen;
    for (const range of this.racing) {
      if (range.resources.some((resource) => (this.staging.addressOf(resource) - range.start) % granule !== 0))
        return false;
      range.records = this.recordBytes;
      this.recordBytes += 4 * Math.ceil((range.end - range.start) / granule);
    }
    const isRead = this.hasAliases || watchedReads.has(0) || this.isAnyReadThrough(watchedReads);
    this.readersDistance = isRead ? this.recordBytes : 0;
    this.recordBytes += this.readersDistance;
    if (this.recordBytes > MOST_RECORD_BYTES) return false;
    return this.tryTo(() => {
      this.records = this.staging.allocate(this.recordBytes);
    });
  }

  /** Before each run. */
  prepare(isScreened: boolean): void {
    const { bytes } = this.staging.heap;
    if (this.canRepeat)
      for (const { start, end, copy } of this.written)
        if (this.hasRun) bytes.copyWithin(start, copy, copy + end - start);
        else bytes.copyWithin(copy, start, end);
    // V8 fills shared memory one element at a time.
    if (isScreened) new BigUint64Array(bytes.buffer, this.records, Math.ceil(this.recordBytes / 8)).fill(0n);
    this.hasRun = true;
  }

  recordsAt(address: number, size: number): number {
    const range = size > 0 && this.racing.find(({ start, end }) => start <= address && address < end);
    if (!range) return 0;
    return this.canScreen
      ? this.records + range.records + (4 * (address - range.start)) / this.checks.screen.granule
      : 1;
  }
}
