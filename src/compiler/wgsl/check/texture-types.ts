import { Dim, type ImageFormat } from '../../../spirv/generated/enums.js';
import { STORAGE_FORMATS } from '../../../spirv/wgsl-words.js';
import { defaultOf, uint } from '../../semantics/constants.js';
import type { TypeTable } from '../../semantics/type-table.js';
import { F32, I32, type Type, TypeKind, U32 } from '../../semantics/types.js';
import { MODE_NAMES, type Mode } from './types.js';

const IMAGE_FORMATS: Readonly<Record<string, ImageFormat>> = STORAGE_FORMATS;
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
