// Fills a buffer with numbers that came in another format, or in none.
import { SpvkitError } from '../../base/error.js';
import { decodeFloat, floatFromInteger } from '../../base/numeric/float.js';
import { F32, type NumberFormat, NumberKind, type Scalar, TopCodes } from '../../base/numeric/formats.js';
import { fromNumber, wrap } from '../../base/numeric/scalar.js';
import type { TypeInfo } from '../../spirv/reflect/reflection.js';
import { Contents, rowOf } from './contents.js';
import type { Literal } from './literals.js';

export interface Values {
  readonly count: number;
  readonly shape?: readonly number[];
  readonly at: (index: number) => Literal;
  /** Says where a value stands in its source, for an error. */
  readonly placeOf?: (index: number) => string;
}

function asInteger(format: NumberFormat, value: number | bigint): Scalar | undefined {
  if (typeof value === 'number' && !Number.isInteger(value)) return undefined;
  const scalar = wrap(format, value);
  const isKept = typeof scalar === typeof value ? scalar === value : BigInt(scalar) === BigInt(value);
  return isKept ? scalar : undefined;
}

/** It rounds, to infinity if need be. A format without infinity must not turn a number into NaN, nor the reverse. */
function asFloat(format: NumberFormat, value: number | bigint): Scalar | undefined {
  const scalar = typeof value === 'bigint' ? floatFromInteger(format, value) : fromNumber(format, value);
  if (format.top === TopCodes.Ieee) return scalar;
  const [given, stored] = [Number(value), decodeFloat(format, scalar)];
  return (Number.isFinite(given) ? Number.isFinite(stored) : Object.is(given, stored)) ? scalar : undefined;
}

/** Memory that no block describes holds f32. */
export function contentsByValue(type: TypeInfo | undefined, { count, shape, at, placeOf }: Values): Contents {
  return Contents.ofScalars(type ?? rowOf(F32), count, shape).fill((format, i) => {
    const given = at(i);
    const value = typeof given === 'boolean' ? Number(given) : given;
    const scalar = format.kind === NumberKind.Float ? asFloat(format, value) : asInteger(format, value);
    if (scalar !== undefined) return scalar;
    throw new SpvkitError(`${placeOf?.(i) ?? `value ${i}`} has type ${format.name}, which cannot hold ${given}`);
  });
}
