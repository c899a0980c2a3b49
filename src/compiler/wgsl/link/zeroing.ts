// Workgroup memory starts at zero. The invocations share the work of writing that.

import { LoopControl, Op, SelectionControl, StorageClass } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint, zeroOf } from '../../semantics/constants.js';
import { type Statement, StatementKind, Variable } from '../../semantics/program.js';
import { Assign, type Expression, Index, isKnown, MemberOf, once } from '../../semantics/tree.js';
import { Trait, type Type, TypeKind, U32, VOID } from '../../semantics/types.js';
import { atomicOperation } from '../builtins/memory.js';
import { lengthOf } from '../check/access.js';
import { wgslLayout } from '../check/types.js';

/** A struct up to this size is cleared by one store. */
const SMALL_BYTES = 256;

/** Makes the place of one element from its number among all the elements that a loop clears. */
type Locate = (number: Expression) => Expression;

export class Zeroing {
  readonly statements: Statement[] = [];

  constructor(
    private readonly invocation: Expression,
    private readonly invocations: Expression,
    private readonly at: number,
  ) {}

  /** There are `count` places of this type. */
  clear(type: Type, locate: Locate, count: Expression = uint(1)): void {
    if (type.kind === TypeKind.Array) {
      const length = lengthOf(type, count);
      const split: Locate = (number) => {
        const isOnly = isKnown(count) && !count.isSpec && count.bits === 1;
        const shared = once(number);
        return new Index(
          type.element,
          locate(componentwise(Operator.Divide, shared, length)),
          isOnly ? shared : componentwise(Operator.Modulo, shared, length),
        );
      };
      this.clear(type.element, split, componentwise(Operator.Multiply, count, length));
    } else if (type.kind === TypeKind.Struct && (type.traits & Trait.Atomic || wgslLayout(type).size > SMALL_BYTES)) {
      for (const [i, member] of type.members.entries())
        this.clear(member.type, (number) => new MemberOf(member.type, locate(number), i), count);
    } else this.loop(type, locate, count);
  }

  private store(type: Type, place: Expression): Statement {
    const value =
      type.kind === TypeKind.Atomic
        ? atomicOperation(Op.AtomicStore, VOID, place, StorageClass.Workgroup, [zeroOf(type.element)])
        : new Assign(type, place, zeroOf(type));
    return { kind: StatementKind.Evaluate, at: this.at, value };
  }

  private loop(type: Type, locate: Locate, count: Expression): void {
    const { at, invocation, invocations, statements } = this;
    const fitsOnePass = componentwise(Operator.LessOrEqual, count, invocations);
    if (isKnown(fitsOnePass) && !fitsOnePass.isSpec && fitsOnePass.bits) {
      const condition = componentwise(Operator.Less, invocation, count);
      statements.push({
        kind: StatementKind.If,
        at,
        condition,
        whenTrue: [this.store(type, locate(invocation))],
        whenFalse: [],
        control: SelectionControl.None,
      });
      return;
    }
    const variable = new Variable('', U32, StorageClass.Function, at);
    const { reference } = variable;
    variable.needsMemory = true;
    const advance = new Assign(U32, reference, componentwise(Operator.Add, reference, invocations));
    statements.push(
      { kind: StatementKind.Declare, at, variable, value: invocation },
      {
        kind: StatementKind.Loop,
        at,
        condition: componentwise(Operator.Less, reference, count),
        testsLast: false,
        body: [this.store(type, locate(reference))],
        continuing: [{ kind: StatementKind.Evaluate, at, value: advance }],
        control: [LoopControl.None],
      },
    );
  }
}
