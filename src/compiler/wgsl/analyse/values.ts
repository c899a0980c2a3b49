// The uniformity of expressions, and what calls demand of it.
import type { Note } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { TypeKind } from '../../semantics/types.js';
import { type Demand, Group, ResultUniformity } from '../check/demands.js';
import { Level } from '../check/directives.js';
import { Mode } from '../check/types.js';
import type { Value } from '../check/values.js';
import { type Call, type Declaration, DeclKind, type Expr, ExprKind } from '../syntax/ast.js';
import { Token } from '../syntax/tokens.js';
import { type Dependence, join, Node, Role } from './graph.js';

/** Why something must be uniform. */
export interface Need {
  readonly level: Level;
  /** The call of a builtin that it all goes back to, and the complaint there. */
  readonly span: Span;
  readonly message: string;
  /** The way from here to there. */
  readonly story: readonly Note[];
}

/**
 * What a caller must know of a function. Slot 0 is control flow; each parameter then has two, for itself and for what
 * it points to.
 */
export interface Summary {
  readonly needs: ReadonlyMap<number, Need>;
  readonly result: Dependence;
  /** For each parameter that points to a variable which the function writes. */
  readonly outputs: ReadonlyMap<number, Dependence>;
}

/** A reference or a pointer. */
export interface Reference {
  readonly address: Node;
  readonly root: Declaration;
  readonly isWhole: boolean;
}

const meaningOf = (declaration: Declaration): Value => declaration.meaning as Value;

export class Expressions {
  /** Of each local value, and of what each variable of the function holds now. */
  readonly values = new Map<Declaration, Node>();
  readonly pointers = new Map<Declaration, Reference>();
  readonly requirements: { node: Node; need: Need }[] = [];

  constructor(
    private readonly group: Group,
    private readonly summaries: ReadonlyMap<Declaration, Summary>,
    private readonly demands: ReadonlyMap<Call, Demand>,
  ) {}

  /** The memory that an expression names, or else its value. */
  reach(control: Node, expr: Expr): Reference | Node {
    switch (expr.kind) {
      case ExprKind.Literal:
        return control;
      case ExprKind.Name: {
        const root = expr.declaration as Declaration;
        if (root.kind === DeclKind.Var && meaningOf(root).view) return { address: control, root, isWhole: true };
        const pointer = this.pointers.get(root);
        return pointer
          ? { ...pointer, address: join(control, pointer.address) }
          : join(control, this.values.get(root) ?? control);
      }
      case ExprKind.Unary:
        return expr.operator === Token.Star || expr.operator === Token.And
          ? this.reach(control, expr.operand)
          : this.value(control, expr.operand);
      case ExprKind.Member:
      case ExprKind.Index: {
        const base = this.reach(control, expr.base);
        const index = expr.kind === ExprKind.Index ? this.value(control, expr.index) : control;
        return base instanceof Node
          ? join(base, index)
          : { address: join(base.address, index), root: base.root, isWhole: false };
      }
      case ExprKind.Chain: {
        let value = this.value(control, expr.first);
        for (const link of expr.links) {
          value =
            link.operator < Token.Plus
              ? this.value(new Node([value], Role.Condition, link), link.operand)
              : join(value, this.value(control, link.operand));
        }
        return value;
      }
      case ExprKind.Call:
        return this.call(control, expr);
    }
  }

  value(control: Node, expr: Expr): Node {
    const reached = this.reach(control, expr);
    return reached instanceof Node ? reached : this.contents(reached, expr);
  }

  store({ address, root, isWhole }: Reference, value: Node, span: Span): void {
    const old = this.values.get(root);
    if (old)
      this.values.set(
        root,
        new Node(isWhole ? [address, value] : [address, value, old], Role.Assignment, span, root.name),
      );
  }

  private contents({ address, root }: Reference, span: Span): Node {
    const held = this.values.get(root);
    if (held) return join(address, held);
    const isReadOnly = meaningOf(root).view?.mode === Mode.Read;
    return isReadOnly
      ? address
      : new Node([], Role.Source, span, `'${root.name}' can be written, so invocations may read different values`);
  }

  private call(control: Node, call: Call): Node {
    const summary = call.callee.declaration && this.summaries.get(call.callee.declaration);
    const references: (Reference | null)[] = [];
    const slots = [control];
    for (const [i, argument] of call.arguments.entries()) {
      const reached = this.reach(control, argument);
      const reference = reached instanceof Node ? null : reached;
      const value = reference ? this.contents(reference, argument) : (reached as Node);
      const isPointer = reference !== null && isPointerExpression(argument);
      references[i] = isPointer ? reference : null;
      slots.push(isPointer ? reference.address : value, value);
    }
    if (summary) return this.callFunction(call, summary, slots, references);
    const demand = this.demands.get(call);
    return demand ? this.callBuiltin(call, demand, slots) : new Node(slots);
  }

  private callBuiltin(call: Call, { group, level, outcome, uniformArguments }: Demand, slots: readonly Node[]): Node {
    const { text } = call.callee;
    if (group === this.group && level !== Level.Off) {
      const within = group === Group.Subgroup ? ' in its subgroup' : '';
      this.requirements.push({
        node: slots[0],
        need: {
          level,
          span: call,
          message: `'${text}' must be called in control flow that is uniform${within}`,
          story: [],
        },
      });
      for (const i of uniformArguments.filter((index) => index < call.arguments.length))
        this.requirements.push({
          node: slots[1 + 2 * i],
          need: {
            level,
            span: call.arguments[i],
            message: `this argument of '${text}' must be uniform${within}`,
            story: [],
          },
        });
    }
    if (outcome === ResultUniformity.OfArguments)
      return new Node(slots.filter((_, slot) => slot === 0 || slot % 2 === 1));
    if (outcome === ResultUniformity.SameInSubgroup && this.group === Group.Subgroup) return slots[0];
    return new Node([], Role.Source, call, `the result of '${text}' may differ between invocations`);
  }

  private callFunction(
    call: Call,
    { needs, result, outputs }: Summary,
    slots: readonly Node[],
    references: readonly (Reference | null)[],
  ): Node {
    const { text } = call.callee;
    for (const [slot, need] of needs) {
      const kind =
        slot === 0
          ? { message: `so '${text}' is called in control flow that is not uniform`, span: call }
          : { message: `so '${text}' is given it here`, span: call.arguments[(slot - 1) >> 1] };
      this.requirements.push({ node: slots[slot], need: { ...need, story: [kind, ...need.story] } });
    }
    const nodeFor = ({ varies, slots: used }: Dependence, what: string): Node =>
      varies
        ? new Node([], Role.Source, call, `what '${text}' ${what} may differ between invocations`)
        : new Node(used.map((slot) => slots[slot]));
    for (const [i, dependence] of outputs)
      this.store(references[i] as Reference, nodeFor(dependence, 'writes'), call.arguments[i]);
    return nodeFor(result, 'returns');
  }
}

export function isPointerExpression(expr: Expr): boolean {
  if (expr.kind === ExprKind.Unary) return expr.operator === Token.And;
  return expr.kind === ExprKind.Name && meaningOf(expr.declaration as Declaration).type.kind === TypeKind.Pointer;
}

/** Whether the function has its own copy of what a pointer parameter points to, as far as the analysis goes. */
export const pointsToLocal = (parameter: Declaration): boolean =>
  meaningOf(parameter).view?.space === StorageClass.Function;
