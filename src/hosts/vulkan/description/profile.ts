// The device that a profile makes: what both that GPU and the engine have, under the GPU's name.

import { SUBGROUP_SIZES } from '../../../job/options.js';
import { enumerantValueOf } from '../../../job/profiles/enumerants.js';
import { Profile, type PropertyValue } from '../../../job/profiles/profile.js';
import { checkSubgroupSize } from '../../../job/profiles/subgroups.js';
import { STRUCTS_BY_NAME } from '../wire/layouts.js';
import { type DeviceDescription, ENGINE } from './index.js';
import type { Property } from './properties.js';

/** What the GPU has and the engine lacks. */
export interface LeftOut {
  readonly extensions: readonly string[];
  /** Of the core, and of the extensions that are kept. */
  readonly features: readonly string[];
  /** Those of compute that are lower here. */
  readonly limits: readonly string[];
  /** The extensions whose matrix shapes the profile does not give, and that have the engine's. */
  readonly shapes: readonly string[];
}

/** These have the GPU's value, whatever the engine's is. */
const ADOPTED =
  /^(device(Name|ID|Type)|vendorID|driver(ID|Name|Info|Version)|subgroupSize)$|Independence$|ReservedSharedMemory$/;
const STRICTEST = /OffsetAlignment|^(nonCoherentAtomSize|minTexel(Gather)?Offset)$/;
const UPPER_BOUND = /^(max[A-Z]|apiVersion$)|Max(WorkgroupSize|Dimension)$/;
/** A profile that does not promise one of these lacks it. */
const PROMISE = /^(shader\w+Float\d+|integerDotProduct\w+|cooperativeVectorTraining\w+)$/;
const FLAGS = /(Stages|Operations)$/;
const COMPUTE_LIMIT = /^max(Compute(Shared|WorkGroup)|PushConstants|BoundDescriptorSets|\w+BufferRange)/;

/** Flags are a list of names. */
function numberOf(value: PropertyValue): number {
  const numbers = [value].flat().map((own) => (typeof own === 'string' ? (enumerantValueOf(own) ?? 0) : Number(own)));
  return numbers.reduce((sum, number) => sum | number, 0) >>> 0;
}

function narrowed(profile: Profile, name: string, own: Property | undefined): Property | undefined {
  const given = profile.properties[name];
  const lower = (most: number, i = 0): number => Math.floor(Math.min(most, profile.limit(name, i) ?? most));
  if (PROMISE.test(name)) return own === true && given === true;
  if (given === undefined) return own;
  if (ADOPTED.test(name)) return /Name|Info/.test(name) ? String(given) : numberOf(given);
  if (own === undefined || typeof own === 'string') return own;
  if (typeof own === 'boolean') return own && given !== false;
  if (UPPER_BOUND.test(name)) return typeof own === 'number' ? lower(own) : own.map(lower);
  if (STRICTEST.test(name)) return Math.max(own as number, (profile.limit(name) ?? (own as number)) | 0);
  return FLAGS.test(name) ? (own as number) & numberOf(given) : own;
}

/** The GPU with no choice of subgroup size. */
export function withOneSubgroupSize(profile: Profile, size: number): Profile {
  checkSubgroupSize(profile, size);
  const sizes = { subgroupSize: size, minSubgroupSize: size, maxSubgroupSize: size };
  return new Profile({ ...profile, properties: { ...profile.properties, ...sizes } });
}

export function withProfile(profile: Profile): DeviceDescription {
  const names = new Set([...Object.keys(ENGINE.properties), ...Object.keys(profile.properties)]);
  const entries = [...names].map((name) => [name, narrowed(profile, name, ENGINE.properties[name])]);
  const properties = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  const sizes = SUBGROUP_SIZES.filter((size) => size === profile.subgroupSize || profile.subgroupSizes.includes(size));
  return {
    extensions: ENGINE.extensions.filter((name) => profile.extensions.has(name)),
    features: ENGINE.features.filter((name) => profile.features.has(name)),
    properties: {
      ...properties,
      supportedOperations: properties.subgroupSupportedOperations,
      minSubgroupSize: Math.min(...sizes),
      maxSubgroupSize: Math.max(...sizes),
    },
    matrixShapes: profile.matrixShapes ?? ENGINE.matrixShapes,
    flexibleMatrixShapes: profile.flexibleMatrixShapes ?? ENGINE.flexibleMatrixShapes,
    vectorShapes: ENGINE.vectorShapes,
  };
}

export function leftOutOf(profile: Profile, { extensions, features, properties }: DeviceDescription): LeftOut {
  const structs = [...STRUCTS_BY_NAME.values()].filter(({ name }) => /^VkPhysicalDevice\w*Features/.test(name));
  const known = new Set(structs.flatMap(({ members }) => members.map(({ name }) => name)));
  const isLower = (name: string): boolean =>
    [properties[name]].flat().some((own, i) => Number(own) < (profile.limit(name, i) ?? 0));
  const shapes = {
    VK_KHR_cooperative_matrix: profile.matrixShapes,
    VK_NV_cooperative_matrix2: profile.flexibleMatrixShapes,
  };
  return {
    extensions: [...profile.extensions].filter((name) => !extensions.includes(name)).sort(),
    features: [...profile.features].filter((name) => known.has(name) && !features.includes(name)).sort(),
    limits: Object.keys(properties).filter((name) => COMPUTE_LIMIT.test(name) && isLower(name)),
    shapes: Object.entries(shapes).flatMap(([name, given]) => (extensions.includes(name) && !given ? name : [])),
  };
}
