// Views that overlap must be copied as one, so that they alias in the kernel too.
import type { Storage } from '../options.js';
import { EngineBuffer } from './buffer.js';

/** A range of one buffer's bytes, and the views that make it up. */
export interface Cluster {
  readonly owner: ArrayBufferLike | EngineBuffer;
  readonly start: number;
  end: number;
  readonly members: Storage[];
}

export const startOf = (storage: Storage): number => (storage instanceof EngineBuffer ? 0 : storage.byteOffset);

export function clustersOf(storages: readonly Storage[]): Cluster[] {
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
