// Tables whose rows are a rule and then the opcodes, or other enumerants, that it is for.

/** Indexed by enumerant. */
export type RuleIndex<Rule> = readonly (readonly Rule[] | undefined)[];

/** The rules of each enumerant, in the order of their rows. */
export function indexRules<Rule>(rows: readonly (readonly [Rule, ...number[]])[]): RuleIndex<Rule> {
  const index: Rule[][] = [];
  for (const [rule, ...keys] of rows) {
    for (const key of keys) index[key] = [...(index[key] ?? []), rule];
  }
  return index;
}

/** From one enumerant to another, both included. */
export const range = <Value extends number>(first: Value, last: Value): Value[] =>
  Array.from({ length: last - first + 1 }, (_, i) => (first + i) as Value);
