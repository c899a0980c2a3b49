// Declarations of values and variables, as far as they are the same in and outside functions.

import { StorageClass } from '../../../spirv/generated/enums.js';
import { zeroOf } from '../../semantics/constants.js';
import { type Statement, StatementKind, Variable } from '../../semantics/program.js';
import { type Expression, effects } from '../../semantics/tree.js';
import { BOOL, ERROR, type Type, TypeKind } from '../../semantics/types.js';
import { type Declaration, DeclKind, type Expr } from '../syntax/ast.js';
import { pinned } from './access.js';
import type { Context } from './context.js';
import { concrete, expectType } from './conversions.js';
import { checkValue } from './expressions.js';
import { checkStorable } from './spaces.js';
import { addressSpace, checkType } from './type-names.js';
import { Mode } from './types.js';
import { BAD, Phase, runtime, Value } from './values.js';

/** The type and the initial value, which must be known by the phase `latest`. */
export function checkInitialised(
  context: Context,
  declaration: Declaration,
  latest: Phase,
): { type: Type; value: Value | null } {
  const { name, initializer, kind } = declaration;
  const stated = declaration.type && checkType(context, declaration.type);
  if (!initializer)
    return { type: stated ?? context.error(declaration, `'${name}' needs a type or an initialiser`).type, value: null };
  let value = checkValue(context, initializer);
  if (value.phase > latest)
    value = context.error(
      initializer,
      `the value of '${name}' must be a const-expression` +
        (latest === Phase.Override ? ' or an override-expression' : ''),
    );
  if (stated)
    value = value.type === stated ? value : expectType(context, value, stated, initializer, `the value of '${name}'`);
  else if (kind !== DeclKind.Const) value = concrete(context, value, initializer);
  return { type: stated ?? value.type, value };
}

export const checkConstant = (context: Context, declaration: Declaration): Value =>
  checkInitialised(context, declaration, Phase.Const).value ?? BAD;

export function checkAssertion(context: Context, declaration: Declaration): void {
  const condition = declaration.initializer as Expr;
  const value = expectType(context, checkValue(context, condition), BOOL, condition, 'an assertion');
  if (!value.isConst) context.error(condition, 'an assertion must be a const-expression');
  else if (value !== BAD && !value.constant.bits) context.error(condition, 'this assertion fails');
}

function checkLet(context: Context, declaration: Declaration, out: Statement[]): Value {
  const { name, start: at } = declaration;
  const { type, value } = checkInitialised(context, declaration, Phase.Runtime);
  if (!value || value === BAD) return BAD;
  if (type.kind === TypeKind.Pointer) {
    const steps: Expression[] = [];
    const place = pinned(value.code, steps);
    if (steps.length > 0) out.push({ kind: StatementKind.Evaluate, at, value: effects(...steps) });
    return new Value(type, place, Phase.Runtime, value.view);
  }
  const variable = new Variable(name, type, StorageClass.Function, at);
  out.push({ kind: StatementKind.Declare, at, variable, value: value.code });
  return runtime(variable.reference);
}

function checkLocalVariable(context: Context, declaration: Declaration, out: Statement[]): Value {
  const { name, start: at, templates } = declaration;
  const space = templates ? addressSpace(context, templates[0]) : StorageClass.Function;
  if (space !== undefined && (space !== StorageClass.Function || (templates?.length ?? 0) > 1))
    context.error(declaration, "a variable in a function is in the address space 'function', and takes no access mode");
  const { type, value } = checkInitialised(context, declaration, Phase.Runtime);
  if (
    type === ERROR ||
    !checkStorable(context, type, StorageClass.Function, Mode.ReadWrite, declaration.type ?? declaration)
  )
    return BAD;
  const variable = new Variable(name, type, StorageClass.Function, at);
  variable.needsMemory = true;
  out.push({ kind: StatementKind.Declare, at, variable, value: value?.code ?? zeroOf(type) });
  return new Value(type, variable.reference, Phase.Runtime, {
    root: declaration,
    space: StorageClass.Function,
    mode: Mode.ReadWrite,
  });
}

export function checkLocal(context: Context, declaration: Declaration, out: Statement[]): void {
  const { kind } = declaration;
  if (kind === DeclKind.Assertion) checkAssertion(context, declaration);
  else
    declaration.meaning =
      kind === DeclKind.Const
        ? checkConstant(context, declaration)
        : (kind === DeclKind.Let ? checkLet : checkLocalVariable)(context, declaration, out);
  context.function?.locals.push(declaration);
}
