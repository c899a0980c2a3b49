import { listed } from '../../../base/words.js';
import type { Device } from '../core/device.js';
import { atBinding, checkMultiple, fail } from '../core/errors.js';
import { instance, optional, required, sequence, uint32, uint64 } from '../core/idl.js';
import type { LimitName } from '../core/limits.js';
import { DeviceObject } from '../core/object.js';
import { GPUBuffer } from '../resources/buffer.js';
import { checkAbility, sampleTypesOf } from '../resources/formats.js';
import { GPUSampler } from '../resources/sampler.js';
import { GPUTexture } from '../resources/texture.js';
import { GPUTextureView } from '../resources/texture-view.js';
import type { LayoutEntry } from './layout-entries.js';
import { GPUBindGroupLayout, type GroupLayout } from './layouts.js';

export class BufferRange {
  constructor(
    readonly buffer: GPUBuffer,
    readonly offset: number,
    readonly size: number,
  ) {}

  get title(): string {
    return this.buffer.title;
  }
}

export type Bound = BufferRange | GPUTextureView | GPUSampler;

/** A texture stands for its default view, which is made only once the group is known to want one. */
function readResource(resource: GPUBindingResource): Bound | GPUTexture {
  if (resource instanceof GPUBuffer) return new BufferRange(resource, 0, resource.size);
  if (resource instanceof GPUTextureView || resource instanceof GPUSampler || resource instanceof GPUTexture)
    return resource;
  const range = required(resource, 'resource') as GPUBufferBinding;
  const buffer = instance(range.buffer, GPUBuffer, 'buffer');
  const offset = uint64(range.offset ?? 0, 'offset');
  return new BufferRange(buffer, offset, optional(uint64, range.size, 'size') ?? Math.max(buffer.size - offset, 0));
}

export const alignmentLimit = (type: GPUBufferBindingType): LimitName =>
  type === 'uniform' ? 'minUniformBufferOffsetAlignment' : 'minStorageBufferOffsetAlignment';

type Rules<Kind extends keyof LayoutEntry, Given> = (
  device: Device,
  layout: NonNullable<LayoutEntry[Kind]>,
  given: Given,
) => void;

const checkBuffer: Rules<'buffer', BufferRange> = (device, { type, minBindingSize }, { buffer, offset, size }) => {
  const isUniform = type === 'uniform';
  buffer.checkUse(device, isUniform ? 'UNIFORM' : 'STORAGE');
  buffer.checkRange(offset, size);
  if (size < Math.max(minBindingSize, 1))
    fail(`${size} bytes of ${buffer.title} are bound, but the layout needs at least ${Math.max(minBindingSize, 1)}`);
  device.checkLimit(isUniform ? 'maxUniformBufferBindingSize' : 'maxStorageBufferBindingSize', size, 'the bound size');
  checkMultiple(offset, device.limits[alignmentLimit(type)], 'the offset');
  if (!isUniform) checkMultiple(size, 4, 'the bound size of a storage buffer');
};

const checkSampler: Rules<'sampler', GPUSampler> = (device, { type }, sampler) => {
  sampler.checkUsableWith(device);
  if ((type === 'comparison') !== (sampler.state.compare !== undefined))
    fail(
      `the layout's type is '${type}', so ${sampler.title} must ${type === 'comparison' ? '' : 'not '}have 'compare'`,
    );
  if (type === 'non-filtering' && sampler.isFiltering)
    fail(`the layout's type is 'non-filtering', so the filters of ${sampler.title} must be 'nearest'`);
};

function checkSame<Value>(view: GPUTextureView, name: string, own: Value, wanted: Value): void {
  if (own !== wanted) fail(`the ${name} of ${view.title} is '${own}', but the layout needs '${wanted}'`);
}

const checkTexture: Rules<'texture', GPUTextureView> = (device, { sampleType, viewDimension, multisampled }, view) => {
  view.checkUse(device, 'TEXTURE_BINDING');
  checkSame(view, 'dimension', view.dimension, viewDimension);
  checkSame(view, 'sampleCount', view.texture.sampleCount, multisampled ? 4 : 1);
  const types = sampleTypesOf(view.format);
  if (types.length === 0) fail(`${view.title} has both depth and stencil; choose one with 'aspect'`);
  if (!types.includes(sampleType))
    fail(`the format '${view.format}' of ${view.title} needs the sampleType ${listed(types)}, not ${sampleType}`);
  if (sampleType === 'float') checkAbility(device, view.format, 'filter');
};

const checkStorageTexture: Rules<'storageTexture', GPUTextureView> = (device, { format, viewDimension }, view) => {
  view.checkUse(device, 'STORAGE_BINDING');
  checkSame(view, 'dimension', view.dimension, viewDimension);
  checkSame(view, 'format', view.format, format);
  checkSame(view, 'mipLevelCount', view.levelCount, 1);
  checkSame(view, 'swizzle', view.swizzle, 'rgba');
};

const EXTERNAL_FORMATS = ['rgba8unorm', 'bgra8unorm', 'rgba16float'];

/** An ordinary view can stand in for a frame of video. */
function checkExternalTexture(device: Device, view: GPUTextureView): void {
  checkTexture(device, { sampleType: 'float', viewDimension: '2d', multisampled: false }, view);
  checkSame(view, 'mipLevelCount', view.levelCount, 1);
  if (!EXTERNAL_FORMATS.includes(view.format))
    fail(`the format of ${view.title} is '${view.format}', but the layout needs ${listed(EXTERNAL_FORMATS)}`);
}

function bind(device: Device, entry: LayoutEntry, resource: Bound | GPUTexture): Bound {
  const { buffer, sampler, texture, storageTexture } = entry;
  const given = resource instanceof GPUTexture ? resource.createView() : resource;
  if (buffer && given instanceof BufferRange) checkBuffer(device, buffer, given);
  else if (sampler && given instanceof GPUSampler) checkSampler(device, sampler, given);
  else if (buffer || sampler || !(given instanceof GPUTextureView))
    fail(`the layout needs a ${buffer ? 'buffer' : sampler ? 'sampler' : 'texture'}, but is given ${given.title}`);
  else if (texture) checkTexture(device, texture, given);
  else if (storageTexture) checkStorageTexture(device, storageTexture, given);
  else checkExternalTexture(device, given);
  return given;
}

export class GPUBindGroup extends DeviceObject implements globalThis.GPUBindGroup {
  declare readonly __brand: 'GPUBindGroup';
  readonly layout: GroupLayout;
  /** One for each of the layout's entries. */
  readonly resources: Bound[] = [];

  constructor(device: Device, descriptor: GPUBindGroupDescriptor) {
    super(device, 'bind group', descriptor);
    const layout = instance(descriptor.layout, GPUBindGroupLayout, 'layout');
    const given = sequence(descriptor.entries, 'entries').map(({ binding, resource }) => ({
      binding: uint32(binding, 'binding'),
      resource: readResource(resource),
    }));
    const { group } = layout;
    this.layout = group;
    this.initialise('createBindGroup', () => {
      layout.checkUsableWith(device);
      for (const { binding, resource } of given) {
        const index = group.indexOf(binding);
        if (index < 0 && group.pipeline)
          fail(`the shader of ${group.pipeline.title} never uses binding ${binding}, so its automatic layout has none`);
        if (index < 0) fail(`${layout.title} has no binding ${binding}`);
        if (this.resources[index]) fail(`two entries have the binding ${binding}`);
        this.resources[index] = atBinding(binding, () => bind(device, group.entries[index], resource));
      }
      const missing = group.entries.find((_, index) => !this.resources[index]);
      if (missing) fail(`the layout has a binding ${missing.binding}, but no entry does`);
    });
  }
}
