// Checks an object of options against a table of each option's kind, for callers that have no type checker.
import { SpvkitError } from './error.js';
import { didYouMean, listed } from './words.js';

export interface Kind {
  /** Ends the sentence "the option must be". */
  readonly wanted: string;
  readonly accepts: (value: unknown) => boolean;
}

/** It has a row for every option of the type, so that neither can gain one without the other. */
export type OptionTable<Options> = { readonly [Name in keyof Options]-?: Kind };

/** Such as `Object` or `Float32Array`. Unlike `instanceof`, it holds for a value from another realm, as under Jest. */
export const classOf = (value: unknown): string => Object.prototype.toString.call(value).slice('[object '.length, -1);

export const BOOLEAN: Kind = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const STRING: Kind = { wanted: 'a string', accepts: (value) => typeof value === 'string' };
export const FUNCTION: Kind = { wanted: 'a function', accepts: (value) => typeof value === 'function' };
export const ARRAY: Kind = { wanted: 'an array', accepts: Array.isArray };
/** Values by name. A `Map` is not one: its entries would be passed over in silence. */
export const RECORD: Kind = { wanted: 'an object', accepts: (value) => ['Object', 'Module'].includes(classOf(value)) };

const quoted = (value: unknown): string => (typeof value === 'string' ? `'${value}'` : String(value));

export const oneOf = (choices: readonly unknown[]): Kind => ({
  wanted: listed(choices.map(quoted)),
  accepts: (value) => choices.includes(value),
});

function described(value: unknown): string {
  if (typeof value === 'string') return `the string ${quoted(value)}`;
  if (Object(value) !== value) return String(value);
  return classOf(value).replace(/^/, /^[AEIO]/.test(classOf(value)) ? 'an ' : 'a ');
}

/** `subject` starts the message, as in "the source". */
export function checkKind(subject: string, value: unknown, { wanted, accepts }: Kind): void {
  if (!accepts(value)) throw new SpvkitError(`${subject} must be ${wanted}, not ${described(value)}`);
}

/** A misspelling comes first, and then a name that is cut short or drawn out, such as `target` for `targetEnv`. */
function hintFor(name: string, names: readonly string[]): string {
  const word = name.toLowerCase();
  const akin = names.filter((known) => known.toLowerCase().includes(word) || word.includes(known.toLowerCase()));
  return (
    didYouMean(name, names) ||
    (akin.length > 0 ? `; did you mean ${listed(akin.map(quoted))}?` : `; it can be ${listed(names)}`)
  );
}

/** An option that is `undefined` counts as left out. `noun` is what messages call one. */
export function checkAgainst<Options>(table: OptionTable<Options>, options: Options, noun = 'option'): void {
  checkKind(`the ${noun}s`, options, RECORD);
  for (const name in options) {
    if (!Object.hasOwn(table, name))
      throw new SpvkitError(`unknown ${noun} '${name}'${hintFor(name, Object.keys(table))}`);
    if (options[name] !== undefined) checkKind(`the ${noun} '${name}'`, options[name], table[name]);
  }
}

/** The part of a wider object, such as a command's flags, that a table has rows for. */
export function optionsIn<Options>(table: OptionTable<Options>, values: NoInfer<Options> & object): Options {
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(table, name))) as Options;
}
