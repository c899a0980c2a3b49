// Qualcomm's conversions. An invocation's array is a row of the matrix, or of a B matrix a column.
import { CooperativeMatrixUse, Op } from '../../../spirv/generated/enums.js';
import type { Type } from '../../../spirv/types.js';
import type { Value } from '../../ir/nodes.js';
import { reprOf } from '../../math/floats.js';
import { reinterpret } from '../conversions.js';
import { compose, generate, inMemory, numbersOf, partOf } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { ownLane } from '../subgroups.js';
import { formatOf } from '../type-parts.js';
import { Elements } from './elements.js';

interface Lines {
  readonly elements: Elements;
  readonly areColumns: boolean;
  readonly length: number;
}

function linesOf(l: Lowering, matrix: Type, array: Type): Lines {
  const elements = new Elements(l, matrix);
  const areColumns = l.integer(matrix.instruction.operands[4]) === CooperativeMatrixUse.MatrixBKHR;
  const { rows, columns } = elements.shape;
  const [count, length] = areColumns ? [columns, rows] : [rows, columns];
  if (count > l.workgroup.subgroupSize)
    l.refuse(`${count} ${areColumns ? 'columns' : 'rows'} as the arrays of a subgroup of ${l.workgroup.subgroupSize}`);
  if (l.typeParts.count(array) * array.element.width !== length * matrix.width)
    l.refuse(`an array that is not the size of a ${areColumns ? 'column' : 'row'} of its matrix`);
  return { elements, areColumns, length };
}

const toMatrix: Rule = (l, { type, operands: [id] }) => {
  const { b } = l;
  const array = l.typeOf(id);
  const { elements, areColumns, length } = linesOf(l, type, array);
  const scratch = elements.scratch(reprOf(formatOf(type)), elements.shape.rows * elements.shape.columns);
  const at = (line: Value, within: Value | number): Value => b.add(b.mul(line, length), within);
  for (const [i, value] of reinterpret(l, numbersOf(l, id), formatOf(array.element), formatOf(type)).entries())
    scratch.set(at(ownLane(l), i), value);
  elements.sync();
  return elements.make(({ row, column }) => scratch.get(areColumns ? at(column, row) : at(row, column)));
};

const fromMatrix: Rule = (l, { type, operands: [id] }) => {
  const matrix = l.typeOf(id);
  const { elements, areColumns, length } = linesOf(l, matrix, type);
  const at = elements.share(id);
  elements.sync();
  const line = Array.from({ length }, (_, i) => (areColumns ? at(l.b.i32(i), ownLane(l)) : at(ownLane(l), l.b.i32(i))));
  return compose(l, type, reinterpret(l, line, formatOf(matrix), formatOf(type.element)));
};

const bitcastArray: Rule = (l, { type, operands: [id] }) => {
  const parts = reinterpret(l, numbersOf(l, id), formatOf(l.typeOf(id).element), formatOf(type.element));
  if (parts.length !== l.typeParts.count(type)) l.refuse('a bit cast between arrays of different sizes');
  return compose(l, type, parts);
};

const subArray: Rule = (l, { type, operands: [id, index] }) => {
  const [source, start] = [l.typeOf(id), l.index(index)];
  const isUnrolled = start.isConstant && !l.typeParts.isStored(type);
  const data = isUnrolled ? l.get(id) : inMemory(l, source, l.get(id));
  return generate(l, type, (i) => partOf(l, source, data, l.b.add(start, i)));
};

export const matrixArrayRules = (): Rules => ({
  [Op.CompositeConstructCoopMatQCOM]: toMatrix,
  [Op.CompositeExtractCoopMatQCOM]: fromMatrix,
  [Op.BitCastArrayQCOM]: bitcastArray,
  [Op.ExtractSubArrayQCOM]: subArray,
});
