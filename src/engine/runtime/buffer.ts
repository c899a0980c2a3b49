import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { theHeap } from './heap.js';

export const bytesOfView = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** By their numbers. No buffer has the number 0, which is the null address. */
export const liveBuffers: (Allocation | undefined)[] = [undefined];

/** What the engine knows of an `EngineBuffer`. Its memory lasts while the buffer or a dispatch holds it. */
export class Allocation {
  readonly number: number;
  readonly start: number;
  private holders = 1;

  constructor(readonly size: number) {
    this.start = theHeap().allocate(size);
    const vacant = liveBuffers.indexOf(undefined, 1);
    this.number = vacant < 0 ? liveBuffers.length : vacant;
    liveBuffers[this.number] = this;
  }

  hold(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders === 0) theHeap().free(this.start);
  }
}

const allocations = /* @__PURE__ */ new WeakMap<EngineBuffer, Allocation>();

export function allocationOf(buffer: EngineBuffer): Allocation {
  check(!buffer.isDestroyed, 'the buffer has been destroyed');
  return allocations.get(buffer) as Allocation;
}

/** Bytes that stay in the engine between dispatches, so that `run` copies nothing. */
export class EngineBuffer {
  /** For buffer references. Adding to it moves within the buffer. */
  readonly address: bigint;

  constructor(readonly byteLength: number) {
    const allocation = new Allocation(byteLength);
    allocations.set(this, allocation);
    this.address = BigInt(allocation.number) << 32n;
  }

  get isDestroyed(): boolean {
    return !allocations.has(this);
  }

  private range(byteOffset: number, length: number): Uint8Array {
    const { start, size } = allocationOf(this);
    check(
      Number.isInteger(byteOffset) && byteOffset >= 0 && byteOffset + length <= size,
      `${length} bytes from offset ${byteOffset} do not fit in a buffer of ${size}`,
    );
    return theHeap().bytes(start + byteOffset, length);
  }

  write(data: ArrayBufferView, byteOffset = 0): void {
    check(ArrayBuffer.isView(data), 'the data must be a typed array or a DataView');
    this.range(byteOffset, data.byteLength).set(bytesOfView(data));
  }

  /** Fills `into` and returns it. Without one, it copies all bytes. */
  read(): Uint8Array;
  read<View extends ArrayBufferView>(into: View, byteOffset?: number): View;
  read(into: ArrayBufferView = new Uint8Array(this.byteLength), byteOffset = 0): ArrayBufferView {
    check(ArrayBuffer.isView(into), 'a buffer is read into a typed array or a DataView');
    bytesOfView(into).set(this.range(byteOffset, into.byteLength));
    return into;
  }

  /** Frees its memory, once no dispatch is using it. Garbage collection does not, since a kernel may hold its address. */
  destroy(): void {
    const allocation = allocations.get(this);
    if (!allocation) return;
    allocations.delete(this);
    liveBuffers[allocation.number] = undefined;
    allocation.release();
  }
}

/** A buffer with a copy of the data, or with that many bytes of zeros. */
export function createBuffer(content: ArrayBufferView | number): EngineBuffer {
  const size = ArrayBuffer.isView(content) ? content.byteLength : content;
  check(
    Number.isInteger(size) && size >= 0 && size <= Limit.BufferBytes,
    `a buffer is made from a typed array or a size, of at most ${Limit.BufferBytes} bytes`,
  );
  const buffer = new EngineBuffer(size);
  if (ArrayBuffer.isView(content)) buffer.write(content);
  else theHeap().bytes(allocationOf(buffer).start, size).fill(0);
  return buffer;
}
