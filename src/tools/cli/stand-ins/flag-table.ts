// glslc and glslang spell their flags in ways that no POSIX parser takes, so these are read from a table.
import { SpvkitError } from '../../../base/error.js';

/**
 * Spellings are separated by `, `. In `-o <file>` the value is the next word, and in `-D<macro>` the rest of this one.
 * A spelling such as `--sub [stage] <n>` leaves `apply` to take what it needs from `rest`.
 */
export type Flag = readonly [
  spellings: string,
  help: string,
  apply: (value: string, word: string, rest: string[]) => void,
];

export interface CommandLine {
  readonly flags: readonly Flag[];
  /** Flags of the original that we do not have, by the reason. They are looked for first. */
  readonly refused: readonly (readonly [flags: RegExp, reason: string])[];
  readonly addInput: (word: string) => void;
  /** These word the messages as the original does. */
  readonly unknown: (word: string) => string;
  readonly missing: (flag: string) => string;
}

export const NO_HLSL = 'spvkit does not compile HLSL';
export const NO_OPENGL = "spvkit compiles for Vulkan, and not for OpenGL's flavour of SPIR-V";

export function refuse(flag: string, reason: string): never {
  throw new SpvkitError(`'${flag}' is not supported: ${reason}`);
}

interface Spelling {
  readonly name: string;
  /** What follows the name: `<` for a joined value, ` <` for a separate one, or anything else for neither. */
  readonly form: string | undefined;
  readonly apply: Flag[2];
}

function spellingsOf(flags: readonly Flag[]): Spelling[] {
  return flags.flatMap(([spellings, , apply]) =>
    spellings.split(', ').map((spelling) => {
      const [, name, form] = /^([^ <]+)( ?<)?/.exec(spelling) ?? [];
      return { name, form, apply };
    }),
  );
}

export function readCommandLine(words: readonly string[], line: CommandLine): void {
  const spellings = spellingsOf(line.flags);
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!/^-./s.test(word)) {
      line.addInput(word);
      continue;
    }
    for (const [flags, reason] of line.refused) if (flags.test(word)) refuse(word, reason);
    const found =
      spellings.find(({ name, form }) => form !== '<' && word === name) ??
      spellings.find(({ name, form }) => form === '<' && word.startsWith(name));
    if (!found) throw new SpvkitError(line.unknown(word));
    const value = found.form === ' <' ? rest.shift() : word.slice(found.name.length);
    if (found.form && !value) throw new SpvkitError(line.missing(found.name));
    found.apply(value ?? '', word, rest);
  }
}

const HELP_COLUMN = 30;

export function describeFlags(flags: readonly Flag[]): string {
  const lines = flags.map(([spellings, help]) => {
    const gap = spellings.length < HELP_COLUMN ? '' : `\n  ${' '.repeat(HELP_COLUMN)}`;
    return `  ${spellings.padEnd(HELP_COLUMN)}${gap}${help}\n`;
  });
  return lines.join('');
}

/** What `key` stands for in a table, if anything. */
export function lookUp<Value>(table: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
