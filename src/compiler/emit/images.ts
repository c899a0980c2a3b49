// The parts of image instructions that depend on the memory model or on where the image lies.

import { Capability, Decoration, ImageFormat, ImageOperands, Op, StorageClass } from '../../spirv/generated/enums.js';
import { Version } from '../../spirv/target.js';
import { isAttachment, shapeOf } from '../semantics/handles.js';
import { Packing } from '../semantics/layout.js';
import { isInHeap } from '../semantics/program.js';
import { type Address, type Expression, Kind, type Operation, type TexelOperands } from '../semantics/tree.js';
import { Access } from '../semantics/types.js';
import { coherenceScope } from './coherence.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';
import { emitLvalue, Lvalue, pointerTo } from './lvalues.js';
import { scopeId } from './memory.js';

function memoryMask(emitter: Emitter, opcode: Op, access: Access): ImageOperands {
  let mask = access & Access.Nontemporal && emitter.version >= Version.V1_6 ? ImageOperands.Nontemporal : 0;
  if (!emitter.features.vulkanMemoryModel) return mask;
  if (access & Access.Volatile) mask |= ImageOperands.VolatileTexel;
  if (access & (Access.NonPrivate | Access.AnyCoherent | Access.Volatile)) mask |= ImageOperands.NonPrivateTexel;
  if (!(access & (Access.AnyCoherent | Access.Volatile))) return mask;
  if (opcode === Op.ImageWrite) return mask | ImageOperands.MakeTexelAvailable;
  return opcode === Op.ImageRead || opcode === Op.ImageSparseRead ? mask | ImageOperands.MakeTexelVisible : mask;
}

function requireFormatless(emitter: Emitter, { opcode, operands: [image] }: Operation): void {
  const shape = shapeOf(image.type);
  if (!shape.isStorage || isAttachment(shape) || shape.format !== ImageFormat.Unknown) return;
  emitter.require(
    opcode === Op.ImageWrite ? Capability.StorageImageWriteWithoutFormat : Capability.StorageImageReadWithoutFormat,
  );
}

/** Emits the operands from the mask at `at` to the end, and gives the position of the last. */
export function pushTexelOperands(emitter: Emitter, words: number[], node: Operation, at: number): number {
  const { mask: given, access } = node.operands[at] as TexelOperands;
  const mask = given | memoryMask(emitter, node.opcode, access);
  requireFormatless(emitter, node);
  if (mask !== ImageOperands.None) words.push(mask);
  for (const operand of node.operands.slice(at + 1)) words.push(emitValue(emitter, operand));
  if (mask & (ImageOperands.MakeTexelAvailable | ImageOperands.MakeTexelVisible))
    words.push(scopeId(emitter, coherenceScope(access)));
  return node.operands.length - 1;
}

export const isTexel = (lvalue: Expression): lvalue is Operation =>
  lvalue.kind === Kind.Operation && lvalue.opcode === Op.ImageTexelPointer;

export function texelLvalue(emitter: Emitter, { type, operands: [address, ...position] }: Operation): Lvalue {
  const { types } = emitter;
  const { lvalue } = address as Address;
  const image = emitLvalue(emitter, lvalue);
  const words = [pointerTo(emitter, image), ...position.map((each) => emitValue(emitter, each))];
  const pointer = isInHeap(lvalue)
    ? emitter.value(Op.UntypedImageTexelPointerEXT, types.other(Op.TypeUntypedPointerKHR, [StorageClass.Image]), [
        types.id(image.type),
        ...words,
      ])
    : emitter.value(Op.ImageTexelPointer, types.pointer(StorageClass.Image, types.id(type)), words);
  if (image.isNonUniform) emitter.decorate(pointer, Decoration.NonUniform);
  return new Lvalue(pointer, StorageClass.Image, type, Packing.None, image.access);
}
