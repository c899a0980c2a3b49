// A driver need not notice a job that passes its limits, so they are checked first.

import { check } from '../../base/checks.js';
import { checkDescriptorCounts, checkGroupCounts, checkKernelLimits } from '../../job/profiles/limits.js';
import type { Profile } from '../../job/profiles/profile.js';
import type { Descriptors, Submission } from '../types.js';
import type { Needs } from './needs.js';
import type { PhysicalDevice } from './physical.js';

function checkMemory(profile: Profile, { regions }: Submission): void {
  const total = regions.reduce((sum, { bytes }) => sum + 16 * Math.ceil(bytes.length / 16), 0);
  // One more holds the copies that the host can reach.
  profile.atMost(regions.length + 1, 'the number of buffers', 'maxMemoryAllocationCount');
  profile.atMost(total, 'the size of all buffers together', 'maxMemoryAllocationSize');
}

function checkSpans(profile: Profile, { reflection }: Submission, descriptors: Descriptors): void {
  const { set, binding, spans, views, leastBytes, imageType } = descriptors;
  const isUniform = descriptors.kind === 'uniform-buffer';
  const kind = imageType ? 'Texel' : isUniform ? 'Uniform' : 'Storage';
  const alignment = profile.limit(`min${kind}BufferOffsetAlignment`) ?? 1;
  const isUnsized = reflection.bindings.some(
    (other) => other.set === set && other.binding === binding && other.type.members?.at(-1)?.type.count === null,
  );
  for (const [i, { title, offset, size }] of spans.entries()) {
    if (views[i]) profile.atMost(views[i].extent[0], `the number of texels in ${title}`, 'maxTexelBufferElements');
    // What lies past the end of a uniform block is not bound.
    else profile.atMost(isUniform && !isUnsized ? leastBytes : size, `the size of ${title}`, `max${kind}BufferRange`);
    check(
      offset % alignment === 0,
      `${title} starts ${offset} bytes into a view that it overlaps, ` +
        `but '${profile.name}' needs a multiple of ${alignment}`,
    );
  }
}

export function checkLimits({ profile }: PhysicalDevice, submission: Submission, needs: Needs): void {
  checkGroupCounts(profile, submission.groups);
  checkKernelLimits(profile, submission, needs.subgroupSize);
  checkMemory(profile, submission);
  checkDescriptorCounts(profile, submission.descriptors);
  for (const entry of submission.descriptors) if (entry.kind.endsWith('buffer')) checkSpans(profile, submission, entry);
}
