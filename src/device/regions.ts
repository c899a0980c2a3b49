// Gathers the caller's arrays into the buffers of a device.
import type { Storage } from '../engine/options.js';
import { bytesOfView, EngineBuffer } from '../engine/runtime/buffer.js';
import { clustersOf, startOf } from '../engine/runtime/clusters.js';
import type { Region, Span } from './types.js';

/** The driver works on copies, so that nothing of the caller's changes before `commit`. */
export class Regions {
  readonly all: Region[] = [];
  private readonly places = new Map<Storage, Pick<Span, 'region' | 'offset'>>();

  /** `uses` says of each whether the kernel may write it. */
  constructor(private readonly uses: ReadonlyMap<Storage, boolean>) {
    for (const { owner, start, end, members } of clustersOf([...uses.keys()])) {
      const bytes = owner instanceof EngineBuffer ? owner.read() : new Uint8Array(owner, start, end - start).slice();
      const region = { bytes, isWritten: members.some((member) => uses.get(member)) };
      this.all.push(region);
      for (const member of members) this.places.set(member, { region, offset: startOf(member) - start });
    }
  }

  spanOf(storage: Storage, title: string): Span {
    return { ...(this.places.get(storage) as Span), size: storage.byteLength, title };
  }

  commit(): void {
    for (const [storage, { region, offset }] of this.places) {
      if (!this.uses.get(storage) || storage.byteLength === 0) continue;
      const bytes = region.bytes.subarray(offset, offset + storage.byteLength);
      if (!(storage instanceof EngineBuffer)) bytesOfView(storage).set(bytes);
      else if (!storage.isDestroyed) storage.write(bytes);
    }
  }
}
