// The values that a pipeline gives to a module's overrides.
import { F16, F32 } from '../../../base/numeric/formats.js';
import { fromNumber, toNumber } from '../../../base/numeric/scalar.js';
import { didYouMean } from '../../../base/words.js';
import type { EntryInterface, OverrideInterface } from '../../../compiler/wgsl/interface.js';
import type { SpecValues } from '../../../spirv/constants.js';
import { fail } from '../core/errors.js';

const truncatedInto = (least: number, most: number) => (value: number) =>
  Math.trunc(value) >= least && Math.trunc(value) <= most ? Math.trunc(value) + 0 : undefined;

/** Each gives undefined for a value that the type cannot hold. */
const CONVERSIONS: Readonly<Record<string, (value: number) => number | boolean | undefined>> = {
  bool: (value) => value !== 0,
  i32: truncatedInto(-(2 ** 31), 2 ** 31 - 1),
  u32: truncatedInto(0, 2 ** 32 - 1),
  f32: (value) => (Number.isFinite(toNumber(F32, fromNumber(F32, value))) ? value : undefined),
  f16: (value) =>
    Number.isFinite(toNumber(F16, fromNumber(F16, Math.fround(value)))) ? Math.fround(value) : undefined,
};

function overrideFor(key: string, overrides: readonly OverrideInterface[]): OverrideInterface {
  const override = overrides.find((each) => each.key === key);
  if (override) return override;
  const named = overrides.find(({ name }) => name === key);
  if (named) fail(`the override '${key}' has an @id, so its constant must have the key '${named.key}'`);
  const keys = overrides.map((each) => each.key);
  return fail(`the module has no override '${key}'${didYouMean(key, keys)}`);
}

/** Those that the entry point does not use are checked, and then left out, so that they make no second kernel. */
export function specValuesOf(
  constants: readonly (readonly [key: string, value: number])[],
  overrides: readonly OverrideInterface[],
  entry: EntryInterface,
): SpecValues {
  const spec: Record<number, number | boolean> = {};
  for (const [key, given] of constants) {
    const { name, type, specId } = overrideFor(key, overrides);
    const value = CONVERSIONS[type](given);
    if (value === undefined) fail(`the override '${name}' has the type ${type}, which cannot hold ${given}`);
    if (entry.overrides.has(name)) spec[specId] = value;
  }
  return spec;
}
