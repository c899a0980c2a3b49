// Samplers.
import {
  ADDRESS_MODES,
  BORDER_COLORS,
  COMPARISONS,
  REDUCTIONS,
  readSampler,
  type Sampler,
} from '../../../job/images/samplers.js';
import { Vk, type VkSamplerCreateInfo } from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import { type Handlers, nothing } from './handlers.js';

export class VulkanSampler extends VulkanObject {
  constructor(readonly state: Sampler) {
    super();
  }
}

/** Mipmap modes have the same numbers. */
const filterOf = (filter: number): 'linear' | 'nearest' => (filter === Vk.FILTER_LINEAR ? 'linear' : 'nearest');

function borderOf({ borderColor, pNext }: VkSamplerCreateInfo): readonly number[] | undefined {
  const custom = pNext.VkSamplerCustomBorderColorCreateInfoEXT?.customBorderColor;
  if (borderColor === Vk.BORDER_COLOR_FLOAT_CUSTOM_EXT) return custom?.float32;
  // `VkBorderColor` has each colour twice, for floats and for integers.
  return borderColor === Vk.BORDER_COLOR_INT_CUSTOM_EXT
    ? custom?.int32
    : Object.values(BORDER_COLORS)[borderColor >> 1];
}

export const samplerStateOf = (info: VkSamplerCreateInfo): Sampler =>
  readSampler({
    magFilter: filterOf(info.magFilter),
    minFilter: filterOf(info.minFilter),
    mipmapFilter: filterOf(info.mipmapMode),
    addressModeU: ADDRESS_MODES[info.addressModeU],
    addressModeV: ADDRESS_MODES[info.addressModeV],
    addressModeW: ADDRESS_MODES[info.addressModeW],
    borderColor: borderOf(info),
    lodBias: info.mipLodBias,
    lodMinClamp: info.minLod,
    lodMaxClamp: info.maxLod,
    compare: info.compareEnable ? COMPARISONS[info.compareOp] : undefined,
    reduction: REDUCTIONS[info.pNext.VkSamplerReductionModeCreateInfo?.reductionMode ?? 0],
    unnormalizedCoordinates: info.unnormalizedCoordinates !== 0,
  });

export const samplerCommands: Handlers = {
  vkCreateSampler: ({ pCreateInfo, pSampler }) => pSampler.set(new VulkanSampler(samplerStateOf(pCreateInfo))),
  vkDestroySampler: ({ sampler }) => sampler?.destroy(),

  // A sampler holds its own colour, so any index will do.
  vkRegisterCustomBorderColorEXT: ({ requestIndex, pIndex }) => (requestIndex ? Vk.SUCCESS : pIndex.set(0)),
  vkUnregisterCustomBorderColorEXT: nothing,
};
