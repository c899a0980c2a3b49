// The words of WGSL that both its reader and its writer know.
import { ImageFormat } from './generated/enums.js';

export const RESERVED_WORDS = `NULL Self
  abstract active alignas alignof as asm asm_fragment async attribute auto await become cast
  catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
  consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
  export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
  implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
  mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
  operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
  readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
  static static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef
  typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
  writeonly yield`;

// biome-ignore format: a table
export const STORAGE_FORMATS = {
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
} as const;

export type StorageFormat = keyof typeof STORAGE_FORMATS;
