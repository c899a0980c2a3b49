import type { Builder } from '../../ir/builder.js';
import type { Value } from '../../ir/nodes.js';

/** A state with its index among those of the dispatch. */
export type Candidate<State> = readonly [index: number, state: State];

/**
 * The states that a descriptor may have. Usually there is one, and each question about it folds to a constant. Only
 * where the descriptors of an array or a heap differ in what is asked does the kernel look at the index as it runs.
 */
export class Choice<State> {
  /** There is at least one candidate. */
  constructor(
    private readonly b: Builder,
    private readonly candidates: readonly Candidate<State>[],
    private readonly index: Value,
  ) {}

  some(holds: (state: State) => boolean): boolean {
    return this.candidates.some(([, state]) => holds(state));
  }

  test(holds: (state: State) => boolean): Value {
    const { b, candidates } = this;
    const passing = candidates.filter(([, state]) => holds(state));
    if (passing.length === candidates.length) return b.bool(true);
    return passing.reduce((any, [index]) => b.or(any, b.eq(this.index, index)), b.bool(false));
  }

  /** Builds code for one state of each key, and runs that of the descriptor's. Each gives values like the `zeros`. */
  match(
    keyOf: (state: State) => unknown,
    zeros: readonly Value[],
    build: (state: State) => readonly Value[],
  ): readonly Value[] {
    const cases = new Map(this.candidates.map(([, state]) => [keyOf(state), state]));
    let values = zeros;
    for (const [key, state] of cases) {
      const isCase = this.test((other) => keyOf(other) === key);
      values = this.b.choose(isCase, () => build(state), values);
    }
    return values;
  }
}
