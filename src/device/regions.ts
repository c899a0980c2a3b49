// Gathers the caller's arrays into the buffers of a device.
import type { Storage } from '../engine/options.js';
import { bytesOfView, EngineBuffer } from '../engine/runtime/buffer.js';
import type { Region, Span } from './types.js';

interface Cluster {
  readonly owner: ArrayBufferLike | EngineBuffer;
  readonly start: number;
  end: number;
  readonly members: Storage[];
}

const startOf = (storage: Storage): number => (storage instanceof EngineBuffer ? 0 : storage.byteOffset);

/** Views that overlap share a cluster, so that they alias in the kernel too. */
function clustersOf(storages: readonly Storage[]): Cluster[] {
  const clusters: Cluster[] = [];
  const latest = new Map<Cluster['owner'], Cluster>();
  for (const storage of storages.toSorted((x, y) => startOf(x) - startOf(y))) {
    const owner = storage instanceof EngineBuffer ? storage : storage.buffer;
    const start = startOf(storage);
    let cluster = latest.get(owner);
    if (!cluster || start >= cluster.end) {
      cluster = { owner, start, end: start, members: [] };
      clusters.push(cluster);
      latest.set(owner, cluster);
    }
    cluster.end = Math.max(cluster.end, start + storage.byteLength);
    cluster.members.push(storage);
  }
  return clusters;
}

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
