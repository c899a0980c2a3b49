// Any feature struct of the registry, which is a header and then a word for each feature.
import { FEATURES } from './generated/api.js';
import { Struct, sizeOf } from './struct.js';

export interface Feature {
  /** Of its struct, or 0 for the features of Vulkan 1.0. */
  readonly sType: number;
  readonly index: number;
  /** Of the features in its struct. */
  readonly count: number;
}

/** Such as `1.2` for the struct that gathers the features of that version. */
const versionOf = (struct: string): string | undefined => /^Vulkan1(\d)Features$/.exec(struct)?.[1].replace(/^/, '1.');

/**
 * Finds `VkPhysicalDeviceStruct.member` for a device of this version. A version's struct and those that it replaces
 * may not be in one chain, so the version's is used exactly when the device has it.
 */
export function findFeature(name: string, version: string): Feature | undefined {
  const [struct, member] = name.replace('VkPhysicalDevice', '').split('.');
  const rows = FEATURES.split('\n')
    .filter((line) => line.includes(member))
    .map((line) => line.split(' '))
    .filter((row) => row.includes(member));
  const row =
    rows.find(([names]) => (versionOf(names) ?? '9') <= version) ??
    rows.find(([names]) => !versionOf(names) && (versionOf(struct) || names.split(',').includes(struct)));
  return row && { sType: Number(row[1]), index: row.indexOf(member) - 2, count: row.length - 2 };
}

/** The structs that hold some features, chained behind those of Vulkan 1.0. */
export class FeatureChain {
  readonly head = new Struct('VkPhysicalDeviceFeatures2');
  private readonly structs = new Map<number, Struct>([[0, this.head]]);

  /** The word that stands for a feature. */
  wordOf({ sType, index, count }: Feature): Uint32Array {
    const header = sizeOf('VkBaseOutStructure');
    if (!this.structs.has(sType)) {
      const struct = new Struct('VkBaseOutStructure', { sType }, header + 8 * Math.ceil(count / 2));
      [...this.structs.values()].at(-1)?.set('pNext', struct);
      this.structs.set(sType, struct);
    }
    return new Uint32Array((this.structs.get(sType) as Struct).view.buffer, header + 4 * index, 1);
  }
}
