// The buffers that stay in an engine. Each has a number, which is the high word of its address.
import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { type Allocation, EngineBuffer } from '../../job/buffer.js';
import type { Heap } from './heap.js';

/** Its memory lasts while the buffer or a dispatch holds it. */
export class HeapAllocation implements Allocation {
  readonly address: bigint;
  isDestroyed = false;
  private holders = 1;

  constructor(
    readonly buffers: Buffers,
    /** Or 0, if no address leads to it. */
    private readonly number: number,
    readonly start: number,
    readonly size: number,
    private readonly free: () => void,
  ) {
    this.address = BigInt(number) << 32n;
  }

  bytes(byteOffset: number, length: number): Uint8Array {
    const start = this.start + byteOffset;
    return this.buffers.heap.bytes.subarray(start, start + length);
  }

  hold(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders === 0) this.free();
  }

  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    if (this.number !== 0) this.buffers.forget(this.number);
    this.release();
  }
}

export class Buffers {
  /** By their numbers. No buffer has the number 0, which is the null address. */
  readonly live: (HeapAllocation | undefined)[] = [undefined];
  private readonly vacantNumbers: number[] = [];

  constructor(readonly heap: Heap) {}

  create(content: ArrayBufferView | number): EngineBuffer {
    const size = ArrayBuffer.isView(content) ? content.byteLength : content;
    check(
      Number.isInteger(size) && size >= 0 && size <= Limit.BufferBytes,
      `a buffer is made from a typed array or a size, of at most ${Limit.BufferBytes} bytes`,
    );
    const { heap } = this;
    const start = ArrayBuffer.isView(content) ? heap.allocate(size) : heap.allocateZeros(size);
    const buffer = this.adopt(start, size, true, () => heap.free(start));
    if (ArrayBuffer.isView(content)) buffer.write(content);
    return buffer;
  }

  /** A buffer in a part of the heap that the caller has allocated. `free` is called once nothing holds it. */
  adopt(start: number, size: number, hasAddress: boolean, free: () => void): EngineBuffer {
    const number = hasAddress ? (this.vacantNumbers.pop() ?? this.live.length) : 0;
    const allocation = new HeapAllocation(this, number, start, size, free);
    if (hasAddress) this.live[number] = allocation;
    return new EngineBuffer(allocation, 0, size);
  }

  forget(number: number): void {
    this.live[number] = undefined;
    this.vacantNumbers.push(number);
  }

  /** Whether a buffer has a byte at this address. */
  holds(address: bigint): boolean {
    return BigInt.asUintN(32, address) < (this.live[Number(address >> 32n)]?.size ?? 0);
  }
}
