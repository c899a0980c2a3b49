// A driver need not notice a job that passes its limits, so they are checked first.

import { check } from '../../base/checks.js';
import type { BindingKind } from '../../spirv/reflect/reflection.js';
import type { Descriptors, Submission } from '../types.js';
import type { StructName } from './generated/api.js';
import { VECTOR_LIMITS } from './ml.js';
import type { Needs } from './needs.js';
import type { PhysicalDevice } from './physical.js';
import { invocationsOf } from './subgroups.js';

const MATRIX_LIMITS = 'VkPhysicalDeviceCooperativeMatrix2PropertiesNV';

/** What a pair of limits counts, how their names end, and the kinds that count. */
const DESCRIPTOR_LIMITS: readonly (readonly [string, string, ...BindingKind[]])[] = [
  ['uniform buffers', 'UniformBuffers', 'uniform-buffer'],
  ['storage buffers', 'StorageBuffers', 'storage-buffer'],
  ['samplers', 'Samplers', 'sampler', 'combined-image-sampler'],
  ['sampled images', 'SampledImages', 'sampled-image', 'combined-image-sampler', 'uniform-texel-buffer'],
  ['storage images', 'StorageImages', 'storage-image', 'storage-texel-buffer'],
];

class Limits {
  constructor(
    private readonly device: PhysicalDevice,
    private readonly submission: Submission,
  ) {}

  checkWorkgroups({ subgroupSize }: Needs): void {
    const { device, submission } = this;
    for (const [i, axis] of ['x', 'y', 'z'].entries()) {
      const along = (value: number, what: string, limit: string): void =>
        this.atMost(value, `${what} along ${axis}`, limit, device.limit(limit, i));
      const size = submission.entry.workgroupSize?.[i] ?? 1;
      along(submission.groups[i], 'the number of workgroups', 'maxComputeWorkGroupCount');
      along(size, "the workgroup's size", 'maxComputeWorkGroupSize');
    }
    const invocations = invocationsOf(submission);
    this.atMost(invocations, 'the number of invocations in a workgroup', 'maxComputeWorkGroupInvocations');
    if (!subgroupSize) return;
    this.within(
      Math.ceil(invocations / subgroupSize),
      'the number of subgroups in a workgroup',
      'VkPhysicalDeviceSubgroupSizeControlProperties',
      'maxComputeWorkgroupSubgroups',
    );
  }

  /** Some extensions keep a part for themselves. */
  checkSharedMemory(): void {
    const { device, submission } = this;
    let reserved = 0;
    if (this.hasWorkgroupMatrices)
      reserved += device.properties(MATRIX_LIMITS).number('cooperativeMatrixWorkgroupScopeReservedSharedMemory');
    if (submission.demands.hasSplitBarrier)
      reserved += device
        .properties('VkPhysicalDeviceShaderSplitBarrierPropertiesEXT')
        .number('splitBarrierReservedSharedMemory');
    const what = `the size of shared memory${reserved > 0 ? `, with ${reserved} bytes for the driver,` : ''}`;
    this.atMost(submission.entry.sharedBytes + reserved, what, 'maxComputeSharedMemorySize');
  }

  checkTypes({ extensions }: Needs): void {
    const { reflection, demands } = this.submission;
    if (extensions.has('VK_NV_cooperative_matrix2') && this.device.info.flexibleMatrixShapes.length > 0)
      for (const { rows, columns } of reflection.cooperativeMatrices)
        this.within(
          Math.max(rows ?? 0, columns ?? 0),
          'a side of a cooperative matrix',
          MATRIX_LIMITS,
          'cooperativeMatrixFlexibleDimensionsMaxDimension',
        );
    if (this.hasWorkgroupMatrices)
      this.within(
        invocationsOf(this.submission),
        'the number of invocations that share a matrix',
        MATRIX_LIMITS,
        'cooperativeMatrixWorkgroupScopeMaxWorkgroupSize',
      );
    for (const [extension, struct, limit] of VECTOR_LIMITS)
      if (extensions.has(extension)) this.within(demands.longestVector, 'the length of a vector', struct, limit);
  }

  checkMemory(): void {
    const { regions, pushSize } = this.submission;
    this.atMost(pushSize, 'the size of the push constants', 'maxPushConstantsSize');
    // One more holds the copies that the host can reach.
    this.atMost(regions.length + 1, 'the number of buffers', 'maxMemoryAllocationCount');
    this.within(
      regions.reduce((sum, { bytes }) => sum + 16 * Math.ceil(bytes.length / 16), 0),
      'the size of all buffers together',
      'VkPhysicalDeviceVulkan11Properties',
      'maxMemoryAllocationSize',
    );
  }

  checkDescriptors(): void {
    const { descriptors } = this.submission;
    const countOf = (kinds: readonly BindingKind[]): number =>
      descriptors.reduce((sum, { kind, count }) => sum + (kinds.includes(kind) ? count : 0), 0);
    const sets = Math.max(0, ...descriptors.map(({ set }) => set + 1));
    this.atMost(sets, 'the number of descriptor sets', 'maxBoundDescriptorSets');
    for (const [what, name, ...kinds] of DESCRIPTOR_LIMITS)
      for (const limit of [`maxPerStageDescriptor${name}`, `maxDescriptorSet${name}`])
        this.atMost(countOf(kinds), `the number of ${what}`, limit);
    for (const entry of descriptors) if (entry.kind.endsWith('buffer')) this.checkSpans(entry);
    const resources = descriptors.reduce((sum, { spans }) => sum + spans.length, 0);
    this.atMost(resources, 'the number of descriptors', 'maxPerStageResources');
  }

  private get hasWorkgroupMatrices(): boolean {
    return this.submission.reflection.cooperativeMatrices.some(({ scope }) => scope === 'workgroup');
  }

  private checkSpans({ set, binding, spans, views, leastBytes, ...entry }: Descriptors): void {
    const isUniform = entry.kind === 'uniform-buffer';
    const kind = entry.imageType ? 'Texel' : isUniform ? 'Uniform' : 'Storage';
    const alignment = this.device.limit(`min${kind}BufferOffsetAlignment`);
    const isUnsized = this.submission.reflection.bindings.some(
      (other) => other.set === set && other.binding === binding && other.type.members?.at(-1)?.type.count === null,
    );
    for (const [i, { title, offset, size }] of spans.entries()) {
      if (views[i]) this.atMost(views[i].extent[0], `the number of texels in ${title}`, 'maxTexelBufferElements');
      // What lies past the end of a uniform block is not bound.
      else this.atMost(isUniform && !isUnsized ? leastBytes : size, `the size of ${title}`, `max${kind}BufferRange`);
      check(
        offset % alignment === 0,
        `${title} starts ${offset} bytes into a view that it overlaps, ` +
          `but '${this.device.info.name}' needs a multiple of ${alignment}`,
      );
    }
  }

  private atMost(value: number, what: string, limit: string, most: number = this.device.limit(limit)): void {
    check(value <= most, `${what} is ${value}, but '${this.device.info.name}' allows ${most} (${limit})`);
  }

  /** For a limit that is not among those of Vulkan 1.0. */
  private within(value: number, what: string, struct: StructName, limit: string): void {
    this.atMost(value, what, limit, this.device.properties(struct).number(limit));
  }
}

export function checkLimits(device: PhysicalDevice, submission: Submission, needs: Needs): void {
  const limits = new Limits(device, submission);
  limits.checkWorkgroups(needs);
  limits.checkSharedMemory();
  limits.checkTypes(needs);
  limits.checkMemory();
  limits.checkDescriptors();
}
