// For the arguments of the public functions, whose callers may have no type checker.
import { SpvkitError } from './error.js';

export function check(holds: boolean, message: string): asserts holds {
  if (!holds) throw new SpvkitError(message);
}

export function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw new SpvkitError(`unknown ${name} '${value}'; it can be ${choices.join(', ')}`);
}

export function checkOptions(options: unknown): void {
  check(typeof options === 'object' && options !== null, 'the options must be an object');
}

export function checkWords(spirv: unknown): void {
  // Not `instanceof`, which an array from another realm would fail.
  check(Object.prototype.toString.call(spirv) === '[object Uint32Array]', 'the module must be a Uint32Array');
}
