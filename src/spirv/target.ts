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

export function oldestTargetWith(version: Version): string {
  return Object.entries(TARGETS).filter(([, newest]) => newest >= version)[0][0];
}
