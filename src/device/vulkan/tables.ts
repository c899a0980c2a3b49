// Reads the generated tables, a row at a time.
import { ENUMS, type EnumName } from './generated/api.js';

/** The words after the name. */
export function rowOf(table: string, name: string): string[] {
  const start = table.indexOf(`\n${name} `) + 1;
  return start === 0 ? [] : table.slice(start, table.indexOf('\n', start)).split(' ').slice(1);
}

const enumerantsOf = (type: EnumName): string[][] => rowOf(ENUMS, type).map((entry) => entry.split('='));

export function enumerantName(type: EnumName, value: number): string {
  return enumerantsOf(type).find(([, number]) => Number(number) === value)?.[0] ?? `${value}`;
}

export function enumerantValue(type: EnumName, name: string): number {
  return Number(enumerantsOf(type).find(([known]) => known === name)?.[1]);
}
