// The entries of a bind group layout, with their defaults filled in, and the rules for one and for many.
import { checkKnownFlags, ShaderStage } from '../core/constants.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { choice, uint32, uint64 } from '../core/idl.js';
import type { LimitName } from '../core/limits.js';
import { checkAbility, type Format, readFormat } from '../resources/formats.js';
import { readViewDimension } from '../resources/texture-view.js';

export interface LayoutEntry {
  readonly binding: number;
  readonly visibility: number;
  readonly buffer?: Required<GPUBufferBindingLayout>;
  readonly sampler?: Required<GPUSamplerBindingLayout>;
  readonly texture?: Required<GPUTextureBindingLayout>;
  readonly storageTexture?: Required<GPUStorageTextureBindingLayout> & { readonly format: Format };
  readonly externalTexture?: GPUExternalTextureBindingLayout;
}

export const KINDS = ['buffer', 'sampler', 'texture', 'storageTexture', 'externalTexture'] as const;

const SAMPLE_TYPES = ['float', 'unfilterable-float', 'depth', 'sint', 'uint'] as const;

export function readLayoutEntry(device: Device, entry: GPUBindGroupLayoutEntry): LayoutEntry {
  const { buffer, sampler, texture, storageTexture, externalTexture } = entry;
  return {
    binding: uint32(entry.binding, 'binding'),
    visibility: uint32(entry.visibility, 'visibility'),
    buffer: buffer && {
      type: choice(buffer.type ?? 'uniform', ['uniform', 'storage', 'read-only-storage'], 'type'),
      hasDynamicOffset: Boolean(buffer.hasDynamicOffset),
      minBindingSize: uint64(buffer.minBindingSize ?? 0, 'minBindingSize'),
    },
    sampler: sampler && {
      type: choice(sampler.type ?? 'filtering', ['filtering', 'non-filtering', 'comparison'], 'type'),
    },
    texture: texture && {
      sampleType: choice(texture.sampleType ?? 'float', SAMPLE_TYPES, 'sampleType'),
      viewDimension: readViewDimension(texture.viewDimension ?? '2d'),
      multisampled: Boolean(texture.multisampled),
    },
    storageTexture: storageTexture && {
      access: choice(storageTexture.access ?? 'write-only', ['write-only', 'read-only', 'read-write'], 'access'),
      format: readFormat(device, storageTexture.format),
      viewDimension: readViewDimension(storageTexture.viewDimension ?? '2d'),
    },
    externalTexture: externalTexture && {},
  };
}

export const isWritable = ({ buffer, storageTexture }: LayoutEntry): boolean =>
  buffer?.type === 'storage' || (storageTexture !== undefined && storageTexture.access !== 'read-only');

export function checkLayoutEntry(device: Device, entry: LayoutEntry): void {
  const { binding, visibility, texture, storageTexture } = entry;
  const most = device.limits.maxBindingsPerBindGroup;
  if (binding >= most) fail(`the number must be below the device's maxBindingsPerBindGroup, which is ${most}`);
  if (KINDS.filter((kind) => entry[kind]).length !== 1) fail(`an entry needs exactly one of ${KINDS.join(', ')}`);
  checkKnownFlags(visibility, ShaderStage.COMPUTE, 'GPUShaderStage');
  if (visibility & ShaderStage.VERTEX && isWritable(entry))
    fail('what a shader can write cannot be visible to GPUShaderStage.VERTEX');
  if (texture?.multisampled && (texture.viewDimension !== '2d' || texture.sampleType === 'float'))
    fail("a multisampled texture must be '2d', and its sampleType cannot be 'float'; try 'unfilterable-float'");
  if (!storageTexture) return;
  if (storageTexture.viewDimension.startsWith('cube')) fail("a storage texture cannot be a cube; use '2d-array'");
  checkAbility(device, storageTexture.format, storageTexture.access);
}

type SlotLimit = readonly [limit: LimitName, what: string, slotsOf: (entry: LayoutEntry) => number | boolean];

const isUniform = ({ buffer }: LayoutEntry): boolean => buffer?.type === 'uniform';
const isStorage = ({ buffer }: LayoutEntry): boolean => buffer !== undefined && buffer.type !== 'uniform';
const isDynamic = ({ buffer }: LayoutEntry): boolean => buffer?.hasDynamicOffset === true;

const PER_LAYOUT: readonly SlotLimit[] = [
  ['maxDynamicUniformBuffersPerPipelineLayout', 'dynamic uniform buffers', (e) => isDynamic(e) && isUniform(e)],
  ['maxDynamicStorageBuffersPerPipelineLayout', 'dynamic storage buffers', (e) => isDynamic(e) && isStorage(e)],
];

/** An external texture takes the slots of four planes, a sampler and a uniform buffer. */
const PER_STAGE: readonly SlotLimit[] = [
  ['maxUniformBuffersPerShaderStage', 'uniform buffers', (e) => isUniform(e) || Boolean(e.externalTexture)],
  ['maxStorageBuffersPerShaderStage', 'storage buffers', isStorage],
  ['maxSamplersPerShaderStage', 'samplers', (e) => Boolean(e.sampler || e.externalTexture)],
  ['maxSampledTexturesPerShaderStage', 'sampled textures', (e) => (e.externalTexture ? 4 : Boolean(e.texture))],
  ['maxStorageTexturesPerShaderStage', 'storage textures', (e) => Boolean(e.storageTexture)],
];

export function checkSlotLimits(device: Device, entries: readonly LayoutEntry[]): void {
  const checkAll = (limits: readonly SlotLimit[], counted: readonly LayoutEntry[], where: string): void => {
    for (const [limit, what, slotsOf] of counted.length > 0 ? limits : []) {
      const count = counted.reduce((sum, entry) => sum + Number(slotsOf(entry)), 0);
      device.checkLimit(limit, count, `the number of ${what}${where}`);
    }
  };
  checkAll(PER_LAYOUT, entries, '');
  for (const [stage, bit] of Object.entries(ShaderStage)) {
    const visible = entries.filter(({ visibility }) => visibility & bit);
    checkAll(PER_STAGE, visible, ` in the ${stage.toLowerCase()} stage`);
  }
}
