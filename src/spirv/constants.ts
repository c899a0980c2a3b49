// The values of a module's constants, once its specialisation constants are given.

import { check } from '../base/checks.js';
import { Limit } from '../base/limits.js';
import { type NumberFormat, NumberKind, type Scalar } from '../base/numeric/formats.js';
import { fromNumber, wrap } from '../base/numeric/scalar.js';
import { didYouMean } from '../base/words.js';
import type { Decorations } from './decorations.js';
import { evaluate } from './evaluate.js';
import { Decoration, Op } from './generated/enums.js';
import type { Id, Instruction, Module } from './module.js';
import type { Names } from './names.js';
import type { Type, Types } from './types.js';
import type { WgslNotes } from './wgsl-notes.js';

/** Keyed by `SpecId` or by name. */
export type SpecValues = Readonly<Record<string, number | bigint | boolean>>;

/**
 * A scalar or a list of one stands for a composite with that in every part. Undefined is a value that we cannot know.
 */
type Value = Scalar | undefined | readonly Value[];

const isList = (value: Value): value is readonly Value[] => Array.isArray(value);
const partOf = (value: Value, index: number): Value => (isList(value) ? value[value.length === 1 ? 0 : index] : value);

/** `name` says whose value it is, for an error. */
export function scalarFrom(format: NumberFormat, given: unknown, name: string): Scalar {
  const isNumber = typeof given === 'number' || typeof given === 'bigint';
  check(isNumber || typeof given === 'boolean', `the value of ${name} must be a number or a boolean`);
  const problem = `${name} has type ${format.name}, which cannot hold ${given}`;
  if (format.kind === NumberKind.Float) {
    check(isNumber, problem);
    return fromNumber(format, Number(given));
  }
  check(Number.isInteger(Number(given)), problem);
  const exact = BigInt(given as number | bigint | boolean);
  const value = wrap(format, exact);
  check(BigInt(value) === exact, problem);
  return value;
}

/**
 * The value of each specialisation constant that `spec` sets, by its result id. A derived override of WGSL also sets
 * its flag.
 */
export function chosenValues(
  spec: SpecValues,
  types: Types,
  decorations: Decorations,
  names: Names,
  notes: WgslNotes | undefined,
): Map<Id, Scalar> {
  check(typeof spec === 'object' && spec !== null, "'spec' must be an object");
  const targets = new Map<string, Set<Id>>();
  for (const { kind, target, parameters } of decorations.all) {
    if (kind !== Decoration.SpecId) continue;
    for (const key of [`${parameters[0]}`, names.of(target)])
      targets.set(key, (targets.get(key) ?? new Set()).add(target));
  }
  targets.delete('');
  const chosen = new Map<Id, Scalar>();
  for (const [key, given] of Object.entries(spec)) {
    check(targets.has(key), `the module has no specialisation constant '${key}'${didYouMean(key, targets.keys())}`);
    // Constants that share a number share a value, whichever of them was named.
    const numbers = [...(targets.get(key) ?? [])].map((id) => `${decorations.value(id, Decoration.SpecId)}`);
    for (const id of new Set(numbers.flatMap((number) => [...(targets.get(number) ?? [])]))) {
      const { format } = types.of(id);
      if (format) chosen.set(id, scalarFrom(format, given, `the specialisation constant '${key}'`));
    }
  }
  const idsOf = (specId: number | undefined): Id[] => [...(targets.get(`${specId}`) ?? [])];
  for (const { id, givenId } of notes?.overrides ?? [])
    if (idsOf(id).some((target) => chosen.has(target))) for (const flag of idsOf(givenId)) chosen.set(flag, 1);
  return chosen;
}

/** The value of a scalar constant, or the default of a specialisation constant. */
export function literalValue({ opcode, operands }: Instruction, format: NumberFormat): Scalar {
  if (opcode === Op.ConstantTrue || opcode === Op.SpecConstantTrue) return 1;
  const [low = 0, high = 0] = operands;
  return wrap(format, format.width === 64 ? (BigInt(high) << 32n) | BigInt(low) : low);
}

export class Constants {
  private readonly values = new Map<Id, Value>();

  constructor(
    module: Module,
    private readonly types: Types,
    chosen: ReadonlyMap<Id, Scalar>,
  ) {
    for (const instruction of module.instructions) {
      if (instruction.opcode === Op.Function) break;
      if (instruction.type !== 0)
        this.values.set(instruction.result, chosen.get(instruction.result) ?? this.compute(instruction));
    }
  }

  /** With `index`, that part of a composite. */
  scalar(id: Id, index?: number): Scalar | undefined {
    const value = index === undefined ? this.values.get(id) : partOf(this.values.get(id), index);
    return isList(value) ? undefined : value;
  }

  integer(id: Id, index?: number): number | undefined {
    const value = this.scalar(id, index);
    return value === undefined ? undefined : Number(value);
  }

  private compute(instruction: Instruction): Value {
    const { opcode, operands } = instruction;
    const type = this.types.get(instruction.type);
    switch (opcode) {
      case Op.Constant:
      case Op.SpecConstant:
      case Op.ConstantTrue:
      case Op.SpecConstantTrue:
      case Op.ConstantFalse:
      case Op.SpecConstantFalse:
        return type.format && literalValue(instruction, type.format);
      case Op.ConstantNull:
        return 0;
      case Op.ConstantComposite:
      case Op.SpecConstantComposite:
      case Op.ConstantCompositeReplicateEXT:
      case Op.SpecConstantCompositeReplicateEXT:
        return operands.map((id) => this.values.get(id));
      case Op.SpecConstantOp:
        return this.operate(operands[0], type, operands.slice(1));
      default:
        return undefined;
    }
  }

  private operate(opcode: Op, type: Type, operands: readonly number[]): Value {
    const [a, b, c] = operands.map((id) => this.values.get(id));
    const first = this.types.of(operands[0]);
    switch (opcode) {
      case Op.CompositeExtract:
        return operands.slice(1).reduce(partOf, a);
      case Op.CompositeInsert:
        return inserted(a, b, type, operands.slice(2));
      case Op.VectorShuffle:
        return operands.slice(2).map((i) => (i < first.count ? partOf(a, i) : partOf(b, i - first.count)));
      case Op.Select:
        return isList(a) ? eachPart(type, (i) => partOf(partOf(a, i) ? b : c, i)) : a === undefined ? a : a ? b : c;
    }
    const [to, from] = [type.scalar.format, first.scalar.format];
    const apply = (x: Value, y: Value): Value => {
      if (!to || !from || x === undefined || y === undefined || isList(x) || isList(y)) return undefined;
      return evaluate(opcode, to, from, wrap(from, x), from.kind === NumberKind.Float ? wrap(from, y) : y);
    };
    const second = operands.length > 1 ? b : 0;
    return type.isVector ? eachPart(type, (i) => apply(partOf(a, i), partOf(second, i))) : apply(a, second);
  }
}

function eachPart({ count }: Type, part: (index: number) => Value): Value {
  return count > 0 && count <= Limit.CompositeParts ? Array.from({ length: count }, (_, i) => part(i)) : undefined;
}

function inserted(part: Value, whole: Value, type: Type, [index, ...rest]: readonly number[]): Value {
  if (index === undefined) return part;
  if (type.depth === 0 || type.depth > Limit.ModuleTypeNesting) return undefined;
  return eachPart(type, (i) => (i === index ? inserted(part, partOf(whole, i), type.part(i), rest) : partOf(whole, i)));
}
