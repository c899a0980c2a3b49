// What a caller says of a kernel and of a dispatch, whoever runs them.
import { check } from '../base/checks.js';
import { Limit } from '../base/limits.js';
import { ARRAY, BOOLEAN, FUNCTION, type Kind, type OptionTable, oneOf, RECORD, STRING } from '../base/option-table.js';
import type { SpecValues } from '../spirv/constants.js';
import type { Storage } from './buffer.js';
import { type Coverage, CoverageCounts } from './coverage/coverage.js';
import type { ImageResource } from './images/images.js';
import type { SamplerResource } from './images/samplers.js';
import type { ProfileFile } from './profiles/read.js';

/** Packed, with the last dimension innermost. */
export interface TensorResource {
  data: Storage;
  shape: readonly number[];
}

export type Resource = Storage | TensorResource | ImageResource | SamplerResource;

/** A list for a vector, a matrix's columns or an array. A buffer stands for its address. */
export type PushValue =
  number | bigint | boolean | Storage | readonly PushValue[] | { readonly [member: string]: PushValue };

export const BACKENDS = ['native', 'wasm'] as const;

/** What the engine turns a kernel into: machine code, or WebAssembly. */
export type Backend = (typeof BACKENDS)[number];

/** Stands for the invocation that last writes a byte of one of the dispatch's buffers. */
export interface TracedElement {
  data: Storage;
  byteOffset: number;
}

/** An invocation, by its global id, or by its index among all of them with x counting fastest. */
export type TraceTarget = number | readonly [number, number, number] | TracedElement;

/** What a kernel's code depends on. */
export interface KernelOptions {
  /** Needed only if the module has several for compute. */
  entryPoint?: string;
  spec?: SpecValues;
  /** A power of two from 4 to 128. By default the profile's, or else 32. */
  subgroupSize?: number;
  /** The GPU that the engine stands for: a name such as `amd`, or the parsed JSON of `vulkaninfo --json`. */
  profile?: string | ProfileFile;
  /** By default the engine, which is `cpu`. */
  device?: 'cpu' | 'vulkan';
  /** An index of `listDevices`, or a part of a name. By default the first discrete GPU. */
  vulkanDevice?: number | string;
  /** By default what `SPVKIT_BACKEND` says, or else the fastest that works here. */
  backend?: Backend;
  /** Report undefined values, races, stray and misaligned accesses, and what must be uniform but is not. */
  check?: boolean;
  /** Check, and also report operations that make a NaN or an infinity, and conversions that overflow. */
  checkNumbers?: boolean;
  /** The kernel counts on robust buffer access, so stray accesses to bindings are no findings. */
  robust?: boolean;
  /** The order in which the engine starts workgroups, and the subgroups in each. By default `forward`. */
  order?: 'forward' | 'reverse';
  /** Called with the engine's own form of the kernel after each pass. That text is no interface, and may change. */
  onIr?: (pass: string, text: string) => void;
  /** From `createCoverage`. Each dispatch adds the lines and branches that it has run. */
  coverage?: Coverage;
  /** For the dispatches that do not say. */
  threads?: number;
}

export interface DispatchOptions {
  /** How many workgroups run along x, y and z. */
  groups: readonly [number, number, number];
  /**
   * By `set.binding` or by name, with a list for an array of descriptors. They are written in place. A list of images or
   * samplers may have gaps.
   */
  bindings?: Readonly<Record<string, Resource | readonly (Resource | null)[]>>;
  /** Slot `i` lies `4 * i` bytes into the resource heap. */
  resourceHeap?: readonly (Resource | null | undefined)[];
  /** The same for the sampler heap. */
  samplerHeap?: readonly (SamplerResource | null | undefined)[];
  /** Bytes, or values by the names of the block's members. */
  push?: ArrayBufferView | Readonly<Record<string, PushValue>>;
  /** By default one for each core. */
  threads?: number;
  /** Ends a dispatch that takes longer. */
  timeoutMs?: number;
  /** Ends the dispatch when it is aborted. */
  signal?: AbortSignal;
  /** Called now and then during a long dispatch, with counts of workgroups. */
  onProgress?: (done: number, total: number) => void;
  /** Every finding of a checked run is an error. */
  warningsAsErrors?: boolean;
  /** The text of a file that lists findings to silence, one on each line: `race common.glsl:12`. */
  suppressions?: string;
  /** Record what this invocation does, in the result's `trace`. */
  trace?: TraceTarget;
  /** The trace also has shared memory, and the values of the workgroup's other invocations. */
  traceWorkgroup?: boolean;
}

export interface RunOptions extends KernelOptions, DispatchOptions {}

export const SUBGROUP_SIZES: readonly number[] = [4, 8, 16, 32, 64, 128];
export const DEFAULT_SUBGROUP_SIZE = 32;

const isWhole = (value: unknown, least: number, most: number): boolean =>
  Number.isInteger(value) && (value as number) >= least && (value as number) <= most;

const THREADS: Kind = {
  wanted: `a whole number from 1 to ${Limit.Threads}`,
  accepts: (value) => isWhole(value, 1, Limit.Threads),
};

const GROUPS: Kind = {
  wanted: 'three whole numbers, such as [64, 1, 1]',
  accepts: (value) =>
    Array.isArray(value) && value.length === 3 && [...value].every((count) => isWhole(count, 0, Limit.Workgroups)),
};

const isIndex = (value: unknown): boolean => isWhole(value, 0, Number.MAX_SAFE_INTEGER);

const TRACE: Kind = {
  wanted: 'an index, three ids, or { data, byteOffset }',
  accepts: (value) =>
    Array.isArray(value)
      ? value.length === 3 && [...value].every(isIndex)
      : isIndex(RECORD.accepts(value) && 'data' in (value as object) ? (value as TracedElement).byteOffset : value),
};

export const KERNEL_OPTIONS: OptionTable<KernelOptions> = {
  entryPoint: STRING,
  spec: RECORD,
  subgroupSize: oneOf(SUBGROUP_SIZES),
  profile: {
    wanted: "a name, or the object that 'vulkaninfo --json' writes",
    accepts: (value) => STRING.accepts(value) || RECORD.accepts(value),
  },
  device: oneOf(['cpu', 'vulkan']),
  vulkanDevice: {
    wanted: 'an index or a part of a name',
    accepts: (value) => typeof value === 'string' || Number.isInteger(value),
  },
  backend: oneOf(BACKENDS),
  check: BOOLEAN,
  checkNumbers: BOOLEAN,
  robust: BOOLEAN,
  order: oneOf(['forward', 'reverse']),
  onIr: FUNCTION,
  coverage: { wanted: 'what createCoverage gives', accepts: (value) => value instanceof CoverageCounts },
  threads: THREADS,
};

export const DISPATCH_OPTIONS: OptionTable<DispatchOptions> = {
  groups: GROUPS,
  bindings: RECORD,
  resourceHeap: ARRAY,
  samplerHeap: ARRAY,
  push: {
    wanted: 'a typed array or an object',
    accepts: (value) => ArrayBuffer.isView(value) || RECORD.accepts(value),
  },
  threads: THREADS,
  timeoutMs: { wanted: 'a positive number', accepts: (value) => typeof value === 'number' && value > 0 },
  signal: { wanted: 'an AbortSignal', accepts: (value) => typeof (value as AbortSignal)?.aborted === 'boolean' },
  onProgress: FUNCTION,
  warningsAsErrors: BOOLEAN,
  suppressions: STRING,
  trace: TRACE,
  traceWorkgroup: BOOLEAN,
};

export const RUN_OPTIONS: OptionTable<RunOptions> = { ...KERNEL_OPTIONS, ...DISPATCH_OPTIONS };

/** A copy of the counts, which the table has checked if they are there. */
export function groupsOf({ groups }: DispatchOptions): [number, number, number] {
  check(groups !== undefined, `the option 'groups' must be ${GROUPS.wanted}`);
  const [x, y, z] = groups;
  if (x * y * z > Limit.Workgroups)
    check(false, `'groups' asks for ${x * y * z} workgroups, but a dispatch can have at most ${Limit.Workgroups}`);
  return [x, y, z];
}
