// Cooperative matrices. Arithmetic and conversions need no rules here: they treat an invocation's parts as a vector's.
import {
  CooperativeMatrixLayout,
  CooperativeMatrixOperands,
  CooperativeMatrixReduce,
  Decoration,
  Op,
} from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Type } from '../../../spirv/types.js';
import type { Value } from '../../ir/nodes.js';
import { reprOf } from '../../math/floats.js';
import { formatOf } from '../anatomy.js';
import { same } from '../composites.js';
import { generate } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { allocateFor, readNumber, writeNumber } from '../memory.js';
import type { Data, Pointer } from '../pointer.js';
import { type Element, Elements } from './elements.js';
import { Sum } from './products.js';

/** How a load or a store is laid out. */
interface Layout {
  readonly pointer: Id;
  readonly order: CooperativeMatrixLayout;
  readonly stride: Value;
}

/** Blocks of 4 rows by 16 bytes, of which `stride` at a time take turns word by word. */
function interleavedOffset(
  { b }: Lowering,
  { order, stride }: Layout,
  { shape, type }: Elements,
  { row, column }: Element,
): Value {
  const bytes = type.width / 8;
  const byte = b.mul(column, bytes);
  const [down, across] = [b.divU(row, 4), b.divU(byte, 16)];
  const isByRows = order === CooperativeMatrixLayout.RowBlockedInterleavedARM;
  const block = isByRows
    ? b.add(b.mul(down, (shape.columns * bytes) / 16), across)
    : b.add(b.mul(across, shape.rows / 4), down);
  const inBlock = b.add(b.mul(b.remU(row, 4), 16), b.remU(byte, 16));
  const word = b.add(b.mul(b.add(b.mul(b.divU(block, stride), 16), b.divU(inBlock, 4)), stride), b.remU(block, stride));
  return b.add(b.mul(word, 4), b.remU(inBlock, 4));
}

/** A stride counts what the pointer points to, or bytes if the pointer is untyped. */
export function strideUnit(l: Lowering, pointer: Id): number {
  const { opcode, element } = l.typeOf(pointer);
  return opcode === Op.TypePointer ? l.anatomy.layouts.size(element) : 1;
}

function placeOf(l: Lowering, layout: Layout, elements: Elements, element: Element): Pointer {
  const { b } = l;
  const { order, stride } = layout;
  const start = l.pointer(layout.pointer);
  if (order > CooperativeMatrixLayout.ColumnMajorKHR)
    return start.indexed(interleavedOffset(l, layout, elements, element), 1);
  const bytes = elements.type.width / 8;
  const unit = strideUnit(l, layout.pointer);
  const [line, within] =
    order === CooperativeMatrixLayout.RowMajorKHR ? [element.row, element.column] : [element.column, element.row];
  return start.indexed(b.mul(line, stride), unit).indexed(within, bytes);
}

function load(l: Lowering, type: Type, layout: Layout): Data {
  const elements = new Elements(l, type);
  return elements.make((element) => readNumber(l, placeOf(l, layout, elements, element), formatOf(type)));
}

function store(l: Lowering, id: Id, layout: Layout): void {
  const elements = new Elements(l, l.typeOf(id));
  const put = (element: Element): void =>
    writeNumber(l, placeOf(l, layout, elements, element), formatOf(elements.type), elements.valueOf(id, element));
  elements.sync();
  elements.each((element) => l.b.when(element.exists, () => put(element)));
  elements.sync();
}

const layoutOf = (l: Lowering, pointer: Id, order: Id, stride: Id | undefined): Layout => ({
  pointer,
  order: l.integer(order),
  stride: stride === undefined ? l.b.i32(0) : l.word(l.value(stride)),
});

const greatestDivisor = (x: number, y: number): number => (y === 0 ? x : greatestDivisor(y, x % y));

/** With eight lanes, this many rows fill the vector registers. */
const MOST_ROWS_AT_ONCE = 4;

/** An invocation sums several of its elements at once, from one column, so that each value of B is loaded once for all. */
function multiplyAdd(l: Lowering, type: Type, ids: readonly Id[], flags: number): Data {
  const { b } = l;
  const formats = ids.map((id) => formatOf(l.typeOf(id)));
  const sum = new Sum(l, formatOf(type), formats);
  const widen = (value: Value, i: number): Value => sum.widen(value, formats[i], (flags & (1 << i)) !== 0);
  const [left, right, addend] = ids.map((id) => new Elements(l, l.typeOf(id)));
  const [fromLeft, fromRight] = [left, right].map((matrix, i) => {
    // A factor often serves several products in a row, and is then laid out once.
    const key = `factor ${ids[i]} ${sum.repr} ${flags & (1 << i)}`;
    return l.inThisBlock(key, () => matrix.share(ids[i], sum.repr, (value) => widen(value, i)));
  });
  addend.sync();

  const {
    owners,
    shape: { columns, length },
  } = addend;
  const period = owners.isConstant ? columns / greatestDivisor(columns, owners.literal) : length;
  let height = MOST_ROWS_AT_ONCE;
  while (height > 1 && length % (period * height) !== 0) height /= 2;
  const saturates = (flags & CooperativeMatrixOperands.SaturatingAccumulationKHR) !== 0;
  const isSigned = (flags & CooperativeMatrixOperands.MatrixResultSignedComponentsKHR) !== 0;
  const slot = l.anatomy.isStored(type) ? allocateFor(l, type) : undefined;
  const parts: Value[] = [];
  const sumTile = (tile: Value): void => {
    const first = b.add(b.mul(b.divU(tile, period), period * height), b.remU(tile, period));
    const elements = Array.from({ length: height }, (_, i) => addend.at(b.add(first, i * period)));
    const addends = elements.map((element) => widen(addend.valueOf(ids[2], element), 2));
    const step = (k: Value, totals: readonly Value[]): Value[] => {
      const factor = fromRight(k, elements[0].column);
      return totals.map((total, i) => b.add(total, b.mul(fromLeft(elements[i].row, k), factor)));
    };
    const totals = b.fold(left.shape.columns, saturates ? addends.map(() => b.bits(sum.repr, 0)) : addends, step);
    for (const [i, { index }] of elements.entries()) {
      const total = saturates ? sum.addSaturating(totals[i], addends[i], isSigned) : totals[i];
      if (slot) writeNumber(l, l.anatomy.step(slot, type, index), formatOf(type), sum.finish(total, isSigned));
      else parts[index.literal] = sum.finish(total, isSigned);
    }
  };
  b.repeat(length / height, sumTile, slot ? 1 : length);
  return slot ?? parts;
}

/** `compute` gets the elements of `id` by their row and column. */
function fromWhole(
  l: Lowering,
  type: Type,
  id: Id,
  compute: (at: (row: Value, column: Value) => Value, element: Element) => Value,
): Data {
  const source = new Elements(l, l.typeOf(id));
  const at = source.share(id);
  source.sync();
  return new Elements(l, type).make((element) => compute(at, element), 1);
}

const reduce: Rule = (l, { type, operands: [id, mode, routine] }) => {
  const { b } = l;
  const combine = (x: Value, y: Value): Value => l.call(routine, [x, y]) as Value;
  const along = (count: number, at: (i: Value) => Value): Value =>
    b.fold(count - 1, [at(b.i32(0))], (i, [total]) => [combine(total, at(b.add(i, 1)))])[0];
  if (mode === CooperativeMatrixReduce._2x2)
    return fromWhole(l, type, id, (at, { row, column }) =>
      along(4, (i) => at(b.add(b.mul(row, 2), b.shrU(i, 1)), b.add(b.mul(column, 2), b.and(i, 1)))),
    );
  // The invocations share out the rows or the columns, and then each reads the totals that it needs.
  const source = new Elements(l, l.typeOf(id));
  const { rows, columns } = source.shape;
  const isByColumn = mode === CooperativeMatrixReduce.Column;
  const [lines, lineLength] = isByColumn ? [columns, rows] : [rows, columns];
  const at = source.share(id);
  const totals = source.scratch(reprOf(formatOf(type)), lines);
  source.sync();
  source.shareOut(lines, (line) =>
    totals.set(
      line,
      along(lineLength, (i) => (isByColumn ? at(i, line) : at(line, i))),
    ),
  );
  source.sync();
  if (isByColumn || mode === CooperativeMatrixReduce.Row)
    return new Elements(l, type).make(({ row, column }) => totals.get(isByColumn ? column : row));
  const whole = along(lines, totals.get);
  return generate(l, type, () => whole);
};

const perElement: Rule = (l, { type, operands: [id, routine, ...more] }) => {
  const elements = new Elements(l, type);
  const argument = (operand: Id, element: Element): Data =>
    l.typeOf(operand).isCooperativeMatrix
      ? new Elements(l, l.typeOf(operand)).valueOf(operand, element)
      : l.get(operand);
  return elements.make(
    (element) =>
      l.call(routine, [
        element.row,
        element.column,
        ...[id, ...more].map((operand) => argument(operand, element)),
      ]) as Value,
    1,
  );
};

/** Lets a conversion transpose its matrix too, where a decoration says so. */
export function transposing(convert: Rule): Rule {
  return (l, site) => {
    const { node, type } = site;
    const converted = convert(l, site);
    if (!type.isCooperativeMatrix || !node.decoration(Decoration.CooperativeMatrixTransposeEXT)) return converted;
    // The converted elements are still in the order of the source, whose rows are as long as these columns.
    l.set(node.result, converted as Data);
    const elements = new Elements(l, type);
    const at = elements.share(node.result);
    elements.sync();
    return elements.make(({ row, column }) => at(l.b.i32(0), l.b.add(l.b.mul(column, elements.shape.rows), row)), 1);
  };
}

const lengthOf: Rule = (l, { operands }) => l.b.i32(l.anatomy.count(l.unit.types.get(operands[0])));

/** The older extension takes signs from the types. */
const signsOf = (l: Lowering, ids: readonly Id[]): number =>
  [...ids, ids[2]].reduce((flags, id, i) => flags | (Number(l.typeOf(id).isSigned) << i), 0);

export const matrixRules = (): Rules => ({
  [Op.CooperativeMatrixLoadKHR]: (l, { type, operands: [pointer, order, stride] }) =>
    load(l, type, layoutOf(l, pointer, order, stride)),
  [Op.CooperativeMatrixStoreKHR]: (l, { operands: [pointer, id, order, stride] }) =>
    store(l, id, layoutOf(l, pointer, order, stride)),
  [Op.CooperativeMatrixMulAddKHR]: (l, { type, operands }) =>
    multiplyAdd(l, type, operands.slice(0, 3), operands[3] ?? 0),
  [Op.CooperativeMatrixLengthKHR]: lengthOf,
  [Op.CooperativeMatrixLoadNV]: (l, { type, operands: [pointer, stride, order] }) =>
    load(l, type, layoutOf(l, pointer, order, stride)),
  [Op.CooperativeMatrixStoreNV]: (l, { operands: [pointer, id, stride, order] }) =>
    store(l, id, layoutOf(l, pointer, order, stride)),
  [Op.CooperativeMatrixMulAddNV]: (l, { type, operands }) => multiplyAdd(l, type, operands, signsOf(l, operands)),
  [Op.CooperativeMatrixLengthNV]: lengthOf,
  [Op.CooperativeMatrixConvertUseEXT]: transposing(same),
  [Op.CooperativeMatrixTransposeNV]: (l, { type, operands }) =>
    fromWhole(l, type, operands[0], (at, { row, column }) => at(column, row)),
  [Op.CooperativeMatrixReduceEXT]: reduce,
  [Op.CooperativeMatrixPerElementOpEXT]: perElement,
  [Op.CooperativeMatrixGetCoordinateEXT]: (l, { operands: [id, index] }) => {
    const { row, column } = new Elements(l, l.typeOf(id)).at(l.value(index));
    return [row, column];
  },
});
