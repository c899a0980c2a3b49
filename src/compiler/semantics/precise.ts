// `precise` forbids contracting any operation that contributes to a precise value. Contributions are followed
// through variables and calls without regard to control flow, which can only mark more than is needed.
import { Decoration, Op } from '../../spirv/generated/enums.js';
import { type FunctionDefinition, type Statement, StatementKind, type Variable } from './program.js';
import { type Expression, Kind, rootOf } from './tree.js';
import { Access } from './types.js';

const CONTRACTIBLE: readonly Op[] = [
  Op.FAdd,
  Op.FSub,
  Op.FMul,
  Op.FDiv,
  Op.FMod,
  Op.FNegate,
  Op.Dot,
  Op.VectorTimesScalar,
  Op.MatrixTimesScalar,
  Op.VectorTimesMatrix,
  Op.MatrixTimesVector,
  Op.MatrixTimesMatrix,
  Op.OuterProduct,
];

/** What values flow into: a variable, or the result of a function. */
type Sink = Variable | FunctionDefinition;

function childrenOf(node: Expression): readonly Expression[] {
  // biome-ignore format: a table
  switch (node.kind) {
    case Kind.Index: return [node.base, node.index];
    case Kind.Member: case Kind.Swizzle: return [node.base];
    case Kind.Dereference: return [node.address];
    case Kind.Operation: case Kind.Call: return node.operands;
    case Kind.Assign: return [node.target, node.value];
    case Kind.Update: return [node.current, node.value];
    case Kind.Conditional: return [node.condition, node.whenTrue, node.whenFalse];
    case Kind.Sequence: return node.steps;
    case Kind.Once: return [node.value];
    case Kind.Address: return [node.lvalue];
    case Kind.Output: return [node.target];
    default: return [];
  }
}

/** Visits each node that `pending` leads to and `seen` lacks. `visit` may add to `pending`. */
function drain(pending: Expression[], seen: Set<Expression>, visit: (node: Expression) => readonly Expression[]): void {
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (seen.has(node)) continue;
    seen.add(node);
    for (const child of visit(node)) pending.push(child);
  }
}

function isPrecise(lvalue: Expression): boolean {
  let node = lvalue;
  for (; node.kind === Kind.Index || node.kind === Kind.Member || node.kind === Kind.Swizzle; node = node.base) {
    if (node.kind === Kind.Member && node.base.type.members[node.index].access & Access.Precise) return true;
  }
  return node.kind === Kind.Reference && (node.variable.access & Access.Precise) !== 0;
}

class Flows {
  readonly sources = new Map<Sink, Expression[]>();
  readonly precise: Expression[] = [];
  private readonly seen = new Set<Expression>();

  scanStatements(statements: readonly Statement[], owner: FunctionDefinition): void {
    for (const statement of statements) {
      if (statement.kind === StatementKind.If) {
        this.scan(statement.condition);
        this.scanStatements([...statement.whenTrue, ...statement.whenFalse], owner);
      } else if (statement.kind === StatementKind.Loop) {
        this.scan(statement.condition);
        this.scanStatements([...statement.body, ...statement.continuing], owner);
      } else if (statement.kind === StatementKind.Switch) {
        this.scan(statement.selector);
        for (const { body } of statement.cases) this.scanStatements(body, owner);
      } else if (statement.value) {
        this.scan(statement.value);
        if (statement.kind === StatementKind.Declare) this.store(statement.variable.reference, statement.value);
        if (statement.kind === StatementKind.Return) this.flow(owner, statement.value, owner.hasPreciseResult);
      }
    }
  }

  private scan(expression: Expression | null): void {
    drain(expression ? [expression] : [], this.seen, (node) => {
      if (node.kind === Kind.Assign) this.store(node.target, node.value);
      if (node.kind === Kind.Update) this.store(node.current.value, node.value);
      if (node.kind === Kind.Call) {
        node.operands.forEach((operand, i) => {
          if (operand.kind === Kind.Output)
            this.store(operand.target.value, node.callee.parameters[i].variable.reference);
        });
      }
      return childrenOf(node);
    });
  }

  private store(lvalue: Expression, value: Expression): void {
    const root = rootOf(lvalue);
    if (root.kind === Kind.Reference) this.flow(root.variable, value, isPrecise(lvalue));
    else if (isPrecise(lvalue)) this.precise.push(value);
  }

  private flow(sink: Sink, value: Expression, isPreciseSink: boolean): void {
    if (isPreciseSink) this.precise.push(value);
    else if (!this.sources.get(sink)?.push(value)) this.sources.set(sink, [value]);
  }
}

export function markPrecise(functions: readonly FunctionDefinition[]): void {
  const flows = new Flows();
  for (const definition of functions) flows.scanStatements(definition.body ?? [], definition);
  const take = (sink: Sink): Expression[] => {
    const sources = flows.sources.get(sink) ?? [];
    flows.sources.delete(sink);
    return sources;
  };
  drain(flows.precise, new Set(), (node) => {
    if (node.kind === Kind.Operation && CONTRACTIBLE.includes(node.opcode))
      node.decoration ??= Decoration.NoContraction;
    if (node.kind === Kind.Reference) return take(node.variable);
    if (node.kind === Kind.Call) return [...node.operands, ...take(node.callee)];
    return node.kind === Kind.Index ? [node.base] : childrenOf(node);
  });
}
