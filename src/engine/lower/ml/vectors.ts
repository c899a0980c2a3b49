// Cooperative vectors. Each invocation has its own, so their arithmetic is that of any vector.
import {
  E4M3,
  E5M2,
  F16,
  F32,
  F64,
  I8,
  I16,
  I32,
  I64,
  type NumberFormat,
  NumberKind,
  U8,
  U16,
  U32,
  U64,
} from '../../../base/numeric/formats.js';
import {
  ComponentType,
  CooperativeMatrixOperands,
  CooperativeVectorMatrixLayout,
  Op,
} from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { Code, isFloat, Repr, type Value } from '../../ir/nodes.js';
import { signExtend, truncate } from '../../math/bits.js';
import { reprOf } from '../../math/floats.js';
import { allocateLocal, guardOf } from '../access.js';
import { formatOf } from '../anatomy.js';
import { updateAtomically } from '../atomics.js';
import { floatToInteger } from '../conversions.js';
import { generate, inMemory, partOf } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { allocateFor, bytesIn, read, readNumber, writeNumber } from '../memory.js';
import type { Pointer } from '../pointer.js';
import { Sum } from './products.js';

// biome-ignore format: a table
const INTERPRETATIONS: Readonly<Record<number, NumberFormat>> = {
  [ComponentType.Float16NV]: F16, [ComponentType.Float32NV]: F32, [ComponentType.Float64NV]: F64,
  [ComponentType.FloatE4M3NV]: E4M3, [ComponentType.FloatE5M2NV]: E5M2,
  [ComponentType.SignedInt8NV]: I8, [ComponentType.SignedInt16NV]: I16, [ComponentType.SignedInt32NV]: I32, [ComponentType.SignedInt64NV]: I64,
  [ComponentType.UnsignedInt8NV]: U8, [ComponentType.UnsignedInt16NV]: U16, [ComponentType.UnsignedInt32NV]: U32, [ComponentType.UnsignedInt64NV]: U64,
  [ComponentType.SignedInt8PackedNV]: I8, [ComponentType.UnsignedInt8PackedNV]: U8,
};

const ROWS_AT_ONCE = 4;

const interpretation = (l: Lowering, id: Id): NumberFormat =>
  INTERPRETATIONS[l.integer(id)] ?? l.refuse(`the component type ${l.integer(id)}`);
const isSigned = ({ kind }: NumberFormat): boolean => kind === NumberKind.Signed;
const startOf = (l: Lowering, pointer: Id, offset: Id): Pointer =>
  l.pointer(pointer).indexed(l.word(l.value(offset)), 1);
const element = (start: Pointer, format: NumberFormat, i: Value): Pointer => start.indexed(i, bytesIn(start, format));

/** Reads a vector's components by any index. */
function componentsOf(l: Lowering, id: Id): (i: Value) => Value {
  const words = inMemory(l, l.typeOf(id), l.get(id));
  return (i) => partOf(l, l.typeOf(id), words, i) as Value;
}

/** The optimal layouts are ours to choose: they go by rows, with no gaps. */
function matrixAt(
  l: Lowering,
  start: Pointer,
  format: NumberFormat,
  columns: number,
  layout: Id,
  stride?: Id,
): (row: Value, column: Value) => Pointer {
  const order = l.integer(layout);
  const isOptimal = order > CooperativeVectorMatrixLayout.ColumnMajorNV;
  const step = isOptimal || stride === undefined ? (columns * format.width) / 8 : l.value(stride);
  return (row, column) => {
    const [line, within] = order === CooperativeVectorMatrixLayout.ColumnMajorNV ? [column, row] : [row, column];
    return element(start.indexed(l.b.mul(line, step), 1), format, within);
  };
}

/** To nearest, saturating. */
function convertInput(l: Lowering, given: Value, from: NumberFormat, wasSigned: boolean, to: NumberFormat): Value {
  const { b, floats } = l;
  const saturates = to.width === 8;
  if (isFloat(given.repr)) {
    if (to.kind !== NumberKind.Float) return floatToInteger(l, b.unary(Code.Nearest, given), to, isSigned(to));
    return to === from ? given : floats.round(to, given, undefined, saturates);
  }
  let value = b.convert(
    wasSigned ? signExtend(b, given, from.width) : given,
    Math.max(given.repr, to.width === 64 ? Repr.I64 : Repr.I32),
    wasSigned,
  );
  if (to.kind === NumberKind.Float) return floats.fromInteger(to, value, wasSigned, undefined, saturates);
  const bits = to.width - Number(isSigned(to));
  if (wasSigned) value = b.max(value, isSigned(to) ? -(2 ** bits) : 0);
  const most = value.repr === Repr.I64 ? b.bits64(Repr.I64, 2n ** BigInt(bits) - 1n) : 2 ** bits - 1;
  if (bits < from.width - Number(wasSigned)) value = wasSigned ? b.min(value, most) : b.minU(value, most);
  return truncate(b, b.convert(value, reprOf(to)), to.width);
}

function multiply(hasBias: boolean): Rule {
  return (l, { type, operands }) => {
    const { b } = l;
    const [input, inputAs, matrix, matrixOffset, matrixAs, bias, biasOffset, biasAs] = operands;
    const [m, k, layout, transpose, stride, flags = 0] = operands.slice(hasBias ? 8 : 5);
    const [rows, columns, isTransposed] = [m, k, transpose].map((id) => l.integer(id));
    const formats = [inputAs, matrixAs, ...(hasBias ? [biasAs] : [])].map((id) => interpretation(l, id));
    const [inputFormat, matrixFormat, biasFormat] = formats;
    const sum = new Sum(l, formatOf(type), formats);
    const fetch = (pointer: Pointer, format: NumberFormat): Value => {
      const value = readNumber(l, pointer, format);
      if (!pointer.isInWords) l.watcher?.weighed(value);
      return sum.widen(value, format, isSigned(format));
    };

    const isPacked = [ComponentType.SignedInt8PackedNV, ComponentType.UnsignedInt8PackedNV].includes(
      l.integer(inputAs),
    );
    const component = componentsOf(l, input);
    const converted = allocateLocal(l, 2 * columns);
    b.repeat(columns, (i) => {
      const value = isPacked
        ? b.and(b.shrU(component(b.shrU(i, 2)), b.mul(b.and(i, 3), 8)), 0xff)
        : convertInput(
            l,
            component(i),
            formatOf(l.typeOf(input)),
            (flags & CooperativeMatrixOperands.MatrixBSignedComponentsKHR) !== 0,
            inputFormat,
          );
      writeNumber(l, element(converted, inputFormat, i), inputFormat, value);
    });

    const at = matrixAt(
      l,
      startOf(l, matrix, matrixOffset),
      matrixFormat,
      isTransposed ? rows : columns,
      layout,
      stride,
    );
    const height = rows % ROWS_AT_ONCE === 0 ? ROWS_AT_ONCE : 1;
    const result = allocateFor(l, type);
    b.repeat(rows / height, (tile) => {
      const own = Array.from({ length: height }, (_, i) => b.add(b.mul(tile, height), i));
      const first = own.map((row) =>
        hasBias ? fetch(element(startOf(l, bias, biasOffset), biasFormat, row), biasFormat) : b.bits(sum.repr, 0),
      );
      const totals = b.fold(columns, first, (column, before) => {
        const factor = fetch(element(converted, inputFormat, column), inputFormat);
        return own.map((row, i) =>
          b.add(before[i], b.mul(fetch(isTransposed ? at(column, row) : at(row, column), matrixFormat), factor)),
        );
      });
      const isResultSigned = (flags & CooperativeMatrixOperands.MatrixResultSignedComponentsKHR) !== 0;
      for (const [i, row] of own.entries())
        writeNumber(l, l.anatomy.step(result, type, row), formatOf(type), sum.finish(totals[i], isResultSigned));
    });
    return l.anatomy.isStored(type) ? result : read(l, result, type);
  };
}

function accumulate(l: Lowering, pointer: Pointer, format: NumberFormat, value: Value): void {
  const { b, floats } = l;
  const addend = b.convert(value, reprOf(format));
  updateAtomically(l, pointer, format, (old) =>
    isFloat(old.repr)
      ? floats.arithmetic(format, Code.Add, old, addend)
      : truncate(b, b.add(old, addend), format.width),
  );
  const bytes = bytesIn(pointer, format);
  l.watcher?.accumulated({ pointer, guard: guardOf(l, pointer, bytes), bytes });
}

const outerProduct: Rule = (l, { operands: [pointer, offset, left, right, layout, matrixAs, stride] }) => {
  const { b } = l;
  const format = interpretation(l, matrixAs);
  const [rows, columns] = [left, right].map((id) => l.anatomy.count(l.typeOf(id)));
  const [x, y] = [componentsOf(l, left), componentsOf(l, right)];
  const at = matrixAt(l, startOf(l, pointer, offset), format, columns, layout, stride);
  b.repeat(rows, (row) =>
    b.repeat(columns, (column) => accumulate(l, at(row, column), format, b.mul(x(row), y(column)))),
  );
};

/** An instruction that takes each component of a vector to its place in memory. */
function toMemory(put: (l: Lowering, pointer: Pointer, format: NumberFormat, value: Value) => void): Rule {
  return (l, { operands: [pointer, offset, id] }) => {
    const format = formatOf(l.typeOf(id));
    const component = componentsOf(l, id);
    l.b.repeat(l.anatomy.count(l.typeOf(id)), (i) =>
      put(l, element(startOf(l, pointer, offset), format, i), format, component(i)),
    );
  };
}

export const vectorRules = (): Rules => ({
  [Op.CooperativeVectorLoadNV]: (l, { type, operands: [pointer, offset] }) =>
    generate(l, type, (i) => readNumber(l, element(startOf(l, pointer, offset), formatOf(type), i), formatOf(type))),
  [Op.CooperativeVectorStoreNV]: toMemory(writeNumber),
  [Op.CooperativeVectorMatrixMulNV]: multiply(false),
  [Op.CooperativeVectorMatrixMulAddNV]: multiply(true),
  [Op.CooperativeVectorOuterProductAccumulateNV]: outerProduct,
  [Op.CooperativeVectorReduceSumAccumulateNV]: toMemory(accumulate),
});
