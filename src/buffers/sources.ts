// Where a buffer's first contents come from: a file, a generator or a list.
import { check } from '../base/checks.js';
import { SpvkitError } from '../base/error.js';
import { F32, formatNamed, type NumberFormat, NumberKind, type Scalar } from '../numeric/formats.js';
import { fromNumber, wrap } from '../numeric/scalar.js';
import type { TypeInfo } from '../reflect/reflection.js';
import { scalarFrom } from '../spirv/constants.js';
import { Contents, productOf, rowOf } from './contents.js';
import { parseScalar } from './literals.js';

export interface Supply {
  /** For random values. */
  readonly seed: number;
  /** Takes whatever is neither a generator nor a list. */
  readonly readFile: (path: string, type: TypeInfo | undefined) => Contents;
}

const GENERATOR = /^(zeros|ones|range|random)(?::(\d+(?:x\d+)*))?(?::([a-z]\w*))?$/;

/** Each key has its own sequence, so that adding a binding changes no other. */
function randomWords(seed: number, key: string): () => number {
  let state = [...key].reduce(
    (hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0),
    Math.imul(seed, 0x2c1b3c6d),
  );
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (again ^ (again >>> 15)) >>> 0;
  };
}

/** Floats lie between -1 and 1, and integers have any bits. */
function randomScalar(format: NumberFormat, word: () => number): Scalar {
  if (format.kind === NumberKind.Float) return fromNumber(format, word() / 2 ** 31 - 1);
  return wrap(format, format.width === 64 ? (BigInt(word()) << 32n) | BigInt(word()) : word());
}

function generate(
  [, kind, size, formatName]: RegExpExecArray,
  declared: TypeInfo | undefined,
  word: () => number,
): Contents {
  const format = formatNamed(formatName);
  check(format !== undefined || !formatName, `cannot be of '${formatName}', which is no number format`);
  const type = format ? rowOf(format) : (declared ?? rowOf(F32));
  const shape = size?.split('x').map(Number);
  check(shape !== undefined || !Contents.hasRuntimeArray(type), `needs a size, as in ${kind}:256 or ${kind}:16x16`);
  const elements = productOf(shape ?? []);
  const contents =
    shape && !Contents.hasRuntimeArray(type)
      ? Contents.ofScalars(type, elements, shape)
      : Contents.ofElements(type, elements, shape);
  if (kind === 'zeros') return contents;
  if (kind === 'random') return contents.fill((part) => randomScalar(part, word));
  return contents.fill((part, i) =>
    kind === 'ones' ? fromNumber(part, 1) : part.kind === NumberKind.Float ? fromNumber(part, i) : wrap(part, i),
  );
}

function load(source: string, { key, type }: Target, { seed, readFile }: Supply): Contents {
  const generator = GENERATOR.exec(source);
  if (generator) return generate(generator, type, randomWords(seed, key));
  const values = source.split(',').map((text) => parseScalar(text.trim()));
  if (!values.includes(undefined))
    return Contents.ofScalars(type ?? rowOf(F32), values.length).fill((format, i) =>
      scalarFrom(format, values[i], `value ${i}`),
    );
  return readFile(source, type);
}

export interface Target {
  /** Such as `0.1`. */
  readonly key: string;
  /** For an error. */
  readonly title: string;
  /** Undefined where the module does not say. */
  readonly type: TypeInfo | undefined;
}

export function loadSource(source: string, target: Target, supply: Supply): Contents {
  try {
    return load(source, target, supply);
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
    throw new SpvkitError(`${target.title}${/^('|the |value )/.test(failure.message) ? ':' : ''} ${failure.message}`);
  }
}
