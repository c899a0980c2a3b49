// Turns the options of `run` into a job for a device, with the engine's rules for names, sizes and values.

import { check, checkWords } from '../base/checks.js';
import { chooseEntryPoint } from '../engine/kernel.js';
import { checkRunOptions, DEFAULT_SUBGROUP_SIZE, type RunOptions, type Storage } from '../engine/options.js';
import { kernelFor } from '../engine/runtime/cache.js';
import { canShareMemory } from '../engine/runtime/heap.js';
import { pushBytes } from '../engine/runtime/push.js';
import { bind, bindingName, bindSlots, type KernelInterface, keyOf } from '../engine/runtime/resources.js';
import { formatNamed, type NumberFormat, NumberKind, U32 } from '../numeric/formats.js';
import { bytesOfFormat, storeScalar } from '../numeric/memory.js';
import { requireValid } from '../optimize/index.js';
import { checkOverrides } from '../optimize/overrides/index.js';
import { reflect } from '../reflect/index.js';
import { type Placed, partsOfType } from '../reflect/parts.js';
import type { Binding, EntryPointInfo, Reflection } from '../reflect/reflection.js';
import { decodeModule, encodeModule } from '../spirv/binary.js';
import { type SpecValues, scalarFrom } from '../spirv/constants.js';
import { roundUp } from '../spirv/layout.js';
import { demandsOf } from './demands.js';
import { refusePushedAddresses, refuseResources, refuseStoredAddresses } from './refusals.js';
import { Regions } from './regions.js';
import type { Job } from './types.js';

type Slot = KernelInterface['plan']['slots'][number] & Pick<Binding, 'set' | 'binding' | 'kind'>;

interface Arguments {
  readonly kernel: KernelInterface;
  readonly bound: ReadonlyMap<string, Storage[]>;
  readonly addressed: readonly Storage[];
  /** With zeros for the addresses of `addressed`. */
  readonly pushed: Uint8Array;
}

/** Variables that share a binding make one slot. */
function slotsOf(used: readonly Binding[]): Slot[] {
  return [...new Set(used.map(keyOf))].map((key) => {
    const sharing = used.filter((binding) => keyOf(binding) === key);
    const counts = sharing.map(({ count }) => count ?? 0);
    return {
      ...sharing[0],
      key,
      count: counts.includes(0) ? 0 : Math.max(...counts),
      leastBytes: Math.max(...sharing.map(({ type }) => type.size)),
      tensor: undefined,
      isWritten: sharing.some(({ access }) => access !== 'read'),
    };
  });
}

/** Each is named by its path. */
function scalarsIn(whole: Placed): Placed[] {
  const parts = partsOfType(whole);
  const pathOf = ({ name }: Placed, i: number): string =>
    whole.type.members ? `${whole.name && `${whole.name}.`}${name}` : `${whole.name}[${i}]`;
  return parts.length === 0 ? [whole] : parts.flatMap((part, i) => scalarsIn({ ...part, name: pathOf(part, i) }));
}

function specBytes({ specConstants }: Reflection, spec: SpecValues): Map<number, Uint8Array> {
  const values = new Map<number, Uint8Array>();
  for (const [key, given] of Object.entries(spec)) {
    for (const constant of specConstants.filter(({ id, name }) => key === name || key === `${id}`)) {
      const format = formatNamed(constant.format) as NumberFormat;
      const stored = format.kind === NumberKind.Bool ? U32 : format;
      const bytes = new Uint8Array(bytesOfFormat(stored));
      storeScalar(new DataView(bytes.buffer), 0, stored, scalarFrom(format, given, key));
      values.set(constant.id, bytes);
      if (constant.givenId !== undefined) values.set(constant.givenId, Uint8Array.of(1, 0, 0, 0));
    }
  }
  return values;
}

function argumentsOf(kernel: KernelInterface, { bindings, push }: RunOptions): Arguments {
  const resources = bindSlots(kernel, bindings);
  const bound = new Map(kernel.plan.slots.map(({ key }, i) => [key, resources[i].map(({ storage }) => storage)]));
  const addressed: Storage[] = [];
  const pushed = pushBytes(kernel, push, (storage, name) => {
    addressed.push(bind(storage, true, () => name).storage);
    return 0n;
  });
  return { kernel, bound, addressed, pushed };
}

/** A caller may leave out what the kernel never reads, and only the engine's compiler can tell what that is. */
async function matchArguments(spirv: Uint32Array, declared: KernelInterface, options: RunOptions): Promise<Arguments> {
  try {
    return argumentsOf(declared, options);
  } catch (failure) {
    const { entryPoint, spec = {}, subgroupSize = DEFAULT_SUBGROUP_SIZE } = options;
    const variant = { entryPoint, spec, subgroupSize, isInterruptible: false, isShared: canShareMemory() };
    return argumentsOf(await kernelFor(spirv, variant).catch(() => Promise.reject(failure)), options);
  }
}

/** `commit` puts the job's results in the caller's arrays. */
export async function prepareJob(spirv: Uint32Array, options: RunOptions): Promise<{ job: Job; commit: () => void }> {
  checkWords(spirv);
  checkRunOptions(options);
  const { groups, spec = {}, subgroupSize, timeoutMs, signal, vulkanDevice } = options;
  check(
    vulkanDevice === undefined || typeof vulkanDevice === 'string' || Number.isInteger(vulkanDevice),
    "'vulkanDevice' must be an index or a part of a name",
  );
  const module = decodeModule(spirv);
  // A driver may crash on an invalid module.
  requireValid(module, 'vulkan1.4', 'the module is invalid');
  const { name: entryPoint } = chooseEntryPoint(module, options.entryPoint);
  checkOverrides(module, spec, [entryPoint]);
  const reflection = reflect(spirv, { spec });
  const entry = reflection.entryPoints.find(({ name, stage }) => name === entryPoint && stage === 'compute');
  const used = reflection.bindings.filter(({ usedBy }) => usedBy.includes(entryPoint));
  const usesAddresses = reflection.capabilities.includes('PhysicalStorageBufferAddresses');
  refuseResources(reflection, used);
  if (usesAddresses) refuseStoredAddresses(module);

  const slots = slotsOf(used);
  const block = reflection.pushConstants.find(({ usedBy }) => usedBy.includes(entryPoint))?.type;
  const scalars = block ? scalarsIn({ name: '', offset: 0, type: block }) : [];
  const push = block ? { bytes: block.size, offsetsRead: new Set(scalars.map(({ offset }) => offset)) } : null;
  const declared = { entryPoint, reflection: () => reflection, plan: { slots, push, writesAnywhere: false } };
  const { kernel, bound, addressed, pushed } = await matchArguments(spirv, declared, options);
  if (usesAddresses) refusePushedAddresses(scalars, pushed);

  const uses = new Map<Storage, boolean>(addressed.map((storage) => [storage, true]));
  const storages = slots.map(({ key, count, leastBytes, isWritten }) => {
    const given = bound.get(key) ?? [];
    // Vulkan wants a descriptor even where the kernel never gets.
    const all = Array.from({ length: count || given.length || 1 }, (_, i) => given[i] ?? new Uint8Array(leastBytes));
    for (const storage of all) uses.set(storage, isWritten || uses.get(storage) === true);
    return all;
  });
  const regions = new Regions(uses);
  const job: Job = {
    // A driver takes only the host's byte order.
    spirv: encodeModule(module),
    demands: demandsOf(module, entryPoint, spec),
    reflection,
    entry: entry as EntryPointInfo,
    groups,
    subgroupSize,
    timeoutMs,
    signal,
    vulkanDevice,
    usesAddresses,
    spec: specBytes(reflection, spec),
    regions: regions.all,
    descriptors: slots.map(({ key, set, binding, kind, leastBytes }, i) => ({
      set,
      binding,
      leastBytes,
      isUniform: kind === 'uniform-buffer',
      spans: storages[i].map((storage) => regions.spanOf(storage, bindingName(key, reflection))),
    })),
    pushSize: roundUp(block?.size ?? 0, 4),
    push: (addressOf) =>
      pushBytes(kernel, options.push, (storage, name) => {
        const { region, offset } = regions.spanOf(storage, name);
        return usesAddresses ? addressOf(region) + BigInt(offset) : 0n;
      }),
  };
  return { job, commit: () => regions.commit() };
}
