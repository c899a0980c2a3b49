// The shapes and formats that a kernel asks of a device's matrix and tensor hardware.
import { CooperativeMatrixOperands, Op, OperandKind } from '../generated/enums.js';
import { enumerantName } from '../grammar-names.js';
import { Kind, type Type } from '../types.js';
import type { CooperativeMatrix, CooperativeVector, MatrixProduct, Tensor } from './reflection.js';
import type { Subject } from './subject.js';
import { formatOf } from './types.js';

/** Far past any device, so that a corrupt rank costs nothing. */
const MOST_AXES = 64;

/** Types that differ before specialisation can be the same after it. */
const distinct = <Item>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

function matrixOf({ constants }: Subject, type: Type): CooperativeMatrix {
  const [scope, rows = null, columns = null, use] = [1, 2, 3, 4].map((i) =>
    constants.integer(type.instruction.operands[i]),
  );
  return {
    format: formatOf(type),
    scope: scope === undefined ? null : enumerantName(OperandKind.Scope, scope).toLowerCase(),
    rows,
    columns,
    use: (use !== undefined && ['A', 'B', 'accumulator'][use]) || null,
  };
}

export function matricesOf(subject: Subject): CooperativeMatrix[] {
  return distinct(subject.types.all.filter((type) => type.isCooperativeMatrix).map((type) => matrixOf(subject, type)));
}

export function productsOf(subject: Subject): MatrixProduct[] {
  const { types } = subject;
  const products = subject
    .withOpcode(Op.CooperativeMatrixMulAddKHR, Op.CooperativeMatrixMulAddNV)
    .map(({ opcode, type, operands }) => {
      const matrices = [...operands.slice(0, 3).map((id) => types.of(id)), types.get(type)];
      const mask = operands[3] ?? 0;
      // The instruction, not the type, says whether integers are signed.
      const [a, b, c, result] = matrices.map((matrix, i) =>
        matrix.kind === Kind.Int && opcode === Op.CooperativeMatrixMulAddKHR
          ? `${mask & (1 << i) ? 'i' : 'u'}${matrix.width}`
          : formatOf(matrix),
      );
      const [left, right] = matrices.map((matrix) => matrixOf(subject, matrix));
      const saturating = (mask & CooperativeMatrixOperands.SaturatingAccumulationKHR) !== 0;
      return { m: left.rows, n: right.columns, k: left.columns, a, b, c, result, saturating, scope: left.scope };
    });
  return distinct(products);
}

export function vectorsOf({ types, layouts }: Subject): CooperativeVector[] {
  const vectors = types.all.filter(({ opcode }) => opcode === Op.TypeVectorIdEXT);
  return distinct(vectors.map((type) => ({ format: formatOf(type), count: layouts.count(type) ?? null })));
}

export function tensorsOf({ types, constants }: Subject): Tensor[] {
  const tensors = types.all
    .filter(({ opcode }) => opcode === Op.TypeTensorARM)
    .map(({ element, instruction: { operands } }) => {
      const rank = constants.integer(operands[1]) ?? null;
      const length = Math.min(rank ?? 0, MOST_AXES);
      const shape =
        operands.length > 2 ? Array.from({ length }, (_, axis) => constants.integer(operands[2], axis) ?? null) : null;
      return { format: formatOf(element), rank, shape };
    });
  return distinct(tensors);
}
