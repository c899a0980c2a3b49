// Holds a kernel against the limits of a device.
import type { BindingKind, Reflection } from '../../spirv/reflect/reflection.js';
import type { Profile } from './profile.js';
import { invocationsOf, type KernelFacts } from './subgroups.js';

/** The descriptors of one binding. */
interface Counted {
  readonly set: number;
  readonly kind: BindingKind;
  readonly count: number;
}

const AXES = ['x', 'y', 'z'];

/** What a pair of limits counts, how their names end, and the kinds that count. */
const DESCRIPTOR_LIMITS: readonly (readonly [string, string, ...BindingKind[]])[] = [
  ['uniform buffers', 'UniformBuffers', 'uniform-buffer'],
  ['storage buffers', 'StorageBuffers', 'storage-buffer'],
  ['samplers', 'Samplers', 'sampler', 'combined-image-sampler'],
  ['sampled images', 'SampledImages', 'sampled-image', 'combined-image-sampler', 'uniform-texel-buffer'],
  ['storage images', 'StorageImages', 'storage-image', 'storage-texel-buffer'],
];

/** Where each extension states the most components of a vector. */
const VECTOR_LIMITS: Readonly<Record<string, string>> = {
  LongVectorEXT: 'maxVectorComponents',
  CooperativeVectorNV: 'maxCooperativeVectorComponents',
};

const hasWorkgroupMatrices = ({ cooperativeMatrices }: Reflection): boolean =>
  cooperativeMatrices.some(({ scope }) => scope === 'workgroup');

function checkWorkgroup(profile: Profile, kernel: KernelFacts, requiredSubgroupSize: number | undefined): void {
  const invocations = invocationsOf(kernel);
  for (const [i, axis] of AXES.entries()) {
    const size = kernel.entry.workgroupSize?.[i] ?? 1;
    profile.atMost(size, `the workgroup's size along ${axis}`, 'maxComputeWorkGroupSize', i);
  }
  profile.atMost(invocations, 'the number of invocations in a workgroup', 'maxComputeWorkGroupInvocations');
  if (!requiredSubgroupSize) return;
  const subgroups = Math.ceil(invocations / requiredSubgroupSize);
  profile.atMost(subgroups, 'the number of subgroups in a workgroup', 'maxComputeWorkgroupSubgroups');
}

/** Some extensions keep a part for themselves. */
function checkSharedMemory(profile: Profile, { reflection, entry }: KernelFacts): void {
  const reservedIf = (isUsed: boolean, limit: string): number => (isUsed && profile.limit(limit)) || 0;
  const reserved =
    reservedIf(hasWorkgroupMatrices(reflection), 'cooperativeMatrixWorkgroupScopeReservedSharedMemory') +
    reservedIf(reflection.capabilities.includes('SplitBarrierEXT'), 'splitBarrierReservedSharedMemory');
  const what = `the size of shared memory${reserved > 0 ? `, with ${reserved} bytes for the driver,` : ''}`;
  profile.atMost(entry.sharedBytes + reserved, what, 'maxComputeSharedMemorySize');
}

function checkTypes(profile: Profile, kernel: KernelFacts): void {
  const { reflection } = kernel;
  if (profile.features.has('cooperativeMatrixFlexibleDimensions'))
    for (const { rows, columns } of reflection.cooperativeMatrices)
      profile.atMost(
        Math.max(rows ?? 0, columns ?? 0),
        'a side of a cooperative matrix',
        'cooperativeMatrixFlexibleDimensionsMaxDimension',
      );
  if (hasWorkgroupMatrices(reflection))
    profile.atMost(
      invocationsOf(kernel),
      'the number of invocations that share a matrix',
      'cooperativeMatrixWorkgroupScopeMaxWorkgroupSize',
    );
  for (const limit of reflection.capabilities.flatMap((capability) => VECTOR_LIMITS[capability] ?? []))
    for (const { count } of reflection.cooperativeVectors) profile.atMost(count ?? 0, 'the length of a vector', limit);
}

export function checkKernelLimits(profile: Profile, kernel: KernelFacts, requiredSubgroupSize?: number): void {
  const block = kernel.reflection.pushConstants.find(({ usedBy }) => usedBy.includes(kernel.entry.name));
  checkWorkgroup(profile, kernel, requiredSubgroupSize);
  checkSharedMemory(profile, kernel);
  checkTypes(profile, kernel);
  profile.atMost(block?.type.size ?? 0, 'the size of the push constants', 'maxPushConstantsSize');
}

/** Descriptors that can be updated after they are bound have limits of their own. */
export function checkDescriptorCounts(
  profile: Profile,
  bindings: readonly Counted[],
  isUpdatedAfterBind = false,
): void {
  const when = isUpdatedAfterBind ? 'UpdateAfterBind' : '';
  const countOf = (kinds: readonly BindingKind[]): number =>
    bindings.reduce((sum, { kind, count }) => sum + (kinds.includes(kind) ? count : 0), 0);
  const sets = Math.max(0, ...bindings.map(({ set }) => set + 1));
  profile.atMost(sets, 'the number of descriptor sets', 'maxBoundDescriptorSets');
  for (const [what, name, ...kinds] of DESCRIPTOR_LIMITS)
    for (const limit of [`maxPerStageDescriptor${when}${name}`, `maxDescriptorSet${when}${name}`])
      profile.atMost(countOf(kinds), `the number of ${what}`, limit);
  const resources = countOf(bindings.flatMap(({ kind }) => (kind === 'sampler' ? [] : kind)));
  profile.atMost(resources, 'the number of descriptors', `maxPerStage${when}Resources`);
}

export function checkGroupCounts(profile: Profile, groups: readonly number[]): void {
  for (let i = 0; i < AXES.length; i++)
    profile.atMost(groups[i], `the number of workgroups along ${AXES[i]}`, 'maxComputeWorkGroupCount', i);
}
