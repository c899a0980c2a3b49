// Works out WGSL's override-expressions with the folding that gives its const-expressions their values.
import { roundFloat } from '../../../base/numeric/float.js';
import { BOOL, F16, F32, I32, type NumberFormat, type Scalar, U32 } from '../../../base/numeric/formats.js';
import { wrap } from '../../../base/numeric/scalar.js';
import { foldCore } from '../../fold/core.js';
import { decoded, encoded, type Numbers, type NumericType } from '../../fold/numbers.js';
import { foldStd450, splitFloats } from '../../fold/std450.js';
import { GlslStd, Op } from '../../generated/enums.js';
import { damagedNotes, type Step } from '../../wgsl-notes.js';

/** An array or a struct is the list of its parts. Null follows from an index out of range. */
export type StepValue = Numbers | StepValue[] | null;

function typeNamed(name: string): NumericType {
  const [scalar, rows = 1, columns] = name.split('x');
  const format = [BOOL, I32, U32, F16, F32].find((each) => each.name === scalar) as NumberFormat;
  return { format, length: Number(columns ?? rows), count: Number(rows) * Number(columns ?? 1) };
}

function partOf(whole: Numbers | StepValue[], index: number): StepValue {
  if (Array.isArray(whole)) return whole[index] ?? null;
  if (index < 0 || index >= whole.length) return null;
  const length = whole.components.length / whole.length;
  return { ...whole, length, components: whole.components.slice(index * length, (index + 1) * length) };
}

function split(instruction: GlslStd, x: Numbers): Numbers[] {
  const formats = [x.format, instruction === GlslStd.FrexpStruct ? I32 : x.format];
  const members = splitFloats(instruction, decoded(x));
  return formats.map((format, i) => ({ format, length: x.length, components: encoded(format, members[i]) }));
}

function componentsOf([opcode, , , literals]: Step, type: NumericType, operands: Numbers[]): Scalar[] | null {
  const [x, y, z] = operands;
  switch (opcode) {
    case Op.Constant:
    case Op.SpecConstant:
      return [wrap(type.format, literals[0])];
    case Op.CompositeConstruct:
      return operands.flatMap(({ components }) => components);
    case Op.VectorShuffle:
      return literals.map((index) => x.components[index]);
    case Op.Select:
      return x.components.map((bit, i) => (bit ? y : z).components[i]);
    case Op.QuantizeToF16:
      return decoded(x).flatMap((number) => encoded(type.format, [roundFloat(F16, number)]));
    case Op.ExtInst:
      return foldStd450(literals[0] === GlslStd.NClamp ? GlslStd.FClamp : literals[0], type, operands);
    default:
      return foldCore(opcode, type, operands);
  }
}

function evaluateStep(step: Step, values: readonly StepValue[]): StepValue {
  const [opcode, typeName, inputs, [literal]] = step;
  const operands = inputs.map((input) => values[input]);
  const [x, y] = operands as Numbers[];
  // The side that is not chosen need have no value.
  if (opcode === Op.Select && x?.length === 1) return operands[x.components[0] ? 1 : 2];
  if (operands.includes(null)) return null;
  if (opcode === Op.CompositeExtract) return partOf(x, literal);
  if (opcode === Op.VectorExtractDynamic) return partOf(x, Number(y.components[0]));
  // Only what makes an array or a struct names no type.
  if (typeName === '') return opcode === Op.ExtInst ? split(literal, x) : operands;
  const type = typeNamed(typeName);
  const components = componentsOf(step, type, operands as Numbers[]);
  return components && { format: type.format, length: type.length, components };
}

export function evaluateSteps(steps: readonly Step[]): StepValue[] {
  const values: StepValue[] = [];
  try {
    for (const step of steps) values.push(evaluateStep(step, values));
  } catch {
    throw damagedNotes();
  }
  return values;
}
