// Lets the engine stand for a device: it refuses the kernels and the jobs that the device could not run.
import { check } from '../base/checks.js';
import { decodeModule } from '../spirv/binary.js';
import { requireValid } from '../spirv/optimize/index.js';
import { reflect } from '../spirv/reflect/index.js';
import type { EntryPointInfo } from '../spirv/reflect/reflection.js';
import { type Job, readJob } from './job.js';
import { type DispatchOptions, type KernelOptions, SUBGROUP_SIZES } from './options.js';
import { checkDescriptorCounts, checkGroupCounts, checkKernelLimits } from './profiles/limits.js';
import { checkMatrices, FLEXIBLE_SHAPES, shapesForWorkgroup } from './profiles/matrices.js';
import { namedProfile } from './profiles/named.js';
import type { Profile } from './profiles/profile.js';
import { type ProfileFile, readProfile } from './profiles/read.js';
import { chooseSubgroupSize, invocationsOf, type KernelFacts } from './profiles/subgroups.js';
import { bindingName, keyOf } from './resources.js';
import { chooseEntryPoint, type Signature } from './signature.js';

export function profileFrom(given: string | ProfileFile): Profile {
  const profile = typeof given === 'string' ? namedProfile(given) : readProfile(given);
  check(
    SUBGROUP_SIZES.includes(profile.subgroupSize),
    `'${profile.name}' has subgroups of ${profile.subgroupSize}, but the engine's have at least ${SUBGROUP_SIZES[0]}`,
  );
  return profile;
}

function checkShapes(profile: Profile, kernel: KernelFacts): void {
  const { name, matrixShapes, flexibleMatrixShapes } = profile;
  const flexible = profile.provides(FLEXIBLE_SHAPES) ? flexibleMatrixShapes : [];
  if (!matrixShapes || !flexible) return;
  const shapes = shapesForWorkgroup(flexible, invocationsOf(kernel));
  checkMatrices(name, kernel.reflection, matrixShapes, shapes, "'spvkit devices --profile' lists a profile's shapes");
}

/** The module is valid, and has that entry point. Gives the size of its subgroups. */
export function admitKernel(
  profile: Profile,
  spirv: Uint32Array,
  { entryPoint, spec, subgroupSize }: KernelOptions & { entryPoint: string },
  isUpdatedAfterBind = false,
): number {
  const reflection = reflect(spirv, { spec });
  const entry = reflection.entryPoints.find(({ name, stage }) => name === entryPoint && stage === 'compute');
  const kernel = { reflection, entry: entry as EntryPointInfo };
  const { version, needs } = reflection.vulkan;
  check(profile.version >= version, `'${profile.name}' has Vulkan ${profile.version}, but the kernel needs ${version}`);
  profile.refuseUnmet(needs.filter(({ anyOf, stage }) => !stage && !anyOf.some((way) => profile.provides(way))));
  checkShapes(profile, kernel);
  const size = chooseSubgroupSize(profile, { ...kernel, subgroupSize });
  checkKernelLimits(profile, kernel, size);
  // Variables may share a binding.
  const used = reflection.bindings.filter(({ usedBy }) => usedBy.includes(entryPoint));
  const bindings = new Map(used.map((binding) => [keyOf(binding), { ...binding, count: binding.count ?? 1 }]));
  checkDescriptorCounts(profile, [...bindings.values()], isUpdatedAfterBind);
  return size ?? profile.subgroupSize;
}

/** The options with which the engine compiles a kernel as its profile's device would. */
export function admit(profile: Profile, spirv: Uint32Array, options: KernelOptions): KernelOptions {
  const module = decodeModule(spirv);
  requireValid(module, 'vulkan1.4', 'the module is invalid');
  const { name: entryPoint } = chooseEntryPoint(module, options.entryPoint);
  return { ...options, subgroupSize: admitKernel(profile, spirv, { ...options, entryPoint }) };
}

export const admitJob = (profile: Profile, signature: Signature, options: DispatchOptions): void =>
  checkJobLimits(profile, signature, readJob(signature, options));

export function checkJobLimits(profile: Profile, signature: Signature, { groups, slots }: Job): void {
  const reflection = signature.reflection();
  checkGroupCounts(profile, groups);
  for (const [i, { key }] of signature.slots.entries()) {
    const { kind, type } = reflection.bindings.find((binding) => keyOf(binding) === key) ?? {};
    const what = `the size of ${bindingName(key, reflection)}`;
    if (kind === 'uniform-buffer') profile.atMost(type?.size ?? 0, what, 'maxUniformBufferRange');
    if (kind !== 'storage-buffer') continue;
    for (const bound of slots[i]) profile.atMost(bound?.storage.byteLength ?? 0, what, 'maxStorageBufferRange');
  }
}
