import { counted } from '../../../base/words.js';
import type { ImageResource } from '../../../job/images/images.js';
import { TextureUsage } from '../core/constants.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { choice, optional, uint32 } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';
import { checkAbility, type Format, formatOfAspect, readAspect, readFormat } from './formats.js';
import type { GPUTexture } from './texture.js';

/** The dimension of the texture that each kind of view needs, and the layers in one of its images. */
const SHAPES: Record<GPUTextureViewDimension, { of: GPUTextureDimension; layers: number; isArray?: boolean }> = {
  '1d': { of: '1d', layers: 1 },
  '2d': { of: '2d', layers: 1 },
  '2d-array': { of: '2d', layers: 1, isArray: true },
  cube: { of: '2d', layers: 6 },
  'cube-array': { of: '2d', layers: 6, isArray: true },
  '3d': { of: '3d', layers: 1 },
};

export const readViewDimension = (value: unknown): GPUTextureViewDimension =>
  choice(value, Object.keys(SHAPES) as GPUTextureViewDimension[], 'dimension');

export const rangesOverlap = (a: number, aCount: number, b: number, bCount: number): boolean =>
  a < b + bCount && b < a + aCount;

export class GPUTextureView extends DeviceObject implements globalThis.GPUTextureView {
  declare readonly __brand: 'GPUTextureView';
  readonly format: Format;
  readonly dimension: GPUTextureViewDimension;
  readonly usage: number;
  readonly aspect: GPUTextureAspect;
  readonly baseLevel: number;
  readonly levelCount: number;
  readonly baseLayer: number;
  readonly layerCount: number;
  readonly swizzle: string;

  constructor(
    readonly texture: GPUTexture,
    descriptor: GPUTextureViewDescriptor,
  ) {
    super(texture.device, 'texture view', descriptor);
    const { format, usage = 0, baseMipLevel = 0, baseArrayLayer = 0, swizzle = 'rgba' } = descriptor;
    const { dimension = texture.layerCount > 1 ? '2d-array' : texture.dimension } = descriptor;
    this.aspect = readAspect(descriptor.aspect);
    this.format =
      format === undefined
        ? (formatOfAspect(texture.format, this.aspect) ?? texture.format)
        : readFormat(this.device, format);
    this.dimension = readViewDimension(dimension);
    this.usage = uint32(usage, 'usage') || texture.usage;
    this.baseLevel = uint32(baseMipLevel, 'baseMipLevel');
    this.levelCount =
      optional(uint32, descriptor.mipLevelCount, 'mipLevelCount') ?? texture.mipLevelCount - this.baseLevel;
    this.baseLayer = uint32(baseArrayLayer, 'baseArrayLayer');
    const { layers, isArray } = SHAPES[this.dimension];
    this.layerCount =
      optional(uint32, descriptor.arrayLayerCount, 'arrayLayerCount') ??
      (isArray ? texture.layerCount - this.baseLayer : layers);
    this.swizzle = `${swizzle}`;
    if (!/^[rgba01]{4}$/.test(this.swizzle))
      throw new TypeError(`'swizzle' must be four of r, g, b, a, 0 and 1, not '${swizzle}'`);
    this.initialise('createView', () => {
      texture.checkUsableWith(this.device);
      this.#checkFormat();
      this.#checkUsage();
      this.#checkShape();
    });
  }

  override get title(): string {
    return this.label ? super.title : `a view of ${this.texture.title}`;
  }

  #checkFormat(): void {
    const { texture, aspect, format } = this;
    const own = formatOfAspect(texture.format, aspect);
    if (!own) fail(`${texture.title} has the format '${texture.format}', which lacks the aspect '${aspect}'`);
    if (format !== own && aspect !== 'all') fail(`the format of the aspect '${aspect}' is '${own}', not '${format}'`);
    if (format !== own && !texture.viewFormats.includes(format))
      fail(`${texture.title} has the format '${own}', and '${format}' is not among its 'viewFormats'`);
    if (this.swizzle !== 'rgba') this.device.checkFeature('texture-component-swizzle', 'a swizzle');
  }

  #checkUsage(): void {
    const { device, texture, usage, format } = this;
    if (usage & ~texture.usage) fail(`the usage has flags that ${texture.title} lacks`);
    if (texture.usage & TextureUsage.TRANSIENT_ATTACHMENT && usage !== texture.usage)
      fail('a view of a transient texture must have the same usage');
    if (usage & TextureUsage.RENDER_ATTACHMENT) checkAbility(device, format, 'render');
    if (usage & TextureUsage.STORAGE_BINDING) checkAbility(device, format, 'write-only');
  }

  #checkRange(noun: string, base: number, count: number, all: number): void {
    if (count < 1 || base + count > all)
      fail(`${this.texture.title} has ${counted(all, noun)}, so a view cannot have ${count} from number ${base}`);
  }

  #checkShape(): void {
    const { texture, dimension, layerCount } = this;
    const { of, layers, isArray } = SHAPES[dimension];
    if (texture.dimension !== of)
      fail(`a '${dimension}' view needs a '${of}' texture, but ${texture.title} is '${texture.dimension}'`);
    if (texture.sampleCount > 1 && dimension !== '2d') fail("a view of a multisampled texture must be '2d'");
    this.#checkRange('mip level', this.baseLevel, this.levelCount, texture.mipLevelCount);
    this.#checkRange('layer', this.baseLayer, layerCount, texture.layerCount);
    if (isArray ? layerCount % layers !== 0 : layerCount !== layers)
      fail(
        `a '${dimension}' view has ${isArray ? 'a multiple of ' : ''}${counted(layers, 'layer')}, not ${layerCount}`,
      );
    if (layers === 6 && texture.width !== texture.height)
      fail(`a cube's faces must be square, but ${texture.title} is ${texture.width} x ${texture.height}`);
  }

  checkUse(device: Device, usage: keyof typeof TextureUsage): void {
    this.checkUsableWith(device);
    if (!(this.usage & TextureUsage[usage])) fail(`${this.title} needs GPUTextureUsage.${usage} in its usage`);
  }

  /** Whether the two have a subresource in common. */
  overlaps(other: GPUTextureView): boolean {
    return (
      this.texture === other.texture &&
      (this.aspect === other.aspect || this.aspect === 'all' || other.aspect === 'all') &&
      rangesOverlap(this.baseLevel, this.levelCount, other.baseLevel, other.levelCount) &&
      rangesOverlap(this.baseLayer, this.layerCount, other.baseLayer, other.layerCount)
    );
  }

  /** As the engine takes it. */
  get image(): ImageResource {
    const { texture, baseLevel, levelCount, baseLayer, layerCount, swizzle } = this;
    // The engine sees one aspect through the format of the whole texel.
    const format = this.aspect === 'all' ? this.format : undefined;
    const aspect = this.aspect === 'stencil-only' ? 'stencil' : undefined;
    return {
      data: texture.block.buffer,
      format: texture.format,
      size: texture.extent,
      layers: texture.layerCount,
      levels: texture.mipLevelCount,
      samples: texture.sampleCount,
      view: { baseLevel, levelCount, baseLayer, layerCount, format, aspect, swizzle },
    };
  }
}
