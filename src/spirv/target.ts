/** A SPIR-V version, as the header word holds it. */
export const enum Version {
  V1_0 = 0x10000,
  V1_1 = 0x10100,
  V1_2 = 0x10200,
  V1_3 = 0x10300,
  V1_4 = 0x10400,
  V1_5 = 0x10500,
  V1_6 = 0x10600,
  Never = 0xffffff,
}

export type TargetEnv = 'vulkan1.0' | 'vulkan1.1' | 'vulkan1.1spv1.4' | 'vulkan1.2' | 'vulkan1.3' | 'vulkan1.4';

export const DEFAULT_TARGET: TargetEnv = 'vulkan1.3';

/** The newest SPIR-V that each target takes, oldest target first. */
export const TARGETS: Readonly<Record<TargetEnv, Version>> = {
  'vulkan1.0': Version.V1_0,
  'vulkan1.1': Version.V1_3,
  'vulkan1.1spv1.4': Version.V1_4,
  'vulkan1.2': Version.V1_5,
  'vulkan1.3': Version.V1_6,
  'vulkan1.4': Version.V1_6,
};

/** A Vulkan target, or a SPIR-V version with no client's rules. */
export type Environment = TargetEnv | `spv1.${0 | 1 | 2 | 3 | 4 | 5 | 6}`;

export const ENVIRONMENTS: Readonly<Record<Environment, Version>> = {
  ...TARGETS,
  'spv1.0': Version.V1_0,
  'spv1.1': Version.V1_1,
  'spv1.2': Version.V1_2,
  'spv1.3': Version.V1_3,
  'spv1.4': Version.V1_4,
  'spv1.5': Version.V1_5,
  'spv1.6': Version.V1_6,
};

export const versionName = (version: Version): string => `${(version >>> 16) & 0xff}.${(version >>> 8) & 0xff}`;

export function oldestTargetWith(version: Version): TargetEnv {
  return Object.entries(TARGETS).filter(([, newest]) => newest >= version)[0][0] as TargetEnv;
}

/** Of a version of Vulkan, as its API packs one. */
export const vulkanMinorOf = (apiVersion: number): number => (apiVersion >>> 12) & 0x3ff;
