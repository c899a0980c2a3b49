// An engine whose buffers lie among canaries, for kernels that try to leave them.
import { expect } from 'vitest';
import { LOAD_WINDOW, MOST_PAGES, PAGE_BYTES, RESERVED_BYTES } from '../../src/engine/memory-map.ts';
import { createEngine, SpvkitError } from '../../src/index.ts';
import { allocationOf } from '../../src/job/buffer.ts';

const CANARY = 0xcd;
/** For what dispatches allocate, which would otherwise lie after the last buffer. */
const WORKING_BYTES = 1 << 19;

const startOf = (buffer) => allocationOf(buffer).start;

export class Arena {
  engine = createEngine();

  /**
   * `between` has a buffer on each side. `last` is as near to the inaccessible pages as a buffer can be, at the top of
   * the 4 GB, where its addresses are negative as signed words and their sums wrap.
   */
  constructor(bytes) {
    const { createBuffer } = this.engine;
    const working = createBuffer(WORKING_BYTES);
    const { heap } = allocationOf(working).buffers;
    const [before, between, after] = [PAGE_BYTES, bytes, PAGE_BYTES].map(createBuffer);
    const lowEnd = startOf(after) + PAGE_BYTES;
    try {
      heap.allocate((MOST_PAGES - 1) * PAGE_BYTES - LOAD_WINDOW - lowEnd);
    } catch (error) {
      // These pages are never touched, but a small machine may still refuse them.
      if (!(error instanceof SpvkitError)) throw error;
    }
    const top = createBuffer(PAGE_BYTES);
    working.destroy();
    this.start = startOf(before);
    this.places = { between, last: top.view(PAGE_BYTES - bytes) };
    const guarded = [heap.bytes.subarray(this.start, lowEnd), heap.bytes.subarray(startOf(top))];
    this.watched = [heap.bytes.subarray(0, RESERVED_BYTES), ...guarded.map((part) => part.fill(CANARY))];
    this.copies = this.watched.map((part) => part.slice());
  }

  /** Lends a buffer that holds `contents`, and gives the bytes that it held afterwards. No other byte may change. */
  async lend(place, contents, use) {
    const { watched, copies } = this;
    const buffer = this.places[place];
    buffer.write(contents);
    await use(buffer);
    const after = buffer.read();
    buffer.write(new Uint8Array(buffer.byteLength).fill(CANARY));
    const changed = watched.flatMap((part, i) => (Buffer.compare(part, copies[i]) === 0 ? [] : i));
    for (const i of changed) watched[i].set(copies[i]);
    expect(changed, 'the watched parts of the memory that have changed').toEqual([]);
    return after;
  }
}
