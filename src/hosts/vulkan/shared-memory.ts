// The engine's memory for one process, and the parts of it which that process can map.
//
// Nothing is ever copied between the two. Both have one file of 4 GB, which is in memory and is empty until it is used.
// The program maps all of it. When it allocates memory that the host can see, we lay the same part of the file over
// those pages of the engine's memory. So an address in the engine is also an offset into the program's mapping.
import { closeSync, ftruncateSync } from 'node:fs';
import { totalmem } from 'node:os';
import { check } from '../../base/checks.js';
import { MOST_PAGES, PAGE_BYTES } from '../../engine/memory-map.js';
import { Runtime } from '../../engine/runtime/runtime.js';
import { EngineBuffer } from '../../job/buffer.js';
import { roundUp } from '../../spirv/layout.js';
import type { Pages } from './library/index.js';

const FILE_BYTES = MOST_PAGES * PAGE_BYTES;
/** The engine needs the rest for the variables of kernels, and for the checker. */
const MOST_HEAP_BYTES = 3.5 * 2 ** 30;

/** Whole pages of the engine's memory, which last while a buffer that lies in them does. */
export interface Block {
  readonly start: number;
  hold(): void;
  release(): void;
}

export class SharedMemory {
  readonly file: number;
  /** Where the program has mapped the file. */
  mapping = 0;
  /** The size of the heap that the device reports. */
  readonly heapBytes: number = Math.min(MOST_HEAP_BYTES, totalmem(), process.constrainedMemory() || Infinity);
  usedBytes = 0;
  private started: Runtime | undefined;

  constructor(private readonly pages: Pages) {
    this.file = pages.createFile();
    check(this.file >= 0, 'the system refuses a file in memory, which the Vulkan driver needs');
    ftruncateSync(this.file, FILE_BYTES);
  }

  /** A program that only lists devices needs none. */
  get runtime(): Runtime {
    this.started ??= new Runtime();
    return this.started;
  }

  /** The block starts as zeros. Throws `SpvkitError` if there is no room. */
  allocate(bytes: number, isMapped: boolean): Block {
    const { pages } = this;
    const { heap } = this.runtime;
    const size = roundUp(bytes, pages.pageBytes);
    check(this.usedBytes + size <= this.heapBytes, 'the heap is full');
    const unaligned = heap.allocate(size + pages.pageBytes);
    const start = roundUp(unaligned, pages.pageBytes);
    const view = heap.bytes.subarray(start, start + size);
    let holders = 1;
    const release = (): void => {
      if (--holders > 0) return;
      pages.discard(view);
      heap.free(unaligned);
      this.usedBytes -= size;
    };
    this.usedBytes += size;
    const isPlaced = isMapped ? pages.share(view, this.file) : pages.discard(view);
    if (!isPlaced) release();
    check(isPlaced, 'the system refuses to map more memory');
    return { start, hold: () => holders++, release };
  }

  /** The bytes from a device address on, as far as its buffer goes. */
  bufferAt(address: bigint, bytes = Infinity): EngineBuffer | undefined {
    const allocation = this.runtime.buffers.live[Number(address >> 32n)];
    const offset = Number(BigInt.asUintN(32, address));
    if (!allocation || offset > allocation.size) return undefined;
    return new EngineBuffer(allocation, offset, Math.min(bytes, allocation.size - offset));
  }

  async dispose(): Promise<void> {
    closeSync(this.file);
    await this.started?.dispose();
  }
}
