// A profile has enumerants and flags by their names, and a driver by their numbers.
import { PROPERTY_ENUMS } from './generated/enums.js';

export function enumerantValueOf(name: string): number | undefined {
  const value = /^\w+$/.test(name) ? new RegExp(` ${name}=(\\d+)`).exec(PROPERTY_ENUMS)?.[1] : undefined;
  return value === undefined ? undefined : Number(value);
}

/** A type of flags gives a list. */
export function enumerantsOf(type: string, word: number): string | number | string[] {
  const [row] = new RegExp(`^${type} .*`, 'm').exec(PROPERTY_ENUMS) as RegExpExecArray;
  const all = [...row.matchAll(/(\w+)=(\d+)/g)].map(([, name, value]) => ({ name, value: Number(value) }));
  const own = all.filter(({ value }, i) => all.findIndex((other) => other.value === value) === i);
  if (type.endsWith('Flags')) return own.flatMap(({ name, value }) => (word & value ? name : []));
  return own.find(({ value }) => value === word)?.name ?? word;
}
