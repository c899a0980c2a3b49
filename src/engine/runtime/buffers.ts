// The buffers that stay in an engine. Each has a number, which is the high word of its address.
import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { type Allocation, EngineBuffer } from '../../job/buffer.js';
import type { Heap } from './heap.js';

/** Its memory lasts while the buffer or a dispatch holds it. */
export class HeapAllocation implements Allocation {
  readonly address: bigint;
  readonly start: number;
  isDestroyed = false;
  private holders = 1;

  constructor(
    readonly buffers: Buffers,
    private readonly number: number,
    readonly size: number,
    isZeroed: boolean,
  ) {
    this.start = isZeroed ? buffers.heap.allocateZeros(size) : buffers.heap.allocate(size);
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
    if (--this.holders === 0) this.buffers.heap.free(this.start);
  }

  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    this.buffers.forget(this.number);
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
    const number = this.vacantNumbers.at(-1) ?? this.live.length;
    const allocation = new HeapAllocation(this, number, size, !ArrayBuffer.isView(content));
    this.vacantNumbers.pop();
    this.live[number] = allocation;
    const buffer = new EngineBuffer(allocation, 0, size);
    if (ArrayBuffer.isView(content)) buffer.write(content);
    return buffer;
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
