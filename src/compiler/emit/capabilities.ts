// The capabilities that follow from types, which the grammar does not list.

import { Capability, FPEncoding, StorageClass } from '../../spirv/generated/enums.js';
import {
  BF16,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F64,
  I64,
  MXINT8,
  Trait,
  type Type,
  U64,
  UE8M0,
} from '../semantics/types.js';
import type { Emitter } from './emitter.js';

interface ScalarRule {
  readonly capability: Capability;
  readonly encoding?: FPEncoding;
  /** What it takes to be the component of a cooperative matrix. */
  readonly inMatrix?: Capability;
}

export function scalarRule(scalar: Type): ScalarRule | null {
  // biome-ignore format: a table
  switch (scalar) {
    case I64: case U64: return { capability: Capability.Int64 };
    case F64: return { capability: Capability.Float64 };
    case BF16:
      return { capability: Capability.BFloat16TypeKHR, encoding: FPEncoding.BFloat16KHR,
        inMatrix: Capability.BFloat16CooperativeMatrixKHR };
    case E5M2:
      return { capability: Capability.Float8EXT, encoding: FPEncoding.Float8E5M2EXT,
        inMatrix: Capability.Float8CooperativeMatrixEXT };
    case E4M3:
      return { capability: Capability.Float8EXT, encoding: FPEncoding.Float8E4M3EXT,
        inMatrix: Capability.Float8CooperativeMatrixEXT };
    case E3M2: return { capability: Capability.Float6EXT, encoding: FPEncoding.Float6E3M2EXT };
    case E2M3: return { capability: Capability.Float6EXT, encoding: FPEncoding.Float6E2M3EXT };
    case E2M1: return { capability: Capability.Float4EXT, encoding: FPEncoding.Float4E2M1EXT };
    case UE8M0: return { capability: Capability.Float8UnsignedE8M0EXT, encoding: FPEncoding.Float8UnsignedE8M0EXT };
    case MXINT8: return { capability: Capability.MXInt8EXT, encoding: FPEncoding.MXInt8EXT };
    default: return null;
  }
}

/** For 16-bit and for 8-bit types. */
function storageCapabilities({ usesBufferBlocks }: Emitter, storage: StorageClass): [Capability, Capability] {
  if (storage === StorageClass.Uniform)
    return [Capability.UniformAndStorageBuffer16BitAccess, Capability.UniformAndStorageBuffer8BitAccess];
  if (storage === StorageClass.PushConstant) return [Capability.StoragePushConstant16, Capability.StoragePushConstant8];
  if (storage === StorageClass.Workgroup)
    return [
      Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
      Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
    ];
  if (storage === StorageClass.Input || storage === StorageClass.Output)
    return [Capability.StorageInputOutput16, Capability.Int8];
  // The capability for bytes in storage buffers does not reach to the old `BufferBlock` structs.
  return [
    Capability.StorageBuffer16BitAccess,
    usesBufferBlocks ? Capability.UniformAndStorageBuffer8BitAccess : Capability.StorageBuffer8BitAccess,
  ];
}

/** Asks for what it takes to keep `block` in a buffer, and returns the narrow types that this covers. */
export function requireStorage(emitter: Emitter, block: Type, storage: StorageClass): Trait {
  const [for16Bits, for8Bits] = storageCapabilities(emitter, storage);
  if (block.traits & (Trait.Float16 | Trait.Int16)) emitter.require(for16Bits);
  if (block.traits & Trait.Int8) emitter.require(for8Bits);
  return block.traits & Trait.Narrow;
}

export function requireArithmetic(emitter: Emitter, narrow: Trait): void {
  if (narrow & Trait.Float16) emitter.require(Capability.Float16);
  if (narrow & Trait.Int16) emitter.require(Capability.Int16);
  if (narrow & Trait.Int8) emitter.require(Capability.Int8);
}
