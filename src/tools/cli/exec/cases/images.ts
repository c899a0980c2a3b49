// Images and samplers as `spvkit run` takes them. The part of an image that a view sees becomes an image of its own.
import { shapeOf } from '../../../../job/buffers/images/seen.js';
import { imageInHeap } from '../../../../job/images/declared.js';
import type { ImageType, ImageView } from '../../../../job/images/images.js';
import { readSampler, type Sampler } from '../../../../job/images/samplers.js';

export function texelsOfView(view: ImageView, bytes: Uint8Array): Uint8Array {
  const { layout, baseLevel, levelCount, baseLayer, layerCount } = view;
  const parts = layout.levels
    .slice(baseLevel, baseLevel + levelCount)
    .map(({ offset, layerPitch }) =>
      bytes.subarray(offset + baseLayer * layerPitch).subarray(0, layerCount * layerPitch),
    );
  return Buffer.concat(parts);
}

/** An image in a heap has no `type`. */
export function imageSettings(view: ImageView, type: ImageType | undefined): string[] {
  const { format, imageFormat, levelCount, swizzle, extent } = view;
  const [aspect] = format.aspects;
  return [
    aspect === 'color' ? format.name : imageFormat.name,
    shapeOf({ view, type: type ?? imageInHeap(format, extent[2] > 1 ? 3 : 2) }).join('x'),
    ...(levelCount > 1 ? [`levels=${levelCount}`] : []),
    ...(aspect === 'stencil' ? ['aspect=stencil'] : []),
    ...(swizzle === 'rgba' ? [] : [`swizzle=${swizzle}`]),
  ];
}

function settingsOf({ addressModes: [addressModeU, addressModeV, addressModeW], ...rest }: Sampler): string[] {
  return Object.entries({ ...rest, addressModeU, addressModeV, addressModeW }).map((pair) => pair.join('='));
}

/** One is kept even if it is the default, so that there is something to give. */
export function samplerSettings(sampler: Sampler): string[] {
  const defaults = settingsOf(readSampler());
  return settingsOf(sampler).filter((setting) => setting.startsWith('magFilter') || !defaults.includes(setting));
}
