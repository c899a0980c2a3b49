import type { Span } from '../../../base/source.js';
import { counted } from '../../../base/words.js';
import { Op, TensorOperands } from '../../../spirv/generated/enums.js';
import { type Expression, Operation, Word } from '../../semantics/tree.js';
import {
  Access,
  BF16,
  E4M3,
  E5M2,
  ERROR,
  isSpecSized,
  Trait,
  type Type,
  TypeKind,
  U32,
  VOID,
} from '../../semantics/types.js';
import { constants, fn, template } from '../builtins/define.js';
import { accessOf } from '../check/access.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import type { GlslTemplate } from '../check/hooks.js';
import type { Family, TypeArgument } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { checkCount, componentArgument, sizeArgument } from './type-arguments.js';

const GATE = ['GL_ARM_tensors'];

const TENSOR: GlslTemplate = {
  name: 'tensorARM',
  className: 'tensor',
  mangledName: 'T',
  kind: TypeKind.Tensor,
  opcode: Op.TypeTensorARM,
};

function tensorType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  const element =
    checkCount(context, args, 2, 2, 'tensorARM<element, rank>', span) && componentArgument(context, args[0], true);
  if (!element) return ERROR;
  if (element === BF16) context.dialect.require([`${GATE}_bfloat16`], args[0], `a tensor of ${quoted(element)}`);
  else if (element === E5M2 || element === E4M3)
    context.dialect.require([`${GATE}_float_${element.name}`], args[0], `a tensor of ${quoted(element)}`);
  else if (element.traits & Trait.MlFloat)
    return context.error(args[0], `the components cannot be ${quoted(element)}`).type;
  return context.types.instance(TENSOR, element, [sizeArgument(context, args[1], 'the rank', 1)]);
}

/** Both take the tensor, the coordinates and the data, and then perhaps a mask and the values that it announces. */
function access(call: BuiltinCall, isWrite: boolean): Expression {
  const [tensor, coordinates, data] = call.args;
  const { scalar, length: rank } = tensor.type;
  if (accessOf(tensor) & (isWrite ? Access.ReadOnly : Access.WriteOnly))
    return call.fail(0, `this tensor is ${isWrite ? 'readonly' : 'writeonly'}`);
  if (coordinates.type.element !== U32 || coordinates.type.length !== rank)
    return call.fail(1, `the coordinates must be an array of ${rank} 'uint', not ${quoted(coordinates.type)}`);
  const isArray = data.type.kind === TypeKind.Array && data.type.element === scalar;
  if (data.type !== scalar && !isArray)
    return call.fail(2, `the data must be ${quoted(scalar)} or an array of it, not ${quoted(data.type)}`);
  const mask = call.constant(3) ?? 0;
  const allowed = isWrite
    ? TensorOperands.NontemporalARM
    : TensorOperands.NontemporalARM | TensorOperands.OutOfBoundsValueARM;
  if (mask & ~allowed) return call.fail(3, `'${call.name}' does not take these tensor operands`);
  const values = mask & TensorOperands.OutOfBoundsValueARM ? 1 : 0;
  if (Math.max(call.args.length - 4, 0) !== values)
    return call.fail(3, `these tensor operands need ${counted(values, 'argument')} after them`);
  if (values > 0 && call.args[4].type !== scalar)
    return call.fail(4, `the value for elements out of bounds must be ${quoted(scalar)}`);
  const extras = mask ? [new Word(mask), ...call.args.slice(4)] : [];
  if (isWrite) return new Operation(VOID, Op.TensorWriteARM, [tensor, coordinates, data, ...extras]);
  return call.output(2, new Operation(data.type, Op.TensorReadARM, [tensor, coordinates, ...extras]));
}

function size(call: BuiltinCall): Expression {
  const { type } = call.args[0];
  if ((call.constant(1) ?? 0) >= type.length && !isSpecSized(type))
    return call.fail(1, `${quoted(type)} has only ${counted(type.length, 'dimension')}`);
  return new Operation(U32, Op.TensorQuerySizeARM, call.args);
}

export function tensors(): Family {
  const transfer = (data: string): string =>
    `void (tensor, array, ${data}); void (tensor, array, ${data}, literal u32, ...)`;
  return {
    title: 'Machine learning',
    extensions: {
      [GATE[0]]: { summary: '`tensorARM`: read, write and size' },
      [`${GATE}_bfloat16`]: { summary: 'tensors of `bfloat16_t`' },
      [`${GATE}_float_e5m2`]: { summary: 'tensors of `floate5m2_t`' },
      [`${GATE}_float_e4m3`]: { summary: 'tensors of `floate4m3_t`' },
    },
    names: {
      pattern: /^(?:tensor|gl_TensorOperands)\w*ARM$/,
      create: () => ({
        tensorARM: template(tensorType, GATE),
        ...constants(
          'gl_TensorOperands*ARM',
          { NonTemporal: TensorOperands.NontemporalARM, OutOfBoundsValue: TensorOperands.OutOfBoundsValueARM },
          GATE,
          true,
        ),
        tensorReadARM: fn(transfer('out any'), (call) => access(call, false), GATE),
        tensorWriteARM: fn(transfer('any'), (call) => access(call, true), GATE),
        tensorSizeARM: fn('u32 (tensor, const u32)', size, GATE),
      }),
    },
  };
}
