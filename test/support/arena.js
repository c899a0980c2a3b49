// An engine whose memory is full of canaries, for kernels that try to leave their buffers.
import { expect } from 'vitest';
import { LOAD_WINDOW, RESERVED_BYTES } from '../../src/engine/memory-map.ts';
import { createEngine } from '../../src/index.ts';
import { allocationOf } from '../../src/job/buffer.ts';

export const CANARY = 0xcd;
/** For what dispatches allocate, which would otherwise lie after the last buffer. */
const WORKING_BYTES = 1 << 19;

export class Arena {
  engine = createEngine();

  /** `between` has a buffer on each side. `last` is as near to the unmapped pages as a buffer can be. */
  constructor(bytes) {
    const { createBuffer } = this.engine;
    const working = createBuffer(WORKING_BYTES);
    this.heap = allocationOf(working).buffers.heap;
    const [before, between, after] = [4096, bytes, 4096].map(createBuffer);
    this.start = allocationOf(before).start;
    const rest = createBuffer(this.heap.bytes.length - LOAD_WINDOW - allocationOf(after).start - 4096);
    this.places = { between, last: rest.view(rest.byteLength - bytes) };
    working.destroy();
    this.reserved = this.heap.bytes.slice(0, RESERVED_BYTES);
    this.canaries = new Uint8Array(this.heap.bytes.length - this.start).fill(CANARY);
    this.heap.bytes.set(this.canaries, this.start);
  }

  /** Lends a buffer that holds `contents`, and gives the bytes that it held afterwards. No other byte may change. */
  async lend(place, contents, use) {
    const { heap, canaries, reserved } = this;
    const buffer = this.places[place];
    buffer.write(contents);
    await use(buffer);
    const after = buffer.read();
    buffer.write(canaries.subarray(0, buffer.byteLength));
    const changes = [
      Buffer.compare(heap.bytes.subarray(0, RESERVED_BYTES), reserved),
      Buffer.compare(heap.bytes.subarray(this.start), canaries),
    ];
    heap.bytes.set(canaries, this.start);
    expect(changes, 'changes to the reserved bytes, and to the canaries').toEqual([0, 0]);
    return after;
  }
}
