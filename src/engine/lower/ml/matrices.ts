// Cooperative matrices. Arithmetic and conversions need no rules here: they treat an invocation's parts as a vector's.
import { CooperativeMatrixLayout, CooperativeMatrixReduce, Decoration, Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Type } from '../../../spirv/types.js';
import type { Value } from '../../ir/nodes.js';
import { reprOf } from '../../math/floats.js';
import { areLinesInside } from '../access.js';
import { same } from '../composites.js';
import { generate } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { allocateFor, readNumber, writeNumber } from '../memory.js';
import type { Data, Pointer } from '../pointer.js';
import { formatOf } from '../type-parts.js';
import { type Element, Elements } from './elements.js';
import { multiplyAdd } from './multiply.js';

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
  return opcode === Op.TypePointer ? l.typeParts.layouts.size(element) : 1;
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

/** A load or a store of up to this many parts is not a loop. */
const MOST_UNROLLED_PARTS = 8;

/** Whether a matrix lies inside its buffer or variable from its first element to its last. */
function isAllInside(l: Lowering, { pointer, order, stride }: Layout, { shape, type }: Elements): Value {
  if (order > CooperativeMatrixLayout.ColumnMajorKHR) return l.b.bool(false);
  const isByRows = order === CooperativeMatrixLayout.RowMajorKHR;
  const [lines, length] = isByRows ? [shape.rows, shape.columns] : [shape.columns, shape.rows];
  return areLinesInside(l, l.pointer(pointer), lines, (length * type.width) / 8, stride, strideUnit(l, pointer));
}

/** Visits the place of each element. One bounds check usually stands for all, and then their guards fold away. */
function eachPlace(
  l: Lowering,
  layout: Layout,
  elements: Elements,
  visit: (element: Element, place: Pointer, guard: Value | undefined) => void,
): void {
  const { b } = l;
  const isInside = isAllInside(l, layout, elements);
  const { rows, columns } = elements.shape;
  // Idle lanes load too, and may have another matrix, or no element of this one.
  const quickGuard = ({ row, column }: Element): Value =>
    b.and(isInside, b.and(b.ltU(row, rows), b.ltU(column, columns)));
  const all = (guardOf: typeof quickGuard | undefined, unroll: number): void =>
    elements.each(
      (element) =>
        b.when(element.exists, () => visit(element, placeOf(l, layout, elements, element), guardOf?.(element))),
      unroll,
    );
  const end = b.openBlock();
  if (!isInside.isConstant) {
    b.openIf(b.not(isInside)).isCold = true;
    all(undefined, 1);
    b.exit(end);
    b.close();
  }
  if (isInside.is(0)) all(undefined, 1);
  else all(quickGuard, MOST_UNROLLED_PARTS);
  b.exit(end);
  b.closeBlock(end);
}

function load(l: Lowering, type: Type, layout: Layout): Data {
  const elements = new Elements(l, type);
  const format = formatOf(type);
  const { rows, columns, length } = elements.shape;
  const hasPadding = !elements.owners.is((rows * columns) / length) || (rows * columns) % length !== 0;
  const zero = l.b.bits(reprOf(format), 0);
  const slot = hasPadding ? (generate(l, type, () => zero) as Pointer) : allocateFor(l, type);
  eachPlace(l, layout, elements, ({ index }, place, guard) =>
    writeNumber(l, l.typeParts.step(slot, type, index), format, readNumber(l, place, format, guard)),
  );
  return slot;
}

function store(l: Lowering, id: Id, layout: Layout): void {
  const elements = new Elements(l, l.typeOf(id));
  elements.sync();
  eachPlace(l, layout, elements, (element, place, guard) =>
    writeNumber(l, place, formatOf(elements.type), elements.valueOf(id, element), guard),
  );
  elements.sync();
}

const layoutOf = (l: Lowering, pointer: Id, order: Id, stride: Id | undefined): Layout => ({
  pointer,
  order: l.integer(order),
  stride: stride === undefined ? l.b.i32(0) : l.word(l.value(stride)),
});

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

const lengthOf: Rule = (l, { operands }) => l.b.i32(l.typeParts.count(l.unit.types.get(operands[0])));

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
