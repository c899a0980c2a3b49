// The first cooperative matrices. They have no use, and are otherwise like the KHR ones.

import { Op, Scope } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { type Expression, MemoryOperands, Operation } from '../../semantics/tree.js';
import {
  ERROR,
  F16,
  F32,
  F64,
  I8,
  I16,
  I32,
  isFloat,
  isSigned,
  type Type,
  TypeKind,
  U8,
  U16,
  U32,
  VOID,
} from '../../semantics/types.js';
import { fn, template } from '../builtins/define.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import type { Family, Gate, Predeclared } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { checkElements, elementAddress, multiplyAdd } from './cooperative-matrix.js';
import { checkCount, sizeArgument } from './type-arguments.js';

const FLOATS = ['GL_NV_cooperative_matrix'];
const INTEGERS = ['GL_NV_integer_cooperative_matrix'];
const EITHER = [...FLOATS, ...INTEGERS];

function matrixType(name: string, components: readonly Type[], gate: Gate): Predeclared {
  return template((context, args, span) => {
    if (!checkCount(context, args, 4, 4, `${name}<bits, scope, rows, columns>`, span)) return ERROR;
    const bits = sizeArgument(context, args[0], 'the number of bits', 1);
    const component = components.find(({ format }) => !bits.isSpec && format.width === bits.bits);
    if (!component) {
      const widths = components.map(({ format }) => format.width).join(', ');
      return context.error(args[0], `the number of bits must be one of ${widths}`).type;
    }
    context.dialect.useVulkanMemoryModel(span);
    return context.types.parameterised(TypeKind.CooperativeMatrix, component, [
      sizeArgument(context, args[1], 'the scope', Scope.Workgroup, Scope.Subgroup),
      sizeArgument(context, args[2], 'the number of rows', 1),
      sizeArgument(context, args[3], 'the number of columns', 1),
    ]);
  }, gate);
}

/** Both take the matrix, the buffer, the element, the stride and whether the buffer holds columns. */
function transfer(call: BuiltinCall, use: Use): Expression {
  const address = checkElements(call) && elementAddress(call, 1, use);
  if (!address) return POISON;
  const [matrix, buffer] = call.args;
  const { element } = buffer.type;
  const fitsKind = isFloat(element) === isFloat(matrix.type) || !(isFloat(element) || isSigned(element));
  if (!fitsKind || (element.length > 1 && element.scalar !== U32 && element.scalar !== I32))
    return call.fail(1, `a buffer of ${quoted(element)} cannot hold ${quoted(matrix.type)}`);
  const rest = [...call.args.slice(3), new MemoryOperands(use === Use.Write)];
  return use === Use.Write
    ? new Operation(VOID, Op.CooperativeMatrixStoreNV, [address, matrix, ...rest])
    : call.output(0, new Operation(matrix.type, Op.CooperativeMatrixLoadNV, [address, ...rest]));
}

export function nvMatrices(): Family {
  const place = 'mem array, u32, u32, const bool';
  return {
    title: 'Machine learning',
    extensions: {
      [FLOATS[0]]: { summary: '`fcoopmatNV`, the forerunner of `coopmat`' },
      [INTEGERS[0]]: { summary: '`icoopmatNV` and `ucoopmatNV`' },
    },
    names: {
      pattern: /^(?:[fiu]coopmat|coopMat(?:Load|Store|MulAdd))NV$/,
      create: () => ({
        fcoopmatNV: matrixType('fcoopmatNV', [F16, F32, F64], FLOATS),
        icoopmatNV: matrixType('icoopmatNV', [I8, I16, I32], INTEGERS),
        ucoopmatNV: matrixType('ucoopmatNV', [U8, U16, U32], INTEGERS),
        coopMatLoadNV: fn(`void (out coopmatNV, ${place})`, (call) => transfer(call, Use.Read), EITHER),
        coopMatStoreNV: fn(`void (coopmatNV, ${place})`, (call) => transfer(call, Use.Write), EITHER),
        coopMatMulAddNV: fn('auto (coopmatNV, coopmatNV, coopmatNV)', multiplyAdd, EITHER),
      }),
    },
  };
}
