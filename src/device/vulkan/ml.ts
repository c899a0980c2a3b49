// Holds what a module asks of the ML extensions against the lists and limits of a device. A driver that is handed a
// shape that it does not list may crash, or compute nonsense.

import { check } from '../../base/checks.js';
import { checkMatrices, FLEXIBLE_SHAPES, shapesForWorkgroup, signless } from '../../job/profiles/matrices.js';
import { invocationsOf } from '../../job/profiles/subgroups.js';
import type { VectorProduct } from '../../spirv/reflect/ml.js';
import type { Provision } from '../../spirv/vulkan.js';
import type { Submission } from '../types.js';
import { Vk } from './generated/api.js';
import type { PhysicalDevice } from './physical.js';
import { enumerantName } from './tables.js';

const FORMATS: Readonly<Record<string, string>> = { FLOAT: 'f', SINT: 'i', UINT: 'u', BFLOAT: 'bf', UNSIGNED_: 'u' };

/** A `VkComponentTypeKHR`, as `reflect` names it. */
export function formatName(type: number): string {
  const name = enumerantName('VkComponentTypeKHR', type).replace(/^VK_COMPONENT_TYPE_(FLOAT\d_)?|_(KHR|EXT|NV)$/g, '');
  return name.replace(/^(UNSIGNED_|B?FLOAT|[SU]INT)/, (prefix) => FORMATS[prefix]).toLowerCase();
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
  const flexible = isFlexible ? shapesForWorkgroup(flexibleMatrixShapes, invocationsOf(submission)) : [];
  checkMatrices(name, reflection, fixed, flexible, "'spvkit devices' lists its shapes");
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
