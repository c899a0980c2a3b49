// Built-in inputs and outputs that are variables of their own, and their redeclaration.

import type { Span } from '../../../base/source.js';
import { BuiltIn, Decoration, type ExecutionMode, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { POISON } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type Annotation, addDecoration, Variable } from '../../semantics/program.js';
import { type Expression, Kind, type Needs } from '../../semantics/tree.js';
import { Access, innermost, isInteger, isUnsized, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import { MOST_DISTANCES } from '../check/limits.js';
import { copyDecorations, Site, Storage } from '../check/qualifiers.js';
import { type Gate, Meaning, type ValueRecord } from '../check/records.js';
import type { Redeclaration } from '../check/redeclarations.js';
import { makeInvariant } from '../check/redeclarations.js';
import { Stages } from '../check/stages.js';
import { quoted } from '../check/type-names.js';
import { retype } from '../check/variables.js';
import { type Availability, requireVersion } from '../check/versions.js';
import { ArrayedIo, type ArrayedLength } from './arrayed.js';
import { Feedback } from './feedback.js';
import { checkIoSite } from './variables.js';

/** A value, or what works it out for a shader. */
export type ForShader<Value> = Value | ((context: Context) => Value);

export const forShader = <Value>(context: Context, value: ForShader<Value>): Value =>
  value instanceof Function ? value(context) : value;

export interface BuiltInRule {
  readonly inputOf?: Stages;
  readonly outputOf?: Stages;
  readonly gate?: Gate;
  /** One more gate, which depends on the stage or the version. */
  readonly gateIn?: (context: Context) => Gate;
  readonly needs?: ForShader<Needs | null>;
  readonly versions?: Availability;
  readonly since?: Version;
  readonly decorations?: readonly Annotation[];
  /** What its use tells the device. */
  readonly mode?: ExecutionMode;
  readonly arrayedLength?: ArrayedLength;
  readonly isRedeclarable?: boolean;
}

/** Whether the value can change while an invocation runs, as it does when a ray is resumed in another subgroup. */
function isVolatile({ stage, options }: Context, builtIn: BuiltIn): boolean {
  if (builtIn === BuiltIn.HelperInvocation) return options.version >= Version.V1_6;
  if (builtIn === BuiltIn.RayTmaxKHR) return stage.bit === Stages.Intersection;
  const isOfSubgroup = builtIn >= BuiltIn.SubgroupEqMask && builtIn <= BuiltIn.SubgroupLtMask;
  const isOfPlace = [
    BuiltIn.SubgroupSize,
    BuiltIn.SubgroupLocalInvocationId,
    BuiltIn.WarpIDNV,
    BuiltIn.SMIDNV,
  ].includes(builtIn);
  return (stage.bit & Stages.RayTracing & ~Stages.AnyHit) !== 0 && (isOfSubgroup || isOfPlace);
}

function createVariable(
  context: Context,
  name: string,
  type: Type,
  builtIn: BuiltIn,
  rule: BuiltInRule,
  span: Span,
): Variable {
  const { stage } = context;
  const isInput = ((rule.inputOf ?? 0) & stage.bit) !== 0;
  const variable = new Variable(name, type, isInput ? StorageClass.Input : StorageClass.Output, 0);
  variable.builtIn = builtIn;
  variable.needs = forShader(context, rule.needs ?? null);
  variable.decorations = rule.decorations ? [...rule.decorations] : null;
  if (isInput && stage.bit === Stages.Fragment && isInteger(innermost(type))) addDecoration(variable, Decoration.Flat);
  if (!isInput && context.dialect.isAllInvariant) makeInvariant(variable);
  if (stage.bit !== Stages.Compute && isVolatile(context, builtIn)) variable.access = Access.Volatile;
  if (rule.mode !== undefined) context.modes.add(rule.mode);
  if (rule.arrayedLength) context.stateOf(ArrayedIo).add(variable, rule.arrayedLength, span);
  return variable;
}

/** Extensions give some built-ins a second name, but an entry point can have each only once. */
class BuiltInVariables {
  private readonly all: Variable[] = [];

  valueFor(variable: Variable): Expression {
    const { builtIn, storage, needs, type } = variable;
    const first = this.all.find((each) => each.builtIn === builtIn && each.storage === storage);
    if (!first) {
      this.all.push(variable);
      return variable.reference;
    }
    const both = [first.needs ?? {}, needs ?? {}];
    first.needs = {
      capabilities: both.flatMap((each) => each.capabilities ?? []),
      extensions: both.flatMap((each) => each.extensions ?? []),
    };
    return first.type === type ? first.reference : convert(first.reference, type);
  }
}

/** Checks the type in a redeclaration, and gives the one that the built-in has from now on. */
export function redeclaredType(context: Context, current: Type, given: Type, name: string, span: Span): Type {
  if (current.kind === TypeKind.Array && given.kind === TypeKind.Array) {
    const element = redeclaredType(context, current.element, given.element, name, span);
    if (!isUnsized(given) && (isUnsized(current) ? given.length < current.length : given.length !== current.length))
      context.error(span, `'${name}' must have ${isUnsized(current) ? 'at least ' : ''}${current.length} elements`);
    if (/^gl_C\w+Distance$/.test(name) && given.length > MOST_DISTANCES)
      context.error(span, `'${name}' can have at most ${MOST_DISTANCES} elements`);
    const [length] = isUnsized(given) ? current.parameters : given.parameters;
    if (length) return context.types.array(element, length);
    return element === current.element ? current : context.types.unsizedArray(element);
  }
  if (current !== given) context.error(span, `'${name}' must keep its type ${quoted(current)}`);
  return current;
}

/** Checks what a redeclaration has in common for variables and members, and says whether it can go on. */
export function checkRedeclaration(
  context: Context,
  storage: StorageClass,
  { qualifiers, name, initializer }: Redeclaration,
): boolean {
  const isInput = storage === StorageClass.Input;
  if (initializer) context.error(initializer, `'${name.text}' cannot have an initialiser`);
  if (qualifiers.storage !== (isInput ? Storage.In : Storage.Out)) {
    context.error(name, `'${name.text}' must be redeclared as '${isInput ? 'in' : 'out'}'`);
    return false;
  }
  checkIoSite(context, qualifiers, isInput ? Site.Input : Site.Output, name.text);
  const misplaced = qualifiers.layoutItem('location', 'component', 'index');
  if (misplaced) context.error(misplaced, `a built-in variable has no '${misplaced.text}'`);
  return true;
}

function redeclare(context: Context, record: ValueRecord, declaration: Redeclaration): void {
  const { qualifiers, type, name } = declaration;
  const wasUsed = context.hasUsed(record);
  const value = context.valueOf(record, name);
  if (value.kind !== Kind.Reference || !checkRedeclaration(context, value.variable.storage, declaration)) return;
  const { variable } = value;
  if (wasUsed && variable.type.kind !== TypeKind.Array && !context.keptVariables.includes(variable))
    context.error(name, `'${name.text}' must be redeclared before it is used`);
  if (type) retype(context, variable, redeclaredType(context, variable.type, type, name.text, name));
  const known = variable.decorations?.map(([kind]) => kind) ?? [];
  copyDecorations(qualifiers, variable);
  variable.decorations &&= variable.decorations.filter(([kind], i) => i < known.length || !known.includes(kind));
  variable.access |= qualifiers.access & Access.Precise;
  if (qualifiers.layoutItem('xfb_offset', 'stream')) context.stateOf(Feedback).add(variable, qualifiers, []);
  context.keptVariables.push(variable);
}

export function builtInVariable(name: string, type: ForShader<Type>, builtIn: BuiltIn, rule: BuiltInRule): ValueRecord {
  const { inputOf = 0, outputOf = 0, gate = null, since } = rule;
  const record: ValueRecord = {
    meaning: Meaning.Value,
    gate,
    create(context, span) {
      const what = `'${name}'`;
      if (!context.requireStage(inputOf | outputOf, span, what)) return POISON;
      if (since) context.requireTarget(since, span, what);
      if (rule.versions) requireVersion(context, rule.versions, span, what);
      const further = rule.gateIn?.(context) ?? null;
      context.dialect.require(further, span, what);
      if (!context.dialect.allows(further)) return POISON;
      return context
        .stateOf(BuiltInVariables)
        .valueFor(createVariable(context, name, forShader(context, type), builtIn, rule, span));
    },
    redeclare: rule.isRedeclarable ? (context, declaration) => redeclare(context, record, declaration) : undefined,
  };
  return record;
}
