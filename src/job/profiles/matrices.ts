// Holds a kernel's cooperative matrices against the shapes of a device.
import { check } from '../../base/checks.js';
import type { CooperativeMatrix, MatrixProduct, Reflection } from '../../spirv/reflect/reflection.js';
import type { Provision } from '../../spirv/vulkan.js';

/** A multiplication of cooperative matrices that a device offers. */
export interface MatrixShape {
  m: number;
  n: number;
  k: number;
  a: string;
  b: string;
  c: string;
  result: string;
  saturating: boolean;
  scope: string;
}

/** Any multiple of `m`, `n` and `k` will do. */
export interface FlexibleMatrixShape extends MatrixShape {
  /** The size that a workgroup must have, or 0 for any. */
  invocations: number;
}

export const FLEXIBLE_SHAPES: Provision = {
  feature: 'CooperativeMatrix2FeaturesNV.cooperativeMatrixFlexibleDimensions',
  extensions: ['VK_NV_cooperative_matrix2'],
};

export const shapesForWorkgroup = (all: readonly FlexibleMatrixShape[], size: number): FlexibleMatrixShape[] =>
  all.filter(({ scope, invocations }) => scope !== 'workgroup' || invocations === size);

/** Only a multiplication says whether the integers of a matrix are signed. */
export const signless = (format: string): string => format.replace(/^u(?=\d)/, 'i');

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

/** `flexible` are those for this size of workgroup, and `hint` says where the shapes can be seen. */
export function checkMatrices(
  name: string,
  { cooperativeMatrices, matrixProducts }: Reflection,
  fixed: readonly MatrixShape[],
  flexible: readonly FlexibleMatrixShape[],
  hint: string,
): void {
  const shapes = [...fixed, ...flexible];
  for (const product of matrixProducts) {
    const { m, n, k, a, b, c, result, saturating } = product;
    const formats = `${a} * ${b} + ${c} = ${result}${saturating ? ', saturating' : ''}`;
    check(
      shapes.some((shape) => productFits(product, shape)),
      `'${name}' cannot multiply matrices of ${m} x ${n} x ${k} as ${formats}; ${hint}`,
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
