// WGSL's pipeline-creation errors, which arise once the overrides have their values.
import { SpvkitError } from '../../../base/error.js';
import { BOOL, NumberKind, type Scalar } from '../../../base/numeric/formats.js';
import { chosenValues, type SpecValues } from '../../constants.js';
import { Decorations } from '../../decorations.js';
import { Definitions } from '../../definitions.js';
import { decoded, type Numbers } from '../../fold/numbers.js';
import { Decoration, Op } from '../../generated/enums.js';
import type { Module } from '../../module.js';
import { Names } from '../../names.js';
import { Types } from '../../types.js';
import { readWgslNotes, type Step, type WgslNotes } from '../../wgsl-notes.js';
import { evaluateSteps, type StepValue } from './evaluate.js';

/** By `SpecId`. */
function givenValues(module: Module, spec: SpecValues, notes: WgslNotes): Map<number | undefined, Scalar> {
  const decorations = new Decorations(module);
  const types = new Types(module, Definitions.of(module));
  const chosen = chosenValues(spec, types, decorations, new Names(module), notes);
  return new Map([...chosen].map(([id, value]) => [decorations.value(id, Decoration.SpecId), value]));
}

const stepsWith = ({ steps }: WgslNotes, given: ReadonlyMap<unknown, Scalar>): Step[] =>
  steps.map((step): Step => {
    const [opcode, type, , [, id]] = step;
    return opcode === Op.SpecConstant && given.has(id) ? [Op.Constant, type, [], [Number(given.get(id))]] : step;
  });

/** Adds the values of the constants that stand for sizes. One that has no value is left to `checkOverrides`. */
export function withComputedSizes(module: Module, spec: SpecValues): SpecValues {
  const notes = readWgslNotes(module);
  if (!notes?.overrides.some(({ step }) => step !== undefined)) return spec;
  const values = evaluateSteps(stepsWith(notes, givenValues(module, spec, notes)));
  const sizes = notes.overrides.flatMap(({ id, step }) => {
    const value = step === undefined ? null : (values[step] as Numbers | null);
    return value ? [[id, decoded(value)[0]]] : [];
  });
  return { ...spec, ...Object.fromEntries(sizes) };
}

function shown(value: Numbers): boolean | number {
  const [number] = decoded(value);
  if (value.format === BOOL) return number !== 0;
  return Number(number.toPrecision(value.format.kind === NumberKind.Float ? 7 : 10));
}

/** Says which values of overrides led to a step, as in `n = 0`. */
function causesOf(
  last: number,
  notes: WgslNotes,
  values: readonly StepValue[],
  given: ReadonlyMap<unknown, Scalar>,
): string[] {
  const reached = new Set([last]);
  const leaves = new Map<number, Numbers>();
  for (const step of reached) {
    const [opcode, , operands, literals] = notes.steps[step];
    for (const operand of operands) reached.add(operand);
    if (opcode === Op.SpecConstant) leaves.set(literals[1], values[step] as Numbers);
  }
  return notes.overrides.flatMap(({ id, name, givenId }) => {
    const value = leaves.get(id);
    if (!value || (givenId !== undefined && !given.has(id))) return [];
    return `${name} = ${shown(value)}`;
  });
}

/**
 * Throws the first pipeline-creation error of the entry points. Otherwise gives the notes that are true once the values
 * in `spec` are frozen, or undefined for a module without notes.
 */
export function checkOverrides(
  module: Module,
  spec: SpecValues,
  entryPoints: readonly string[],
): WgslNotes | undefined {
  const notes = readWgslNotes(module);
  if (!notes) return undefined;
  const given = givenValues(module, spec, notes);
  const applies = (names: readonly string[] = []): boolean => names.some((name) => entryPoints.includes(name));
  const open = notes.overrides.filter(({ id }) => !given.has(id));
  const missing = open.filter(({ requiredBy }) => applies(requiredBy)).map(({ name }) => `'${name}'`);
  if (missing.length === 1)
    throw new SpvkitError(`the override ${missing} has no default, so it must be given a value`);
  if (missing.length > 1)
    throw new SpvkitError(`the overrides ${missing.join(', ')} have no defaults, so they must be given values`);

  const steps = stepsWith(notes, given);
  const values = evaluateSteps(steps);
  for (const { step, message, entryPoints: names } of notes.errors) {
    const condition = values[step] as Numbers | null;
    if (!applies(names) || !condition?.components?.includes(1)) continue;
    const causes = causesOf(step, notes, values, given);
    throw new SpvkitError(causes.length > 0 ? `${message} (with ${causes.join(', ')})` : message);
  }
  return { ...notes, overrides: open, steps };
}
