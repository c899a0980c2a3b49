// Where a buffer's first contents come from: a file, a generator or a list.
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { F32, formatNamed, type NumberFormat, NumberKind, type Scalar } from '../../base/numeric/formats.js';
import { fromNumber, wrap } from '../../base/numeric/scalar.js';
import type { TypeInfo } from '../../spirv/reflect/reflection.js';
import { contentsByValue } from './by-value.js';
import { Contents, productOf, rowOf } from './contents.js';
import { parseList } from './literals.js';

export interface Supply {
  /** For random values. */
  readonly seed: number;
  /** Takes whatever is neither a generator nor a list. */
  readonly readFile: (path: string, target: TargetBuffer) => Contents;
}

const GENERATOR = /^(zeros|ones|range|random)(?::(\d+(?:x\d+)*))?(?::([a-z]\w*))?$/;

/** Each key has its own sequence, so that adding a binding changes no other. */
export function randomWords(seed: number, key: string): () => number {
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

function load(source: string, target: TargetBuffer, { seed, readFile }: Supply): Contents {
  const generator = GENERATOR.exec(source);
  if (generator) return generate(generator, target.type, randomWords(seed, target.key));
  const list = parseList(source);
  return list ? contentsByValue(target.type, { count: list.length, at: (i) => list[i] }) : readFile(source, target);
}

export interface TargetBuffer {
  /** Such as `0.1`. */
  readonly key: string;
  /** For an error. */
  readonly title: string;
  /** What the user called it, which picks its array from an archive. */
  readonly givenName: string;
  /** Undefined where the module does not say. */
  readonly type: TypeInfo | undefined;
}

/** Begins an error with the target's title. */
export function about<Result>(target: TargetBuffer, action: () => Result): Result {
  try {
    return action();
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
    throw new SpvkitError(
      `${target.title}${/^('|the |value |an? |it |unknown |cannot read )/.test(failure.message) ? ':' : ''} ${failure.message}`,
    );
  }
}

export function loadSource(source: string, target: TargetBuffer, supply: Supply): Contents {
  return about(target, () => load(source, target, supply));
}
