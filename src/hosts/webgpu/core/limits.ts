// The limits of an adapter, and those of a device that is asked of it.
import { didYouMean } from '../../../base/words.js';
import type { Profile } from '../../../job/profiles/profile.js';
import { operationError, uint64 } from './idl.js';
import { limitOf } from './profile.js';

export type LimitName = Exclude<keyof globalThis.GPUSupportedLimits, '__brand'>;
export type Limits = Record<LimitName, number>;

/** What the adapter offers is what a good desktop GPU does, so that a program which sizes itself by it stays real. */
const LIMITS: Record<LimitName, readonly [byDefault: number, best?: number]> = {
  maxTextureDimension1D: [8192, 16384],
  maxTextureDimension2D: [8192, 16384],
  maxTextureDimension3D: [2048],
  maxTextureArrayLayers: [256, 2048],
  maxBindGroups: [4],
  maxBindGroupsPlusVertexBuffers: [24],
  maxBindingsPerBindGroup: [1000],
  maxDynamicUniformBuffersPerPipelineLayout: [8, 10],
  maxDynamicStorageBuffersPerPipelineLayout: [4, 8],
  maxSampledTexturesPerShaderStage: [16, 48],
  maxSamplersPerShaderStage: [16],
  maxStorageBuffersPerShaderStage: [8, 16],
  maxStorageBuffersInVertexStage: [8, 16],
  maxStorageBuffersInFragmentStage: [8, 16],
  maxStorageTexturesPerShaderStage: [4, 8],
  maxStorageTexturesInVertexStage: [4, 8],
  maxStorageTexturesInFragmentStage: [4, 8],
  maxUniformBuffersPerShaderStage: [12],
  maxUniformBufferBindingSize: [65536],
  maxStorageBufferBindingSize: [2 ** 27, 2 ** 30],
  minUniformBufferOffsetAlignment: [256],
  minStorageBufferOffsetAlignment: [256],
  maxVertexBuffers: [8],
  // A quarter of the engine's memory.
  maxBufferSize: [2 ** 28, 2 ** 30],
  maxVertexAttributes: [16],
  maxVertexBufferArrayStride: [2048],
  maxInterStageShaderVariables: [16],
  maxColorAttachments: [8],
  maxColorAttachmentBytesPerSample: [32],
  maxComputeWorkgroupStorageSize: [16384, 65536],
  maxComputeInvocationsPerWorkgroup: [256, 1024],
  maxComputeWorkgroupSizeX: [256, 1024],
  maxComputeWorkgroupSizeY: [256, 1024],
  maxComputeWorkgroupSizeZ: [64],
  maxComputeWorkgroupsPerDimension: [65535],
  maxImmediateSize: [64],
};

const NAMES = Object.keys(LIMITS) as LimitName[];

export class GPUSupportedLimits {
  declare readonly __brand: 'GPUSupportedLimits';
}

export type SupportedLimits = GPUSupportedLimits & Readonly<Limits>;

function limitsFrom(valueOfLimit: (name: LimitName) => number): GPUSupportedLimits & Limits {
  const limits = new GPUSupportedLimits() as GPUSupportedLimits & Limits;
  for (const name of NAMES) limits[name] = valueOfLimit(name);
  return limits;
}

const isAlignment = (name: string): boolean => name.startsWith('min');

/** A profile can take away, but no adapter has less than the defaults. */
function bestOf(profile: Profile | undefined, name: LimitName): number {
  const [byDefault, best = byDefault] = LIMITS[name];
  return [byDefault, best, limitOf(profile, name) ?? best].sort((a, b) => a - b)[1];
}

export const adapterLimits = (profile: Profile | undefined): SupportedLimits =>
  Object.freeze(limitsFrom((name) => bestOf(profile, name)));

export function deviceLimits(
  profile: Profile | undefined,
  requested: GPUDeviceDescriptor['requiredLimits'] = {},
): SupportedLimits {
  const limits = limitsFrom((name) => LIMITS[name][0]);
  for (const [key, given] of Object.entries(requested)) {
    if (given === undefined) continue;
    const [name, value] = [key as LimitName, uint64(given, key)];
    if (!NAMES.includes(name)) throw operationError(`there is no limit '${name}'${didYouMean(name, NAMES)}`);
    const better = isAlignment(name) ? Math.min : Math.max;
    const best = bestOf(profile, name);
    if (better(value, best) !== best)
      throw operationError(`the adapter's ${name} is ${best}, so a device cannot have ${value}`);
    if (isAlignment(name) && (value >= 2 ** 32 || (value & (value - 1)) !== 0))
      throw operationError(`${name} must be a power of two below 2^32, not ${value}`);
    limits[name] = better(value, limits[name]);
  }
  // Only in compatibility mode can one stage have fewer than another.
  for (const kind of ['maxStorageBuffers', 'maxStorageTextures'] as const) {
    const names = [`${kind}PerShaderStage`, `${kind}InVertexStage`, `${kind}InFragmentStage`] as const;
    const most = Math.max(...names.map((name) => limits[name]));
    for (const name of names) limits[name] = most;
  }
  return Object.freeze(limits);
}

/** Names a limit that a value has passed, and says how to raise it if the adapter allows that. */
export function describeLimit(profile: Profile | undefined, limits: Limits, name: LimitName, value: number): string {
  const best = bestOf(profile, name);
  const remedy = value <= best ? `; ask for up to ${best} in 'requiredLimits'` : '';
  return `the device's ${name} is ${limits[name]}${remedy}`;
}
