// A driver need not notice a job that passes its limits, so they are checked first.
import { check } from '../../base/checks.js';
import type { Job } from '../../device/types.js';
import type { PhysicalDevice } from './physical.js';

export function checkLimits(device: PhysicalDevice, job: Job): void {
  const { name } = device.info;
  const { entry, groups, descriptors, subgroupSize } = job;
  const atMost = (value: number, what: string, limit: string, most = device.limit(limit)): void =>
    check(value <= most, `${what} is ${value}, but '${name}' allows ${most} (${limit})`);

  const size = [0, 1, 2].map((axis) => entry.workgroupSize?.[axis] ?? 1);
  for (const [i, axis] of ['x', 'y', 'z'].entries()) {
    const along = (value: number, what: string, limit: string): void =>
      atMost(value, `${what} along ${axis}`, limit, device.limit(limit, i));
    along(groups[i], 'the number of workgroups', 'maxComputeWorkGroupCount');
    along(size[i], "the workgroup's size", 'maxComputeWorkGroupSize');
  }
  const invocations = size[0] * size[1] * size[2];
  atMost(invocations, 'the number of invocations in a workgroup', 'maxComputeWorkGroupInvocations');
  if (subgroupSize && device.sizeControl) {
    const limit = 'maxComputeWorkgroupSubgroups';
    atMost(
      Math.ceil(invocations / subgroupSize),
      'the number of subgroups in a workgroup',
      limit,
      device.sizeControl.number(limit),
    );
  }
  atMost(entry.sharedBytes, 'the size of shared memory', 'maxComputeSharedMemorySize');
  atMost(job.pushSize, 'the size of the push constants', 'maxPushConstantsSize');
  atMost(
    Math.max(0, ...descriptors.map(({ set }) => set + 1)),
    'the number of descriptor sets',
    'maxBoundDescriptorSets',
  );
  // One more holds the copies that the host can reach.
  atMost(job.regions.length + 1, 'the number of buffers', 'maxMemoryAllocationCount');

  for (const kind of ['Uniform', 'Storage']) {
    const ofKind = descriptors.filter(({ isUniform }) => isUniform === (kind === 'Uniform'));
    const count = ofKind.reduce((sum, { spans }) => sum + spans.length, 0);
    atMost(count, `the number of ${kind.toLowerCase()} buffers`, `maxPerStageDescriptor${kind}Buffers`);
    const alignment = device.limit(`min${kind}BufferOffsetAlignment`);
    for (const { spans, isUniform, leastBytes } of ofKind) {
      for (const { title, offset, size: bytes } of spans) {
        atMost(isUniform ? leastBytes : bytes, `the size of ${title}`, `max${kind}BufferRange`);
        check(
          offset % alignment === 0,
          `${title} starts ${offset} bytes into a view that it overlaps, but '${name}' needs a multiple of ${alignment}`,
        );
      }
    }
  }
}
