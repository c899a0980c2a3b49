import { Decoration, Op } from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import { layoutOf, Packing, roundUp } from '../semantics/layout.js';
import type { Operation, Text } from '../semantics/tree.js';
import { I8, innermost, Trait, TypeKind } from '../semantics/types.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';

/** The message is a struct in scalar layout: the bytes of the text, and then the values. */
export function emitAbort(emitter: Emitter, { operands: [text, ...values] }: Operation): void {
  const { types } = emitter;
  const words = pushString([], (text as Text).value);
  let offset = words.length * 4;
  const [plainText, storedText] = [0, 1].map((): Id => {
    const id = emitter.global(Op.TypeArray, 0, [types.id(I8), emitter.constants.uint(offset)]);
    emitter.decorate(id, Decoration.UTFEncodedKHR);
    return id;
  });
  emitter.decorate(storedText, Decoration.ArrayStride, 1);
  const plain = emitter.global(Op.TypeStruct, 0, [plainText, ...values.map(({ type }) => types.id(type))]);
  const stored = emitter.global(Op.TypeStruct, 0, [
    storedText,
    ...values.map(({ type }) => types.idIn(type, Packing.Scalar)),
  ]);
  emitter.decorateMember(stored, 0, Decoration.Offset, 0);
  emitter.computesWith |= Trait.Int8;
  values.forEach(({ type }, i) => {
    const { size, alignment } = layoutOf(type, Packing.Scalar);
    offset = roundUp(offset, alignment);
    emitter.decorateMember(stored, i + 1, Decoration.Offset, offset);
    offset += size;
    emitter.computesWith |= type.traits;
    if (innermost(type).kind !== TypeKind.Matrix) return;
    emitter.decorateMember(stored, i + 1, Decoration.ColMajor);
    emitter.decorateMember(stored, i + 1, Decoration.MatrixStride, layoutOf(innermost(type), Packing.Scalar).stride);
  });
  const parts = [
    emitter.global(Op.ConstantDataKHR, plainText, words),
    ...values.map((value) => emitValue(emitter, value)),
  ];
  emitter.terminate(Op.AbortKHR, [stored, emitter.value(Op.CompositeConstruct, plain, parts)]);
}
