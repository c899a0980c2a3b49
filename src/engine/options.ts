import { check, checkChoice, checkOptions } from '../base/checks.js';
import { Limit } from '../base/limits.js';
import type { SpecValues } from '../spirv/constants.js';
import type { EngineBuffer } from './runtime/buffer.js';

export type Storage = ArrayBufferView | EngineBuffer;

/** Packed, with the last dimension innermost. */
export interface TensorResource {
  data: Storage;
  shape: readonly number[];
}

export type Resource = Storage | TensorResource;

/** A list for a vector, a matrix's columns or an array. A buffer stands for its address. */
export type PushValue =
  number | bigint | boolean | Storage | readonly PushValue[] | { readonly [member: string]: PushValue };

export interface RunOptions {
  /** How many workgroups run along x, y and z. */
  groups: readonly [number, number, number];
  /** Needed only if the module has several for compute. */
  entryPoint?: string;
  /** By `set.binding` or by name, with a list for an array of descriptors. They are written in place. */
  bindings?: Readonly<Record<string, Resource | readonly Resource[]>>;
  /** Slot `i` is element `i` of an array in the resource heap. */
  resourceHeap?: readonly (Resource | null | undefined)[];
  /** Bytes, or values by the names of the block's members. */
  push?: ArrayBufferView | Readonly<Record<string, PushValue>>;
  spec?: SpecValues;
  /** A power of two from 4 to 128. By default 32. */
  subgroupSize?: number;
  /** By default the engine, which is `cpu`. */
  device?: 'cpu' | 'vulkan';
  /** An index of `listDevices`, or a part of a name. By default the first discrete GPU. */
  vulkanDevice?: number | string;
  /** Report races, stray and misaligned accesses, unwritten shared memory and divergent barriers. It uses one thread. */
  check?: boolean;
  /** Check, and also report operations that make a NaN or an infinity, and conversions that overflow. */
  checkNumbers?: boolean;
  /** The kernel counts on robust buffer access, so stray accesses to bindings are no findings. */
  robust?: boolean;
  /** The order in which the engine starts workgroups, and the subgroups in each. By default `forward`. */
  order?: 'forward' | 'reverse';
  /** By default one for each core. */
  threads?: number;
  /** Ends a dispatch that takes longer. */
  timeoutMs?: number;
  /** Ends the dispatch when it is aborted. */
  signal?: AbortSignal;
  /** Called now and then during a long dispatch, with counts of workgroups. */
  onProgress?: (done: number, total: number) => void;
}

export const SUBGROUP_SIZES: readonly number[] = [4, 8, 16, 32, 64, 128];
export const DEFAULT_SUBGROUP_SIZE = 32;

export const isRecord = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function checkGroups(groups: unknown): void {
  const isCount = (count: unknown): boolean =>
    Number.isInteger(count) && (count as number) >= 0 && (count as number) <= Limit.Workgroups;
  check(
    Array.isArray(groups) && groups.length === 3 && [...groups].every(isCount),
    "'groups' must be three whole numbers, such as [64, 1, 1]",
  );
  const [x, y, z] = groups as number[];
  check(
    x * y * z <= Limit.Workgroups,
    `'groups' asks for ${x * y * z} workgroups, but a dispatch can have at most ${Limit.Workgroups}`,
  );
}

export function checkRunOptions(options: RunOptions): void {
  checkOptions(options);
  const {
    groups,
    entryPoint,
    bindings = {},
    resourceHeap = [],
    push = {},
    spec = {},
    subgroupSize,
    threads = 1,
    timeoutMs = 1,
    signal,
    onProgress,
  } = options;
  checkGroups(groups);
  checkChoice('order', options.order ?? 'forward', ['forward', 'reverse']);
  for (const name of ['check', 'checkNumbers', 'robust'] as const)
    check(typeof (options[name] ?? false) === 'boolean', `'${name}' must be true or false`);
  check(entryPoint === undefined || typeof entryPoint === 'string', "'entryPoint' must be a string");
  check(isRecord(bindings), "'bindings' must be an object");
  check(Array.isArray(resourceHeap), "'resourceHeap' must be an array");
  check(isRecord(push), "'push' must be a typed array or an object");
  check(isRecord(spec), "'spec' must be an object");
  check(
    SUBGROUP_SIZES.includes(subgroupSize ?? DEFAULT_SUBGROUP_SIZE),
    `'subgroupSize' must be one of ${SUBGROUP_SIZES.join(', ')}`,
  );
  check(
    Number.isInteger(threads) && threads >= 1 && threads <= Limit.Threads,
    `'threads' must be a whole number from 1 to ${Limit.Threads}`,
  );
  check(typeof timeoutMs === 'number' && timeoutMs > 0, "'timeoutMs' must be a positive number");
  check(signal === undefined || typeof signal?.aborted === 'boolean', "'signal' must be an AbortSignal");
  check(onProgress === undefined || typeof onProgress === 'function', "'onProgress' must be a function");
}
