// Views that overlap must be copied as one, so that they alias in the kernel too.
import { isAllocation, type Owner, ownerOf, type Storage } from './buffer.js';

/** A range of one buffer's bytes, and the views that make it up. */
export interface Cluster {
  readonly owner: Owner;
  readonly start: number;
  end: number;
  readonly members: Storage[];
}

export function clustersOf(storages: readonly Storage[]): Cluster[] {
  const clusters: Cluster[] = [];
  const latest = new Map<Owner, Cluster>();
  for (const storage of storages.toSorted((x, y) => x.byteOffset - y.byteOffset)) {
    const owner = ownerOf(storage);
    const start = storage.byteOffset;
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

export const bytesOfCluster = ({ owner, start, end }: Cluster): Uint8Array =>
  isAllocation(owner) ? owner.bytes(start, end - start) : new Uint8Array(owner, start, end - start);
