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
import { Code } from '../../ir/codes.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import { signExtend, truncate } from '../../math/bits.js';
import { noteFormat, reprOf } from '../../math/floats.js';
import { allocateLocal, areLinesInside, guardOf, offsetOf } from '../access.js';
import { updateAtomically } from '../atomics.js';
import { floatToInteger } from '../conversions.js';
import { generate, inMemory, partOf } from '../data.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { allocateFor, bytesIn, read, readNumber, writeNumber } from '../memory.js';
import type { Pointer } from '../pointer.js';
import { formatOf } from '../type-parts.js';
import { Sum } from './products.js';

// biome-ignore format: a table
const INTERPRETATIONS: Readonly<Record<number, NumberFormat>> = {
  [ComponentType.Float16NV]: F16, [ComponentType.Float32NV]: F32, [ComponentType.Float64NV]: F64,
  [ComponentType.FloatE4M3NV]: E4M3, [ComponentType.FloatE5M2NV]: E5M2,
  [ComponentType.SignedInt8NV]: I8, [ComponentType.SignedInt16NV]: I16, [ComponentType.SignedInt32NV]: I32, [ComponentType.SignedInt64NV]: I64,
  [ComponentType.UnsignedInt8NV]: U8, [ComponentType.UnsignedInt16NV]: U16, [ComponentType.UnsignedInt32NV]: U32, [ComponentType.UnsignedInt64NV]: U64,
  [ComponentType.SignedInt8PackedNV]: I8, [ComponentType.UnsignedInt8PackedNV]: U8,
};

/** So many sums stay in registers, and share each component of the vector. */
const ROWS_AT_ONCE = [8, 6, 4, 3, 2];

const interpretation = (l: Lowering, id: Id): NumberFormat =>
  INTERPRETATIONS[l.integer(id)] ?? l.refuse(`the component type ${l.integer(id)}`);
const isSigned = ({ kind }: NumberFormat): boolean => kind === NumberKind.Signed;

/** Vulkan's alignments for a vector, a bias or a stride, and for a matrix. */
const [VECTOR_ALIGNMENT, MATRIX_ALIGNMENT] = [16, 64];

function startOf(l: Lowering, pointer: Id, offset: Id, alignment = VECTOR_ALIGNMENT): Pointer {
  const start = l.pointer(pointer).indexed(l.word(l.value(offset)), 1);
  l.watcher?.aligned(pointer, 'the offset', offsetOf(l, start), alignment);
  return start;
}

const element = (start: Pointer, format: NumberFormat, i: Value): Pointer => start.indexed(i, bytesIn(start, format));

/** Reads a vector's components by any index. */
function componentsOf(l: Lowering, id: Id): (i: Value) => Value {
  const words = inMemory(l, l.typeOf(id), l.get(id));
  return (i) => partOf(l, l.typeOf(id), words, i) as Value;
}

/** A matrix in memory. The optimal layouts are ours to choose: they go by rows, with no gaps. */
class Weights {
  private readonly start: Pointer;
  private readonly isByColumns: boolean;
  /** In bytes, from one row or column to the next. */
  private readonly stride: Value;

  constructor(
    private readonly l: Lowering,
    private readonly format: NumberFormat,
    private readonly size: readonly [rows: number, columns: number],
    [pointer, offset, layout, stride]: readonly Id[],
  ) {
    const order = l.integer(layout);
    const hasStride = order <= CooperativeVectorMatrixLayout.ColumnMajorNV && stride !== undefined;
    this.start = startOf(l, pointer, offset, MATRIX_ALIGNMENT);
    this.isByColumns = order === CooperativeVectorMatrixLayout.ColumnMajorNV;
    this.stride = hasStride ? l.word(l.value(stride)) : l.b.i32((size[1] * format.width) / 8);
    if (hasStride) l.watcher?.aligned(pointer, 'the stride', this.stride, VECTOR_ALIGNMENT);
  }

  at(row: Value, column: Value): Pointer {
    const [line, within] = this.isByColumns ? [column, row] : [row, column];
    return element(this.start.indexed(this.l.b.mul(line, this.stride), 1), this.format, within);
  }

  get isAllInside(): Value {
    const [lines, length] = this.isByColumns ? this.size.toReversed() : this.size;
    return areLinesInside(this.l, this.start, lines, length * bytesIn(this.start, this.format), this.stride, 1);
  }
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
    l.watcher?.mixing();
    const [input, inputAs, matrix, matrixOffset, matrixAs, bias, biasOffset, biasAs] = operands;
    const [m, k, layout, transpose, stride, flags = 0] = operands.slice(hasBias ? 8 : 5);
    const [rows, columns, isTransposed] = [m, k, transpose].map((id) => l.integer(id));
    const formats = [inputAs, matrixAs, ...(hasBias ? [biasAs] : [])].map((id) => interpretation(l, id));
    const [inputFormat, matrixFormat, biasFormat] = formats;
    const sum = new Sum(l, formatOf(type), formats);
    const fetch = (pointer: Pointer, format: NumberFormat, guard?: Value): Value => {
      const value = noteFormat(readNumber(l, pointer, format, guard), format);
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

    const size = isTransposed ? ([columns, rows] as const) : ([rows, columns] as const);
    const weights = new Weights(l, matrixFormat, size, [matrix, matrixOffset, layout, stride]);
    const biases = hasBias ? startOf(l, bias, biasOffset) : undefined;
    const isResultSigned = (flags & CooperativeMatrixOperands.MatrixResultSignedComponentsKHR) !== 0;
    const result = allocateFor(l, type);
    const sumRows = (height: number, guard?: Value): void =>
      b.repeat(rows / height, (tile) => {
        const own = Array.from({ length: height }, (_, i) => b.add(b.mul(tile, height), i));
        const first = own.map((row) =>
          biases ? fetch(element(biases, biasFormat, row), biasFormat) : b.bits(sum.repr, 0),
        );
        const totals = b.fold(columns, first, (column, before) => {
          const factor = fetch(element(converted, inputFormat, column), inputFormat);
          return own.map((row, i) => {
            const weight = fetch(isTransposed ? weights.at(column, row) : weights.at(row, column), matrixFormat, guard);
            return b.add(before[i], b.mul(factor, weight));
          });
        });
        for (const [i, row] of own.entries())
          writeNumber(l, l.typeParts.step(result, type, row), formatOf(type), sum.finish(totals[i], isResultSigned));
      });
    // Idle lanes load too, so this stays the guard. It is dropped later if it is the same in all lanes.
    const isInside = weights.isAllInside;
    b.when(isInside, () => sumRows(ROWS_AT_ONCE.find((height) => rows % height === 0) ?? 1, isInside));
    b.when(b.not(isInside), () => sumRows(1));
    return l.typeParts.isStored(type) ? result : read(l, result, type);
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
  const [rows, columns] = [left, right].map((id) => l.typeParts.count(l.typeOf(id)));
  const [x, y] = [componentsOf(l, left), componentsOf(l, right)];
  const sums = new Weights(l, format, [rows, columns], [pointer, offset, layout, stride]);
  b.repeat(rows, (row) =>
    b.repeat(columns, (column) => accumulate(l, sums.at(row, column), format, b.mul(x(row), y(column)))),
  );
};

/** An instruction that takes each component of a vector to its place in memory. */
function toMemory(put: (l: Lowering, pointer: Pointer, format: NumberFormat, value: Value) => void): Rule {
  return (l, { operands: [pointer, offset, id] }) => {
    const format = formatOf(l.typeOf(id));
    const component = componentsOf(l, id);
    const start = startOf(l, pointer, offset);
    l.b.repeat(l.typeParts.count(l.typeOf(id)), (i) => put(l, element(start, format, i), format, component(i)));
  };
}

export const vectorRules = (): Rules => ({
  [Op.CooperativeVectorLoadNV]: (l, { type, operands: [pointer, offset] }) => {
    const start = startOf(l, pointer, offset);
    return generate(l, type, (i) => readNumber(l, element(start, formatOf(type), i), formatOf(type)));
  },
  [Op.CooperativeVectorStoreNV]: toMemory(writeNumber),
  [Op.CooperativeVectorMatrixMulNV]: multiply(false),
  [Op.CooperativeVectorMatrixMulAddNV]: multiply(true),
  [Op.CooperativeVectorOuterProductAccumulateNV]: outerProduct,
  [Op.CooperativeVectorReduceSumAccumulateNV]: toMemory(accumulate),
});
