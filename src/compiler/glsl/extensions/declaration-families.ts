import { deprecated } from '../pipeline/deprecated.js';
import { derivatives } from '../pipeline/derivatives.js';
import { fragmentStage } from '../pipeline/fragment.js';
import { fragmentExtensions } from '../pipeline/fragment-extensions.js';
import { interfaceQualifiers } from '../pipeline/interface-qualifiers.js';
import { limits } from '../pipeline/limits.js';
import { meshStages } from '../pipeline/mesh.js';
import { primitiveStages } from '../pipeline/primitives.js';
import { rayStages } from '../pipeline/ray-tracing.js';
import { vertexVariables } from '../pipeline/vertices.js';
import type { Family } from '../records.js';
import { descriptorHeaps } from './descriptor-heaps.js';
import { hardware } from './hardware.js';
import { imageLayouts } from './image-layouts.js';
import { sharedBlocks } from './shared-blocks.js';
import { spirvIntrinsics } from './spirv-intrinsics.js';

/** The families that bring stages, qualifiers and built-in variables. */
export const DECLARATION_FAMILIES: readonly (() => Family)[] = [
  descriptorHeaps,
  sharedBlocks,
  spirvIntrinsics,
  imageLayouts,
  limits,
  deprecated,
  interfaceQualifiers,
  vertexVariables,
  primitiveStages,
  fragmentStage,
  fragmentExtensions,
  derivatives,
  meshStages,
  rayStages,
  hardware,
];
