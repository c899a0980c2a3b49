// Matches what the caller gave to what a kernel uses, and names whatever does not fit.
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { Limit } from '../../base/limits.js';
import { counted, didYouMean } from '../../base/words.js';
import type { Binding, Reflection } from '../../reflect/reflection.js';
import type { Plan, Slot as PlannedSlot, TensorType } from '../lower/plan.js';
import { isRecord, type Resource, type RunOptions, type Storage, type TensorResource } from '../options.js';
import { EngineBuffer } from './buffer.js';
import type { Kernel } from './cache.js';

type Slot = Omit<PlannedSlot, 'variable' | 'at'>;

/** What a kernel asks of its caller, wherever it runs. */
export interface KernelInterface extends Pick<Kernel, 'entryPoint' | 'reflection'> {
  readonly plan: {
    readonly slots: readonly Slot[];
    readonly push: Omit<NonNullable<Plan['push']>, 'at'> | null;
    readonly writesAnywhere: boolean;
  };
}

/** A buffer or a tensor for one dispatch. */
export interface Bound {
  readonly storage: Storage;
  readonly shape: readonly number[] | undefined;
  readonly isWritten: boolean;
}

export const keyOf = ({ set, binding }: Binding): string => `${set}.${binding}`;
export const isStorage = (value: unknown): value is Storage =>
  ArrayBuffer.isView(value) || value instanceof EngineBuffer;

/** A binding answers to its variable's name, then to its block's, then to those of the block's members. */
const NAMES: readonly ((binding: Binding) => string[])[] = [
  ({ name }) => [name],
  ({ type }) => [type.name],
  ({ type }) => type.members?.map(({ name }) => name) ?? [],
];

/** The `set.binding` that a key stands for. */
export function resolveKey(key: string, reflection: () => Reflection): string {
  if (/^\d+\.\d+$/.test(key)) return key;
  const { bindings } = reflection();
  const matches = NAMES.map((names) => new Set(bindings.filter((binding) => names(binding).includes(key)).map(keyOf)));
  const [...found] = matches.find(({ size }) => size > 0) ?? [];
  const known = bindings.flatMap((binding) => NAMES.flatMap((names) => names(binding)));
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
  const tensor = isRecord(resource) && !isStorage(resource) ? (resource as TensorResource) : undefined;
  const storage = tensor ? tensor.data : resource;
  if (slot?.tensor && !(tensor && isStorage(storage))) return 'is a tensor, so it must be { data, shape }';
  if (!isStorage(storage)) return 'must be a typed array, a DataView or a buffer from createBuffer';
  if (storage instanceof EngineBuffer && storage.isDestroyed) return 'has been destroyed';
  if (storage.byteLength > Limit.BufferBytes) return `has more than ${Limit.BufferBytes} bytes`;
  if (slot && storage.byteLength < slot.leastBytes)
    return `has ${counted(storage.byteLength, 'byte')}, but its type needs ${slot.leastBytes}`;
  return tensor && faultOfShape(tensor, slot?.tensor);
}

/** `name` is asked for only if there is a fault. */
export function bind(resource: Resource, isWritten: boolean, name: () => string, slot?: Slot): Bound {
  const fault = faultOf(resource, slot);
  if (fault) throw new SpvkitError(`${name()} ${fault}`);
  const { data, shape } = isStorage(resource) ? { data: resource, shape: undefined } : resource;
  return { storage: data, shape, isWritten };
}

/** The resources of each of the plan's slots. */
export function bindSlots({ plan, reflection }: KernelInterface, bindings: RunOptions['bindings'] = {}): Bound[][] {
  const given = new Map<string, Resource | readonly Resource[]>();
  for (const [name, resource] of Object.entries(bindings)) {
    const key = resolveKey(name, reflection);
    if (given.has(key)) throw new SpvkitError(`${bindingName(key, reflection())} is given twice`);
    given.set(key, resource);
  }
  return plan.slots.map((slot) => {
    const { key, count } = slot;
    const name = (): string => bindingName(key, reflection());
    const found = given.get(key);
    if (found === undefined) throw new SpvkitError(`${name()} is missing`);
    const isList = count !== undefined && Array.isArray(found);
    const resources = (isList ? found : [found]) as Resource[];
    if (resources.length < (count ?? 1))
      throw new SpvkitError(`${name()} is an array of ${count} descriptors, but has ${resources.length}`);
    return Array.from(resources, (resource, i) =>
      bind(
        resource,
        slot.isWritten || plan.writesAnywhere,
        () => (isList ? `element ${i} of ${name()}` : name()),
        slot,
      ),
    );
  });
}

export function bindHeap({ plan }: Kernel, heap: RunOptions['resourceHeap']): (Bound | undefined)[] {
  if (!plan.usesHeap) return [];
  check(heap !== undefined, "the kernel uses the resource heap, but 'resourceHeap' is missing");
  return Array.from(heap ?? [], (resource, i) =>
    resource === null || resource === undefined
      ? undefined
      : bind(resource, plan.writesAnywhere, () => `slot ${i} of the resource heap`),
  );
}
