import type { Context } from './context.js';
import { Level } from './directives.js';

/** The invocations that must agree. The analysis runs once for each. */
export const enum Group {
  None = 0,
  /** A workgroup, or all of a draw. */
  Whole = 1,
  Subgroup = 2,
}

/** What the uniformity of a builtin's result follows. */
export const enum ResultUniformity {
  /** Its arguments, but not what their pointers point to. */
  OfArguments,
  SameInSubgroup,
  Varies,
}

/** What a call of a builtin means to the uniformity analysis. Without one, its result follows all that it is given. */
export class Demand {
  static readonly ON_ADDRESS: Demand = new Demand(Group.None, Level.Off, ResultUniformity.OfArguments, []);
  static readonly VARIES: Demand = new Demand(Group.None, Level.Off, ResultUniformity.Varies, []);

  private constructor(
    /** In which the call must be in uniform control flow. */
    readonly group: Group,
    readonly level: Level,
    readonly outcome: ResultUniformity,
    readonly uniformArguments: readonly number[],
  ) {}

  private static of(
    context: Context,
    group: Group,
    rule: string,
    outcome: ResultUniformity,
    uniformArguments: readonly number[],
  ): Demand {
    const level = context.filters.get(rule) ?? Level.Error;
    if (level !== Level.Off) context.uniformGroups |= group;
    return new Demand(group, level, outcome, uniformArguments);
  }

  static ofBarrier(context: Context): Demand {
    return Demand.of(context, Group.Whole, '', ResultUniformity.OfArguments, [0]);
  }

  static ofDerivative(context: Context): Demand {
    return Demand.of(context, Group.Whole, 'derivative_uniformity', ResultUniformity.Varies, []);
  }

  static ofSubgroup(context: Context, outcome: ResultUniformity, uniformArguments: readonly number[]): Demand {
    return Demand.of(context, Group.Subgroup, 'subgroup_uniformity', outcome, uniformArguments);
  }

  static ofMatrix(context: Context, uniformArguments: readonly number[]): Demand {
    return Demand.of(
      context,
      Group.Subgroup,
      'subgroup_matrix_uniformity',
      ResultUniformity.OfArguments,
      uniformArguments,
    );
  }
}
