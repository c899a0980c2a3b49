// All devices share one engine, since each engine reserves 10 GB of address space. A block of its memory goes back when
// its resource is destroyed or collected, or when its device is destroyed.
import { SpvkitError } from '../../../base/error.js';
import { Limit } from '../../../base/limits.js';
import { Runtime } from '../../../engine/runtime/runtime.js';
import { allocationOf, type EngineBuffer } from '../../../job/buffer.js';
import { Fault } from './errors.js';

let runtime: Runtime | undefined;

export const sharedRuntime = (): Runtime => (runtime ??= new Runtime());

/**
 * The garbage collector does not see the engine's memory, so gigabytes of forgotten buffers would not hurry it. It does
 * count `ArrayBuffer`s, so we hold as many bytes of those. Their pages are never touched, and take no real memory.
 */
const ballast: ArrayBuffer[] = [];
const BALLAST_BYTES = 2 ** 26;
let bytesInUse = 0;

function noteUse(change: number): void {
  bytesInUse += change;
  const wanted = Math.floor(bytesInUse / BALLAST_BYTES);
  if (ballast.length > wanted + 1) ballast.length = wanted;
  while (ballast.length < wanted) ballast.push(new ArrayBuffer(BALLAST_BYTES));
}

export class Block {
  constructor(
    readonly buffer: EngineBuffer,
    /** The device's other blocks. */
    private readonly siblings: Set<Block>,
  ) {
    siblings.add(this);
    noteUse(buffer.byteLength);
  }

  /** The view is good until the engine next allocates. */
  bytes(offset = 0, length: number = this.buffer.byteLength - offset): Uint8Array {
    return allocationOf(this.buffer).bytes(offset, length);
  }

  free(): void {
    if (!this.siblings.delete(this)) return;
    this.buffer.destroy();
    noteUse(-this.buffer.byteLength);
  }
}

const unreachable = /* @__PURE__ */ new FinalizationRegistry<Block>((block) => block.free());

/** The blocks of one device. */
export class Memory {
  private readonly blocks = new Set<Block>();

  /** Zeros, which last no longer than `owner`. */
  allocate(owner: object, bytes: number): Block {
    try {
      if (bytes > Limit.BufferBytes) throw new SpvkitError(`one resource can have at most ${Limit.BufferBytes}`);
      const block = new Block(sharedRuntime().buffers.create(bytes), this.blocks);
      unreachable.register(owner, block);
      return block;
    } catch (failure) {
      if (!(failure instanceof SpvkitError)) throw failure;
      throw new Fault(`it needs ${bytes} bytes, but ${failure.message}`, 'out-of-memory');
    }
  }

  freeAll(): void {
    for (const block of this.blocks) block.free();
  }
}
