// Copies to and from textures: their arguments, their rules, and the moving of the bytes.
import { counted } from '../../../base/words.js';
import { aspectOf, texelFormat } from '../../../job/images/formats.js';
import { forEachRun, type TexelCopy, type TexelGrid } from '../../../job/images/runs.js';
import type { Device } from '../core/device.js';
import { checkMultiple, fail } from '../core/errors.js';
import { instance, optional, origin, type Triple, uint32, uint64 } from '../core/idl.js';
import { GPUBuffer } from '../resources/buffer.js';
import { differOnlyInSrgb, type Format, formatOfAspect, isColor, readAspect } from '../resources/formats.js';
import { AXES, GPUTexture } from '../resources/texture.js';
import { rangesOverlap } from '../resources/texture-view.js';

type Direction = 'COPY_SRC' | 'COPY_DST';

/** Where a copy starts in a texture. */
export interface TexturePlace {
  readonly texture: GPUTexture;
  readonly level: number;
  readonly origin: Triple;
  readonly aspect: GPUTextureAspect;
}

/** How texels lie in a buffer or an array. */
export interface LinearLayout {
  readonly offset: number;
  readonly bytesPerRow: number | undefined;
  readonly rowsPerImage: number | undefined;
}

export const readTexturePlace = (info: GPUTexelCopyTextureInfo): TexturePlace => ({
  texture: instance(info.texture, GPUTexture, 'texture'),
  level: uint32(info.mipLevel ?? 0, 'mipLevel'),
  origin: origin(info.origin),
  aspect: readAspect(info.aspect),
});

export const readLinearLayout = (layout: GPUTexelCopyBufferLayout): LinearLayout => ({
  offset: uint64(layout.offset ?? 0, 'offset'),
  bytesPerRow: optional(uint32, layout.bytesPerRow, 'bytesPerRow'),
  rowsPerImage: optional(uint32, layout.rowsPerImage, 'rowsPerImage'),
});

export const readBufferPlace = (info: GPUTexelCopyBufferInfo): LinearLayout & { readonly buffer: GPUBuffer } => ({
  buffer: instance(info.buffer, GPUBuffer, 'buffer'),
  ...readLinearLayout(info),
});

function checkPlace(device: Device, place: TexturePlace, size: Triple, direction: Direction): TexelGrid {
  const { texture, level, origin: start, aspect } = place;
  const { format, mipLevelCount, title } = texture;
  texture.checkUse(device, direction);
  if (level >= mipLevelCount) fail(`${title} has ${counted(mipLevelCount, 'mip level')}, so it has no level ${level}`);
  if (!formatOfAspect(format, aspect)) fail(`the format '${format}' of ${title} lacks the aspect '${aspect}'`);
  const { offset, extent, rowPitch, slicePitch } = texture.layout.levels[level];
  const whole = [extent[0], extent[1], extent[2] * texture.layerCount];
  for (const [axis, name] of AXES.entries())
    if (start[axis] + size[axis] > whole[axis])
      fail(
        `the copy reaches ${start[axis] + size[axis]}, but level ${level} of ${title} has a ${name} of ${whole[axis]}`,
      );
  if ((!isColor(format) || texture.sampleCount > 1) && (size[0] !== whole[0] || size[1] !== whole[1]))
    fail(
      `${title} has depth, stencil or several samples, so a copy must take all its ${whole[0]} x ${whole[1]} texels`,
    );
  const pitches = [rowPitch / extent[0], rowPitch, slicePitch] as const;
  const skipped =
    aspect === 'stencil-only' ? (aspectOf(texelFormat(format), 'stencil').channels[0]?.shift ?? 0) / 8 : 0;
  return { offset: start.reduce((sum, steps, axis) => sum + steps * pitches[axis], offset + skipped), pitches };
}

/** The bits of these have no form that all GPUs share, or must stay from 0 to 1. */
const UNCOPYABLE: Record<Direction, readonly Format[]> = {
  COPY_SRC: ['depth24plus'],
  COPY_DST: ['depth24plus', 'depth32float'],
};

/** The format in which a buffer has the texels. */
function linearFormat({ texture, aspect }: TexturePlace, direction: Direction): Format {
  const format = formatOfAspect(texture.format, aspect) as Format;
  if (texture.sampleCount > 1) fail(`${texture.title} is multisampled, so it can be copied only to another texture`);
  if (texelFormat(format).aspects.length > 1) fail(`${texture.title} has depth and stencil; choose one with 'aspect'`);
  if (UNCOPYABLE[direction].includes(format))
    fail(
      `the '${format}' texels of ${texture.title} cannot be ${direction === 'COPY_SRC' ? 'read' : 'written'} as bytes`,
    );
  return format;
}

/** `length` is that of the data. Gives the end of the bytes that are copied too. */
function checkLinear(layout: LinearLayout, length: number, { size, bytes }: TexelCopy): TexelGrid & { end: number } {
  const [width, height, depth] = size;
  if (layout.bytesPerRow === undefined && (height > 1 || depth > 1)) fail("a copy of several rows needs 'bytesPerRow'");
  if (layout.rowsPerImage === undefined && depth > 1) fail("a copy of several layers or slices needs 'rowsPerImage'");
  const { offset, bytesPerRow = width * bytes, rowsPerImage = height } = layout;
  if (bytesPerRow < width * bytes) fail(`bytesPerRow is ${bytesPerRow}, but a row has ${width * bytes} bytes`);
  if (rowsPerImage < height) fail(`rowsPerImage is ${rowsPerImage}, but the copy has ${height} rows`);
  const lastImage = height > 0 ? bytesPerRow * (height - 1) + width * bytes : 0;
  const end = offset + (depth > 0 ? bytesPerRow * rowsPerImage * (depth - 1) + lastImage : 0);
  if (end > length) fail(`the copy needs ${end} bytes of linear data, with its offset, but there are only ${length}`);
  return { offset, pitches: [bytes, bytesPerRow, bytesPerRow * rowsPerImage], end };
}

/** For a copy between a texture and `length` bytes of linear data. `direction` is the texture's part in it. */
export function checkLinearCopy(
  device: Device,
  place: TexturePlace,
  direction: Direction,
  layout: LinearLayout,
  length: number,
  size: Triple,
): TexelCopy & { texture: TexelGrid; linear: TexelGrid & { end: number } } {
  const texture = checkPlace(device, place, size, direction);
  const copy = { size, bytes: texelFormat(linearFormat(place, direction)).bytes };
  return { ...copy, texture, linear: checkLinear(layout, length, copy) };
}

/** A buffer has stricter rules than the array of `writeTexture`. */
export function checkBufferAlignment({ offset, bytesPerRow = 0 }: LinearLayout, { texture }: TexturePlace): void {
  checkMultiple(bytesPerRow, 256, 'bytesPerRow');
  checkMultiple(offset, isColor(texture.format) ? texelFormat(texture.format).bytes : 4, "the buffer's offset");
}

export function checkTextureCopy(
  device: Device,
  source: TexturePlace,
  destination: TexturePlace,
  size: Triple,
): TexelCopy & { from: TexelGrid; to: TexelGrid } {
  const from = checkPlace(device, source, size, 'COPY_SRC');
  const to = checkPlace(device, destination, size, 'COPY_DST');
  const [a, b] = [source.texture, destination.texture];
  if (a.sampleCount !== b.sampleCount) fail(`${a.title} and ${b.title} must have the same sampleCount`);
  if (!differOnlyInSrgb(a.format, b.format))
    fail(`${a.title} is '${a.format}' and ${b.title} is '${b.format}', but they may differ only in '-srgb'`);
  for (const { texture, aspect } of [source, destination])
    if (formatOfAspect(texture.format, aspect) !== texture.format)
      fail(`a copy between textures takes both depth and stencil, so the aspect of ${texture.title} must be 'all'`);
  const shareLayers = a.dimension !== '2d' || rangesOverlap(source.origin[2], size[2], destination.origin[2], size[2]);
  if (a === b && source.level === destination.level && shareLayers)
    fail(`a copy within ${a.title} must go to another mip level or to other layers`);
  return { size, bytes: from.pitches[0], from, to };
}

export function copyTexels(
  copy: TexelCopy,
  source: Uint8Array,
  from: TexelGrid,
  target: Uint8Array,
  to: TexelGrid,
): void {
  forEachRun(copy, from, to, (start, at, length) => target.set(source.subarray(start, start + length), at));
}
