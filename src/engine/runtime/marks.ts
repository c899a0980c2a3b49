// The maps in which a kernel marks its footprint, while they are in the engine's memory.
import type { Checks } from '../check/run/checker.js';
import type { Footprint, Touched } from '../check/run/footprint.js';
import { Entry, Marks, Table } from '../memory-map.js';
import type { Program } from './program.js';
import { findRanges, type Snapshot, type Span } from './snapshot.js';
import type { Staging } from './staging.js';

/** With where its maps are. Bytes that nothing can write have no map of writes. */
interface MappedRange extends Span {
  readonly reads: number;
  readonly writes: number;
}

const wordsIn = ({ start, end }: MappedRange): number => Math.ceil((end - start) / 4);

export class MarkMaps {
  private readonly ranges: readonly MappedRange[];
  private marker: Program | undefined;

  constructor(
    private readonly staging: Staging,
    snapshot: Snapshot,
  ) {
    const written = new Set(snapshot.ranges.map(({ start }) => start));
    this.ranges = findRanges(staging).map(({ start, end }) => {
      const reads = staging.allocate(end - start);
      return { start, end, reads, writes: written.has(start) ? staging.allocate(end - start) : 0 };
    });
  }

  /** Before each run, once its table has been written. */
  prepare(program: Program): void {
    const { heap, table } = this.staging;
    const count = heap.words[(table + Table.Entries + 4) / 4] / Entry.Bytes;
    const list = this.staging.allocate(Marks.Bytes * count);
    const { words } = heap;
    words[(table + Table.Marks) / 4] = list;
    for (let i = 0; i < count; i++) {
      const address = words[(words[(table + Table.Entries) / 4] + i * Entry.Bytes + Entry.Address) / 4];
      const range = this.ranges.find(({ start, end }) => start <= address && address < end);
      const within = (map = 0): number => map && map + address - (range as MappedRange).start;
      words.set([within(range?.reads), within(range?.writes)], (list + i * Marks.Bytes) / 4);
    }
    // V8 fills shared memory one element at a time, so the elements are wide.
    for (const range of this.ranges)
      for (const map of [range.reads, range.writes])
        if (map) new BigUint64Array(words.buffer, map, Math.ceil(wordsIn(range) / 2)).fill(0n);
    this.marker = program;
  }

  /** The runs of bytes that the last run has written in one of the snapshot's ranges. */
  *writtenIn({ start, end }: Span): Generator<Span> {
    const { words, bytes } = this.staging.heap;
    const { writes } = this.ranges.find((range) => range.start === start && range.end === end) as MappedRange;
    const [distance, mapEnd] = [start - writes, writes + end - start];
    for (let at = writes; at < mapEnd; ) {
      if (bytes[at] === 0) {
        at += at % 4 === 0 && words[at / 4] === 0 ? 4 : 1;
        continue;
      }
      const first = at;
      while (at < mapEnd && bytes[at] !== 0) at++;
      yield { start: first + distance, end: at + distance };
    }
  }

  private touchedIn(range: MappedRange, map: number, isWrite: boolean): Touched[] {
    const { words, bytes } = this.staging.heap;
    let [first, last] = [map / 4, map / 4 + wordsIn(range) - 1];
    while (first <= last && words[first] === 0) first++;
    if (first > last) return [];
    while (words[last] === 0) last--;
    let [start, end] = [4 * first, 4 * last + 4];
    while (bytes[start] === 0) start++;
    while (bytes[end - 1] === 0) end--;
    return [{ start: range.start + start - map, marks: bytes.slice(start, end), isWrite }];
  }

  /** With what the last run has marked. */
  fill(footprint: Footprint): void {
    const { spirv, checks } = this.marker as Program;
    const touched = this.ranges.flatMap((range) => [
      ...this.touchedIn(range, range.reads, false),
      ...(range.writes ? this.touchedIn(range, range.writes, true) : []),
    ]);
    footprint.fill(spirv, checks as Checks, touched);
  }
}
