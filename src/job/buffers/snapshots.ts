// The buffers that a kernel can write, for running it several times from the same start.
import type { Diagnostic } from '../../base/diagnostics.js';
import type { TypeInfo } from '../../spirv/reflect/reflection.js';
import { bytesOfView, EngineBuffer, type Storage } from '../buffer.js';
import { compareContents } from './compare.js';
import { Contents } from './contents.js';
import { contentsOf, type SeenImage, storedOffset } from './images/seen.js';

export interface Output {
  readonly title: string;
  readonly type: TypeInfo;
  readonly storage: Storage;
  readonly shape?: readonly number[];
  /** If the storage holds texels. They are compared by their values. */
  readonly image?: SeenImage;
}

/** An output that differs. The finding's first note is about the value at `offset`. */
export interface Difference {
  readonly finding: Diagnostic;
  readonly storage: Storage;
  readonly offset: number;
}

export class Snapshots {
  private readonly inputs: readonly Contents[];

  constructor(private readonly outputs: readonly Output[]) {
    this.inputs = this.take();
  }

  take(): Contents[] {
    return this.outputs.map(
      ({ type, storage, shape }) =>
        new Contents(type, storage instanceof EngineBuffer ? storage.read() : bytesOfView(storage).slice(), shape),
    );
  }

  restore(snapshot: readonly Contents[] = this.inputs): void {
    for (const [i, { storage }] of this.outputs.entries()) {
      if (storage instanceof EngineBuffer) storage.write(snapshot[i].bytes);
      else bytesOfView(storage).set(snapshot[i].bytes);
    }
  }

  /** `occasion` starts each message, and `source` says where the wanted values came from. */
  compare(
    got: Contents[],
    wanted: Contents[],
    toleranceOf: (output: Output) => number,
    occasion: string,
    source: string,
  ): Difference[] {
    return this.outputs.flatMap((output, i) => {
      const { title, storage, image } = output;
      const [ours, theirs] = [got[i], wanted[i]].map((taken) => (image ? contentsOf(image, taken.bytes) : taken));
      const offsets: number[] = [];
      const findings = compareContents(ours, theirs, toleranceOf(output), `${occasion}, ${title}`, source, (offset) =>
        offsets.push(image ? storedOffset(image, offset) : offset),
      );
      return findings.map((finding) => ({ finding, storage, offset: offsets[0] }));
    });
  }
}
