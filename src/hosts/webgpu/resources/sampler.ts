import { COMPARISONS, type SamplerResource } from '../../../job/images/samplers.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { choice, finite } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';

const filter = (value: unknown = 'nearest'): GPUFilterMode => choice(value, ['nearest', 'linear'], 'filter');

const addressMode = (value: unknown = 'clamp-to-edge'): GPUAddressMode =>
  choice(value, ['clamp-to-edge', 'repeat', 'mirror-repeat'], 'addressMode');

export class GPUSampler extends DeviceObject implements globalThis.GPUSampler {
  declare readonly __brand: 'GPUSampler';
  /** As the engine takes it. The most anisotropy that it has is 1, which the specification allows. */
  readonly state: SamplerResource;
  readonly isFiltering: boolean;

  constructor(device: Device, descriptor: GPUSamplerDescriptor) {
    super(device, 'sampler', descriptor);
    const { compare, lodMinClamp: least = 0, lodMaxClamp: most = 32, maxAnisotropy = 1 } = descriptor;
    const [lodMinClamp, lodMaxClamp] = [finite(least, 'lodMinClamp'), finite(most, 'lodMaxClamp')].map(Math.fround);
    const filters = [descriptor.magFilter, descriptor.minFilter, descriptor.mipmapFilter].map(filter);
    const [magFilter, minFilter, mipmapFilter] = filters;
    this.isFiltering = filters.includes('linear');
    this.state = {
      magFilter,
      minFilter,
      mipmapFilter,
      addressModeU: addressMode(descriptor.addressModeU),
      addressModeV: addressMode(descriptor.addressModeV),
      addressModeW: addressMode(descriptor.addressModeW),
      lodMinClamp,
      lodMaxClamp,
      compare: compare === undefined ? undefined : choice(compare, COMPARISONS, 'compare'),
    };
    this.initialise('createSampler', () => {
      if (lodMinClamp < 0 || lodMaxClamp < lodMinClamp)
        fail(`lodMinClamp must be from 0 to lodMaxClamp, but they are ${least} and ${most}`);
      // WebIDL rounds it to the nearest whole number, and a half to the even one.
      if (!(maxAnisotropy > 0.5)) fail(`maxAnisotropy must be at least 1, not ${maxAnisotropy}`);
      if (maxAnisotropy >= 1.5 && filters.includes('nearest'))
        fail("with a maxAnisotropy above 1, all three filters must be 'linear'");
    });
  }
}
