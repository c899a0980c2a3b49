import { counted } from '../../../base/words.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { convert } from '../../semantics/convert.js';
import { Address, Call as CallCode, type Expression, Kind, Once, Output } from '../../semantics/tree.js';
import { ERROR, type Type, TypeKind, U32, VOID } from '../../semantics/types.js';
import { type Call, type Declaration, DeclKind } from '../syntax/ast.js';
import { checkConstructor, checkInferredConstructor, INFERRING } from './constructors.js';
import type { Context } from './context.js';
import { expectType } from './conversions.js';
import { checkValue } from './expressions.js';
import { indicesOf, UserFunction } from './functions.js';
import { misuse } from './names.js';
import { checkType, predeclaredTypes } from './type-names.js';
import { BAD, runtime, type Value } from './values.js';

/** Memory may be reached by two names only if nothing writes it. */
function checkAliasing(context: Context, callee: UserFunction, values: readonly Value[], call: Call): void {
  const { reads, writes } = callee.usage;
  const earlier = new Map<Declaration, { index: number; isWritten: boolean }>();
  for (const [index, { view }] of values.entries()) {
    if (!view) continue;
    const { root } = view;
    const parameter = callee.declaration.parts[index];
    const isWritten = writes.has(parameter);
    if (!isWritten && !reads.has(parameter)) continue;
    const other = earlier.get(root);
    const span = call.arguments[index];
    if (other && (isWritten || other.isWritten))
      context.error(span, `two arguments point into '${root.name}', and '${call.callee.text}' writes through one`, [
        { message: 'the other argument', span: call.arguments[other.index] },
      ]);
    else if (root.uses && (writes.has(root) || (isWritten && reads.has(root))))
      context.error(
        span,
        `this points into '${root.name}', which '${call.callee.text}' also uses by name, and one of the two writes it`,
      );
    earlier.set(root, other?.isWritten ? other : { index, isWritten });
    if (reads.has(parameter)) context.noteRead(root);
    if (isWritten) context.noteWrite(root);
  }
}

/**
 * SPIR-V can pass only a pointer to a whole variable of a function. A part of one is copied in and out, which the rule
 * against aliasing makes exact. For any other memory, the callee is made anew for that place and is given its indices.
 */
function operandsFor({ type, code, view }: Value): Expression[] {
  if (type.kind !== TypeKind.Pointer) return [code];
  if (view?.space !== StorageClass.Function) return indicesOf(code).map((index) => convert(index, U32));
  if (code.kind === Kind.Reference) return [new Address(code)];
  const [target, result] = [new Once(code.type, code), new Once(code.type, code)];
  return [new Output(code.type, target, target, result, result)];
}

function callFunction(
  context: Context,
  callee: UserFunction,
  given: readonly Value[],
  call: Call,
  isUsed: boolean,
): Value {
  const { name, parts } = callee.declaration;
  const caller = context.function;
  if (!caller) return context.error(call, `'${name}' can only be called from a function`);
  if (callee.stage) return context.error(call, `'${name}' is an entry point, so it cannot be called`);
  if (given.length !== parts.length)
    return context.error(call, `'${name}' takes ${counted(parts.length, 'argument')}, not ${given.length}`);
  const values = given.map((value, i) =>
    value.type === callee.parameterTypes[i]
      ? value
      : expectType(context, value, callee.parameterTypes[i], call.arguments[i], `the argument '${parts[i].name}'`),
  );
  if (values.includes(BAD) || callee.result === ERROR) return BAD;
  if (callee.mustUse && !isUsed) context.error(call, `the result of '${name}' must be used`);
  if (callee.takesPointers) checkAliasing(context, callee, values, call);
  caller.noteCall(callee);
  const definition = callee.instanceFor(values);
  caller.definition.callees.set(definition, call.start);
  return runtime(new CallCode(callee.result, definition, values.flatMap(operandsFor)));
}

function construct(context: Context, type: Type | null, values: readonly Value[], call: Call, isUsed: boolean): Value {
  if (!isUsed) return context.error(call, 'the value that this constructs must be used');
  return type ? checkConstructor(context, type, values, call) : checkInferredConstructor(context, values, call);
}

export function checkCall(context: Context, call: Call, isUsed: boolean): Value {
  const { callee } = call;
  const { text, declaration, templates } = callee;
  const isType = declaration
    ? declaration.kind === DeclKind.Alias || declaration.kind === DeclKind.Struct
    : predeclaredTypes().has(text);
  const type = isType && (declaration || templates || !INFERRING.test(text)) ? checkType(context, callee) : null;
  const builtin = declaration || isType ? undefined : context.builtins().get(text);
  const user = declaration?.meaning instanceof UserFunction ? declaration.meaning : null;
  if (!isType && !builtin && !user) misuse(context, callee, 'a function');
  const values = call.arguments.map((argument) => checkValue(context, argument));
  if (type === ERROR || values.includes(BAD)) return BAD;
  if (isType) return construct(context, type, values, call, isUsed);
  if (templates && (user || (builtin && !builtin.takesTemplates)))
    return context.error(callee, `'${text}' takes no template arguments`);
  if (user) return callFunction(context, user, values, call, isUsed);
  const result = builtin?.call({ context, call, values }) ?? BAD;
  return !isUsed && result !== BAD && result.type !== VOID && !builtin?.hasEffects
    ? context.error(call, `the result of '${text}' must be used`)
    : result;
}
