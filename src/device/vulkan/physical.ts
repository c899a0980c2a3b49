// What a device says of itself.

import type { FlexibleMatrixShape, MatrixShape } from '../../job/profiles/matrices.js';
import type { Profile } from '../../job/profiles/profile.js';
import { readProfile } from '../../job/profiles/read.js';
import { vulkanMinorOf } from '../../spirv/target.js';
import type { DeviceInfo } from '../types.js';
import { deviceTypeNamed } from './choose.js';
import { profileFileOf } from './describe.js';
import { type Feature, FeatureChain, findFeature } from './features.js';
import { type StructName, Vk } from './generated/api.js';
import type { Loader } from './loader.js';
import { formatName } from './ml.js';
import { Struct } from './struct.js';
import { enumerantName } from './tables.js';

export const OLDEST_VERSION = '1.2';
/** The instance asks for no more. */
const NEWEST_MINOR = 4;

/** The struct of NVIDIA's first extension calls the result D, and cannot saturate. */
function shapeOf(entry: Struct, measure: 'Size' | 'Granularity', isNv = false): MatrixShape {
  const [m, n, k] = ['M', 'N', 'K'].map((axis) => entry.number(axis + measure));
  const [a, b, c, result] = ['A', 'B', 'C', isNv ? 'D' : 'Result'].map((role) =>
    formatName(entry.number(`${role}Type`)),
  );
  const scope = enumerantName('VkScopeKHR', entry.number('scope'))
    .replace(/^VK_SCOPE_|_KHR$/g, '')
    .toLowerCase();
  return { m, n, k, a, b, c, result, saturating: !isNv && entry.number('saturatingAccumulation') !== 0, scope };
}

export class PhysicalDevice {
  /** With their revisions. */
  readonly extensions: ReadonlyMap<string, number>;
  readonly version: string;
  readonly info: DeviceInfo;
  /** Undefined if a kernel cannot ask for a size. */
  readonly sizeControl: Struct | undefined;
  private readonly core: Struct;
  private described: Profile | undefined;

  constructor(
    readonly vk: Loader,
    readonly handle: bigint,
    index: number,
  ) {
    this.core = vk.query('vkGetPhysicalDeviceProperties', 'VkPhysicalDeviceProperties', handle);
    const extensions = vk.list('vkEnumerateDeviceExtensionProperties', 'VkExtensionProperties', handle, null);
    this.extensions = new Map(extensions.map((entry) => [entry.text('extensionName'), entry.number('specVersion')]));
    this.version = `1.${Math.min(vulkanMinorOf(this.core.number('apiVersion')), NEWEST_MINOR)}`;
    this.sizeControl = this.findSizeControl();
    this.info = this.describe(index);
  }

  /** The device must not be too old to be used. */
  get profile(): Profile {
    this.described ??= readProfile(profileFileOf(this));
    return this.described;
  }

  limit(name: string, index = 0): number {
    return this.core.number(`limits.${name}`, index);
  }

  floatLimit(name: string): number {
    return this.core.float(`limits.${name}`);
  }

  /** Undefined if the device has no such image. */
  imageLimits(kind: Readonly<Record<'format' | 'imageType' | 'usage' | 'flags', number>>): Struct | undefined {
    const request = [this.handle, kind.format, kind.imageType, Vk.IMAGE_TILING_OPTIMAL, kind.usage, kind.flags];
    try {
      return this.vk.query('vkGetPhysicalDeviceImageFormatProperties', 'VkImageFormatProperties', ...request);
    } catch {
      return undefined;
    }
  }

  /** All zeros on a device that is too old to be used. */
  properties(name: StructName): Struct {
    const pNext = new Struct(name);
    if (this.version >= OLDEST_VERSION)
      this.vk.call('vkGetPhysicalDeviceProperties2', this.handle, new Struct('VkPhysicalDeviceProperties2', { pNext }));
    return pNext;
  }

  /** The device must have `VK_NV_cooperative_matrix`. */
  nvMatrixShapes(): MatrixShape[] {
    return this.vk
      .list('vkGetPhysicalDeviceCooperativeMatrixPropertiesNV', 'VkCooperativeMatrixPropertiesNV', this.handle)
      .map((entry) => shapeOf(entry, 'Size', true));
  }

  /** Undefined if the device lacks it. The caller has seen that it has the version or the extension. */
  feature(name: string): Feature | undefined {
    const feature = findFeature(name, this.version);
    if (!feature) return undefined;
    const chain = new FeatureChain();
    const word = chain.wordOf(feature);
    this.vk.call('vkGetPhysicalDeviceFeatures2', this.handle, chain.head);
    return word[0] ? feature : undefined;
  }

  private findSizeControl(): Struct | undefined {
    if (this.version < '1.3' && !this.extensions.has('VK_EXT_subgroup_size_control')) return undefined;
    const control = this.properties('VkPhysicalDeviceSubgroupSizeControlProperties');
    const isForCompute = control.number('requiredSubgroupSizeStages') & Vk.SHADER_STAGE_COMPUTE_BIT;
    return isForCompute && this.feature('Vulkan13Features.subgroupSizeControl') ? control : undefined;
  }

  private flexibleShapes(): FlexibleMatrixShape[] {
    if (!this.extensions.has('VK_NV_cooperative_matrix2')) return [];
    const command = 'vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV';
    return this.vk
      .list(command, 'VkCooperativeMatrixFlexibleDimensionsPropertiesNV', this.handle)
      .map((entry) => ({ ...shapeOf(entry, 'Granularity'), invocations: entry.number('workgroupInvocations') }));
  }

  private describe(index: number): DeviceInfo {
    const { vk, handle, core, sizeControl, version } = this;
    const subgroupSize = this.properties('VkPhysicalDeviceVulkan11Properties').number('subgroupSize');
    const [least, most] = ['minSubgroupSize', 'maxSubgroupSize'].map((end) => sizeControl?.number(end) ?? subgroupSize);
    const driver = this.properties('VkPhysicalDeviceVulkan12Properties');
    const type = enumerantName('VkPhysicalDeviceType', core.number('deviceType'));
    const shapes = this.extensions.has('VK_KHR_cooperative_matrix')
      ? vk.list('vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR', 'VkCooperativeMatrixPropertiesKHR', handle)
      : [];
    return {
      index,
      name: core.text('deviceName'),
      type: deviceTypeNamed(type),
      version,
      driver: `${driver.text('driverName')} ${driver.text('driverInfo')}`.trim(),
      subgroupSize,
      subgroupSizes: Array.from({ length: Math.log2(most / least) + 1 }, (_, i) => least << i),
      matrixShapes: shapes.map((entry) => shapeOf(entry, 'Size')),
      flexibleMatrixShapes: this.flexibleShapes(),
    };
  }
}
