import { texelFormat } from '../../../job/images/formats.js';
import { type ImageLayout, layOutImage, mostLevels } from '../../../job/images/layout.js';
import { checkKnownFlags, TextureUsage } from '../core/constants.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { choice, extent, sequence, type Triple, uint32 } from '../core/idl.js';
import type { LimitName } from '../core/limits.js';
import { Resource } from '../core/object.js';
import { checkAbility, differOnlyInSrgb, type Format, isColor, readFormat } from './formats.js';
import { GPUTextureView } from './texture-view.js';

export const AXES = ['width', 'height', 'depthOrArrayLayers'] as const;

/** The limit along each axis. Without one, the size must be 1. */
const SIZE_LIMITS: Record<GPUTextureDimension, readonly LimitName[]> = {
  '1d': ['maxTextureDimension1D'],
  '2d': ['maxTextureDimension2D', 'maxTextureDimension2D', 'maxTextureArrayLayers'],
  '3d': ['maxTextureDimension3D', 'maxTextureDimension3D', 'maxTextureDimension3D'],
};

export class GPUTexture extends Resource implements globalThis.GPUTexture {
  declare readonly __brand: 'GPUTexture';
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly mipLevelCount: number;
  readonly sampleCount: number;
  readonly dimension: GPUTextureDimension;
  readonly format: Format;
  readonly usage: number;
  /** Only compatibility mode has one. */
  readonly textureBindingViewDimension = undefined;
  readonly #viewFormats: readonly Format[];
  #layout: ImageLayout | undefined;

  constructor(device: Device, descriptor: GPUTextureDescriptor) {
    super(device, 'texture', descriptor);
    const { mipLevelCount = 1, sampleCount = 1, dimension = '2d', viewFormats = [] } = descriptor;
    [this.width, this.height, this.depthOrArrayLayers] = extent(descriptor.size, 'size');
    this.mipLevelCount = uint32(mipLevelCount, 'mipLevelCount');
    this.sampleCount = uint32(sampleCount, 'sampleCount');
    this.dimension = choice(dimension, ['1d', '2d', '3d'], 'dimension');
    this.format = readFormat(device, descriptor.format);
    this.usage = uint32(descriptor.usage, 'usage');
    this.#viewFormats = sequence(viewFormats, 'viewFormats').map((format) => readFormat(device, format));
    this.initialise('createTexture', () => {
      this.#checkShape();
      this.#checkUsage();
      this.#checkSamples();
      for (const format of this.viewFormats)
        if (!differOnlyInSrgb(format, this.format))
          fail(`a view format may differ from '${this.format}' only in '-srgb', which '${format}' does not`);
      const shape = {
        extent: this.extent,
        layers: this.layerCount,
        levels: this.mipLevelCount,
        samples: this.sampleCount,
      };
      this.#layout = layOutImage(shape, texelFormat(this.format).bytes);
      this.allocate(this.layout.bytes);
    });
  }

  get viewFormats(): readonly Format[] {
    return this.#viewFormats;
  }

  /** Of a valid texture. */
  get layout(): ImageLayout {
    return this.#layout as ImageLayout;
  }

  get layerCount(): number {
    return this.dimension === '2d' ? this.depthOrArrayLayers : 1;
  }

  /** Of one layer of the first level. */
  get extent(): Triple {
    return [this.width, this.height, this.dimension === '3d' ? this.depthOrArrayLayers : 1];
  }

  #checkShape(): void {
    const { device, dimension, format, mipLevelCount } = this;
    for (const [axis, name] of AXES.entries()) {
      const limit = SIZE_LIMITS[dimension][axis];
      if (this[name] === 0) fail(`the ${name} must be at least 1`);
      if (limit) device.checkLimit(limit, this[name], `the ${name}`);
      else if (this[name] > 1) fail(`the ${name} of a '${dimension}' texture must be 1, not ${this[name]}`);
    }
    if (dimension !== '2d' && !isColor(format)) fail(`a texture with the format '${format}' must be '2d'`);
    const most = dimension === '1d' ? 1 : mostLevels(this.extent);
    if (mipLevelCount < 1 || mipLevelCount > most)
      fail(`the mipLevelCount of a '${dimension}' texture of this size is from 1 to ${most}, not ${mipLevelCount}`);
  }

  #checkUsage(): void {
    const { device, usage, format, dimension } = this;
    if (usage === 0) fail("'usage' needs at least one flag of GPUTextureUsage");
    checkKnownFlags(usage, TextureUsage.TRANSIENT_ATTACHMENT, 'GPUTextureUsage');
    if (usage & TextureUsage.STORAGE_BINDING) checkAbility(device, format, 'write-only');
    if (usage & TextureUsage.RENDER_ATTACHMENT) {
      checkAbility(device, format, 'render');
      if (dimension === '1d') fail("a '1d' texture cannot have the usage RENDER_ATTACHMENT");
    }
    if (!(usage & TextureUsage.TRANSIENT_ATTACHMENT)) return;
    if (usage !== (TextureUsage.TRANSIENT_ATTACHMENT | TextureUsage.RENDER_ATTACHMENT))
      fail('the usage TRANSIENT_ATTACHMENT must be combined with RENDER_ATTACHMENT and nothing else');
    if (!this.#isSingleImage || this.viewFormats.length > 0)
      fail("a transient texture must be '2d', with one level, one layer and no view formats");
  }

  get #isSingleImage(): boolean {
    return this.dimension === '2d' && this.mipLevelCount === 1 && this.depthOrArrayLayers === 1;
  }

  #checkSamples(): void {
    const { sampleCount, usage } = this;
    if (sampleCount === 1) return;
    if (sampleCount !== 4) fail(`the sampleCount must be 1 or 4, not ${sampleCount}`);
    if (!this.#isSingleImage) fail("a multisampled texture must be '2d', with one level and one layer");
    if (usage & TextureUsage.STORAGE_BINDING || !(usage & TextureUsage.RENDER_ATTACHMENT))
      fail('a multisampled texture needs the usage RENDER_ATTACHMENT, and cannot have STORAGE_BINDING');
    checkAbility(this.device, this.format, 'multisample');
  }

  /** Whether a call of this device can use the texture in this way. */
  checkUse(device: Device, usage: keyof typeof TextureUsage): void {
    this.checkUsableWith(device);
    if (!(this.usage & TextureUsage[usage])) fail(`${this.title} needs GPUTextureUsage.${usage} in its usage`);
  }

  createView(descriptor?: GPUTextureViewDescriptor): GPUTextureView {
    return new GPUTextureView(this, descriptor ?? {});
  }
}
