// One image of a device, and the copies between it and the packed texels of a job.
import { check } from '../../base/checks.js';
import { type Aspect, type TexelFormat, texelFormats } from '../../job/images/formats.js';
import type { ImageType, ImageView } from '../../job/images/images.js';
import { type ImageShape, type LevelLayout, layOutImage } from '../../job/images/layout.js';
import { requireFormat, vulkanFormat } from './formats.js';
import { Vk } from './generated/api.js';
import type { Memory, Staging } from './memory.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

/** How one descriptor sees the image. */
export interface Use {
  readonly title: string;
  readonly type: ImageType;
  readonly view: ImageView;
}

const ASPECTS: Readonly<Record<Aspect, number>> = {
  color: Vk.IMAGE_ASPECT_COLOR_BIT,
  depth: Vk.IMAGE_ASPECT_DEPTH_BIT,
  stencil: Vk.IMAGE_ASPECT_STENCIL_BIT,
};

/** For each dimension: the type of the image, that of its view, and that of its view as an array. */
const TYPES: Readonly<Record<string, readonly number[]>> = {
  '1d': [Vk.IMAGE_TYPE_1D, Vk.IMAGE_VIEW_TYPE_1D, Vk.IMAGE_VIEW_TYPE_1D_ARRAY],
  '2d': [Vk.IMAGE_TYPE_2D, Vk.IMAGE_VIEW_TYPE_2D, Vk.IMAGE_VIEW_TYPE_2D_ARRAY],
  cube: [Vk.IMAGE_TYPE_2D, Vk.IMAGE_VIEW_TYPE_CUBE, Vk.IMAGE_VIEW_TYPE_CUBE_ARRAY],
  '3d': [Vk.IMAGE_TYPE_3D, Vk.IMAGE_VIEW_TYPE_3D],
};

/** In the order of `VkComponentSwizzle`, which starts with the identity. */
const SWIZZLES = '_01rgba';

export const imageTypeFor = ({ dimension }: ImageType): number => TYPES[dimension][0];

const usageFor = ({ isStorage }: ImageType): number =>
  isStorage ? Vk.IMAGE_USAGE_STORAGE_BIT : Vk.IMAGE_USAGE_SAMPLED_BIT;

/** One aspect of one level, on its way. A copy takes depths and stencils apart, where a job has them in one texel. */
interface Piece {
  readonly aspect: Aspect;
  readonly level: number;
  readonly layout: LevelLayout;
  /** Of each texel, the bytes that it has. */
  readonly start: number;
  readonly width: number;
  /** In the staging buffer. */
  readonly offset: number;
  readonly size: number;
}

/** A copy starts at a multiple of its texel's size, and this is a multiple of them all. */
const PIECE_ALIGNMENT = 48;

function piecesOf(shape: ImageShape, { aspects, bytes, stencil }: TexelFormat): Piece[] {
  let end = 0;
  return layOutImage(shape, bytes).levels.flatMap((layout, level) =>
    aspects.map((aspect) => {
      const start = aspect === 'stencil' ? (stencil?.channels[0]?.shift ?? 0) / 8 : 0;
      const width = { color: bytes, depth: Math.min(bytes, 4), stencil: 1 }[aspect];
      const [offset, size] = [end, (layout.layerPitch / bytes) * shape.layers * width];
      end += PIECE_ALIGNMENT * Math.ceil(size / PIECE_ALIGNMENT);
      return { aspect, level, layout, start, width, offset, size };
    }),
  );
}

const rangeOf = (
  aspectMask: number,
  level: number,
  levels: number,
  layer: number,
  layers: number,
): Record<string, number> => ({
  'subresourceRange.aspectMask': aspectMask,
  'subresourceRange.baseMipLevel': level,
  'subresourceRange.levelCount': levels,
  'subresourceRange.baseArrayLayer': layer,
  'subresourceRange.layerCount': layers,
});

export class DeviceImage {
  /** That of the first use, with all of its aspects. */
  private readonly format: TexelFormat;
  private readonly handle: bigint;
  private readonly pieces: readonly Piece[];
  private readonly staging: Staging;

  constructor(
    private readonly session: Session,
    memory: Memory,
    private readonly texels: Uint8Array,
    private readonly shape: ImageShape,
    uses: readonly Use[],
  ) {
    this.format = texelFormats().get(uses[0].view.format.name) as TexelFormat;
    this.handle = this.create(uses);
    memory.backImage(this.handle);
    this.pieces = piecesOf(shape, this.format);
    const { offset, size } = this.pieces[this.pieces.length - 1];
    this.staging = memory.createStaging(offset + size);
  }

  createView({ type, view }: Use): bigint {
    const swizzle = type.isStorage ? '____' : view.swizzle;
    const components = [...'rgba'].map((channel, i) => [`components.${channel}`, SWIZZLES.indexOf(swizzle[i])]);
    const aspect = ASPECTS[view.format.aspects[0]];
    const info = new Struct('VkImageViewCreateInfo', {
      pNext: new Struct('VkImageViewUsageCreateInfo', { usage: usageFor(type) }),
      image: this.handle,
      viewType: TYPES[type.dimension][type.isArrayed ? 2 : 1],
      format: vulkanFormat(view.format),
      ...Object.fromEntries(components),
      ...rangeOf(aspect, view.isSliced ? 0 : view.baseLevel, view.levelCount, view.baseLayer, view.layerCount),
    });
    return this.session.create('vkCreateImageView', 'vkDestroyImageView', info);
  }

  /** The image stays in the general layout, which suits every use. */
  recordUpload(commands: bigint): void {
    const { session, format, shape, handle, texels } = this;
    for (const { layout, start, width, offset, size } of this.pieces) {
      const [staged, source] = [this.staging.bytes(offset, size), texels.subarray(layout.offset + start)];
      if (width === format.bytes) staged.set(source.subarray(0, size));
      else for (let i = 0; i < size; i++) staged[i] = source[Math.floor(i / width) * format.bytes + (i % width)];
    }
    const aspects = format.aspects.reduce((mask, aspect) => mask | ASPECTS[aspect], 0);
    const barrier = new Struct('VkImageMemoryBarrier', {
      dstAccessMask: Vk.ACCESS_MEMORY_WRITE_BIT,
      newLayout: Vk.IMAGE_LAYOUT_GENERAL,
      image: handle,
      ...rangeOf(aspects, 0, shape.levels, 0, shape.layers),
    });
    const stages = Vk.PIPELINE_STAGE_ALL_COMMANDS_BIT;
    session.vk.call('vkCmdPipelineBarrier', commands, stages, stages, 0, 0, null, 0, null, 1, barrier);
    const [{ buffer }, copies] = [this.staging, this.copies()];
    session.vk.call('vkCmdCopyBufferToImage', commands, buffer, handle, Vk.IMAGE_LAYOUT_GENERAL, copies.length, copies);
  }

  recordDownload(commands: bigint): void {
    const { session, handle } = this;
    const [{ buffer }, copies] = [this.staging, this.copies()];
    session.vk.call('vkCmdCopyImageToBuffer', commands, handle, Vk.IMAGE_LAYOUT_GENERAL, buffer, copies.length, copies);
  }

  /** Once the download has ended. A kernel writes no depths or stencils, so a piece has whole texels. */
  copyOut(): void {
    for (const { layout, offset, size } of this.pieces)
      this.texels.set(this.staging.bytes(offset, size), layout.offset);
  }

  private copies(): Struct[] {
    return this.pieces.map(
      ({ aspect, level, layout: { extent }, offset }) =>
        new Struct('VkBufferImageCopy', {
          bufferOffset: offset,
          'imageSubresource.aspectMask': ASPECTS[aspect],
          'imageSubresource.mipLevel': level,
          'imageSubresource.layerCount': this.shape.layers,
          'imageExtent.width': extent[0],
          'imageExtent.height': extent[1],
          'imageExtent.depth': extent[2],
        }),
    );
  }

  private create(uses: readonly Use[]): bigint {
    const { session, format, shape } = this;
    const { physical } = session;
    let usage = Vk.IMAGE_USAGE_TRANSFER_SRC_BIT | Vk.IMAGE_USAGE_TRANSFER_DST_BIT;
    let flags = 0;
    for (const { title, type, view } of uses) {
      requireFormat(physical, view.format, type.isStorage ? 'a storage image' : 'a sampled image', title);
      check(
        !type.isStorage || view.format.aspects[0] === 'color',
        `${title}: on a Vulkan device, a storage image cannot have a format of depths or stencils`,
      );
      usage |= usageFor(type);
      if (type.dimension === 'cube') flags |= Vk.IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
      if (view.format.name !== format.name)
        flags |= Vk.IMAGE_CREATE_MUTABLE_FORMAT_BIT | Vk.IMAGE_CREATE_EXTENDED_USAGE_BIT;
    }
    const kind = { format: vulkanFormat(format), imageType: imageTypeFor(uses[0].type), usage, flags };
    this.checkShape(uses[0].title, physical.imageLimits(kind));
    const info = new Struct('VkImageCreateInfo', {
      ...kind,
      'extent.width': shape.extent[0],
      'extent.height': shape.extent[1],
      'extent.depth': shape.extent[2],
      mipLevels: shape.levels,
      arrayLayers: shape.layers,
      samples: 1,
    });
    return session.create('vkCreateImage', 'vkDestroyImage', info);
  }

  private checkShape(title: string, limits: Struct | undefined): void {
    const { extent, levels, layers } = this.shape;
    const device = `'${this.session.physical.info.name}'`;
    check(limits !== undefined, `${title}: ${device} has no image of ${this.format.name} with this dimension and use`);
    // biome-ignore format: a table
    const sizes = [
      ['width', extent[0], 'maxExtent.width'], ['height', extent[1], 'maxExtent.height'],
      ['depth', extent[2], 'maxExtent.depth'],
      ['number of levels', levels, 'maxMipLevels'], ['number of layers', layers, 'maxArrayLayers'],
    ] as const;
    for (const [what, size, limit] of sizes)
      check(
        size <= limits.number(limit),
        `the ${what} of ${title} is ${size}, but ${device} allows ${limits.number(limit)}`,
      );
  }
}
