// What WebGPU offers on the GPU of a profile, which is what a browser would make of that Vulkan device.
import { SpvkitError } from '../../../base/error.js';
import { profileFrom } from '../../../job/admission.js';
import { isProfileName } from '../../../job/profiles/named.js';
import type { Profile } from '../../../job/profiles/profile.js';
import { parseProfile } from '../../../job/profiles/read.js';

const VENDORS: readonly (readonly [id: number, name: string])[] = [
  [0x1002, 'amd'],
  [0x1010, 'img-tec'],
  [0x106b, 'apple'],
  [0x10de, 'nvidia'],
  [0x13b5, 'arm'],
  [0x5143, 'qualcomm'],
  [0x8086, 'intel'],
];

/** The Vulkan features behind those of WebGPU that a kernel can miss. */
const FEATURES: Readonly<Record<string, readonly string[]>> = {
  'shader-f16': ['shaderFloat16', 'storageBuffer16BitAccess', 'uniformAndStorageBuffer16BitAccess'],
  'subgroup-matrix': ['cooperativeMatrix', 'vulkanMemoryModel'],
  'chromium-experimental-subgroup-matrix': ['cooperativeMatrix', 'vulkanMemoryModel'],
};
const SUBGROUP_OPERATIONS = ['BASIC', 'VOTE', 'ARITHMETIC', 'BALLOT', 'SHUFFLE', 'SHUFFLE_RELATIVE', 'QUAD'];

/** The Vulkan limit behind each of WebGPU's, with the axis of one that has three. */
const LIMITS: Readonly<Record<string, readonly [string, number?]>> = {
  maxTextureDimension1D: ['maxImageDimension1D'],
  maxTextureDimension2D: ['maxImageDimension2D'],
  maxTextureArrayLayers: ['maxImageArrayLayers'],
  maxSampledTexturesPerShaderStage: ['maxPerStageDescriptorSampledImages'],
  maxStorageBuffersPerShaderStage: ['maxPerStageDescriptorStorageBuffers'],
  maxStorageBuffersInVertexStage: ['maxPerStageDescriptorStorageBuffers'],
  maxStorageBuffersInFragmentStage: ['maxPerStageDescriptorStorageBuffers'],
  maxStorageTexturesPerShaderStage: ['maxPerStageDescriptorStorageImages'],
  maxStorageTexturesInVertexStage: ['maxPerStageDescriptorStorageImages'],
  maxStorageTexturesInFragmentStage: ['maxPerStageDescriptorStorageImages'],
  maxStorageBufferBindingSize: ['maxStorageBufferRange'],
  maxBufferSize: ['maxBufferSize'],
  minUniformBufferOffsetAlignment: ['minUniformBufferOffsetAlignment'],
  minStorageBufferOffsetAlignment: ['minStorageBufferOffsetAlignment'],
  maxComputeWorkgroupStorageSize: ['maxComputeSharedMemorySize'],
  maxComputeInvocationsPerWorkgroup: ['maxComputeWorkGroupInvocations'],
  maxComputeWorkgroupSizeX: ['maxComputeWorkGroupSize', 0],
  maxComputeWorkgroupSizeY: ['maxComputeWorkGroupSize', 1],
};

function readFile(path: string): string {
  const files = globalThis.process?.getBuiltinModule?.('node:fs');
  if (!files) throw new SpvkitError(`the profile '${path}' cannot be read from a file here; give its JSON instead`);
  try {
    return files.readFileSync(path, 'utf8');
  } catch (cause) {
    throw new SpvkitError(`cannot read the profile '${path}': ${(cause as Error).message}`, { cause });
  }
}

/** A flag has a name, a path, or the JSON itself. */
export function profileOfFlag(text: string): Profile {
  if (isProfileName(text)) return profileFrom(text);
  return profileFrom(parseProfile(/^\s*\{/.test(text) ? text : readFile(text)));
}

export const vendorOf = ({ properties }: Profile): string =>
  VENDORS.find(([id]) => id === properties.vendorID)?.[1] ?? '';

export function hasFeature(profile: Profile | undefined, feature: string): boolean {
  if (!profile) return true;
  const has = (name: string): boolean =>
    profile.hasProperty('subgroupSupportedOperations', `VK_SUBGROUP_FEATURE_${name}_BIT`);
  if (feature.includes('subgroup') && !SUBGROUP_OPERATIONS.every(has)) return false;
  return (FEATURES[feature] ?? []).every((name) => profile.features.has(name));
}

export const limitOf = (profile: Profile | undefined, name: string): number | undefined =>
  LIMITS[name] && profile?.limit(...LIMITS[name]);
