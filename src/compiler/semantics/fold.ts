// Constant folding of the typed tree's core instructions. Each result is rounded to its type, but see `unrounded.ts`.
import { foldCore } from '../../spirv/fold/core.js';
import { Op } from '../../spirv/generated/enums.js';
import {
  componentsOf,
  composite,
  flattened,
  fromComponents,
  fromNumbers,
  numbersOf,
  numericType,
  partOf,
} from './constants.js';
import type { Constant } from './tree.js';
import { hasFixedShape, Trait, type Type, TypeKind } from './types.js';
import { foldUnrounded, isUnrounded } from './unrounded.js';

function selected(type: Type, [condition, whenTrue, whenFalse]: readonly Constant[]): Constant {
  if (condition.type.kind === TypeKind.Scalar) return condition.bits ? whenTrue : whenFalse;
  return composite(
    type,
    componentsOf(condition).map((bit, i) => partOf(bit ? whenTrue : whenFalse, i)),
  );
}

/** By GLSL's formula, which is not exact: `mod(1.0, 0.1)` is 0. */
function glslMod(type: Type, operands: readonly Constant[]): Constant {
  const [x, y] = operands.map(numbersOf);
  return fromNumbers(
    type,
    x.map((each, i) => each - y[i] * Math.floor(each / y[i])),
  );
}

/** The value of an instruction on constants, or null where that is left to the device. `words` are its literals. */
export function fold(opcode: Op, type: Type, operands: readonly Constant[], words: readonly number[]): Constant | null {
  const x = operands[0];
  if (opcode === Op.CompositeConstruct) return composite(type, operands);
  if (opcode === Op.CompositeExtract) return partOf(x, words[0]);
  if (opcode === Op.Select && !(x.type.traits & Trait.SpecSized)) return selected(type, operands);
  if (!hasFixedShape(type) || !operands.every((operand) => hasFixedShape(operand.type))) return null;
  if (isFloatArithmetic(opcode) && operands.some(isUnrounded))
    return foldUnrounded(type, operands, (wide, doubles) =>
      opcode === Op.FMod ? glslMod(wide, doubles) : foldNumbers(opcode, wide, doubles, words),
    );
  return foldNumbers(opcode, type, operands, words);
}

/** Arithmetic and comparisons, as opposed to what moves components or reads their bits. */
const isFloatArithmetic = (opcode: Op): boolean =>
  (opcode >= Op.FNegate && opcode <= Op.Dot) ||
  (opcode >= Op.IsNan && opcode <= Op.IsInf) ||
  (opcode >= Op.FOrdEqual && opcode <= Op.FUnordGreaterThanEqual);

function foldNumbers(opcode: Op, type: Type, operands: readonly Constant[], words: readonly number[]): Constant | null {
  if (opcode === Op.VectorShuffle)
    return composite(
      type,
      words.map((index) => partOf(operands[0], index)),
    );
  const components = foldCore(opcode, numericType(type), operands.map(flattened));
  return components && fromComponents(type, components);
}
