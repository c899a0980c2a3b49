// The opaque types, and what each asks of a device.

import { Capability, Dim, Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import { defaultOf } from '../semantics/constants.js';
import { type ImageShape, isAttachment, isImage, shapeOf, storedChannel } from '../semantics/handles.js';
import { innermost, type Type, TypeKind } from '../semantics/types.js';
import type { Emitter } from './emitter.js';

function requireShape(emitter: Emitter, shape: ImageShape): void {
  const { channel, dim, isArrayed, isMultisampled, isStorage } = shape;
  if (dim === Dim._1D) emitter.require(isStorage ? Capability.Image1D : Capability.Sampled1D);
  if (dim === Dim.Rect) emitter.require(isStorage ? Capability.ImageRect : Capability.SampledRect);
  if (dim === Dim.Buffer) emitter.require(isStorage ? Capability.ImageBuffer : Capability.SampledBuffer);
  if (dim === Dim.Cube && isArrayed)
    emitter.require(isStorage ? Capability.ImageCubeArray : Capability.SampledCubeArray);
  if (isMultisampled && isStorage && !isAttachment(shape)) {
    emitter.require(Capability.StorageImageMultisample);
    if (isArrayed) emitter.require(Capability.ImageMSArray);
  }
  if (channel.format.width === 64) emitter.require(Capability.Int64ImageEXT);
}

export function handleType(emitter: Emitter, type: Type): Id {
  const { types } = emitter;
  switch (type.kind) {
    case TypeKind.Image: {
      const shape = shapeOf(type);
      const { channel, dim, isDepth, isArrayed, isMultisampled, isStorage, format } = shape;
      requireShape(emitter, shape);
      const operands = [dim, +isDepth, +isArrayed, +isMultisampled, isStorage ? 2 : 1, format];
      return types.other(Op.TypeImage, [types.id(storedChannel(channel)), ...operands]);
    }
    case TypeKind.SampledImage:
      // From SPIR-V 1.6, a buffer cannot have a sampler even in name.
      if (emitter.version >= Version.V1_6 && shapeOf(type).dim === Dim.Buffer) return types.id(type.element);
      return types.other(Op.TypeSampledImage, [types.id(type.element)]);
    case TypeKind.AccelerationStructure:
      return types.other(Op.TypeAccelerationStructureKHR, []);
    case TypeKind.RayQuery:
      return types.other(Op.TypeRayQueryKHR, []);
    case TypeKind.HitObject:
      return types.other(defaultOf(type.parameters[0]).bits ? Op.TypeHitObjectNV : Op.TypeHitObjectEXT, []);
    default:
      return types.other(Op.TypeSampler, []);
  }
}

/** What it takes to index an array of `handles` differently in each invocation, if anything. */
export function nonUniformHandleIndexing(handles: Type): Capability | null {
  const type = innermost(handles);
  if (type.kind === TypeKind.Tensor) return Capability.StorageTensorArrayNonUniformIndexingARM;
  if (!isImage(type)) return null;
  const { dim, isStorage } = shapeOf(type);
  if (dim === Dim.SubpassData) return Capability.InputAttachmentArrayNonUniformIndexing;
  if (dim === Dim.Buffer)
    return isStorage
      ? Capability.StorageTexelBufferArrayNonUniformIndexing
      : Capability.UniformTexelBufferArrayNonUniformIndexing;
  return isStorage ? Capability.StorageImageArrayNonUniformIndexing : Capability.SampledImageArrayNonUniformIndexing;
}
