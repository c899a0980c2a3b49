// Small changes to an emitted module.
import { Definitions } from '../../../spirv/definitions.js';
import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { pushString, stringEnd } from '../../../spirv/literals.js';
import type { Module } from '../../../spirv/module.js';

export function renameEntryPoint({ instructions }: Module, name: string): void {
  for (const instruction of instructions) {
    const { opcode, operands } = instruction;
    if (opcode === Op.EntryPoint)
      instruction.operands = pushString(operands.slice(0, 2), name).concat(operands.slice(stringEnd(operands, 2)));
  }
}

const IGNORING_NAN: Readonly<Record<number, GlslStd>> = {
  [GlslStd.FMin]: GlslStd.NMin,
  [GlslStd.FMax]: GlslStd.NMax,
  [GlslStd.FClamp]: GlslStd.NClamp,
};

/** Makes `min`, `max` and `clamp` give the other operand when one is NaN. */
export function clampNans(module: Module): void {
  const definitions = Definitions.of(module);
  for (const instruction of module.instructions) {
    const [set, operation, ...values] = instruction.operands;
    if (instruction.opcode === Op.ExtInst && definitions.importedSet(set)?.family === 'GLSL.std.450')
      instruction.operands = [set, IGNORING_NAN[operation] ?? operation, ...values];
  }
}
