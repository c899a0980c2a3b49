// The namespaces of flags.
import { fail } from './errors.js';

export const BufferUsage = {
  MAP_READ: 0x1,
  MAP_WRITE: 0x2,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const satisfies GPUBufferUsage;

export const TextureUsage = {
  COPY_SRC: 0x1,
  COPY_DST: 0x2,
  TEXTURE_BINDING: 0x4,
  STORAGE_BINDING: 0x8,
  RENDER_ATTACHMENT: 0x10,
  TRANSIENT_ATTACHMENT: 0x20,
} as const satisfies GPUTextureUsage;

export const MapMode = { READ: 0x1, WRITE: 0x2 } as const satisfies GPUMapMode;

export const ShaderStage = { VERTEX: 0x1, FRAGMENT: 0x2, COMPUTE: 0x4 } as const satisfies GPUShaderStage;

export const ColorWrite = { RED: 0x1, GREEN: 0x2, BLUE: 0x4, ALPHA: 0x8, ALL: 0xf } as const satisfies GPUColorWrite;

/** `highest` is the last flag of the namespace. */
export function checkKnownFlags(flags: number, highest: number, namespace: string): void {
  if (flags >= 2 * highest) fail(`0x${flags.toString(16)} has bits that are no flags of ${namespace}`);
}
