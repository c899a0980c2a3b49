import { Limit } from '../../../base/limits.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { Direction, FunctionDefinition, type Parameter, type Statement, Variable } from '../../semantics/program.js';
import { type Expression, Index, Kind, type Known, MemberOf } from '../../semantics/tree.js';
import { ERROR, Trait, type Type, TypeKind, U32, VOID } from '../../semantics/types.js';
import { Behavior, type Block, type Declaration, type Name } from '../syntax/ast.js';
import type { Attributes } from './attributes.js';
import { type Context, type Stage, Usage } from './context.js';
import { filtersWith } from './directives.js';
import { checkEntryAttributes } from './entry-points.js';
import type { Port } from './ports.js';
import { BodyChecker } from './statements.js';
import { checkType } from './type-names.js';
import { isConstructible, nameOf, parameterOf } from './types.js';
import { BAD, Phase, runtime, Value } from './values.js';

/** The indices on the way to a place, outermost first. */
export function indicesOf(place: Expression): Expression[] {
  if (place.kind === Kind.Index) return [...indicesOf(place.base), place.index];
  return place.kind === Kind.Member ? indicesOf(place.base) : [];
}

/** What two places share if they differ only in their indices. */
function routeOf(place: Expression): string {
  if (place.kind === Kind.Index || place.kind === Kind.Member)
    return `${routeOf(place.base)}.${place.kind === Kind.Member ? place.index : ''}`;
  return place.kind === Kind.Reference ? `${place.variable.at}` : '';
}

/** Whether a parameter of this type makes its function need a copy for each place that it points to. */
const needsInstances = (type: Type): boolean =>
  type.kind === TypeKind.Pointer && parameterOf(type, 0) !== StorageClass.Function;

export class UserFunction {
  parameterTypes: readonly Type[] = [];
  result = VOID;
  mustUse = false;
  takesPointers = false;
  /** With all that it calls. */
  usage = new Usage();
  readonly callees = new Set<UserFunction>();
  /** For hints about misspelt names. */
  locals: Declaration[] = [];
  /** The copy whose body is being checked, or was last. */
  definition: FunctionDefinition;
  // For an entry point:
  stage: Stage | 0 = 0;
  inputs: readonly (readonly Port[])[] = [];
  outputs: readonly Port[] = [];
  workgroupSize: readonly Known[] = [];
  private readonly instances = new Map<string, FunctionDefinition>();

  constructor(
    readonly declaration: Declaration,
    private readonly pending: Context['pending'],
  ) {
    this.definition = this.newDefinition();
  }

  get isCopied(): boolean {
    return this.takesPointers && this.parameterTypes.some(needsInstances);
  }

  noteCall(callee: UserFunction): void {
    if (this.callees.has(callee)) return;
    this.callees.add(callee);
    const { usage } = this;
    const { globals, reads, writes, barred } = callee.usage;
    for (const global of globals) usage.globals.add(global);
    for (const root of reads) if (root.uses) usage.reads.add(root);
    for (const root of writes) if (root.uses) usage.writes.add(root);
    for (const [stage, reason] of barred) if (!usage.barred.has(stage)) usage.barred.set(stage, reason);
  }

  instanceFor(values: readonly Value[]): FunctionDefinition {
    if (!this.isCopied) return this.definition;
    const places = values.map(({ type, code }) => (needsInstances(type) ? code : null));
    const key = places.map((place) => place && routeOf(place)).join();
    let instance = this.instances.get(key);
    if (!instance) {
      instance = this.newDefinition();
      this.instances.set(key, instance);
      this.pending.set(instance, { owner: this, places });
    }
    return instance;
  }

  newDefinition(): FunctionDefinition {
    return new FunctionDefinition(this.declaration.name, this.result, [], this.declaration.start);
  }
}

/** The place again, with a new parameter for each index. */
function rerouted(place: Expression, declaration: Declaration, parameters: Parameter[]): Expression {
  if (place.kind === Kind.Member)
    return new MemberOf(place.type, rerouted(place.base, declaration, parameters), place.index);
  if (place.kind !== Kind.Index) return place;
  const base = rerouted(place.base, declaration, parameters);
  const variable = new Variable(`${declaration.name}_index`, U32, StorageClass.Function, declaration.start);
  parameters.push({ variable, direction: Direction.In });
  return new Index(place.type, base, variable.reference);
}

function bindParameter(declaration: Declaration, type: Type, place: Expression | null, parameters: Parameter[]): Value {
  if (type === ERROR) return BAD;
  const isPointer = type.kind === TypeKind.Pointer;
  const variable = new Variable(
    declaration.name,
    isPointer ? type.element : type,
    StorageClass.Function,
    declaration.start,
  );
  if (!place) parameters.push({ variable, direction: isPointer ? Direction.InOut : Direction.In });
  if (!isPointer) return runtime(variable.reference);
  variable.needsMemory = true;
  const view = { root: declaration, space: parameterOf(type, 0), mode: parameterOf(type, 1) };
  return new Value(type, place ? rerouted(place, declaration, parameters) : variable.reference, Phase.Runtime, view);
}

/** Makes the code of one copy of a function. `places` are where its pointers point, as far as that is fixed. */
export function checkBody(
  context: Context,
  owner: UserFunction,
  definition: FunctionDefinition,
  places: readonly (Expression | null)[],
): Behavior {
  const { parts, body, attributes } = owner.declaration;
  const { filters } = context;
  const parameters: Parameter[] = [];
  for (const [i, part] of parts.entries())
    part.meaning = bindParameter(part, owner.parameterTypes[i], places[i] ?? null, parameters);
  if (parameters.length > Limit.Parameters)
    context.error(
      owner.declaration,
      `a function can have at most ${Limit.Parameters} parameters, counting the indices of its pointers`,
    );
  const statements: Statement[] = [];
  definition.parameters = parameters;
  definition.body = statements;
  owner.definition = definition;
  owner.locals = [...parts];
  context.function = owner;
  context.usage = owner.usage;
  context.filters = filtersWith(context, attributes);
  const behavior = new BodyChecker(context, owner.result).block(body as Block, statements);
  context.filters = filters;
  context.function = null;
  return behavior;
}

function checkSignatureType(context: Context, name: Name, isParameter: boolean): Type {
  const type = checkType(context, name);
  if (isConstructible(type) || (isParameter && type.traits & (Trait.Pointer | Trait.Opaque))) return type;
  return context.error(name, `a function cannot ${isParameter ? 'take' : 'return'} '${nameOf(type)}'`).type;
}

export function checkFunction(context: Context, declaration: Declaration, attributes: Attributes): UserFunction {
  const { parts, type, body } = declaration;
  const owner = new UserFunction(declaration, context.pending);
  owner.usage = context.usage;
  owner.parameterTypes = parts.map((part) => checkSignatureType(context, part.type as Name, true));
  owner.takesPointers = owner.parameterTypes.some(({ kind }) => kind === TypeKind.Pointer);
  owner.result = type ? checkSignatureType(context, type, false) : VOID;
  owner.mustUse = attributes.must_use !== undefined;
  if (attributes.must_use && !type)
    context.error(attributes.must_use, "'@must_use' is for a function that returns a value");
  checkEntryAttributes(context, owner, attributes);
  const behavior = checkBody(context, owner, owner.newDefinition(), []);
  const { end } = body as Block;
  if (type && behavior & Behavior.Next)
    context.error({ start: end - 1, end }, `'${declaration.name}' can reach its end without returning a value`);
  context.functions.push(owner);
  return owner;
}
