// The one memory that an engine's kernels, buffers and threads share. Addresses are 32-bit offsets into it.
import { SpvkitError } from '../../base/error.js';
import { roundUp } from '../../spirv/layout.js';
import { canShareMemory, LOAD_WINDOW, MASKS_ADDRESS, MOST_PAGES, PAGE_BYTES, RESERVED_BYTES } from '../memory-map.js';
import { FreeRanges } from './free-ranges.js';

/** Two cache lines, since processors fetch them in pairs and threads must not contend for one. */
const ALIGNMENT = 128;

function reserveMemory(): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: 16, maximum: MOST_PAGES, shared: canShareMemory() });
  } catch (cause) {
    throw new SpvkitError(
      "the engine cannot reserve its memory, for which it needs about 10 GB of address space, though little of it is ever used; lift any limit on virtual memory, such as 'ulimit -v'",
      { cause },
    );
  }
}

export class Heap {
  readonly memory: WebAssembly.Memory = reserveMemory();
  /** All of the memory. These views are replaced when it grows. */
  bytes: Uint8Array = new Uint8Array(this.memory.buffer);
  words: Uint32Array = new Uint32Array(this.memory.buffer);
  private readonly vacant = new FreeRanges();
  private readonly sizes = new Map<number, number>();
  /** Nothing from here on is in use. */
  private top = RESERVED_BYTES;
  /** Nothing from here on has ever been in use. */
  private highest = RESERVED_BYTES;

  constructor() {
    for (let i = 0; i < 64; i++) this.words[MASKS_ADDRESS / 4 + i] = -((i >> (2 + (i & 3))) & 1);
  }

  private extend(size: number): number {
    const { memory, top } = this;
    // A vector load may reach past its buffer.
    const missing = top + size + LOAD_WINDOW - this.bytes.length;
    if (missing > 0) {
      try {
        memory.grow(Math.ceil(missing / PAGE_BYTES));
      } catch {
        throw new SpvkitError(`the engine's memory, which is at most 4 GB, has no room for ${size} more bytes`);
      }
      this.bytes = new Uint8Array(memory.buffer);
      this.words = new Uint32Array(memory.buffer);
    }
    this.top += size;
    this.highest = Math.max(this.highest, this.top);
    return top;
  }

  /** Its contents are whatever was there before. */
  allocate(bytes: number): number {
    const size = roundUp(Math.max(bytes, 1), ALIGNMENT);
    const start = this.vacant.take(size) ?? this.extend(size);
    this.sizes.set(start, size);
    return start;
  }

  /** Fresh pages are left alone, so that they take no real memory until they are used. */
  allocateZeros(bytes: number): number {
    const { highest } = this;
    const start = this.allocate(bytes);
    this.bytes.fill(0, start, Math.min(start + bytes, highest));
    return start;
  }

  free(address: number): void {
    const end = address + (this.sizes.get(address) as number);
    this.sizes.delete(address);
    const start = this.vacant.takeUpTo(address);
    if (end === this.top) this.top = start;
    else this.vacant.add(start, this.vacant.takeFrom(end));
  }
}
