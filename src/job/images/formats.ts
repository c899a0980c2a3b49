// The formats of texels. The engine generates its code from these rows, and the hosts convert with them.
import { ImageFormat } from '../../spirv/generated/enums.js';

/** How a channel's bits stand for a number. `ufloat` has no sign, and `shared` has its exponent in the top five bits. */
export type Coding = 'unorm' | 'snorm' | 'srgb' | 'uint' | 'sint' | 'float' | 'ufloat' | 'shared';

/** What a shader's image type must hold to be given the format. */
export type TexelKind = 'float' | 'uint' | 'sint';

export type Aspect = 'color' | 'depth' | 'stencil';

export interface Channel {
  /** Its lowest bit in the texel, which is little-endian. */
  readonly shift: number;
  readonly width: number;
  readonly coding: Coding;
}

export interface TexelFormat {
  readonly name: string;
  /** Without `VK_FORMAT_`. Others after the first have the same bytes. */
  readonly vulkan: readonly string[];
  /** What a storage image declares to have it, or `Unknown`. */
  readonly spirv: ImageFormat;
  readonly bytes: number;
  /** Red, green, blue and alpha. Depth or stencil is red, and a format with both has its depth here. */
  readonly channels: readonly (Channel | undefined)[];
  readonly kind: TexelKind;
  readonly aspects: readonly Aspect[];
  /** Of a format with both depth and stencil: the same texels, with the stencil as red. */
  readonly stencil?: TexelFormat;
}

/** The layout lists channels from the lowest bit up. `d` is depth, `s` is stencil, and `x` is neither. */
type Row = readonly [layout: string, coding: Coding, vulkan: string, spirv?: ImageFormat];

// biome-ignore format: a table
const ROWS = {
  r8unorm: ['r8', 'unorm', 'R8_UNORM', ImageFormat.R8],
  r8snorm: ['r8', 'snorm', 'R8_SNORM', ImageFormat.R8Snorm],
  r8uint: ['r8', 'uint', 'R8_UINT', ImageFormat.R8ui],
  r8sint: ['r8', 'sint', 'R8_SINT', ImageFormat.R8i],
  a8unorm: ['a8', 'unorm', 'A8_UNORM'],
  rg8unorm: ['r8 g8', 'unorm', 'R8G8_UNORM', ImageFormat.Rg8],
  rg8snorm: ['r8 g8', 'snorm', 'R8G8_SNORM', ImageFormat.Rg8Snorm],
  rg8uint: ['r8 g8', 'uint', 'R8G8_UINT', ImageFormat.Rg8ui],
  rg8sint: ['r8 g8', 'sint', 'R8G8_SINT', ImageFormat.Rg8i],
  rgba8unorm: ['r8 g8 b8 a8', 'unorm', 'R8G8B8A8_UNORM A8B8G8R8_UNORM_PACK32', ImageFormat.Rgba8],
  'rgba8unorm-srgb': ['r8 g8 b8 a8', 'srgb', 'R8G8B8A8_SRGB A8B8G8R8_SRGB_PACK32'],
  rgba8snorm: ['r8 g8 b8 a8', 'snorm', 'R8G8B8A8_SNORM A8B8G8R8_SNORM_PACK32', ImageFormat.Rgba8Snorm],
  rgba8uint: ['r8 g8 b8 a8', 'uint', 'R8G8B8A8_UINT A8B8G8R8_UINT_PACK32', ImageFormat.Rgba8ui],
  rgba8sint: ['r8 g8 b8 a8', 'sint', 'R8G8B8A8_SINT A8B8G8R8_SINT_PACK32', ImageFormat.Rgba8i],
  bgra8unorm: ['b8 g8 r8 a8', 'unorm', 'B8G8R8A8_UNORM'],
  'bgra8unorm-srgb': ['b8 g8 r8 a8', 'srgb', 'B8G8R8A8_SRGB'],
  r16unorm: ['r16', 'unorm', 'R16_UNORM', ImageFormat.R16],
  r16snorm: ['r16', 'snorm', 'R16_SNORM', ImageFormat.R16Snorm],
  r16uint: ['r16', 'uint', 'R16_UINT', ImageFormat.R16ui],
  r16sint: ['r16', 'sint', 'R16_SINT', ImageFormat.R16i],
  r16float: ['r16', 'float', 'R16_SFLOAT', ImageFormat.R16f],
  rg16unorm: ['r16 g16', 'unorm', 'R16G16_UNORM', ImageFormat.Rg16],
  rg16snorm: ['r16 g16', 'snorm', 'R16G16_SNORM', ImageFormat.Rg16Snorm],
  rg16uint: ['r16 g16', 'uint', 'R16G16_UINT', ImageFormat.Rg16ui],
  rg16sint: ['r16 g16', 'sint', 'R16G16_SINT', ImageFormat.Rg16i],
  rg16float: ['r16 g16', 'float', 'R16G16_SFLOAT', ImageFormat.Rg16f],
  rgba16unorm: ['r16 g16 b16 a16', 'unorm', 'R16G16B16A16_UNORM', ImageFormat.Rgba16],
  rgba16snorm: ['r16 g16 b16 a16', 'snorm', 'R16G16B16A16_SNORM', ImageFormat.Rgba16Snorm],
  rgba16uint: ['r16 g16 b16 a16', 'uint', 'R16G16B16A16_UINT', ImageFormat.Rgba16ui],
  rgba16sint: ['r16 g16 b16 a16', 'sint', 'R16G16B16A16_SINT', ImageFormat.Rgba16i],
  rgba16float: ['r16 g16 b16 a16', 'float', 'R16G16B16A16_SFLOAT', ImageFormat.Rgba16f],
  r32uint: ['r32', 'uint', 'R32_UINT', ImageFormat.R32ui],
  r32sint: ['r32', 'sint', 'R32_SINT', ImageFormat.R32i],
  r32float: ['r32', 'float', 'R32_SFLOAT', ImageFormat.R32f],
  rg32uint: ['r32 g32', 'uint', 'R32G32_UINT', ImageFormat.Rg32ui],
  rg32sint: ['r32 g32', 'sint', 'R32G32_SINT', ImageFormat.Rg32i],
  rg32float: ['r32 g32', 'float', 'R32G32_SFLOAT', ImageFormat.Rg32f],
  rgb32uint: ['r32 g32 b32', 'uint', 'R32G32B32_UINT'],
  rgb32sint: ['r32 g32 b32', 'sint', 'R32G32B32_SINT'],
  rgb32float: ['r32 g32 b32', 'float', 'R32G32B32_SFLOAT'],
  rgba32uint: ['r32 g32 b32 a32', 'uint', 'R32G32B32A32_UINT', ImageFormat.Rgba32ui],
  rgba32sint: ['r32 g32 b32 a32', 'sint', 'R32G32B32A32_SINT', ImageFormat.Rgba32i],
  rgba32float: ['r32 g32 b32 a32', 'float', 'R32G32B32A32_SFLOAT', ImageFormat.Rgba32f],
  r64uint: ['r64', 'uint', 'R64_UINT', ImageFormat.R64ui],
  r64sint: ['r64', 'sint', 'R64_SINT', ImageFormat.R64i],
  rgb10a2unorm: ['r10 g10 b10 a2', 'unorm', 'A2B10G10R10_UNORM_PACK32', ImageFormat.Rgb10A2],
  rgb10a2uint: ['r10 g10 b10 a2', 'uint', 'A2B10G10R10_UINT_PACK32', ImageFormat.Rgb10a2ui],
  bgr10a2unorm: ['b10 g10 r10 a2', 'unorm', 'A2R10G10B10_UNORM_PACK32'],
  rg11b10ufloat: ['r11 g11 b10', 'ufloat', 'B10G11R11_UFLOAT_PACK32', ImageFormat.R11fG11fB10f],
  rgb9e5ufloat: ['r9 g9 b9 x5', 'shared', 'E5B9G9R9_UFLOAT_PACK32'],
  b5g6r5unorm: ['b5 g6 r5', 'unorm', 'R5G6B5_UNORM_PACK16'],
  r5g6b5unorm: ['r5 g6 b5', 'unorm', 'B5G6R5_UNORM_PACK16'],
  bgr5a1unorm: ['b5 g5 r5 a1', 'unorm', 'A1R5G5B5_UNORM_PACK16'],
  rgb5a1unorm: ['r5 g5 b5 a1', 'unorm', 'A1B5G5R5_UNORM_PACK16'],
  argb4unorm: ['a4 r4 g4 b4', 'unorm', 'B4G4R4A4_UNORM_PACK16'],
  abgr4unorm: ['a4 b4 g4 r4', 'unorm', 'R4G4B4A4_UNORM_PACK16'],
  bgra4unorm: ['b4 g4 r4 a4', 'unorm', 'A4R4G4B4_UNORM_PACK16'],
  rgba4unorm: ['r4 g4 b4 a4', 'unorm', 'A4B4G4R4_UNORM_PACK16'],
  stencil8: ['s8', 'uint', 'S8_UINT'],
  depth16unorm: ['d16', 'unorm', 'D16_UNORM'],
  depth24plus: ['d24 x8', 'unorm', 'X8_D24_UNORM_PACK32'],
  'depth24plus-stencil8': ['d24 s8', 'unorm', 'D24_UNORM_S8_UINT'],
  depth32float: ['d32', 'float', 'D32_SFLOAT'],
  'depth32float-stencil8': ['d32 s8 x24', 'float', 'D32_SFLOAT_S8_UINT'],
} satisfies Record<string, Row>;

/** WebGPU's names, and for the formats that it lacks, names made in the same way. */
export type FormatName = keyof typeof ROWS;

function formatFrom(name: string, [layout, coding, vulkan, spirv = ImageFormat.Unknown]: Row): TexelFormat {
  const fields: Record<string, Channel | undefined> = {};
  let shift = 0;
  for (const field of layout.split(' ')) {
    const [letter, width] = [field[0], Number(field.slice(1))];
    const own = letter === 's' ? 'uint' : letter === 'a' && coding === 'srgb' ? 'unorm' : coding;
    fields[letter] = { shift, width, coding: own };
    shift += width;
  }
  const { r, g, b, a, d, s } = fields;
  const common = { name, vulkan: vulkan.split(' '), spirv, bytes: shift / 8 };
  const alone = (channel: Channel): TexelFormat['channels'] => [channel, undefined, undefined, undefined];
  const stencil: TexelFormat | undefined = s && { ...common, channels: alone(s), kind: 'uint', aspects: ['stencil'] };
  if (d)
    return { ...common, channels: alone(d), kind: 'float', aspects: s ? ['depth', 'stencil'] : ['depth'], stencil };
  const kind = coding === 'uint' || coding === 'sint' ? coding : 'float';
  return stencil ?? { ...common, channels: [r, g, b, a], kind, aspects: ['color'] };
}

let byName: Map<string, TexelFormat> | undefined;

export function texelFormats(): ReadonlyMap<string, TexelFormat> {
  byName ??= new Map(Object.entries<Row>(ROWS).map(([name, row]) => [name, formatFrom(name, row)]));
  return byName;
}

export const texelFormat = (name: FormatName): TexelFormat => texelFormats().get(name) as TexelFormat;

/** The format that a storage image declares, if it declares one. */
export const declaredFormat = (spirv: ImageFormat): TexelFormat | undefined =>
  spirv === ImageFormat.Unknown ? undefined : [...texelFormats().values()].find((format) => format.spirv === spirv);

/** The format as a view of one aspect sees it. */
export const aspectOf = (format: TexelFormat, aspect: Aspect | undefined): TexelFormat =>
  (aspect === 'stencil' && format.stencil) || format;
