// Matches what the caller gave to what a kernel uses, and names whatever does not fit.
import { check } from '../base/checks.js';
import { SpvkitError } from '../base/error.js';
import { Limit } from '../base/limits.js';
import { RECORD } from '../base/option-table.js';
import { counted, didYouMean } from '../base/words.js';
import type { Binding, Reflection } from '../spirv/reflect/reflection.js';
import { EngineBuffer, isStorage, type Storage } from './buffer.js';
import { faultOfElements } from './element-types.js';
import { type ImageResource, type ImageView, readImage } from './images/images.js';
import { readSampler, type Sampler, type SamplerResource } from './images/samplers.js';
import type { DispatchOptions, Resource, TensorResource } from './options.js';
import type { Signature, Slot, TensorType } from './signature.js';

/** A resource for one dispatch. A sampler alone has storage of no bytes. */
export interface Bound {
  readonly storage: Storage;
  readonly shape: readonly number[] | undefined;
  readonly isWritten: boolean;
  readonly image?: ImageView;
  readonly sampler?: Sampler;
}

export const keyOf = ({ set, binding }: Pick<Binding, 'set' | 'binding'>): string => `${set}.${binding}`;

/** A binding answers to its variable's name, then to its block's, then to those of the block's members. */
const NAMES: readonly ((binding: Binding) => string[])[] = [
  ({ name }) => [name],
  ({ type }) => [type.name],
  ({ type }) => type.members?.map(({ name }) => name) ?? [],
];

const resolvedKeys = /* @__PURE__ */ new WeakMap<Reflection, Map<string, string>>();

/** The `set.binding` that a key stands for. */
export function resolveKey(key: string, reflection: () => Reflection): string {
  if (/^\d+\.\d+$/.test(key)) return key;
  const resolved = resolvedKeys.get(reflection()) ?? new Map<string, string>();
  if (!resolved.has(key)) resolvedKeys.set(reflection(), resolved.set(key, findKey(key, reflection())));
  return resolved.get(key) as string;
}

function findKey(key: string, { bindings, omittedBindings = [] }: Reflection): string {
  const matches = NAMES.map((names) => new Set(bindings.filter((binding) => names(binding).includes(key)).map(keyOf)));
  matches.push(new Set(omittedBindings.filter(({ names }) => names.includes(key)).map(keyOf)));
  const [...found] = matches.find(({ size }) => size > 0) ?? [];
  const known = bindings.flatMap((binding) => NAMES.flatMap((names) => names(binding)));
  for (const { names } of omittedBindings) known.push(...names);
  check(found.length > 0, `the module has no binding '${key}'${didYouMean(key, known)}`);
  check(found.length === 1, `'${key}' could be the binding ${found.join(' or ')}; name it by its numbers`);
  return found[0];
}

export function bindingName(key: string, { bindings }: Reflection): string {
  const name = bindings.find((binding) => keyOf(binding) === key)?.name;
  return `the binding ${key}${name ? ` ('${name}')` : ''}`;
}

/** Says what is wrong with a resource, as the rest of a sentence. */
function faultOfShape({ data, shape }: TensorResource, type: TensorType | undefined): string | undefined {
  if (!Array.isArray(shape) || shape.length === 0 || !shape.every((size) => Number.isInteger(size) && size > 0))
    return 'must have a shape of positive whole numbers';
  if (!type) return undefined;
  if (shape.length !== (type.rank ?? shape.length))
    return `has ${counted(shape.length, 'dimension')}, but the kernel needs ${type.rank}`;
  if (type.shape && `${type.shape}` !== `${shape}`)
    return `has the shape ${shape.join(' x ')}, but the kernel needs ${type.shape.join(' x ')}`;
  const bytes = shape.reduce((product, size) => product * size, Math.ceil(type.format.width / 8));
  return data.byteLength === bytes
    ? undefined
    : `has ${counted(data.byteLength, 'byte')}, but ${shape.join(' x ')} elements of ${type.format.name} take ${bytes}`;
}

function faultOf(resource: unknown, slot?: Slot): string | undefined {
  const tensor = !isStorage(resource) && RECORD.accepts(resource) ? (resource as TensorResource) : undefined;
  const storage = tensor ? tensor.data : resource;
  if (slot?.tensor && !(tensor && isStorage(storage))) return 'is a tensor, so it must be { data, shape }';
  if (!isStorage(storage)) return 'must be a typed array, a DataView or a buffer from createBuffer';
  if (storage instanceof EngineBuffer && storage.isDestroyed) return 'has been destroyed';
  if (storage.byteLength > Limit.BufferBytes) return `has more than ${Limit.BufferBytes} bytes`;
  const mismatch = slot && faultOfElements(storage, slot.formats);
  if (mismatch) return mismatch;
  if (slot && storage.byteLength < slot.leastBytes)
    return `has ${counted(storage.byteLength, 'byte')}, but its type needs ${slot.leastBytes}`;
  return tensor && faultOfShape(tensor, slot?.tensor);
}

/** Puts the resource's name before what `read` finds wrong with it. */
function naming<Result>(name: () => string, read: () => Result): Result {
  try {
    return read();
  } catch (failure) {
    throw failure instanceof SpvkitError ? new SpvkitError(`${name()}: ${failure.message}`) : failure;
  }
}

const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);

/** A descriptor that leads nowhere. */
const NOTHING: Bound = { storage: NO_BYTES, shape: undefined, isWritten: false };

const looksLikeImage = (resource: Resource): boolean =>
  RECORD.accepts(resource) && ('format' in resource || 'size' in resource);

/** A sampler may share its binding with an image, and is then that image's. */
function bindSampler(resource: Resource, name: () => string): Bound {
  if (!RECORD.accepts(resource) || isStorage(resource))
    throw new SpvkitError(`${name()} is a sampler, so it must be an object such as { filter: 'linear' }`);
  const given = 'data' in resource ? (resource as ImageResource).sampler : (resource as SamplerResource);
  return { ...NOTHING, sampler: naming(name, () => readSampler(given)) };
}

export function bindImage(
  resource: Resource,
  isWritten: boolean,
  name: () => string,
  slot?: Pick<Slot, 'image'>,
): Bound {
  const isBare = isStorage(resource);
  if (isBare ? slot?.image?.dimension !== 'buffer' : !RECORD.accepts(resource))
    throw new SpvkitError(`${name()} is an image, so it must be { data, format, size }`);
  const given = (isBare ? { data: resource } : resource) as ImageResource;
  const image = naming(name, () => readImage(given, slot?.image));
  const hasSampler = slot?.image?.isCombined ?? true;
  const sampler = hasSampler ? naming(name, () => readSampler(given.sampler)) : undefined;
  return { ...bind(given.data, isWritten && (slot?.image?.isStorage ?? true), name), image, sampler };
}

/** `name` is asked for only if there is a fault. */
export function bind(resource: Resource, isWritten: boolean, name: () => string, slot?: Slot): Bound {
  if (slot?.isSampler) return bindSampler(resource, name);
  if (slot ? slot.image : looksLikeImage(resource)) return bindImage(resource, isWritten, name, slot);
  const fault = faultOf(resource, slot);
  if (fault) throw new SpvkitError(`${name()} ${fault}`);
  const { data, shape } = isStorage(resource) ? { data: resource, shape: undefined } : (resource as TensorResource);
  return { storage: data, shape: shape?.slice(), isWritten };
}

function fits(resource: Resource, slot: Slot): boolean {
  try {
    return Boolean(bindImage(resource, false, String, slot));
  } catch (failure) {
    if (failure instanceof SpvkitError) return false;
    throw failure;
  }
}

/** Arrays of several types of image can share a binding. To each, an image that fits only another is not there. */
function isGap(resource: Resource | null, slot: Slot, { slots }: Signature): boolean {
  if (!slot.image && !slot.isSampler) return false;
  if (resource === null || resource === undefined) return true;
  const others = slot.image ? slots.filter((other) => other.image && other.key === slot.key && other !== slot) : [];
  return others.some((other) => fits(resource, other)) && !fits(resource, slot);
}

/** The resources of each slot. */
export function bindSlots(signature: Signature, bindings: DispatchOptions['bindings'] = {}): Bound[][] {
  const { reflection } = signature;
  const given = new Map<string, Resource | readonly (Resource | null)[]>();
  for (const [name, resource] of Object.entries(bindings)) {
    const key = resolveKey(name, reflection);
    if (given.has(key)) throw new SpvkitError(`${bindingName(key, reflection())} is given twice`);
    given.set(key, resource);
  }
  return signature.slots.map((slot) => {
    const { key, count } = slot;
    const name = (): string => bindingName(key, reflection());
    const found = given.get(key) ?? (slot.isSampler ? Array(count || 1).fill({}) : undefined);
    if (found === undefined && slot.isOptional) return [NOTHING];
    if (found === undefined) throw new SpvkitError(`${name()} is missing`);
    const isList = Array.isArray(found) && (count !== undefined || !given.get(key));
    const resources = (isList ? found : [found]) as Resource[];
    if (resources.length < (count ?? 1))
      throw new SpvkitError(`${name()} is an array of ${count} descriptors, but has ${resources.length}`);
    const isWritten = slot.isWritten || signature.writesAnywhere;
    if (!isList) return [bind(resources[0], isWritten, name, slot)];
    return Array.from(resources, (resource, i) =>
      isGap(resource, slot, signature) ? NOTHING : bind(resource, isWritten, () => `element ${i} of ${name()}`, slot),
    );
  });
}

export function bindSamplerHeap(signature: Signature, heap: DispatchOptions['samplerHeap']): (Bound | undefined)[] {
  if (!signature.usesSamplerHeap) return [];
  check(heap !== undefined, "the kernel uses the sampler heap, but 'samplerHeap' is missing");
  return Array.from(heap, (sampler, i) =>
    sampler ? bindSampler(sampler, () => `slot ${i} of the sampler heap`) : undefined,
  );
}

export function bindHeap(signature: Signature, heap: DispatchOptions['resourceHeap']): (Bound | undefined)[] {
  if (!signature.usesHeap) return [];
  check(heap !== undefined, "the kernel uses the resource heap, but 'resourceHeap' is missing");
  return Array.from(heap ?? [], (resource, i) =>
    resource === null || resource === undefined
      ? undefined
      : bind(resource, signature.writesAnywhere, () => `slot ${i} of the resource heap`),
  );
}
