// The one memory that all kernels, buffers and threads share.
import { SpvkitError } from '../../base/error.js';
import { roundUp } from '../../spirv/layout.js';
import { MOST_PAGES, PAGE_BYTES } from '../../wasm/module.js';
import { LOAD_WINDOW, MASKS_ADDRESS, RESERVED_BYTES } from '../memory-map.js';

/** Two cache lines, since processors fetch them in pairs and threads must not contend for one. */
const ALIGNMENT = 128;

/** A browser has this only on a page that is cross-origin isolated. */
export const canShareMemory = (): boolean => typeof SharedArrayBuffer === 'function';

export class Heap {
  readonly memory: WebAssembly.Memory = new WebAssembly.Memory({
    initial: 16,
    maximum: MOST_PAGES,
    shared: canShareMemory(),
  });
  /** The ranges in use, in order. */
  private readonly used: [start: number, end: number][] = [[0, RESERVED_BYTES]];

  constructor() {
    const masks = this.words(MASKS_ADDRESS, 64);
    for (let i = 0; i < masks.length; i++) masks[i] = -((i >> (2 + (i & 3))) & 1);
  }

  /** A view is good until the next allocation. */
  bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  words(address: number, length: number): Uint32Array {
    return new Uint32Array(this.memory.buffer, address, length);
  }

  /** Its contents are whatever was there before. */
  allocate(bytes: number): number {
    const { used, memory } = this;
    const size = roundUp(Math.max(bytes, 1), ALIGNMENT);
    const before = used.findIndex(([, end], i) => i === used.length - 1 || used[i + 1][0] - end >= size);
    const start = used[before][1];
    // A vector load may reach past its buffer.
    const missing = start + size + LOAD_WINDOW - memory.buffer.byteLength;
    try {
      if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    } catch {
      throw new SpvkitError(`the engine's memory, which is at most 4 GB, has no room for ${bytes} more bytes`);
    }
    used.splice(before + 1, 0, [start, start + size]);
    return start;
  }

  free(address: number): void {
    this.used.splice(
      this.used.findIndex(([start]) => start === address),
      1,
    );
  }
}

let heap: Heap | undefined;

export function theHeap(): Heap {
  heap ??= new Heap();
  return heap;
}
