// Decorations and execution modes whose operands a front end has chosen.

import { Op } from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import { type Id, Instruction } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import type { Annotation } from '../semantics/program.js';
import { Kind } from '../semantics/tree.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';

/** `opcodes` are those for operands that are literals, ids and strings. */
function instructionFor(
  emitter: Emitter,
  [literal, ids, strings]: readonly Op[],
  target: number[],
  annotation: Annotation,
): Instruction {
  let opcode = literal;
  for (const operand of annotation) {
    if (typeof operand === 'number') {
      target.push(operand);
    } else if (typeof operand === 'string') {
      opcode = strings;
      pushString(target, operand);
    } else if (operand) {
      opcode = ids;
      target.push(
        operand.kind === Kind.Reference ? emitter.variables.pointer(operand.variable) : emitValue(emitter, operand),
      );
    }
  }
  // Before SPIR-V 1.2, only this extension has the instruction.
  if (opcode === Op.DecorateId && emitter.version < Version.V1_2)
    emitter.need({ extensions: ['SPV_GOOGLE_hlsl_functionality1'] });
  return new Instruction(opcode, 0, 0, target);
}

export function annotate(emitter: Emitter, id: Id, decorations: readonly Annotation[]): void {
  const opcodes = [Op.Decorate, Op.DecorateId, Op.DecorateString];
  for (const decoration of decorations) emitter.annotations.push(instructionFor(emitter, opcodes, [id], decoration));
}

export function annotateMember(emitter: Emitter, struct: Id, index: number, decorations: readonly Annotation[]): void {
  const opcodes = [Op.MemberDecorate, Op.MemberDecorateIdEXT, Op.MemberDecorateString];
  for (const decoration of decorations)
    emitter.annotations.push(instructionFor(emitter, opcodes, [struct, index], decoration));
}

export function addMode(emitter: Emitter, entryPoint: Id, mode: Annotation): void {
  emitter.modes.push(instructionFor(emitter, [Op.ExecutionMode, Op.ExecutionModeId], [entryPoint], mode));
}
