// Gathers the caller's arrays into the buffers of a device.
import { bytesOfView, EngineBuffer, type Storage } from '../job/buffer.js';
import { bytesOfCluster, type Cluster, clustersOf } from '../job/clusters.js';
import type { Turn } from '../job/turns.js';
import type { ByteRange, Region } from './types.js';

/** The driver works on copies, so that nothing of the caller's changes before `commit`. */
export class Regions {
  private readonly places = new Map<Storage, Pick<ByteRange, 'region' | 'offset'>>();
  private readonly uncopied = new Map<Region, Cluster>();

  /** `uses` says of each whether the kernel may write it. */
  constructor(
    private readonly uses: ReadonlyMap<Storage, boolean>,
    turn: Turn,
  ) {
    for (const cluster of clustersOf([...uses.keys()])) {
      const { owner, start, members } = cluster;
      const region = { bytes: bytesOfCluster(cluster).slice(), isWritten: members.some((member) => uses.get(member)) };
      if (turn.waitsFor(owner)) this.uncopied.set(region, cluster);
      for (const member of members) this.places.set(member, { region, offset: member.byteOffset - start });
    }
  }

  /** Takes in what earlier dispatches have written since the call. */
  catchUp(): void {
    for (const [{ bytes }, cluster] of this.uncopied) bytes.set(bytesOfCluster(cluster));
  }

  holding(storages: readonly Storage[]): Region[] {
    return [...new Set(storages.flatMap((storage) => this.places.get(storage)?.region ?? []))];
  }

  spanOf(storage: Storage, title: string): ByteRange {
    return { ...(this.places.get(storage) as ByteRange), size: storage.byteLength, title };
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
