import type { Note } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import { Decoration, Op } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { Direction, type FunctionDefinition } from '../../semantics/program.js';
import { Call, type Expression, isKnown, Kind, Once, Operation, Output, once, sequence } from '../../semantics/tree.js';
import { ERROR, isBasic, Trait, type Type, VOID } from '../../semantics/types.js';
import { checkWritable, read } from './access.js';
import { BuiltinCall } from './builtin-call.js';
import type { Context, Operand } from './context.js';
import { convertValue, requireArithmetic } from './conversions.js';
import { handleArgument, isCombination } from './handles.js';
import { calleeFor } from './image-parameters.js';
import { callIntrinsic } from './intrinsics.js';
import type { Builtin } from './records.js';
import { candidateNote, nearestCandidates, resolveCall } from './resolution.js';
import type { Name, UserFunction } from './scopes.js';
import type { Overload, Slot } from './signatures.js';
import { noteBuiltin } from './tangles.js';
import { typeName } from './type-names.js';

/** Notes that the current function calls another, or passes it on. */
export function mention(context: Context, callee: FunctionDefinition, span: Span): void {
  const { callees } = context.currentFunction;
  if (!callees.has(callee)) callees.set(callee, span.start);
}

export function nonUniform(value: Expression): Expression {
  return (isCombination(value) ? value : new Operation(value.type, Op.CopyObject, [value])).decorated(
    Decoration.NonUniform,
  );
}

/**
 * Reports a call that is wrong as a whole. Over several lines, that shows at its end, where other compilers report it
 * too.
 */
export function failCall(context: Context, span: Span, message: string, notes: readonly Note[] = []): Expression {
  const end = { start: span.end - 1, end: span.end };
  if (context.reporter.lineOf(span) === context.reporter.lineOf(end)) return context.error(span, message, notes);
  return context.error(end, message, [{ message: 'the call starts here', span }, ...notes]);
}

function userArgument(
  context: Context,
  { variable, direction }: FunctionDefinition['parameters'][number],
  arg: Operand,
): Expression {
  const { type } = variable;
  if (type.traits & Trait.Opaque) return handleArgument(context, variable, arg);
  if (direction & Direction.In && read(context, arg.value, arg) === POISON) return POISON;
  if (direction === Direction.In) return convertValue(context, arg.value, type);
  if (!checkWritable(context, arg.value, arg)) return POISON;
  const target = new Once(arg.value.type, arg.value);
  const result = new Once(type, POISON);
  return new Output(
    type,
    target,
    direction & Direction.In ? target : null,
    result,
    convertValue(context, result, target.type),
  );
}

function callUser(
  context: Context,
  { definition, intrinsic }: UserFunction,
  args: readonly Operand[],
  name: Name,
): Expression {
  context.sideEffects++;
  if (intrinsic) return callIntrinsic(context, definition, intrinsic, args);
  const operands = args.map((arg, i) => userArgument(context, definition.parameters[i], arg));
  if (operands.includes(POISON)) return POISON;
  const callee = operands.some(({ type }) => type.traits & Trait.Opaque)
    ? calleeFor(context, definition, operands)
    : definition;
  mention(context, callee, name);
  const result = new Call(callee.result, callee, operands);
  return definition.hasNonUniformResult && result.type !== VOID ? nonUniform(result) : result;
}

function builtinArgument(context: Context, name: string, slot: Slot | undefined, arg: Operand): Expression {
  const { value } = arg;
  if (slot?.passing === 'mem' || value.kind === Kind.Text || value.kind === Kind.FunctionName) return value;
  if (slot?.passing === 'out') return checkWritable(context, value, arg) ? value : POISON;
  if (read(context, value, arg) === POISON) return POISON;
  if (isBasic(value.type)) requireArithmetic(context, value.type, arg, `'${name}' on`);
  if (!slot) return value;
  if ((slot.passing === 'const' && !isKnown(value)) || (slot.passing === 'literal' && value.kind !== Kind.Constant)) {
    const remark = value.kind === Kind.Spec ? ', and not a specialisation constant' : '';
    return context.error(arg, `this argument of '${name}' must be a constant${remark}`);
  }
  return typeof slot.type === 'string' ? value : convertValue(context, value, slot.type);
}

function callBuiltin(
  context: Context,
  builtin: Builtin,
  overload: Overload,
  name: Name,
  args: readonly Operand[],
  span: Span,
  hasEffects: boolean,
): Expression {
  context.dialect.require(builtin.gate, name, `'${name.text}'`);
  noteBuiltin(context, name.text, name);
  const values = args.map((arg, i) => builtinArgument(context, name.text, overload.parameters[i], arg));
  if (values.includes(POISON)) return POISON;
  // A lowering may use the arguments in any order, so those that could affect each other are evaluated first.
  const early: Expression[] = [];
  const isOrdered = hasEffects || values.some(isCombination);
  for (let i = 0; isOrdered && values.length > 1 && i < values.length; i++) {
    const value = values[i];
    const passing = overload.parameters[i]?.passing ?? 'in';
    // A texture must be joined to its sampler in the block that uses it, so no branch may come after that.
    if (isCombination(value)) early.push(...value.operands);
    else if (passing === 'in' && values[i].kind < Kind.Word && !(values[i].type.traits & Trait.Opaque)) {
      values[i] = once(values[i]);
      early.push(values[i]);
    }
  }
  const result = builtin.lower(new BuiltinCall(context, name.text, values, args, overload, span));
  return early.length === 0 || result === POISON ? result : sequence([...early, result]);
}

/** `hasEffects` says whether any argument assigns or calls. */
export function call(
  context: Context,
  name: Name,
  users: readonly UserFunction[],
  builtins: readonly Builtin[],
  args: readonly Operand[],
  span: Span,
  hasEffects: boolean,
): Expression {
  const { dialect } = context;
  const types: Type[] = [];
  for (let i = 0; i < args.length; i++) types.push(args[i].value.type);
  if (types.includes(ERROR)) return POISON;
  // What is behind an extension that is off must not get in the way, but may still be what was meant.
  const open = builtins.length > 1 || users.length > 0 ? builtins.filter(({ gate }) => dialect.allows(gate)) : builtins;
  let best = resolveCall(dialect, users, open, types);
  if (best.length === 0 && open.length < builtins.length) best = resolveCall(dialect, users, builtins, types);
  if (best.length === 1) {
    const [{ builtin, user, overload }] = best;
    return user
      ? callUser(context, user, args, name)
      : callBuiltin(context, builtin as Builtin, overload, name, args, span, hasEffects);
  }
  if (users.some(({ definition }) => definition.parameters.some(({ variable }) => variable.type.traits & Trait.Error)))
    return POISON;
  const spelled = `${name.text}(${types.map(typeName).join(', ')})`;
  if (best.length > 1)
    return failCall(
      context,
      span,
      `the call '${spelled}' is ambiguous`,
      best.slice(0, 4).map((each) => candidateNote(name.text, each)),
    );
  const shown = open.length > 0 || users.length > 0 ? open : builtins;
  return failCall(
    context,
    span,
    `no overload fits the call '${spelled}'`,
    nearestCandidates(dialect, name.text, users, shown, types),
  );
}
