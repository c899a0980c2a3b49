// Multiplies cooperative matrices.
import { CooperativeMatrixOperands } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Type } from '../../../spirv/types.js';
import { areShort } from '../../ir/digits.js';
import { isWide, Repr, type Value } from '../../ir/nodes.js';
import { digitsIn, reprOf } from '../../math/floats.js';
import type { Lowering } from '../lowering.js';
import { allocateFor, writeNumber } from '../memory.js';
import type { Data, Pointer } from '../pointer.js';
import { formatOf } from '../type-parts.js';
import { findAccumulators } from './accumulators.js';
import { Elements, type Scratch } from './elements.js';
import { Sum } from './products.js';

const greatestDivisor = (x: number, y: number): number => (y === 0 ? x : greatestDivisor(y, x % y));

/** With eight lanes, this many rows fill the vector registers. */
const MOST_ROWS_AT_ONCE = 4;

class Multiplication {
  private readonly sum: Sum;
  private readonly operands: Elements[];
  private readonly saturates: boolean;
  private readonly isSigned: boolean;

  /** The ids are those of the two factors and the addend. */
  constructor(
    private readonly l: Lowering,
    private readonly type: Type,
    private readonly ids: readonly Id[],
    private readonly flags: number,
  ) {
    this.operands = ids.map((id) => new Elements(l, l.typeOf(id)));
    const formats = this.operands.map((matrix) => formatOf(matrix.type));
    this.sum = new Sum(l, formatOf(type), formats);
    this.saturates = (flags & CooperativeMatrixOperands.SaturatingAccumulationKHR) !== 0;
    this.isSigned = (flags & CooperativeMatrixOperands.MatrixResultSignedComponentsKHR) !== 0;
  }

  private widen(value: Value, operand: number): Value {
    return this.sum.widen(value, formatOf(this.operands[operand].type), (this.flags & (1 << operand)) !== 0);
  }

  /** An operand row by row, in the type of the sum. A factor often serves several products, and is laid out once. */
  private laidOut(operand: number): Scratch {
    const { l, ids, sum, flags } = this;
    const matrix = this.operands[operand];
    const format = formatOf(matrix.type);
    const isSigned = flags & (1 << operand);
    const isAsHeld = reprOf(format) === sum.repr && !(isSigned && sum.repr === Repr.I32 && format.width < 32);
    return l.inThisBlock(`factor ${ids[operand]} ${sum.repr} ${isSigned}`, () =>
      matrix.layOut(ids[operand], sum.repr, isAsHeld ? undefined : (value) => this.widen(value, operand)),
    );
  }

  get fitsVectors(): boolean {
    const { lanes } = this.l.b.grid;
    return lanes > 1 && this.operands[2].shape.columns % lanes === 0 && !isWide(this.sum.repr);
  }

  /** A checked run keeps the addend, for its probes to look at. */
  private slotForResult(): Pointer {
    const { l, type } = this;
    const addend = l.unit.resolve(this.ids[2]);
    const isSpent = !l.watcher && l.typeOf(addend) === type && l.memo(findAccumulators).has(addend);
    return isSpent ? l.pointer(addend) : allocateFor(l, type);
  }

  /** As one operation of all the owners, which each target does in tiles that fit its registers. */
  together(): Data {
    const { l, type, sum, saturates, isSigned } = this;
    const [left, right, addend] = this.operands;
    const { rows, columns } = addend.shape;
    const result = new Elements(l, type);
    const format = formatOf(type);
    const isFinished = !saturates && format.width === 32 && reprOf(format) === sum.repr && !l.floats.isFlushed(format);
    const slot = isFinished && result.liesInRows && !result.hasPadding ? this.slotForResult() : undefined;
    const totals = slot ? result.inRows(slot, sum.repr) : result.scratch(sum.repr, rows * columns);
    // A saturating sum takes the addend last.
    if (saturates) result.each((element) => totals.set(result.indexOf(element), l.b.bits(sum.repr, 0)));
    const addresses = [totals, this.laidOut(0), this.laidOut(1), saturates ? totals : this.laidOut(2)];
    const isExact = sum.repr === Repr.F32 && areShort(digitsIn(formatOf(left.type)), digitsIn(formatOf(right.type)));
    l.b.matrixProduct(
      { rows, columns, depth: left.shape.columns, repr: sum.repr, isExact },
      addresses.map(({ address }) => address),
      result.scopeWidth,
    );
    return (
      slot ??
      result.make((element) => {
        const total = totals.get(result.indexOf(element));
        const last = (): Value => this.widen(addend.valueOf(this.ids[2], element), 2);
        return sum.finish(saturates ? sum.addSaturating(total, last(), isSigned) : total, isSigned);
      })
    );
  }

  /** Each invocation sums several of its elements at once, from one column, so that they share each number of B. */
  apart(): Data {
    const { l, type, sum, saturates, isSigned } = this;
    const { b } = l;
    const [left, , addend] = this.operands;
    const [x, y] = [this.laidOut(0), this.laidOut(1)];
    addend.sync();
    const { owners } = addend;
    const { columns, length } = addend.shape;
    const depth = left.shape.columns;
    const period = owners.isConstant ? columns / greatestDivisor(columns, owners.literal) : length;
    let height = MOST_ROWS_AT_ONCE;
    while (height > 1 && length % (period * height) !== 0) height /= 2;
    const slot = allocateFor(l, type);
    b.repeat(length / height, (tile) => {
      const first = b.add(b.mul(b.divU(tile, period), period * height), b.remU(tile, period));
      const elements = Array.from({ length: height }, (_, i) => addend.at(b.add(first, i * period)));
      const addends = elements.map((element) => this.widen(addend.valueOf(this.ids[2], element), 2));
      const step = (k: Value, totals: readonly Value[]): Value[] => {
        const factor = y.getAt([k, columns], [elements[0].column, 1]);
        return totals.map((total, i) => b.add(total, b.mul(x.getAt([elements[i].row, depth], [k, 1]), factor)));
      };
      const totals = b.fold(depth, saturates ? addends.map(() => b.bits(sum.repr, 0)) : addends, step);
      for (const [i, { index, exists }] of elements.entries()) {
        const total = saturates ? sum.addSaturating(totals[i], addends[i], isSigned) : totals[i];
        const value = sum.finish(total, isSigned);
        const kept = addend.hasPadding ? b.select(exists, value, b.bits(value.repr, 0)) : value;
        writeNumber(l, l.typeParts.step(slot, type, index), formatOf(type), kept);
      }
    });
    // No owner may change its part of a factor while another still reads it.
    addend.sync();
    return slot;
  }
}

export function multiplyAdd(l: Lowering, type: Type, ids: readonly Id[], flags: number): Data {
  const multiplication = new Multiplication(l, type, ids, flags);
  return multiplication.fitsVectors && !l.watcher?.needsEachNumber ? multiplication.together() : multiplication.apart();
}
