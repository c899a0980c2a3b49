/** The price of passing each argument to one candidate: 0 for an exact match, and more for a worse conversion. */
export interface Viable<Candidate> {
  readonly candidate: Candidate;
  readonly costs: readonly number[];
}

function isBetter(a: readonly number[], b: readonly number[]): boolean {
  return a.every((cost, i) => cost <= b[i]) && a.some((cost, i) => cost < b[i]);
}

/**
 * The candidates that no other beats, where to beat is to be no worse in any argument and better in one.
 * A call is ambiguous if there are several.
 */
export function bestOverloads<Candidate>(viable: readonly Viable<Candidate>[]): Candidate[] {
  return viable
    .filter(({ costs }) => !viable.some((other) => isBetter(other.costs, costs)))
    .map(({ candidate }) => candidate);
}
