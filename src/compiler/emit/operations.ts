import { Decoration, MemorySemantics, Op, Scope } from '../../spirv/generated/enums.js';
import { instructionEntry } from '../../spirv/grammar.js';
import type { Id } from '../../spirv/module.js';
import { Kind, type Operation } from '../semantics/tree.js';
import { Access, Trait, VOID } from '../semantics/types.js';
import { emitAbort } from './abort.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';
import { markProcessed } from './image-processing.js';
import { isTexel, pushTexelOperands, texelLvalue } from './images.js';
import { emitLvalue, type Lvalue, pointerTo } from './lvalues.js';
import { pushMemoryOperands, scopeId } from './memory.js';

const isResizing = (opcode: Op): boolean => opcode === Op.FConvert || opcode === Op.SConvert || opcode === Op.UConvert;

function semanticsId(emitter: Emitter, semantics: MemorySemantics, lvalue: Lvalue | null): Id {
  const isVolatile = emitter.features.vulkanMemoryModel && lvalue && lvalue.access & Access.Volatile;
  return emitter.constants.uint(isVolatile ? semantics | MemorySemantics.Volatile : semantics);
}

export function emitOperation(emitter: Emitter, node: Operation): Id {
  if (node.opcode === Op.AbortKHR) {
    emitAbort(emitter, node);
    return 0;
  }
  const { type, operands } = node;
  let words: number[] = [];
  let traits = type.traits;
  let lvalue: Lvalue | null = null;
  let isNonUniform = node.decoration === Decoration.NonUniform;
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    switch (operand.kind) {
      case Kind.Word:
        words.push(operand.value);
        break;
      case Kind.Address:
        lvalue = isTexel(operand.lvalue) ? texelLvalue(emitter, operand.lvalue) : emitLvalue(emitter, operand.lvalue);
        words.push(pointerTo(emitter, lvalue));
        break;
      case Kind.MemoryOperands:
        if (lvalue) pushMemoryOperands(emitter, words, lvalue, operand.isWrite);
        break;
      case Kind.TexelOperands:
        i = pushTexelOperands(emitter, words, node, i);
        break;
      case Kind.MemoryScope:
        words.push(
          scopeId(emitter, operand.scope ?? (emitter.features.vulkanMemoryModel ? Scope.QueueFamily : Scope.Device)),
        );
        break;
      case Kind.Semantics:
        words.push(semanticsId(emitter, operand.semantics, lvalue));
        break;
      default: {
        const id = emitValue(emitter, operand);
        words.push(id);
        traits |= operand.type.traits;
        if (emitter.nonUniform.size > 0 && emitter.nonUniform.has(id)) isNonUniform = true;
      }
    }
  }
  let { opcode } = node;
  if (traits & Trait.Narrow && !isResizing(opcode)) emitter.computesWith |= traits;
  if (traits & Trait.Opaque) {
    const addsOrDropsSampler = opcode === Op.Image || opcode === Op.SampledImage;
    if (addsOrDropsSampler && emitter.types.id(type) === emitter.types.id(operands[0].type)) return words[0];
    markProcessed(emitter, opcode, words);
  }
  if (node.needs) emitter.need(node.needs);
  if (type === VOID && !instructionEntry(opcode)?.hasResult) {
    emitter.effect(opcode, words);
    return 0;
  }
  if (
    opcode === Op.CompositeConstruct &&
    emitter.constants.replicates(type, words) &&
    operands[0].type === type.part(0)
  ) {
    opcode = Op.CompositeConstructReplicateEXT;
    words = [words[0]];
  }
  const id = emitter.value(opcode, emitter.types.id(type), words);
  if (node.decoration !== null) emitter.decorate(id, node.decoration);
  if (node.name !== null) emitter.name(id, node.name);
  if (isNonUniform) emitter.nonUniform.add(id);
  if (isNonUniform && node.decoration !== Decoration.NonUniform) emitter.decorate(id, Decoration.NonUniform);
  return id;
}
