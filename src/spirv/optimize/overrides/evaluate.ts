// Works out WGSL's override-expressions with the folding that gives its const-expressions their values.
import { roundFloat } from '../../../base/numeric/float.js';
import { wrap } from '../../../base/numeric/scalar.js';
import { composite, fromNumbers, numbersOf } from '../../../compiler/semantics/constants.js';
import { fold } from '../../../compiler/semantics/fold.js';
import { foldMath, splitFloat } from '../../../compiler/semantics/fold-math.js';
import { Constant } from '../../../compiler/semantics/tree.js';
import {
  BOOL,
  F16,
  F32,
  I32,
  matrixOf,
  reshaped,
  type Type,
  TypeKind,
  U32,
  VOID,
  vectorOf,
} from '../../../compiler/semantics/types.js';
import { GlslStd, Op } from '../../generated/enums.js';
import { damagedNotes, type Step } from '../../wgsl-notes.js';

/** `VOID` stands for any array or struct, since only their parts are ever needed. */
function typeNamed(name: string): Type {
  if (name === '') return VOID;
  const [format, rows, columns] = name.split('x');
  const scalar = [BOOL, I32, U32, F16, F32].find((type) => type.format.name === format) as Type;
  return columns ? matrixOf(scalar, Number(columns), Number(rows)) : vectorOf(scalar, Number(rows ?? 1));
}

function extended(instruction: GlslStd, type: Type, operands: readonly Constant[]): Constant | null {
  if (instruction !== GlslStd.FrexpStruct && instruction !== GlslStd.ModfStruct)
    return foldMath(instruction === GlslStd.NClamp ? GlslStd.FClamp : instruction, type, operands);
  const [x] = operands;
  const second = instruction === GlslStd.FrexpStruct ? reshaped(x.type, I32) : x.type;
  return composite(type, splitFloat(instruction, x, second));
}

function operate(opcode: Op, type: Type, operands: readonly Constant[], literals: readonly number[]): Constant | null {
  const [x, y] = operands;
  switch (opcode) {
    case Op.Constant:
    case Op.SpecConstant:
      return new Constant(type, wrap(type.format, literals[0]), null);
    case Op.CompositeConstruct:
      return composite(type, type.kind === TypeKind.Vector ? operands.flatMap((part) => part.parts ?? part) : operands);
    case Op.VectorExtractDynamic:
      return x.parts?.[Number(y.bits)] ?? null;
    case Op.QuantizeToF16:
      return fromNumbers(
        type,
        numbersOf(x).map((number) => roundFloat(F16.format, number)),
      );
    case Op.ExtInst:
      return extended(literals[0], type, operands);
    default:
      return fold(opcode, type, operands, literals);
  }
}

/** The value of each step. One that follows from an index out of range has none. */
export function evaluateSteps(steps: readonly Step[]): (Constant | null)[] {
  const values: (Constant | null)[] = [];
  try {
    for (const [opcode, type, inputs, literals] of steps) {
      const operands = inputs.map((input) => values[input]);
      const [condition, whenTrue, whenFalse] = operands;
      if (opcode === Op.Select && condition?.type === BOOL) values.push(condition.bits ? whenTrue : whenFalse);
      else
        values.push(
          operands.includes(null) ? null : operate(opcode, typeNamed(type), operands as Constant[], literals),
        );
    }
  } catch {
    throw damagedNotes();
  }
  return values;
}
