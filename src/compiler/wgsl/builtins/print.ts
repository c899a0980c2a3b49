// Tint's `print`, as a call of `debugPrintf`. WGSL has no strings, so the text says where a value comes from.

import { DebugPrintf, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { convert } from '../../semantics/convert.js';
import { partsOf } from '../../semantics/operations.js';
import { Variable } from '../../semantics/program.js';
import { Conditional, type Expression, InstructionSet, Operation, Text, Word } from '../../semantics/tree.js';
import { BOOL, F16, F32, isFloat, isSigned, reshaped, TypeKind, U32, VOID, vectorOf } from '../../semantics/types.js';
import { PRINTING } from '../check/directives.js';
import { type Builtins, fn, type Lowering } from './define.js';

/** Prints a value that is written as `text`, whose specifiers take `values`. */
type Printer = (text: string, values: readonly Expression[]) => Expression;

/** No specifier gives `true` or `false`, so there is a call for each way that the components can be. */
function printBooleans(print: Printer, [first, ...rest]: readonly Expression[], words: readonly string[]): Expression {
  if (!first) return print(words.join(', '), []);
  const [whenTrue, whenFalse] = ['true', 'false'].map((word) => printBooleans(print, rest, [...words, word]));
  return new Conditional(VOID, first, whenTrue, whenFalse);
}

function printNumbers(print: Printer, value: Expression): Expression {
  const { type } = value;
  const vector = type.kind === TypeKind.Vector ? `v${type.length}` : '';
  if (!isFloat(type)) return print(`%${vector}${isSigned(type) ? 'd' : 'u'}`, [value]);
  // With this many digits, no two values look the same.
  return print(`%.${type.scalar === F16 ? 5 : 9}${vector}g`, [convert(value, reshaped(type, F32))]);
}

const lower: Lowering = ([value], _, { context, call }) => {
  if (!context.required.has(PRINTING)) context.error(call, `'print' needs 'requires ${PRINTING};'`);
  context.printingId ??= new Variable('printing.id', vectorOf(U32, 3), StorageClass.Private, call.start);
  const id = context.printingId.reference;
  const place = context.reporter.lineOf(call).replaceAll('%', '%%');
  const { type } = value;
  const isVector = type.kind === TypeKind.Vector;
  const print: Printer = (text, values) =>
    new Operation(VOID, Op.ExtInst, [
      new InstructionSet('NonSemantic.DebugPrintf'),
      new Word(DebugPrintf.DebugPrintf),
      new Text(`${place} [%v3u]: ${isVector ? `vec${type.length}(${text})` : text}`),
      id,
      ...values,
    ]);
  return type.scalar === BOOL
    ? printBooleans(print, isVector ? partsOf(value) : [value], [])
    : printNumbers(print, value);
};

export const printBuiltins = (): Builtins => ({ print: fn('iufhb: T -> void', lower, { isRuntime: true }) });
