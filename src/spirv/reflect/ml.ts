// The ML extensions' part in reflection: the shapes and formats that a kernel asks of a device's matrix and tensor
// hardware, and the extensions' rows in the tables of `needs/`.
import { check } from '../../base/checks.js';
import {
  ComponentType,
  CooperativeMatrixOperands,
  CooperativeVectorMatrixLayout,
  Op,
  OperandKind,
  Scope,
} from '../generated/enums.js';
import { enumerantName } from '../grammar-names.js';
import type { Instruction } from '../module.js';
import { Kind, type Type } from '../types.js';
import type { AnalysedModule } from './analysed-module.js';
import type { NeedRule, NeedTable } from './need-rows.js';
import { need } from './need-rows.js';
import type { CooperativeMatrix, CooperativeVector, MatrixProduct, Reflection, Tensor } from './reflection.js';
import { formatOf } from './types.js';

/** Far past any device, so that a corrupt rank costs nothing. */
const MOST_AXES = 64;

/** Types that differ before specialisation can be the same after it. */
const distinct = <Item>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

function matrixOf({ constants }: AnalysedModule, type: Type): CooperativeMatrix {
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

function matricesOf(analysed: AnalysedModule): CooperativeMatrix[] {
  return distinct(
    analysed.types.all.filter((type) => type.isCooperativeMatrix).map((type) => matrixOf(analysed, type)),
  );
}

function productsOf(analysed: AnalysedModule): MatrixProduct[] {
  const { types } = analysed;
  const products = analysed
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
      const [left, right] = matrices.map((matrix) => matrixOf(analysed, matrix));
      const saturating = (mask & CooperativeMatrixOperands.SaturatingAccumulationKHR) !== 0;
      return { m: left.rows, n: right.columns, k: left.columns, a, b, c, result, saturating, scope: left.scope };
    });
  return distinct(products);
}

function vectorsOf({ types, layouts }: AnalysedModule): CooperativeVector[] {
  const vectors = types.all.filter(({ opcode }) => opcode === Op.TypeVectorIdEXT);
  return distinct(vectors.map((type) => ({ format: formatOf(type), count: layouts.count(type) ?? null })));
}

function tensorsOf({ types, constants }: AnalysedModule): Tensor[] {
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

export const mlListsOf = (analysed: AnalysedModule) => ({
  cooperativeMatrices: matricesOf(analysed),
  matrixProducts: productsOf(analysed),
  cooperativeVectors: vectorsOf(analysed),
  tensors: tensorsOf(analysed),
});

type Cells = readonly (string | number | boolean | null | undefined)[];

/** Those lists as tables for a reader. */
export const mlTablesOf = (reflection: Reflection): [title: string, heading: Cells, rows: Cells[]][] => [
  [
    'Cooperative matrices',
    ['type', 'scope', 'rows', 'columns', 'use'],
    reflection.cooperativeMatrices.map(({ format, scope, rows, columns, use }) => [format, scope, rows, columns, use]),
  ],
  [
    'Matrix products',
    ['M', 'N', 'K', 'A', 'B', 'C', 'result', 'saturating'],
    reflection.matrixProducts.map(({ m, n, k, a, b, c, result, saturating }) => [m, n, k, a, b, c, result, saturating]),
  ],
  ['Cooperative vectors', ['type', 'count'], reflection.cooperativeVectors.map(({ format, count }) => [format, count])],
  [
    'Tensors',
    ['type', 'rank', 'shape'],
    reflection.tensors.map(({ format, rank, shape }) => [format, rank, shape?.join(' x ')]),
  ],
];

const workgroupMatrix: NeedRule = ({ operands }, { constants }) =>
  constants.integer(operands[1]) === Scope.Workgroup &&
  need(
    'cooperative matrices of workgroup scope',
    'CooperativeMatrix2FeaturesNV.cooperativeMatrixWorkgroupScope@VK_NV_cooperative_matrix2',
  );

const accumulation: NeedRule = ({ opcode, operands }, { types, constants }) => {
  const isHalf =
    opcode === Op.CooperativeVectorReduceSumAccumulateNV
      ? types.of(operands[2]).width === 16
      : constants.integer(operands[5]) === ComponentType.Float16NV;
  const width = isHalf ? 16 : 32;
  return need(
    `cooperative vectors accumulated in ${width} bits`,
    `CooperativeVectorPropertiesNV.cooperativeVectorTrainingFloat${width}Accumulation=VK_TRUE@VK_NV_cooperative_vector`,
  );
};

/** What single instructions need beyond their capabilities. */
export const mlNeeds = (): NeedTable => [
  [workgroupMatrix, Op.TypeCooperativeMatrixKHR],
  [accumulation, Op.CooperativeVectorReduceSumAccumulateNV, Op.CooperativeVectorOuterProductAccumulateNV],
];

/** Which operands are offsets into a buffer. One of 64 bits needs a feature. */
export const ML_OFFSETS: Readonly<Record<number, readonly number[]>> = {
  [Op.CooperativeVectorMatrixMulNV]: [3],
  [Op.CooperativeVectorMatrixMulAddNV]: [3, 6],
  [Op.CooperativeVectorLoadNV]: [1],
  [Op.CooperativeVectorStoreNV]: [1],
  [Op.CooperativeVectorOuterProductAccumulateNV]: [1],
  [Op.CooperativeVectorReduceSumAccumulateNV]: [1],
};

/** Instructions that a device need only have in compute shaders, and the property that lists its other stages. */
// biome-ignore format: a table
export const ML_STAGES: readonly (readonly [opcodes: RegExp, what: string, property: string, extension: string])[] = [
  [/^OpCooperativeMatrix.*KHR$/, 'cooperative matrices',
    'CooperativeMatrixPropertiesKHR.cooperativeMatrixSupportedStages', 'VK_KHR_cooperative_matrix'],
  [/^OpCooperativeMatrix(Load|Store|MulAdd|Length)NV$/, 'cooperative matrices, by NV',
    'CooperativeMatrixPropertiesNV.cooperativeMatrixSupportedStages', 'VK_NV_cooperative_matrix'],
  [/^OpCooperativeVector/, 'cooperative vectors',
    'CooperativeVectorPropertiesNV.cooperativeVectorSupportedStages', 'VK_NV_cooperative_vector'],
  [/^OpTensor.*ARM$/, 'tensors', 'TensorPropertiesARM.shaderTensorSupportedStages', 'VK_ARM_tensors'],
];

/** A multiplication of a cooperative vector by a matrix. An interpretation is a `VkComponentTypeKHR`. */
export interface VectorProduct {
  readonly input: string;
  readonly inputInterpretation: number;
  readonly matrixInterpretation: number;
  /** Undefined if nothing is added. */
  readonly biasInterpretation: number | undefined;
  readonly result: string;
  readonly transpose: boolean;
}

function vectorProductOf({ types, constants }: AnalysedModule, { opcode, type, operands }: Instruction): VectorProduct {
  const hasBias = opcode === Op.CooperativeVectorMatrixMulAddNV;
  const operand = (index: number): number => constants.integer(operands[index]) ?? 0;
  const [layout, transpose] = hasBias ? [operand(10), operand(11)] : [operand(7), operand(8)];
  const matrix = operand(4);
  const isOptimal = layout >= CooperativeVectorMatrixLayout.InferencingOptimalNV;
  check(
    isOptimal || (matrix !== ComponentType.FloatE4M3NV && matrix !== ComponentType.FloatE5M2NV),
    'a Vulkan device multiplies a cooperative vector by a float8 matrix only in an optimal layout',
  );
  return {
    input: formatOf(types.of(operands[0])),
    inputInterpretation: operand(1),
    matrixInterpretation: matrix,
    biasInterpretation: hasBias ? operand(7) : undefined,
    result: formatOf(types.get(type)),
    transpose: transpose !== 0,
  };
}

/** To be held against a device's list. It throws for a product that no device can have. */
export const vectorProductsOf = (analysed: AnalysedModule): VectorProduct[] =>
  analysed
    .withOpcode(Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV)
    .map((instruction) => vectorProductOf(analysed, instruction));
