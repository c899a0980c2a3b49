// For the arguments of the public functions, whose callers may have no type checker.
import { SpvkitError } from './error.js';
import { checkKind, classOf, type Kind } from './option-table.js';

export function check(holds: boolean, message: string): asserts holds {
  if (!holds) throw new SpvkitError(message);
}

export function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw new SpvkitError(`unknown ${name} '${value}'; it can be ${choices.join(', ')}`);
}

const WORDS: Kind = { wanted: 'a Uint32Array', accepts: (value) => classOf(value) === 'Uint32Array' };

export function checkWords(spirv: unknown): void {
  checkKind('the module', spirv, WORDS);
}
