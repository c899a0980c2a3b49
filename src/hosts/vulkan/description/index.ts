// Everything that the device says of itself, as plain data. The commands read nothing else.
import type { FlexibleMatrixShape, MatrixShape } from '../../../job/profiles/matrices.js';
import { CORE_FEATURES, EXTENSION_FEATURES, namesIn, PROMOTED_EXTENSIONS } from './extensions.js';
import { PROPERTIES, type Properties } from './properties.js';
import { FLEXIBLE_MATRIX_SHAPES, MATRIX_SHAPES, VECTOR_SHAPES, type VectorShape } from './shapes.js';

export interface DeviceDescription {
  readonly extensions: readonly string[];
  /** Features and properties go by the names of their members, whichever structs hold them. Limits are properties. */
  readonly features: readonly string[];
  readonly properties: Properties;
  readonly matrixShapes: readonly MatrixShape[];
  readonly flexibleMatrixShapes: readonly FlexibleMatrixShape[];
  readonly vectorShapes: readonly VectorShape[];
}

/** All that the engine can do. */
export const ENGINE: DeviceDescription = {
  extensions: [...namesIn(PROMOTED_EXTENSIONS), ...Object.keys(EXTENSION_FEATURES)].sort(),
  features: [...new Set(namesIn(...Object.values(CORE_FEATURES), ...Object.values(EXTENSION_FEATURES)))],
  properties: PROPERTIES,
  matrixShapes: MATRIX_SHAPES,
  flexibleMatrixShapes: FLEXIBLE_MATRIX_SHAPES,
  vectorShapes: VECTOR_SHAPES,
};

export const withSubgroupSize = (description: DeviceDescription, size: number): DeviceDescription => ({
  ...description,
  properties: { ...description.properties, subgroupSize: size, minSubgroupSize: size, maxSubgroupSize: size },
});

export const limitOf = ({ properties }: DeviceDescription, name: string): number => Number(properties[name] ?? 0);
