// Where an image's texels lie. Its levels follow one another, from the largest. A level holds each layer in turn, a
// layer each slice, a slice each row, a row each texel, and a texel each sample. Nothing is padded.

export type Extent = readonly [width: number, height: number, depth: number];

export interface ImageShape {
  /** Of the first level. */
  readonly extent: Extent;
  readonly layers: number;
  readonly levels: number;
  readonly samples: number;
}

export interface LevelLayout {
  /** From the start of the image, in bytes, as are the pitches. */
  readonly offset: number;
  readonly extent: Extent;
  readonly rowPitch: number;
  readonly slicePitch: number;
  readonly layerPitch: number;
}

export interface ImageLayout {
  readonly levels: readonly LevelLayout[];
  readonly bytes: number;
}

/** How many levels lead down to a single texel. */
export const mostLevels = (extent: Extent): number => 32 - Math.clz32(Math.max(...extent));

export function layOutImage(
  { extent: first, layers, levels: count, samples }: ImageShape,
  texelBytes: number,
): ImageLayout {
  const levels: LevelLayout[] = [];
  let offset = 0;
  for (let level = 0; level < count; level++) {
    const halved = (size: number): number => Math.max(size >>> level, 1);
    const extent: Extent = [halved(first[0]), halved(first[1]), halved(first[2])];
    const rowPitch = extent[0] * samples * texelBytes;
    const slicePitch = rowPitch * extent[1];
    const layerPitch = slicePitch * extent[2];
    levels.push({ offset, extent, rowPitch, slicePitch, layerPitch });
    offset += layerPitch * layers;
  }
  return { levels, bytes: offset };
}
