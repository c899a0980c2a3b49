// The bindings that a kernel uses, and what a job puts in each of their descriptors.
import { formatNamed, type NumberFormat, U64 } from '../base/numeric/formats.js';
import { declaredImage } from '../job/images/declared.js';
import { texelFormat } from '../job/images/formats.js';
import type { ImageResource, ImageType } from '../job/images/images.js';
import type { Job } from '../job/job.js';
import { type Bound, bind, bindingName, keyOf } from '../job/resources.js';
import type { Signature, Slot } from '../job/signature.js';
import type { Binding, BindingKind, Reflection, TypeInfo } from '../spirv/reflect/reflection.js';
import type { Regions } from './regions.js';
import { deviceSampler, type Sampling, type Use } from './sampling.js';
import type { Descriptors } from './types.js';

export type DeviceSlot = Slot & Pick<Binding, 'set' | 'binding' | 'kind'>;

/** A type without parts or a format is a pointer. */
function formatsIn({ format, element, members }: TypeInfo): NumberFormat[] {
  const parts = element ? [element] : members?.map(({ type }) => type);
  return parts && !format ? parts.flatMap(formatsIn) : [formatNamed(format) ?? U64];
}

/** The kinds of descriptor that the variables of one binding need. A combined one serves an image and a sampler. */
export function kindsOf(sharing: readonly Binding[]): BindingKind[] {
  const kinds = new Set(sharing.map(({ kind }) => kind));
  const isCombined = kinds.size > 1 && [...kinds].every((kind) => kind.includes('sample'));
  return isCombined ? ['combined-image-sampler'] : [...kinds];
}

/** Variables that share a binding make one slot. */
export function slotsOf(used: readonly Binding[]): DeviceSlot[] {
  return [...new Set(used.map(keyOf))].map((key) => {
    const sharing = used.filter((binding) => keyOf(binding) === key);
    const [{ set, binding }] = sharing;
    const counts = sharing.map(({ count }) => count ?? 0);
    const [kind] = kindsOf(sharing);
    const image = declaredImage(sharing);
    const blocks = image ? [] : sharing.map(({ type }) => type);
    return {
      key,
      set,
      binding,
      kind,
      count: counts.includes(0) ? 0 : Math.max(...counts),
      leastBytes: Math.max(0, ...blocks.map(({ size }) => size)),
      formats: blocks.flatMap(formatsIn),
      tensor: undefined,
      image,
      isSampler: kind === 'sampler',
      isWritten: sharing.some(({ access }) => access !== 'read'),
    };
  });
}

function smallestImage({ format: declared, kind, isWide, dimension }: ImageType): ImageResource {
  const name = kind === 'float' ? 'r32float' : (`r${isWide ? 64 : 32}${kind}` as const);
  const [format, layers] = [declared ?? texelFormat(name), dimension === 'cube' ? 6 : 1];
  return { data: new Uint8Array(layers * format.bytes), format: declared ? undefined : name, size: [1], layers };
}

/** Vulkan wants a descriptor even where the kernel never gets. */
function filler(slot: DeviceSlot): Bound {
  const resource = slot.image ? smallestImage(slot.image) : slot.isSampler ? {} : new Uint8Array(slot.leastBytes);
  return bind(resource, false, () => slot.key, slot);
}

/** By the key of each slot. The job was read with `signature`, which may lack some or have one in two halves. */
export function resourcesOf(slots: readonly DeviceSlot[], signature: Signature, job: Job): Map<string, Bound[]> {
  return new Map(
    slots.map((slot) => {
      const halves = job.slots.filter((_, i) => signature.slots[i].key === slot.key);
      const length = slot.count || halves[0]?.length || 1;
      const resources = Array.from({ length }, (_, i) => {
        const given = halves.flatMap((half) => half[i] ?? []);
        const whole = given.find(({ image }) => image || !slot.image) ?? filler(slot);
        return { ...whole, sampler: given.find(({ sampler }) => sampler)?.sampler ?? filler(slot).sampler };
      });
      return [slot.key, resources];
    }),
  );
}

export function descriptorsOf(
  { key, set, binding, kind, leastBytes, image: imageType, isSampler }: DeviceSlot,
  resources: ReadonlyMap<string, readonly Bound[]>,
  regions: Regions,
  samplings: readonly Sampling[],
  reflection: Reflection,
): Descriptors {
  const [title, own] = [bindingName(key, reflection), resources.get(key) ?? []];
  const usesOf = (element: Bound): Use[] =>
    samplings
      .filter(({ sampler }) => sampler === key)
      .flatMap(({ image, compares, filters }) =>
        (image === key ? [element] : (resources.get(image) ?? [])).flatMap(({ image: view }) =>
          view ? { view, compares, filters } : [],
        ),
      );
  return {
    set,
    binding,
    kind,
    count: own.length,
    leastBytes,
    spans: isSampler ? [] : own.map(({ storage }) => regions.spanOf(storage, title)),
    imageType,
    views: own.flatMap(({ image }) => image ?? []),
    samplers: kind.endsWith('sampler')
      ? own.flatMap((element) => (element.sampler ? deviceSampler(element.sampler, usesOf(element), title) : []))
      : [],
  };
}
