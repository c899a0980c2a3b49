// The type of an image, for those who have a module's reflection and not the module.
import { OperandKind } from '../../spirv/generated/enums.js';
import { enumerantName } from '../../spirv/grammar-names.js';
import type { Binding } from '../../spirv/reflect/reflection.js';
import { type TexelFormat, texelFormats } from './formats.js';
import type { ImageType } from './images.js';

export interface DeclaredImage extends ImageType {
  /** Whether the kernel says that it holds depths. */
  readonly isDepth: boolean;
}

/** Reflection has no types for a heap's slots, so one is made to suit the image. */
export const imageInHeap = (format: TexelFormat | undefined, rank = 2): DeclaredImage => ({
  dimension: rank === 1 ? '1d' : rank === 2 ? '2d' : '3d',
  isArrayed: false,
  isMultisampled: false,
  isStorage: true,
  isCombined: true,
  kind: format?.kind ?? 'float',
  isWide: format?.channels[0]?.width === 64,
  format: undefined,
  isDepth: false,
});

/** `sharing` are the variables of one binding. An image and a sampler among them are combined. */
export function declaredImage(sharing: readonly Binding[]): DeclaredImage | undefined {
  const { image, kind = '' } = sharing.find((binding) => binding.image) ?? {};
  if (!image) return undefined;
  const isStorage = kind.startsWith('storage');
  const formats = isStorage && image.format ? [...texelFormats().values()] : [];
  return {
    dimension: image.dimension,
    isArrayed: image.arrayed,
    isMultisampled: image.multisampled,
    isStorage,
    isCombined: sharing.some((binding) => binding.kind.endsWith('sampler')),
    kind: image.component.startsWith('u') ? 'uint' : image.component.startsWith('i') ? 'sint' : 'float',
    isWide: image.component.endsWith('64'),
    format: formats.find(({ spirv }) => enumerantName(OperandKind.ImageFormat, spirv) === image.format),
    isDepth: image.depth,
  };
}
