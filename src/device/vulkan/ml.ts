// Holds what a module asks of the ML extensions against the lists and limits of a device. A driver that is handed a
// shape that it does not list may crash, or compute nonsense.

import { check } from '../../base/checks.js';
import type { VectorProduct } from '../../spirv/reflect/ml.js';
import type { CooperativeMatrix, MatrixProduct, Reflection } from '../../spirv/reflect/reflection.js';
import type { Provision } from '../../spirv/vulkan.js';
import type { FlexibleMatrixShape, MatrixShape, Submission } from '../types.js';
import type { StructName } from './generated/api.js';
import { Vk } from './generated/api.js';
import type { PhysicalDevice } from './physical.js';
import { invocationsOf } from './subgroups.js';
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
    const vector = `vector of ${input}, read as ${formatName(inputInterpretation)}`;
    const matrix = `${transpose ? 'transposed ' : ''}matrix of ${formatName(matrixInterpretation)}`;
    const bias = biasInterpretation === undefined ? '' : `, with a bias of ${formatName(biasInterpretation)}`;
    check(
      offered.some((other) => vectorProductFits(product, other)),
      `'${name}' cannot multiply a ${vector}, by a ${matrix}${bias}, to give ${result}`,
    );
  }
}

/** Throws if the device cannot run the job. `enable` turns on a feature, and says whether the device has it. */
type ShapeCheck = (device: PhysicalDevice, submission: Submission, enable: (way: Provision) => boolean) => void;

const FLEXIBLE_SHAPES: Provision = {
  feature: 'CooperativeMatrix2FeaturesNV.cooperativeMatrixFlexibleDimensions',
  extensions: ['VK_NV_cooperative_matrix2'],
};

const requireMatrices: ShapeCheck = (device, submission, enable) => {
  const { name, matrixShapes, flexibleMatrixShapes } = device.info;
  const { reflection, demands } = submission;
  if (reflection.cooperativeMatrices.length === 0) return;
  const isKhr = reflection.capabilities.includes('CooperativeMatrixKHR');
  const isFlexible = isKhr && enable(FLEXIBLE_SHAPES);
  const fixed = [
    ...(isKhr ? matrixShapes : []),
    ...(reflection.capabilities.includes('CooperativeMatrixNV') ? device.nvMatrixShapes() : []),
  ];
  const flexible = flexibleMatrixShapes.filter(
    ({ scope, invocations }) => isFlexible && (scope !== 'workgroup' || invocations === invocationsOf(submission)),
  );
  checkMatrices(name, reflection, fixed, flexible);
  // The module is valid, but Mesa 26.2 ends the process as it compiles it.
  check(
    !(demands.transposesTriples && name.startsWith('llvmpipe')),
    `'${name}' crashes on loading a cooperative matrix in this layout from vectors of 3; ` +
      'use scalars, or vectors of 2 or 4',
  );
};

const requireVectors: ShapeCheck = ({ vk, handle, info }, { reflection, demands }) => {
  const { capabilities, cooperativeVectors } = reflection;
  if (!capabilities.includes('CooperativeVectorNV')) return;
  const offered = vk
    .list('vkGetPhysicalDeviceCooperativeVectorPropertiesNV', 'VkCooperativeVectorPropertiesNV', handle)
    .map((entry) => ({
      input: formatName(entry.number('inputType')),
      inputInterpretation: entry.number('inputInterpretation'),
      matrixInterpretation: entry.number('matrixInterpretation'),
      biasInterpretation: entry.number('biasInterpretation'),
      result: formatName(entry.number('resultType')),
      transpose: entry.number('transpose') !== 0,
    }));
  // A long vector is the same type, and may hold anything.
  const formats = capabilities.includes('LongVectorEXT') ? [] : cooperativeVectors.map(({ format }) => format);
  checkVectors(info.name, formats, demands.vectorProducts, offered);
};

/** They run once the device is known to have the module's extensions. */
export const ML_CHECKS: readonly ShapeCheck[] = [requireMatrices, requireVectors];

/** The structs in which to look up the properties that `reflect` says a module needs. */
export const ML_PROPERTIES: readonly StructName[] = ['VkPhysicalDeviceCooperativeVectorPropertiesNV'];

/** Where each extension states the most components of a vector. */
export const VECTOR_LIMITS: readonly (readonly [extension: string, struct: StructName, limit: string])[] = [
  ['VK_EXT_shader_long_vector', 'VkPhysicalDeviceShaderLongVectorPropertiesEXT', 'maxVectorComponents'],
  ['VK_NV_cooperative_vector', 'VkPhysicalDeviceCooperativeVectorPropertiesNV', 'maxCooperativeVectorComponents'],
];
