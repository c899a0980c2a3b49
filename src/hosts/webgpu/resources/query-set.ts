import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { needsFeature } from '../core/features.js';
import { choice, uint32 } from '../core/idl.js';
import { Resource } from '../core/object.js';

export const QUERY_BYTES = 8;
const MOST_QUERIES = 4096;

export class GPUQuerySet extends Resource implements globalThis.GPUQuerySet {
  declare readonly __brand: 'GPUQuerySet';
  readonly type: GPUQueryType;
  readonly count: number;

  constructor(device: Device, descriptor: GPUQuerySetDescriptor) {
    super(device, 'query set', descriptor);
    this.type = choice(descriptor.type, ['occlusion', 'timestamp'], 'type');
    this.count = uint32(descriptor.count, 'count');
    if (this.type === 'timestamp' && !device.features.has('timestamp-query'))
      throw new TypeError(needsFeature('a query set of timestamps', 'timestamp-query'));
    this.initialise('createQuerySet', () => {
      if (this.count > MOST_QUERIES) fail(`the count can be at most ${MOST_QUERIES}, not ${this.count}`);
      this.allocate(this.count * QUERY_BYTES);
    });
  }

  /** Records the time, in nanoseconds. */
  stamp(index: number): void {
    this.block.buffer.write(BigUint64Array.of(BigInt(Math.round(performance.now() * 1e6))), index * QUERY_BYTES);
  }
}
