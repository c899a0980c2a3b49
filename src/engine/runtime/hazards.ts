// The bytes of a checked dispatch that can race, and the records that the screen for races keeps about them.
import type { Job } from '../../job/job.js';
import type { Checks } from '../check/run/checker.js';
import type { Program } from './program.js';
import { ifRoom, type Range, type Snapshot } from './snapshot.js';
import type { RaceRecords, Staging } from './staging.js';

/** A screen numbers the invocations in 29 bits, and its records must leave room for the buffers. */
const MOST_INVOCATIONS = 2 ** 29 - 2;
const MOST_RECORD_BYTES = 2 ** 30;

export class Hazards implements RaceRecords {
  /** Whether a binding that the kernel only reads shares bytes with one that it writes. */
  readonly hasAliases: boolean;
  readersDistance = 0;
  private readonly checks: Checks;
  private readonly racing: readonly Range[];
  /** For each of those, how far its records are from the first. */
  private readonly offsets: number[] = [];
  private readonly records: number | undefined;
  private recordBytes = 0;

  constructor(
    private readonly staging: Staging,
    private readonly program: Program,
    private readonly job: Job,
    snapshot: Snapshot,
  ) {
    const [x, y, z] = job.groups;
    this.checks = program.checks as Checks;
    this.racing = snapshot.ranges.filter((range) => !this.isOwned(range));
    this.hasAliases = this.isAnyReadThrough(this.checks.screen.unwatchedReads);
    const isSmall = x * y * z * program.invocations < MOST_INVOCATIONS;
    this.records = snapshot.canRewind && isSmall ? this.layOutRecords() : undefined;
  }

  get canScreen(): boolean {
    return this.records !== undefined;
  }

  private variablesIn({ resources }: Range): number[] {
    const { slots } = this.staging.reach;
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

  /** A word for the writer of each granule, and then one for its reader if it can have any. Gives their address. */
  private layOutRecords(): number | undefined {
    const { staging } = this;
    const { granule, watchedReads } = this.checks.screen;
    for (const { start, end, resources } of this.racing) {
      if (resources.some((resource) => (staging.addressOf(resource) - start) % granule !== 0)) return undefined;
      this.offsets.push(this.recordBytes);
      this.recordBytes += 4 * Math.ceil((end - start) / granule);
    }
    const isRead = this.hasAliases || watchedReads.has(0) || this.isAnyReadThrough(watchedReads);
    this.readersDistance = isRead ? this.recordBytes : 0;
    this.recordBytes += this.readersDistance;
    return this.recordBytes > MOST_RECORD_BYTES ? undefined : ifRoom(() => staging.allocate(this.recordBytes));
  }

  /** V8 fills shared memory one element at a time, so the elements are wide. */
  clearRecords(): void {
    new BigUint64Array(this.staging.heap.bytes.buffer, this.records, Math.ceil(this.recordBytes / 8)).fill(0n);
  }

  recordsAt(address: number, size: number): number {
    const i = size > 0 ? this.racing.findIndex(({ start, end }) => start <= address && address < end) : -1;
    if (i < 0 || this.records === undefined) return Number(i >= 0);
    return this.records + this.offsets[i] + (4 * (address - this.racing[i].start)) / this.checks.screen.granule;
  }
}
