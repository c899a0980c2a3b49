// Timestamps, which are the only queries. They count the nanoseconds of the system's monotonic clock.
import { check } from '../../../base/checks.js';
import { Vk } from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import type { Device } from './device.js';
import { enumerate } from './enumerate.js';
import type { Handlers } from './handlers.js';

interface Request {
  readonly queryPool: QueryPool;
  readonly firstQuery: number;
  readonly queryCount: number;
  readonly stride: number;
  readonly flags: number;
}

export class QueryPool extends VulkanObject {
  /** A query that is not available has none. */
  private readonly times: (bigint | undefined)[] = [];

  constructor(private readonly count: number) {
    super();
  }

  read(first: number, count: number): (bigint | undefined)[] {
    check(first + count <= this.count, `the pool has no query ${first + count - 1}`);
    return Array.from({ length: count }, (_, i) => this.times[first + i]);
  }

  reset(first: number, count: number): void {
    this.times.fill(undefined, first, first + count);
  }

  stamp(query: number, device: Device): void {
    check(query < this.count, `the pool has no query ${query}`);
    this.times[query] = process.hrtime.bigint();
    device.notify();
  }
}

/** What is not available is left as it was. */
async function giveResults(
  device: Device,
  { queryPool, firstQuery, queryCount, stride, flags }: Request,
  write: (bytes: Uint8Array, offset: number) => void,
): Promise<Vk> {
  const areAvailable = (): boolean => !queryPool.read(firstQuery, queryCount).includes(undefined);
  if (flags & Vk.QUERY_RESULT_WAIT_BIT) await device.until(areAvailable);
  const width = flags & Vk.QUERY_RESULT_64_BIT ? 8 : 4;
  const encoded = (value: bigint): Uint8Array => new Uint8Array(BigUint64Array.of(value).buffer, 0, width);
  for (const [i, time] of queryPool.read(firstQuery, queryCount).entries()) {
    if (time !== undefined) write(encoded(time), i * stride);
    if (flags & Vk.QUERY_RESULT_WITH_AVAILABILITY_BIT) write(encoded(BigInt(time !== undefined)), i * stride + width);
  }
  return device.status(areAvailable());
}

export const queryCommands: Handlers = {
  vkCreateQueryPool({ pCreateInfo: { queryType, queryCount }, pQueryPool }) {
    check(queryType === Vk.QUERY_TYPE_TIMESTAMP, 'the only queries that the device has are timestamps');
    pQueryPool.set(new QueryPool(queryCount));
  },
  vkDestroyQueryPool: ({ queryPool }) => queryPool?.destroy(),
  vkResetQueryPool: ({ queryPool, firstQuery, queryCount }) => queryPool.reset(firstQuery, queryCount),
  vkCmdResetQueryPool: ({ queryPool, firstQuery, queryCount }) => queryPool.reset(firstQuery, queryCount),
  vkCmdWriteTimestamp: ({ queryPool, query }, { device }) => queryPool.stamp(query, device),
  vkCmdWriteTimestamp2: ({ queryPool, query }, { device }) => queryPool.stamp(query, device),

  vkGetQueryPoolResults: (args) =>
    giveResults(args.device, args, (bytes, offset) => {
      check(offset + bytes.length <= args.dataSize, `the results do not fit in ${args.dataSize} bytes`);
      args.pData.setBytes(bytes, offset);
    }),
  async vkCmdCopyQueryPoolResults(args, state) {
    const { dstBuffer, dstOffset } = args;
    await giveResults(state.device, args, (bytes, offset) =>
      state.writes(dstBuffer.bytes(dstOffset + offset, bytes.length)).set(bytes),
    );
  },

  vkGetPhysicalDeviceCalibrateableTimeDomainsKHR: ({ pTimeDomainCount, pTimeDomains }) =>
    enumerate(pTimeDomainCount, pTimeDomains, [Vk.TIME_DOMAIN_DEVICE_KHR, Vk.TIME_DOMAIN_CLOCK_MONOTONIC_KHR]),
  vkGetCalibratedTimestampsKHR({ pTimestampInfos, pTimestamps, pMaxDeviation }) {
    const now = process.hrtime.bigint();
    for (const i of pTimestampInfos.keys()) pTimestamps.set(now, i);
    pMaxDeviation.set(1n);
  },
};
