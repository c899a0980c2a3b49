import type { Given } from '../../buffers/buffers.js';
import { Contents } from '../../buffers/contents.js';

/** The buffers that a kernel can write, for running it several times from the same start. */
export class Snapshots {
  readonly outputs: readonly Given[];
  private readonly inputs: readonly Contents[];

  constructor(buffers: readonly Given[]) {
    this.outputs = buffers.filter(({ isOutput }) => isOutput);
    this.inputs = this.take();
  }

  take(): Contents[] {
    return this.outputs.map(
      ({ contents: { root, bytes, shape } }) => new Contents(root.type, new Uint8Array(bytes), shape),
    );
  }

  restore(snapshot: readonly Contents[] = this.inputs): void {
    for (const [i, { contents }] of this.outputs.entries()) contents.bytes.set(snapshot[i].bytes);
  }
}
