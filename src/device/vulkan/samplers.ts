import { check } from '../../base/checks.js';
import { ADDRESS_MODES, BORDER_COLORS, COMPARISONS, type Filter, REDUCTIONS } from '../../job/images/samplers.js';
import type { DeviceSampler } from '../types.js';
import { requireFormat } from './formats.js';
import { Vk } from './generated/api.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

/** Among Vulkan's named colours. It is -1 for any other, unless no coordinate can meet the border. */
export function borderIndex({ addressModes, borderColor }: DeviceSampler): number {
  if (!addressModes.includes('clamp-to-border')) return 0;
  return Object.values(BORDER_COLORS).findIndex((named) => `${named}` === `${borderColor}`);
}

function checkSampler({ physical }: Session, sampler: DeviceSampler): void {
  const { title, filtered, views, compares, addressModes, reduction, lodBias } = sampler;
  const demand = (isMet: boolean, rule: string): void => check(isMet, `${title}: on a Vulkan device, ${rule}`);
  const isLinear = [sampler.magFilter, sampler.minFilter, sampler.mipmapFilter].includes('linear');
  for (const format of compares ? [] : filtered) {
    if (reduction !== 'weighted-average')
      requireFormat(physical, format, 'a reduction to the least or the greatest', title);
    else if (isLinear) requireFormat(physical, format, 'a linear filter', title);
  }
  const mostBias = physical.floatLimit('maxSamplerLodBias');
  check(
    Math.abs(lodBias) <= mostBias,
    `${title}: 'lodBias' is ${lodBias}, but '${physical.info.name}' allows ${mostBias} (maxSamplerLodBias)`,
  );
  if (compares) {
    demand(
      views.every(({ format }) => format.aspects.includes('depth')),
      'a comparison needs a format of depths, such as depth32float',
    );
    demand(reduction === 'weighted-average', "a sampler that compares cannot have a 'reduction'");
  }
  if (sampler.unnormalizedCoordinates)
    demand(
      !compares &&
        addressModes.slice(0, 2).every((mode) => mode.startsWith('clamp')) &&
        views.every(({ levelCount, layerCount, extent }) => levelCount * layerCount * extent[2] === 1),
      'unnormalised coordinates need a clamping address mode, no comparison, and one level of one layer',
    );
}

function borderOf(sampler: DeviceSampler): { borderColor: number; pNext: Struct | null } {
  const { isForIntegers, borderColor } = sampler;
  const named = borderIndex(sampler);
  // Each colour is listed for floats and then for integers.
  if (named >= 0) return { borderColor: 2 * named + Number(isForIntegers), pNext: null };
  const pNext = new Struct('VkSamplerCustomBorderColorCreateInfoEXT');
  pNext.embed(
    'customBorderColor.uint32',
    isForIntegers ? Uint32Array.from(borderColor) : Float32Array.from(borderColor),
  );
  return { borderColor: isForIntegers ? Vk.BORDER_COLOR_INT_CUSTOM_EXT : Vk.BORDER_COLOR_FLOAT_CUSTOM_EXT, pNext };
}

const filterOf = (filter: Filter): number => (filter === 'linear' ? Vk.FILTER_LINEAR : Vk.FILTER_NEAREST);

export function createSampler(session: Session, sampler: DeviceSampler): bigint {
  checkSampler(session, sampler);
  const { unnormalizedCoordinates: countsTexels, magFilter, minFilter, mipmapFilter } = sampler;
  const { borderColor, pNext } = borderOf(sampler);
  const [addressModeU, addressModeV, addressModeW] = sampler.addressModes.map((mode) => ADDRESS_MODES.indexOf(mode));
  const reductionMode = REDUCTIONS.indexOf(sampler.reduction);
  const info = new Struct('VkSamplerCreateInfo', {
    pNext: reductionMode > 0 ? new Struct('VkSamplerReductionModeCreateInfo', { pNext, reductionMode }) : pNext,
    magFilter: filterOf(magFilter),
    minFilter: filterOf(countsTexels ? magFilter : minFilter),
    mipmapMode:
      mipmapFilter === 'linear' && !countsTexels ? Vk.SAMPLER_MIPMAP_MODE_LINEAR : Vk.SAMPLER_MIPMAP_MODE_NEAREST,
    addressModeU,
    addressModeV,
    addressModeW,
    compareEnable: Number(sampler.compares),
    compareOp: COMPARISONS.indexOf(sampler.compare),
    borderColor,
    unnormalizedCoordinates: Number(countsTexels),
  });
  const lods = { mipLodBias: sampler.lodBias, minLod: sampler.lodMinClamp, maxLod: sampler.lodMaxClamp };
  if (!countsTexels) for (const [member, value] of Object.entries(lods)) info.embed(member, Float32Array.of(value));
  return session.create('vkCreateSampler', 'vkDestroySampler', info);
}
