import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { Decoration, Dim, StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { shapeOf } from '../../semantics/handles.js';
import { Direction, FunctionDefinition, hasDecoration, type Parameter, Variable } from '../../semantics/program.js';
import { Access, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import type { Context } from './context.js';
import { requireArithmetic } from './conversions.js';
import { OperandForm } from './intrinsics.js';
import { formatted } from './opaque.js';
import { qualify } from './precision.js';
import { checkSite, type Qualifiers, Site, Storage } from './qualifiers.js';
import { Meaning } from './records.js';
import { Binding, type Name, type UserFunction } from './scopes.js';
import { quoted } from './type-names.js';
import { applyAccess, qualifyVariable } from './variables.js';

export interface ParameterDeclaration extends Span {
  readonly qualifiers: Qualifiers;
  readonly type: Type;
  readonly name: Name | null;
}

export interface Prototype {
  readonly qualifiers: Qualifiers;
  readonly result: Type;
  readonly name: Name;
  readonly parameters: readonly ParameterDeclaration[];
}

function directionOf({ qualifiers, type }: ParameterDeclaration, isIntrinsic: boolean): Direction {
  // A ray query is never copied, so the callee changes the caller's whatever the qualifier.
  if (type.traits & Trait.RayState) return Direction.In;
  if (qualifiers.storage === Storage.Out) return Direction.Out;
  const isReference = !isIntrinsic && !(type.traits & Trait.Opaque) && qualifiers.word('spirv_by_reference');
  return qualifiers.storage === Storage.InOut || isReference ? Direction.InOut : Direction.In;
}

function storageOfParameter(type: Type): StorageClass {
  const { kind, traits } = type;
  if (kind === TypeKind.Image && shapeOf(type).dim === Dim.TileImageDataEXT) return StorageClass.TileImageEXT;
  if (traits & Trait.RayState) return StorageClass.Private;
  return traits & Trait.Opaque && kind !== TypeKind.Tensor ? StorageClass.UniformConstant : StorageClass.Function;
}

function checkParameter(context: Context, declaration: ParameterDeclaration, isIntrinsic: boolean): Parameter {
  const { qualifiers, name } = declaration;
  const type = formatted(context, qualifiers, declaration.type);
  checkSite(context, qualifiers, Site.Parameter);
  const direction = directionOf(declaration, isIntrinsic);
  if (type === VOID) context.error(declaration, "a parameter cannot be 'void'");
  if (type.traits & Trait.Unsized) context.error(declaration, 'an array that is a parameter needs a length');
  if (direction !== Direction.In && qualifiers.access & Access.Const)
    context.error(declaration, "a 'const' parameter cannot be an output");
  if (direction !== Direction.In && type.traits & Trait.Opaque)
    context.error(declaration, `${quoted(type)} cannot be an output`);
  const form = qualifiers.word('spirv_literal');
  if (form && !isIntrinsic)
    context.error(form, `'${form.text}' applies only to the parameters of a 'spirv_instruction'`);
  requireArithmetic(context, type, declaration, 'a parameter of');
  const variable = new Variable(name?.text ?? '', type, storageOfParameter(type), declaration.start);
  qualifyVariable(context, variable, qualifiers, declaration);
  applyAccess(context, variable, qualifiers, true);
  if (variable.storage === StorageClass.TileImageEXT) variable.access |= Access.ReadOnly;
  if (direction !== Direction.In) variable.needsMemory = true;
  return { variable, direction };
}

function checkResult(context: Context, { qualifiers, result, name, parameters }: Prototype): void {
  checkSite(context, qualifiers, Site.Result);
  if (result.traits & (Trait.Opaque | Trait.Unsized)) context.error(name, `a function cannot return ${quoted(result)}`);
  requireArithmetic(context, result, name, 'a result of');
  if (parameters.length > Limit.Parameters)
    context.error(name, `a function can have at most ${Limit.Parameters} parameters`);
  if (name.text === 'main' && (result !== VOID || parameters.length > 0))
    context.error(name, "the entry point must be 'void main()'");
  const predeclared = context.dialect.isEs ? context.predeclared(name) : null;
  if (predeclared?.meaning === Meaning.Function && !qualifiers.instruction && context.dialect.allows(predeclared.gate))
    context.error(name, `GLSL ES does not let a shader overload '${name.text}'`);
}

function formOf({ qualifiers }: ParameterDeclaration): OperandForm {
  return qualifiers.word('spirv_by_reference')
    ? OperandForm.Pointer
    : qualifiers.word('spirv_literal')
      ? OperandForm.Literal
      : OperandForm.Value;
}

function overloadsOf(context: Context, name: Name): UserFunction[] {
  const visible = context.scopes.find(name.word)?.functions;
  if (visible) return visible;
  const functions: UserFunction[] = [];
  context.bind(new Binding(name, null, null, functions));
  return functions;
}

const isRelaxed = (variable: Variable): boolean => hasDecoration(variable, Decoration.RelaxedPrecision);

function matchPrototype(
  context: Context,
  earlier: FunctionDefinition,
  { result, name }: Prototype,
  parameters: readonly Parameter[],
): void {
  const notes = [
    { message: 'the earlier declaration is here', span: { start: earlier.at, end: earlier.at + name.text.length } },
  ];
  if (earlier.result !== result)
    context.error(name, `'${name.text}' is already declared with the result ${quoted(earlier.result)}`, notes);
  const differs = ({ direction, variable }: Parameter, i: number): boolean =>
    direction !== earlier.parameters[i].direction ||
    (context.dialect.isEs && isRelaxed(variable) !== isRelaxed(earlier.parameters[i].variable)) ||
    ((variable.access ^ earlier.parameters[i].variable.access) & Access.Const) !== 0;
  if (parameters.some(differs))
    context.error(name, `'${name.text}' is already declared with other qualifiers on its parameters`, notes);
}

/** With `hasBody`, what is returned is ready for a body, and its parameters are in a new scope. */
export function declareFunction(context: Context, prototype: Prototype, hasBody: boolean): FunctionDefinition {
  const { qualifiers, name, result } = prototype;
  const { instruction } = qualifiers;
  checkResult(context, prototype);
  if (context.scopes.depth > 0 && context.dialect.isEs)
    context.error(name, 'in GLSL ES, a function must be declared outside others');
  const parameters = prototype.parameters.map((parameter) => checkParameter(context, parameter, instruction !== null));
  const overloads = overloadsOf(context, name);
  if (overloads.length > Limit.Overloads)
    context.reporter.fatal(name, `'${name.text}' has more than ${Limit.Overloads} overloads`);
  const hasSameTypes = ({ definition }: UserFunction): boolean =>
    definition.parameters.length === parameters.length &&
    parameters.every(({ variable }, i) => variable.type === definition.parameters[i].variable.type);
  let definition = overloads.find(hasSameTypes)?.definition;
  if (definition) matchPrototype(context, definition, prototype, parameters);
  if (hasBody && (definition?.body || instruction)) {
    const notes = definition && [
      {
        message: 'the earlier definition is here',
        span: { start: definition.at, end: definition.at + name.text.length },
      },
    ];
    context.error(
      name,
      instruction ? "a 'spirv_instruction' has no body" : `the function '${name.text}' already has a body`,
      notes,
    );
  }
  if (!definition || (hasBody && (definition.body || definition.result !== result))) {
    const isNew = !definition;
    definition = new FunctionDefinition(name.text, result, parameters, name.start);
    if (isNew)
      overloads.push({
        definition,
        intrinsic: instruction && { instruction, forms: prototype.parameters.map(formOf) },
      });
  }
  definition.decorations = null;
  qualify(context, definition, qualifiers, result, name);
  definition.hasPreciseResult ||= (qualifiers.access & Access.Precise) !== 0;
  definition.hasNonUniformResult ||= (qualifiers.access & Access.NonUniform) !== 0;
  if (!hasBody) return definition;
  definition.parameters = parameters;
  definition.at = name.start;
  context.functions.push(definition);
  context.scopes.enter();
  prototype.parameters.forEach((parameter, i) => {
    if (parameter.name)
      context.bindValue(
        parameter.name,
        parameter.type.traits & Trait.Error ? POISON : parameters[i].variable.reference,
      );
  });
  return definition;
}
