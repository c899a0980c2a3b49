// Constant folding of the typed tree's instructions from GLSL.std.450.
import { foldStd450, splitFloats } from '../../spirv/fold/std450.js';
import { GlslStd } from '../../spirv/generated/enums.js';
import { flattened, fromComponents, fromNumbers, numbersOf, numericType } from './constants.js';
import type { Constant } from './tree.js';
import { isFloat, type Type } from './types.js';
import { foldUnrounded, isUnrounded } from './unrounded.js';

/** The two members of the result of `FrexpStruct` or `ModfStruct`. `second` is the type of the latter. */
export function splitFloat(instruction: GlslStd, value: Constant, second: Type): Constant[] {
  const members = splitFloats(instruction, numbersOf(value));
  return [fromNumbers(value.type, members[0]), fromNumbers(second, members[1])];
}

/** glslang leaves these to the device, which sees their operands rounded. */
const ON_ROUNDED_OPERANDS: readonly GlslStd[] = [
  GlslStd.Fma,
  GlslStd.Ldexp,
  GlslStd.Determinant,
  GlslStd.MatrixInverse,
];

/** The value of an extended instruction on constants, or null where that is left to the device. */
export function foldMath(instruction: GlslStd, type: Type, operands: readonly Constant[]): Constant | null {
  const foldTo = (result: Type, values: readonly Constant[]): Constant | null => {
    const components = foldStd450(instruction, numericType(result), values.map(flattened));
    return components && fromComponents(result, components);
  };
  return isFloat(type) && operands.some(isUnrounded) && !ON_ROUNDED_OPERANDS.includes(instruction)
    ? foldUnrounded(type, operands, foldTo)
    : foldTo(type, operands);
}
