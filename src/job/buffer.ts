// The two kinds of memory that a caller can give: an array of their own, and a buffer that stays in an engine.
import { check } from '../base/checks.js';

export const bytesOfView = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The memory behind a buffer and its views. It is to them what an `ArrayBuffer` is to typed arrays. */
export interface Allocation {
  readonly address: bigint;
  readonly size: number;
  readonly isDestroyed: boolean;
  /** The view is good until the engine next allocates. */
  bytes(byteOffset: number, length: number): Uint8Array;
  destroy(): void;
}

/** The widest scalar, whose alignment an atomic needs. */
export const SCALAR_BYTES = 8;

const allocations = /* @__PURE__ */ new WeakMap<EngineBuffer, Allocation>();

export const allocationOf = (buffer: EngineBuffer): Allocation => allocations.get(buffer) as Allocation;

/** Bytes that stay in the engine between dispatches, so that a dispatch copies nothing. */
export class EngineBuffer {
  /** For buffer references. Adding to it moves within the buffer. */
  readonly address: bigint;

  constructor(
    allocation: Allocation,
    /** Where a view starts in the whole buffer. */
    readonly byteOffset: number,
    readonly byteLength: number,
  ) {
    allocations.set(this, allocation);
    this.address = allocation.address + BigInt(byteOffset);
  }

  get isDestroyed(): boolean {
    return allocationOf(this).isDestroyed;
  }

  private checkRange(byteOffset: number, length: number): void {
    check(!this.isDestroyed, 'the buffer has been destroyed');
    const areWhole = Number.isInteger(byteOffset) && Number.isInteger(length) && Math.min(byteOffset, length) >= 0;
    check(
      areWhole && byteOffset + length <= this.byteLength,
      `${length} bytes from offset ${byteOffset} do not fit in a buffer of ${this.byteLength}`,
    );
  }

  private range(byteOffset: number, length: number): Uint8Array {
    this.checkRange(byteOffset, length);
    return allocationOf(this).bytes(this.byteOffset + byteOffset, length);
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

  /** A part of the same memory, by default up to the end. A kernel that is given it as a binding sees nothing else. */
  view(byteOffset: number, byteLength: number = Math.max(this.byteLength - byteOffset, 0)): EngineBuffer {
    this.checkRange(byteOffset, byteLength);
    check(byteOffset % 4 === 0, `a view must start at a multiple of 4 bytes, not at ${byteOffset}`);
    return new EngineBuffer(allocationOf(this), this.byteOffset + byteOffset, byteLength);
  }

  /**
   * Frees the memory of the buffer and all its views, once no dispatch is using it. Garbage collection does not, since
   * a kernel may hold its address.
   */
  destroy(): void {
    allocationOf(this).destroy();
  }
}

export type Storage = ArrayBufferView | EngineBuffer;

/** What two storages must have in common to overlap. */
export type Owner = ArrayBufferLike | Allocation;

export const isStorage = (value: unknown): value is Storage =>
  ArrayBuffer.isView(value) || value instanceof EngineBuffer;

export const ownerOf = (storage: Storage): Owner =>
  storage instanceof EngineBuffer ? allocationOf(storage) : storage.buffer;

export const isAllocation = (owner: Owner): owner is Allocation => 'isDestroyed' in owner;
