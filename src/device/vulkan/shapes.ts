// Holds a module's cooperative matrices and vectors against those that a device lists. A driver that is handed
// another may crash, or compute nonsense.
import { check } from '../../base/checks.js';
import type { CooperativeMatrix, MatrixProduct, Reflection } from '../../spirv/reflect/reflection.js';
import type { FlexibleMatrixShape, MatrixShape, VectorProduct } from '../types.js';
import { Vk } from './generated/api.js';
import { enumerantName } from './tables.js';

const FORMATS: Readonly<Record<string, string>> = { FLOAT: 'f', SINT: 'i', UINT: 'u', BFLOAT: 'bf', UNSIGNED_: 'u' };

/** A `VkComponentTypeKHR`, as `reflect` names it. */
export function formatName(type: number): string {
  const name = enumerantName('VkComponentTypeKHR', type).replace(/^VK_COMPONENT_TYPE_(FLOAT\d_)?|_(KHR|EXT|NV)$/g, '');
  return name.replace(/^(UNSIGNED_|B?FLOAT|[SU]INT)/, (prefix) => FORMATS[prefix]).toLowerCase();
}

/** Only a multiplication says whether the integers of a matrix are signed. */
const signless = (format: string): string => format.replace(/^u(?=\d)/, 'i');

/** A size that only a dispatch can tell is taken to fit. */
const sizeFits = (wanted: number | null, offered: number, shape: MatrixShape): boolean =>
  wanted === null || ('invocations' in shape ? wanted > 0 && wanted % offered === 0 : wanted === offered);

function productFits(product: MatrixProduct, shape: MatrixShape): boolean {
  return (
    (['m', 'n', 'k'] as const).every((axis) => sizeFits(product[axis], shape[axis], shape)) &&
    (['a', 'b', 'c', 'result', 'saturating', 'scope'] as const).every(
      (key) => (product[key] ?? shape[key]) === shape[key],
    )
  );
}

function matrixFits({ format, scope, rows, columns, use }: CooperativeMatrix, shape: MatrixShape): boolean {
  const { m, n, k, a, b, c, result } = shape;
  const roles = [
    ['A', m, k, a],
    ['B', k, n, b],
    ['accumulator', m, n, c],
    ['accumulator', m, n, result],
  ] as const;
  return roles.some(
    ([role, height, width, type]) =>
      (use ?? role) === role &&
      (scope ?? shape.scope) === shape.scope &&
      signless(format) === signless(type) &&
      sizeFits(rows, height, shape) &&
      sizeFits(columns, width, shape),
  );
}

/** `flexible` are those for this size of workgroup. */
export function checkMatrices(
  name: string,
  { cooperativeMatrices, matrixProducts }: Reflection,
  fixed: readonly MatrixShape[],
  flexible: readonly FlexibleMatrixShape[],
): void {
  const shapes = [...fixed, ...flexible];
  const hint = "'spvkit devices' lists its shapes";
  for (const product of matrixProducts) {
    const { m, n, k, a, b, c, result, saturating } = product;
    check(
      shapes.some((shape) => productFits(product, shape)),
      `'${name}' cannot multiply matrices of ${m} x ${n} x ${k} as ${a} * ${b} + ${c} = ${result}${saturating ? ', saturating' : ''}; ${hint}`,
    );
  }
  for (const matrix of cooperativeMatrices) {
    const { format, scope, rows, columns, use } = matrix;
    check(
      shapes.some((shape) => matrixFits(matrix, shape)),
      `'${name}' has no ${use ?? 'cooperative'} matrix of ${rows} x ${columns} ${format} in ${scope} scope; ${hint}`,
    );
  }
}

function vectorProductFits(wanted: VectorProduct, offered: VectorProduct): boolean {
  // Packed bytes come in words of either sign.
  const isPacked = [Vk.COMPONENT_TYPE_SINT8_PACKED_NV, Vk.COMPONENT_TYPE_UINT8_PACKED_NV].includes(
    wanted.inputInterpretation,
  );
  return (
    (isPacked ? signless(wanted.input) === signless(offered.input) : wanted.input === offered.input) &&
    wanted.inputInterpretation === offered.inputInterpretation &&
    wanted.matrixInterpretation === offered.matrixInterpretation &&
    (wanted.biasInterpretation ?? offered.biasInterpretation) === offered.biasInterpretation &&
    wanted.result === offered.result &&
    (offered.transpose || !wanted.transpose)
  );
}

export function checkVectors(
  name: string,
  formats: readonly string[],
  products: readonly VectorProduct[],
  offered: readonly VectorProduct[],
): void {
  const known = offered.flatMap(({ input, result, inputInterpretation, matrixInterpretation, biasInterpretation }) => [
    input,
    result,
    ...[inputInterpretation, matrixInterpretation, biasInterpretation ?? matrixInterpretation].map(formatName),
  ]);
  for (const format of formats) check(known.includes(format), `'${name}' has no cooperative vectors of ${format}`);
  for (const product of products) {
    const { input, inputInterpretation, matrixInterpretation, biasInterpretation, result, transpose } = product;
    const matrix = `${transpose ? 'transposed ' : ''}matrix of ${formatName(matrixInterpretation)}`;
    const bias = biasInterpretation === undefined ? '' : `, with a bias of ${formatName(biasInterpretation)}`;
    check(
      offered.some((other) => vectorProductFits(product, other)),
      `'${name}' cannot multiply a vector of ${input}, read as ${formatName(inputInterpretation)}, by a ${matrix}${bias}, to give ${result}`,
    );
  }
}
