import { Dim, ImageFormat } from '../../../spirv/generated/enums.js';
import { defaultOf, uint } from '../../semantics/constants.js';
import type { TypeTable } from '../../semantics/type-table.js';
import { F32, I32, type Type, TypeKind, U32 } from '../../semantics/types.js';
import { MODE_NAMES, type Mode } from './types.js';

// biome-ignore format: a table
const IMAGE_FORMATS: Readonly<Record<string, ImageFormat>> = {
  r8unorm: ImageFormat.R8, r8snorm: ImageFormat.R8Snorm, r8uint: ImageFormat.R8ui, r8sint: ImageFormat.R8i,
  r16unorm: ImageFormat.R16, r16snorm: ImageFormat.R16Snorm, r16uint: ImageFormat.R16ui, r16sint: ImageFormat.R16i,
  r16float: ImageFormat.R16f, r32uint: ImageFormat.R32ui, r32sint: ImageFormat.R32i, r32float: ImageFormat.R32f,
  rg8unorm: ImageFormat.Rg8, rg8snorm: ImageFormat.Rg8Snorm, rg8uint: ImageFormat.Rg8ui, rg8sint: ImageFormat.Rg8i,
  rg16unorm: ImageFormat.Rg16, rg16snorm: ImageFormat.Rg16Snorm, rg16uint: ImageFormat.Rg16ui,
  rg16sint: ImageFormat.Rg16i, rg16float: ImageFormat.Rg16f, rg32uint: ImageFormat.Rg32ui, rg32sint: ImageFormat.Rg32i,
  rg32float: ImageFormat.Rg32f, rgba8unorm: ImageFormat.Rgba8, rgba8snorm: ImageFormat.Rgba8Snorm,
  rgba8uint: ImageFormat.Rgba8ui, rgba8sint: ImageFormat.Rgba8i, rgba16unorm: ImageFormat.Rgba16,
  rgba16snorm: ImageFormat.Rgba16Snorm, rgba16uint: ImageFormat.Rgba16ui, rgba16sint: ImageFormat.Rgba16i,
  rgba16float: ImageFormat.Rgba16f, rgba32uint: ImageFormat.Rgba32ui, rgba32sint: ImageFormat.Rgba32i,
  rgba32float: ImageFormat.Rgba32f,
  // SPIR-V has no name for the order BGRA, so that is left to the image view.
  bgra8unorm: ImageFormat.Unknown,
  rgb10a2unorm: ImageFormat.Rgb10A2, rgb10a2uint: ImageFormat.Rgb10a2ui, rg11b10ufloat: ImageFormat.R11fG11fB10f,
};
export const TEXEL_FORMATS: readonly string[] = Object.keys(IMAGE_FORMATS);

export const enum Flavour {
  Sampled,
  Depth,
  Storage,
  External,
}

export interface Texture {
  readonly flavour: Flavour;
  readonly dim: Dim;
  readonly isArrayed: boolean;
  readonly isMultisampled: boolean;
  /** For a storage texture: an index into `TEXEL_FORMATS`, and its access. */
  readonly format: number;
  readonly mode: Mode | 0;
}

const DIMS = ['1d', '2d', '3d', 'cube'];

export const TEXTURE_NAMES: readonly string[] = [
  '1d',
  '2d',
  '2d_array',
  '3d',
  'cube',
  'cube_array',
  'multisampled_2d',
  'external',
  'depth_2d',
  'depth_2d_array',
  'depth_cube',
  'depth_cube_array',
  'depth_multisampled_2d',
  'storage_1d',
  'storage_2d',
  'storage_2d_array',
  'storage_3d',
].map((name) => `texture_${name}`);

/** What one of `TEXTURE_NAMES` says. */
export function textureNamed(name: string): Texture {
  const words = name.split('_');
  const flavour = Math.max(['', 'depth', 'storage', 'external'].indexOf(words[1]), Flavour.Sampled);
  const dim = flavour === Flavour.External ? Dim._2D : DIMS.findIndex((each) => words.includes(each));
  return {
    flavour,
    dim,
    isArrayed: words.includes('array'),
    isMultisampled: words.includes('multisampled'),
    format: 0,
    mode: 0,
  };
}

export const channelType = (format: string): Type =>
  format.endsWith('uint') ? U32 : format.endsWith('sint') ? I32 : F32;

export function textureType(
  types: TypeTable,
  channel: Type,
  { flavour, dim, isArrayed, isMultisampled, format, mode }: Texture,
): Type {
  const isStorage = flavour === Flavour.Storage;
  const image = [
    dim,
    flavour === Flavour.Depth,
    isArrayed,
    isMultisampled,
    isStorage ? 2 : 1,
    isStorage && IMAGE_FORMATS[TEXEL_FORMATS[format]],
  ];
  return types.parameterised(
    TypeKind.Image,
    channel,
    [...image, flavour, format, mode].map((value) => uint(Number(value))),
  );
}

export function textureOf({ parameters }: Type): Texture {
  const [dim, , arrayed, multisampled, , , flavour, format, mode] = parameters.map((parameter) =>
    Number(defaultOf(parameter).bits),
  );
  return { flavour, dim, isArrayed: arrayed === 1, isMultisampled: multisampled === 1, format, mode };
}

export function textureName(type: Type): string {
  const { flavour, dim, isArrayed, isMultisampled, format, mode } = textureOf(type);
  if (flavour === Flavour.External) return 'texture_external';
  const shape = `${isMultisampled ? 'multisampled_' : ''}${DIMS[dim]}${isArrayed ? '_array' : ''}`;
  if (flavour === Flavour.Storage) return `texture_storage_${shape}<${TEXEL_FORMATS[format]}, ${MODE_NAMES[mode]}>`;
  return flavour === Flavour.Depth ? `texture_depth_${shape}` : `texture_${shape}<${type.element.name}>`;
}
