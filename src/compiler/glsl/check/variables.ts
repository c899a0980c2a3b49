import type { Span } from '../../../base/source.js';
import { Op, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { POISON } from '../../semantics/constants.js';
import { type Statement, StatementKind, Variable } from '../../semantics/program.js';
import { Assign, type Expression, isKnown, Kind, Reference } from '../../semantics/tree.js';
import { Access, ERROR, innermost, isUnsized, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { checkCopy } from './arrays.js';
import { inferArray } from './constructors.js';
import type { Context, Operand } from './context.js';
import { coerce, requireArithmetic } from './conversions.js';
import { declareSpecial } from './memories.js';
import { isRelaxed, qualify } from './precision.js';
import { checkSite, type Qualifiers, Site, Storage } from './qualifiers.js';
import { redeclare } from './redeclarations.js';
import { declareUniform } from './resources.js';
import type { Name } from './scopes.js';
import { Binding } from './scopes.js';
import { quoted } from './type-names.js';

export type { Redeclaration } from './redeclarations.js';

/**
 * Memory qualifiers on a buffer reference are about what it points to, but `restrict` is about itself and `volatile`
 * about both.
 */
export function applyAccess(context: Context, variable: Variable, qualifiers: Qualifiers, isParameter = false): void {
  const { access } = qualifiers;
  variable.access = access;
  if (access & Access.NonUniform || variable.type.traits & Trait.Cooperative) variable.needsMemory = true;
  if (!(access & Access.Memory) || variable.type.traits & (Trait.Opaque | Trait.Error)) return;
  if (innermost(variable.type).kind === TypeKind.Reference) {
    variable.pointeeAccess = access & Access.Memory & ~Access.Restrict;
    variable.access &= ~variable.pointeeAccess | Access.Volatile;
    variable.needsMemory ||= (access & Access.Volatile) !== 0;
    // The older model could only say so of a declaration in memory.
    if (access & (Access.AnyCoherent | Access.Volatile) && context.options.version >= Version.V1_3)
      context.dialect.useVulkanMemoryModel(qualifiers.words[0]);
  } else if (variable.storage !== StorageClass.Workgroup && !isParameter) {
    context.error(
      qualifiers.words[0],
      `memory qualifiers apply to buffers, images, tensors and references, not to ${quoted(variable.type)}`,
    );
  }
}

export function qualifyVariable(context: Context, variable: Variable, qualifiers: Qualifiers, span: Span): void {
  qualify(context, variable, qualifiers, variable.type, span);
  // As a plain value, it would have the precision of whatever it was set to.
  if (variable.decorations || context.features.relaxedPrecision) variable.needsMemory = true;
}

export function declareSpecConstant(
  context: Context,
  qualifiers: Qualifiers,
  name: Name,
  value: Expression,
): Expression {
  const item = qualifiers.layoutItem('constant_id');
  if (!item || value === POISON) return value;
  if (value.kind !== Kind.Constant || value.type.kind !== TypeKind.Scalar) {
    return context.error(name, 'a specialisation constant must be a scalar, with a default that is a plain constant');
  }
  const earlier = context.specIds.get(item.value);
  if (earlier)
    context.error(item, `the constant_id ${item.value} is already in use`, [
      { message: 'it is used here', span: earlier },
    ]);
  context.specIds.set(item.value, item);
  return context.types.specConstant(name.text, item.value, value);
}

/** Returns whether the name now stands for the value, so that no variable is needed. */
function declareConstant(context: Context, qualifiers: Qualifiers, name: Name, initial: Expression): boolean {
  const isGlobal = context.scopes.depth === 0;
  if (!isKnown(initial) && !isGlobal) {
    context.dialect.require(['GL_ARB_shading_language_420pack'], name, "a 'const' whose value is not constant");
    return false;
  }
  let value = initial;
  if (!isKnown(initial)) {
    const isComposite =
      initial.kind === Kind.Operation && initial.opcode === Op.CompositeConstruct && initial.operands.every(isKnown);
    if (isComposite)
      context.dialect.require(
        ['GL_EXT_spec_constant_composites'],
        name,
        `a constant ${quoted(initial.type)} of specialisation constants`,
      );
    else context.error(name, `the value of the global constant '${name.text}' must be a constant expression`);
    value = POISON;
  }
  if (qualifiers.layout.length > 0) value = declareSpecConstant(context, qualifiers, name, value);
  const isExact = !isRelaxed(context, qualifiers, value.type, name);
  if (isExact && value.kind === Kind.Constant && value.type.kind <= TypeKind.Matrix)
    context.features.exactConstants.push(value);
  if (value.kind === Kind.Spec) {
    value.name ||= name.text;
    if (isGlobal && (value.opcode === Op.SpecConstant || value.opcode === Op.CompositeConstruct))
      context.specConstants.push(value);
  }
  context.bindValue(name, value);
  return true;
}

function checkVariableType(context: Context, type: Type, storage: StorageClass, name: Name): void {
  if (type.traits === Trait.None) return;
  if (type.traits & Trait.RayState && storage === StorageClass.Workgroup)
    context.error(name, `${quoted(type)} cannot be in shared memory`);
  else if (type.traits & Trait.Opaque && !(type.traits & Trait.RayState))
    context.error(name, `a variable of ${quoted(type)} must be uniform`);
  if (type.kind === TypeKind.Array && type.element.traits & Trait.Unsized)
    context.error(name, 'only the first length of an array can be left out');
  if (storage === StorageClass.Workgroup && type.traits & (Trait.Cooperative | Trait.SubByte))
    context.error(name, `${quoted(type)} cannot be in shared memory`);
  requireArithmetic(context, type, name, 'a variable of');
}

/** Gives a global variable another type. What has been made from its old reference is emitted with the new type. */
export function retype(context: Context, variable: Variable, type: Type): void {
  const { scopes } = context;
  const binding = scopes.find(scopes.lexicon.wordOf(variable.name));
  const isBound = binding?.value === variable.reference;
  variable.type = type;
  variable.reference = new Reference(type, variable);
  if (isBound) scopes.add(new Binding(binding.name, variable.reference, null, null));
}

/** Gives its length to an array that was declared without one, and says whether that is what this declaration does. */
function completeArray(context: Context, type: Type, name: Name): boolean {
  const earlier = context.scopes.findHere(name.word)?.value;
  if (earlier?.kind !== Kind.Reference || context.dialect.isEs) return false;
  const { variable } = earlier;
  if (!isUnsized(variable.type) || variable.type.isRuntimeSized || variable.type.element !== type.element) return false;
  if (isUnsized(type)) return true;
  if (type.length < variable.type.length)
    context.error(name, `'${name.text}' has already been used with the index ${variable.type.length - 1}`);
  retype(context, variable, type);
  return true;
}

function initialise(
  context: Context,
  variable: Variable,
  value: Expression,
  name: Name,
  statements: Statement[],
): void {
  const at = name.start;
  if (variable.storage === StorageClass.Function) {
    statements.push({ kind: StatementKind.Declare, at, variable, value });
  } else if (
    variable.storage === StorageClass.Workgroup &&
    (value.kind !== Kind.Constant || value.parts || value.bits)
  ) {
    context.error(name, "a shared variable can only be initialised with '{}'");
  } else if (isKnown(value)) {
    if (variable.storage === StorageClass.Workgroup)
      context.dialect.require(['GL_EXT_null_initializer'], name, 'an initialiser for shared memory');
    variable.initializer = value;
  } else {
    if (context.dialect.isEs)
      context.dialect.require(
        ['GL_EXT_shader_non_constant_global_initializers'],
        name,
        'a global whose initialiser is not constant',
      );
    context.startUpStatements.push({
      kind: StatementKind.Evaluate,
      at,
      value: new Assign(variable.type, variable.reference, value),
    });
  }
}

/** A global that the host or another stage shares. */
function declareShared(
  context: Context,
  qualifiers: Qualifiers,
  type: Type,
  name: Name,
  initializer: Operand | null,
): void {
  const { storage } = qualifiers;
  if (initializer)
    context.error(
      initializer,
      `${storage === Storage.Uniform ? 'in Vulkan, a uniform' : 'this kind of variable'} cannot have an initialiser`,
    );
  if (type.kind === TypeKind.Array && completeArray(context, type, name)) return;
  if (storage === Storage.Special)
    context.bindValue(name, declareSpecial(context, qualifiers, type, name, name.text).reference);
  else (context.registry.storages[storage]?.declareVariable ?? declareUniform)(context, qualifiers, type, name);
}

const OWN_STORAGES = [Storage.None, Storage.Shared, Storage.InOut, Storage.Heap];

/** Declares one name. What it takes to initialise a local goes to `statements`. */
export function declareVariable(
  context: Context,
  qualifiers: Qualifiers,
  declared: Type,
  name: Name,
  initializer: Operand | null,
  statements: Statement[],
): void {
  const isGlobal = context.scopes.depth === 0;
  const isConst = (qualifiers.access & Access.Const) !== 0;
  if (declared === VOID) context.error(name, "a variable cannot be 'void'");
  if (declared === VOID || declared.traits & Trait.Error) {
    context.poison(name);
    return;
  }
  if (isGlobal && redeclare(context, { qualifiers, type: declared, name, initializer })) return;
  if (isGlobal && !OWN_STORAGES.includes(qualifiers.storage)) {
    declareShared(context, qualifiers, declared, name, initializer);
    return;
  }
  const isRayState = declared.traits & Trait.RayState;
  if (isRayState && initializer) context.error(initializer, `${quoted(declared)} cannot have an initialiser`);
  // A ray query is passed by pointer, and one class for all lets any function take any of them.
  const own = isGlobal || isRayState ? StorageClass.Private : StorageClass.Function;
  const storage = isGlobal && qualifiers.storage === Storage.Shared ? StorageClass.Workgroup : own;
  checkSite(
    context,
    qualifiers,
    !isGlobal ? Site.Local : storage === StorageClass.Workgroup ? Site.Shared : Site.Global,
  );
  const given = initializer?.value.type;
  const infers = declared.traits & Trait.Unsized && declared.kind === TypeKind.Array && given?.kind === TypeKind.Array;
  const type = !infers
    ? declared
    : given.element === declared.element && isUnsized(declared)
      ? given
      : inferArray(context, declared, given.length, given.element);
  const value =
    initializer && coerce(context, initializer.value, type, initializer, `the initialiser of '${name.text}'`);
  if (value && value.kind !== Kind.Constant) checkCopy(context, type, name);
  if (isConst && type.kind === TypeKind.Reference) context.error(name, "a buffer reference cannot be 'const'");
  if (isConst && !value) context.error(name, `the constant '${name.text}' needs a value`);
  if (!isConst && qualifiers.layout.length > 0 && qualifiers.layoutItem('constant_id'))
    context.error(name, "a specialisation constant must be 'const'");
  checkVariableType(context, type, storage, name);
  if ((isConst && !value) || (value?.type === ERROR && type.traits & Trait.Unsized)) {
    context.poison(name);
  } else if (
    !(isConst && value && declareConstant(context, qualifiers, name, value)) &&
    !(type.kind === TypeKind.Array && !value && completeArray(context, type, name))
  ) {
    const variable = new Variable(name.text, type, storage, name.start);
    applyAccess(context, variable, qualifiers);
    qualifyVariable(context, variable, qualifiers, name);
    if (storage === StorageClass.Workgroup) context.looseShared ??= name;
    if (isUnsized(type) && context.dialect.isEs) context.error(name, 'in GLSL ES, an array needs a length');
    if (value && value !== POISON) initialise(context, variable, value, name, statements);
    else {
      variable.needsMemory = true;
      if (storage === StorageClass.Function && !(type.traits & (Trait.Opaque | Trait.Unsized)))
        statements.push({ kind: StatementKind.Declare, at: name.start, variable, value: null });
    }
    context.bindValue(name, variable.reference);
  }
}
