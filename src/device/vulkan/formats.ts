// What a device can do with a format of texels. A driver may crash on a use that it does not offer.
import { check } from '../../base/checks.js';
import type { TexelFormat } from '../../job/images/formats.js';
import { Vk } from './generated/api.js';
import type { PhysicalDevice } from './physical.js';
import { enumerantValue } from './tables.js';

export const vulkanFormat = ({ vulkan }: TexelFormat): number => enumerantValue('VkFormat', `VK_FORMAT_${vulkan[0]}`);

/** A device that lacks `maintenance5` may not even be asked about these. */
export const needsMaintenance5 = ({ name }: TexelFormat): boolean => name === 'a8unorm' || name === 'rgb5a1unorm';

// biome-ignore format: a table
const USES = {
  'a sampled image': ['optimalTilingFeatures', Vk.FORMAT_FEATURE_SAMPLED_IMAGE_BIT],
  'a storage image': ['optimalTilingFeatures', Vk.FORMAT_FEATURE_STORAGE_IMAGE_BIT],
  'a linear filter': ['optimalTilingFeatures', Vk.FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT],
  'a reduction to the least or the greatest': ['optimalTilingFeatures', Vk.FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT],
  'a uniform texel buffer': ['bufferFeatures', Vk.FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT],
  'a storage texel buffer': ['bufferFeatures', Vk.FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT],
} as const;

export function requireFormat(
  device: PhysicalDevice,
  format: TexelFormat,
  use: keyof typeof USES,
  title: string,
): void {
  const { vk, handle, info } = device;
  const [member, bit] = USES[use];
  const offered = vk.query('vkGetPhysicalDeviceFormatProperties', 'VkFormatProperties', handle, vulkanFormat(format));
  check((offered.number(member) & bit) !== 0, `${title}: '${info.name}' cannot use ${format.name} for ${use}`);
}
