// A buffer as JSON: lists for arrays, vectors and matrices, and objects for blocks and structs.
import { check } from '../../../../base/checks.js';
import { SpvkitError } from '../../../../base/error.js';
import { Limit } from '../../../../base/limits.js';
import type { Values } from '../../../../job/buffers/by-value.js';
import { Contents, productOf, scalarsIn } from '../../../../job/buffers/contents.js';
import { type Literal, parseScalar } from '../../../../job/buffers/literals.js';
import { storedText } from '../../../../job/buffers/values.js';
import type { TypeInfo } from '../../../../spirv/reflect/reflection.js';
import { jsonOf } from '../show.js';

/**
 * A string, or what goes into one before parsing: Python's NaN and Infinity, and integers that a double would round.
 */
const UNREADABLE = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

function parse(text: string, path: string): unknown {
  try {
    return JSON.parse(
      text.replace(/^\ufeff/, '').replace(UNREADABLE, (found) => (found[0] === '"' ? found : `"${found}"`)),
    );
  } catch (failure) {
    throw new SpvkitError(`'${path}' is not JSON: ${(failure as Error).message}`);
  }
}

/** The struct that an object with these keys stands for. Arrays and blocks of one member may lie around it. */
function structFor(keys: readonly string[], type: TypeInfo | undefined): TypeInfo | undefined {
  if (!type?.members) return type?.element && structFor(keys, type.element);
  const [only, other] = type.members;
  return other || !only || keys.includes(only.name) ? type : (structFor(keys, only.type) ?? type);
}

/** The lengths of nested lists, or undefined if they are not all alike. */
function shapeOf(value: unknown): number[] | undefined {
  if (typeof value !== 'object' || value === null) return [];
  const parts = Object.values(value);
  if (!Array.isArray(value)) return parts.length === 1 ? shapeOf(parts[0]) : undefined;
  if (parts.every((part) => typeof part !== 'object')) return [parts.length];
  const inner = parts.map(shapeOf);
  return inner[0] && inner.every((shape) => `${shape}` === `${inner[0]}`) ? [parts.length, ...inner[0]] : undefined;
}

/** Collects the scalars in the order of the buffer. */
class Flattener {
  readonly list: Literal[] = [];
  private readonly steps: (string | number)[] = [];

  constructor(private readonly path: string) {}

  private refuse(problem: string): never {
    const place = this.steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    throw new SpvkitError(`the value ${place && `at ${place} `}in '${this.path}' ${problem}`);
  }

  add(value: unknown, type: TypeInfo | undefined): void {
    if (this.steps.length > Limit.TypeNesting) this.refuse(`is nested more than ${Limit.TypeNesting} deep`);
    if (Array.isArray(value)) for (const [i, part] of value.entries()) this.addPart(i, part, type);
    else if (typeof value === 'object' && value !== null) this.addObject(value as Record<string, unknown>, type);
    else {
      const literal = typeof value === 'string' ? parseScalar(value.trim()) : (value as Literal | null);
      this.list.push(
        literal ?? this.refuse(value === null ? 'is null: write "nan" for a missing value' : 'is not a number'),
      );
    }
  }

  private addPart(step: string | number, value: unknown, type: TypeInfo | undefined): void {
    this.steps.push(step);
    this.add(value, type);
    this.steps.pop();
  }

  /** JSON's keys have no order, so only the names of members can place them. */
  private addObject(object: Record<string, unknown>, type: TypeInfo | undefined): void {
    const keys = Object.keys(object);
    const members = structFor(keys, type)?.members ?? this.refuse('must be a list or a number, not an object');
    const names = members.map(({ name }, i) => name || `${i}`);
    if (keys.length !== names.length || !names.every((name) => keys.includes(name)))
      this.refuse(`must be a list, or have exactly the keys ${names.join(', ')}`);
    for (const [i, { type: part }] of members.entries()) {
      const start = this.list.length;
      this.addPart(names[i], object[names[i]], part);
      const count = this.list.length - start;
      if (!Contents.hasRuntimeArray(part) && count !== scalarsIn(part))
        this.refuse(`has ${count} values for '${names[i]}', which takes ${scalarsIn(part)}`);
    }
  }
}

export function parseJson(text: string, path: string, type: TypeInfo | undefined): Values {
  const value = parse(text, path);
  const flattener = new Flattener(path);
  flattener.add(value, type);
  const { list } = flattener;
  return { count: list.length, shape: shapeOf(value), at: (i) => list[i], placeOf: (i) => `value ${i} in '${path}'` };
}

function nested(texts: readonly string[], [length, ...inner]: readonly number[], start = 0): string {
  if (length === undefined) return texts[start];
  const step = productOf(inner);
  return `[${Array.from({ length }, (_, i) => nested(texts, inner, start + i * step)).join(',')}]`;
}

/** Whether it holds one array, of any dimensions, and nothing else. */
function isPlain({ members, element }: TypeInfo): boolean {
  return members ? members.length === 1 && isPlain(members[0].type) : !element || isPlain(element);
}

/** A plain array is lists of its shape, and anything else is as `--format json` has it. */
export function formatJson(contents: Contents): string {
  check(
    contents.count <= Limit.JsonValues,
    `JSON can take ${Limit.JsonValues} values, not ${contents.count}: write a .npy file`,
  );
  if (!isPlain(contents.root.type)) return `${JSON.stringify(jsonOf(contents))}\n`;
  const texts: string[] = [];
  contents.forEachScalar((value, format) => {
    const text = storedText(format, value);
    const isHeld = Number.isFinite(Number(text)) && (text === '-0' || `${Number(text)}` === text);
    texts.push(isHeld ? text : `"${text}"`);
  });
  return `${nested(texts, contents.shape)}\n`;
}
