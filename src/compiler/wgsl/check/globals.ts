// The variables and overrides of a module.

import { StorageClass } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { FALSE, filled, zeroOf } from '../../semantics/constants.js';
import { Packing } from '../../semantics/layout.js';
import { select } from '../../semantics/operations.js';
import { Variable } from '../../semantics/program.js';
import { Assign, type Constant, type Expression, isKnown, MemberOf, type Spec } from '../../semantics/tree.js';
import { Access, ERROR, isFloat, isInteger, Member, Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { Declaration } from '../syntax/ast.js';
import { type Attributes, numberIn } from './attributes.js';
import { type Context, Stage, type Usage } from './context.js';
import { checkInitialised } from './declarations.js';
import { deferFinite, either, guardedBy, negated } from './pipeline-errors.js';
import { checkStorable, defaultMode, isHostShared } from './spaces.js';
import { textureOf } from './texture-types.js';
import { addressSpace } from './type-names.js';
import { Mode, nameOf, spaceName } from './types.js';
import { BAD, inPhase, Phase, runtime, Value } from './values.js';

export class Global {
  stages = Stage.Any;
  variable: Variable | null = null;
  /** Of an override: its constant, and its value when nothing is set. */
  spec: Spec | null = null;
  default: Value = BAD;
  /** Of an override whose initialiser uses others: whether the host gave it a value. */
  isGiven: Spec | null = null;
  /** Sets the variable where that takes code, which an entry point then runs first. */
  startUp: Assign | null = null;

  constructor(
    readonly declaration: Declaration,
    /** What its type and its initialiser use. */
    readonly usage: Usage,
  ) {}
}

/**
 * A buffer must be a struct in SPIR-V. One that ends in a runtime array cannot be inside another, so it gets a twin.
 */
function blockOf(context: Context, name: string, type: Type, isStorage: boolean): Type {
  const isOwn = type.kind === TypeKind.Struct && (type.traits & Trait.Unsized) !== 0;
  const block = context.types
    .struct(isOwn ? type.name : `${name}_block`)
    .define(isOwn ? type.members : [new Member(name, type)]);
  block.block = { packing: Packing.Std430, isStorage, addressAlignment: 0 };
  return block;
}

function initialise(global: Global, variable: Variable, code: Expression): void {
  if (isKnown(code)) variable.initializer = code;
  else global.startUp = new Assign(variable.type, variable.reference, code);
}

function bind(context: Context, variable: Variable, declaration: Declaration, { group, binding }: Attributes): void {
  const { storage } = variable;
  const isResource =
    storage === StorageClass.UniformConstant ||
    storage === StorageClass.Uniform ||
    storage === StorageClass.StorageBuffer;
  const [set = 0, slot = 0] = [numberIn(context, group), numberIn(context, binding)];
  if (isResource && !(group && binding)) context.error(declaration, "a resource needs '@group' and '@binding'");
  if (!isResource && (group || binding))
    context.error(declaration, `a variable in '${spaceName(storage)}' has no '@group' or '@binding'`);
  if (isResource) variable.binding = { inHeap: false, set, binding: slot };
}

function declareHandle(context: Context, global: Global, type: Type, attributes: Attributes): Value {
  const { declaration } = global;
  if (!(type.traits & Trait.Opaque) || type.kind === TypeKind.Pointer)
    return context.error(declaration, "a variable outside a function needs an address space, as in 'var<private>'");
  const variable = new Variable(declaration.name, type, StorageClass.UniformConstant, declaration.start);
  const mode = type.kind === TypeKind.Image ? textureOf(type).mode : 0;
  variable.access =
    mode === Mode.Read
      ? Access.ReadOnly
      : mode === Mode.Write
        ? Access.WriteOnly
        : mode
          ? Access.Coherent
          : Access.None;
  if (mode & Mode.Write) global.stages = Stage.Fragment | Stage.Compute;
  bind(context, variable, declaration, attributes);
  global.variable = variable;
  return runtime(variable.reference);
}

export function checkGlobalVariable(context: Context, global: Global, attributes: Attributes): Value {
  const { declaration } = global;
  const { name, start, templates, initializer } = declaration;
  if (templates && templates.length > 2)
    return context.error(templates[2], "'var' takes at most an address space and an access mode");
  const space = templates ? addressSpace(context, templates[0]) : StorageClass.UniformConstant;
  const mode = space === undefined ? -1 : defaultMode(context, space, templates?.[1]);
  const { type, value } = checkInitialised(context, declaration, Phase.Override);
  if (space === undefined || mode === -1 || type === ERROR) return BAD;
  if (initializer && space !== StorageClass.Private)
    return context.error(declaration, `a variable in '${spaceName(space)}' cannot have an initialiser`);
  if (!templates) return declareHandle(context, global, type, attributes);
  if (space === StorageClass.Function)
    return context.error(declaration, "the address space 'function' is only for variables in functions");
  if (!checkStorable(context, type, space, mode, declaration.type ?? declaration)) return BAD;
  const stored = isHostShared(space) ? blockOf(context, name, type, space === StorageClass.StorageBuffer) : type;
  const variable = new Variable(name, stored, space, start);
  global.variable = variable;
  bind(context, variable, declaration, attributes);
  if (space === StorageClass.Private) initialise(global, variable, value?.code ?? zeroOf(type));
  if (space === StorageClass.Workgroup) global.stages = Stage.Compute;
  if (space === StorageClass.StorageBuffer) {
    variable.access = mode === Mode.Read ? Access.ReadOnly : Access.NonPrivate;
    if (mode !== Mode.Read) global.stages = Stage.Fragment | Stage.Compute;
  }
  const place =
    stored === type || stored.members === type.members ? variable.reference : new MemberOf(type, variable.reference, 0);
  return new Value(type, place, Phase.Runtime, { root: declaration, space, mode });
}

function defaultOfOverride(context: Context, declaration: Declaration, type: Type, value: Value | null): Constant {
  // Without an initialiser the host must set it. Until then, an integer must be able to stand as a size.
  if (!value) return filled(type, isInteger(type) ? 1 : 0);
  if (value.isConst) return value.constant;
  context.usesDefaults = true;
  const usual = checkInitialised(context, declaration, Phase.Override).value;
  context.usesDefaults = false;
  return usual?.isConst && usual !== BAD ? usual.constant : zeroOf(type);
}

export function checkOverride(context: Context, global: Global, { id }: Attributes): Value {
  const { declaration } = global;
  const { name, start } = declaration;
  const isGiven = context.types.specConstant(`${name}.given`, -1, FALSE);
  const { type, value } = guardedBy(context, negated(isGiven), () =>
    checkInitialised(context, declaration, Phase.Override),
  );
  if (type === ERROR || value === BAD) return BAD;
  if (type.kind !== TypeKind.Scalar)
    return context.error(declaration, `an override must be a number or a 'bool', not '${nameOf(type)}'`);
  const usual = defaultOfOverride(context, declaration, type, value);
  const spec = context.types.specConstant(name, numberIn(context, id, 0, 65535) ?? -1, usual);
  global.spec = spec;
  global.default = inPhase(usual, Phase.Const);
  if (isFloat(type))
    deferFinite(context, declaration, `the value of '${name}' is not a finite '${nameOf(type)}'`, spec);
  if (!value || value.isConst) return inPhase(spec, Phase.Override);
  // SPIR-V cannot tell whether a constant was set. Any value but the default shows it, and for that one there is a
  // flag.
  global.isGiven = isGiven;
  const code = select(either(isGiven, componentwise(Operator.NotEqual, spec, usual)), spec, value.code);
  if (isKnown(code)) return inPhase(code, Phase.Override);
  global.variable = new Variable(name, type, StorageClass.Private, start);
  initialise(global, global.variable, code);
  return inPhase(global.variable.reference, Phase.Override);
}
