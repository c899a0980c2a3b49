// Everything that plugs into the parser and the checker. This is the only file that knows all of it.

import { atomics } from './builtins/atomics.js';
import { bits } from './builtins/bits.js';
import { computeStage } from './builtins/compute-stage.js';
import { keywords } from './builtins/keywords.js';
import { mathematics } from './builtins/mathematics.js';
import { memoryModel } from './builtins/memory-model.js';
import { laterFunctions } from './builtins/versions.js';
import type { Family } from './check/records.js';
import { Registry } from './check/registry.js';
import { aborts } from './extensions/abort.js';
import { amdFunctions } from './extensions/amd.js';
import { arithmeticTypes } from './extensions/arithmetic-types.js';
import { ballots } from './extensions/ballot.js';
import { bufferReferences } from './extensions/buffer-references.js';
import { clocks } from './extensions/clocks.js';
import { descriptorHeaps } from './extensions/descriptor-heaps.js';
import { hardware } from './extensions/hardware.js';
import { intelFunctions } from './extensions/intel.js';
import { miscellany } from './extensions/miscellany.js';
import { nvidiaFunctions } from './extensions/nvidia.js';
import { sharedBlocks } from './extensions/shared-blocks.js';
import { spirvIntrinsics } from './extensions/spirv-intrinsics.js';
import { splitBarriers } from './extensions/split-barrier.js';
import { subgroups } from './extensions/subgroups.js';
import { attachments } from './images/attachments.js';
import { footprints } from './images/footprints.js';
import { imageLayouts } from './images/layouts.js';
import { imageProcessing } from './images/processing.js';
import { storageImages } from './images/storage.js';
import { textures } from './images/textures.js';
import { imageTypes } from './images/types.js';
import { cooperativeMatrices } from './ml/cooperative-matrix.js';
import { matrixMaintenance } from './ml/cooperative-matrix-maintenance.js';
import { nvMatrices } from './ml/cooperative-matrix-nv.js';
import { cooperativeMatrices2 } from './ml/cooperative-matrix2.js';
import { cooperativeVectorMath, cooperativeVectors } from './ml/cooperative-vector.js';
import { integerDotProduct } from './ml/integer-dot-product.js';
import { longVectors } from './ml/long-vector.js';
import { matrixArrays } from './ml/matrix-arrays.js';
import { bfloat16Products, mlFloats } from './ml/narrow-floats.js';
import { tensors } from './ml/tensors.js';
import { deprecated } from './pipeline/deprecated.js';
import { derivatives } from './pipeline/derivatives.js';
import { entryPoints } from './pipeline/entry-point.js';
import { fragmentStage } from './pipeline/fragment.js';
import { fragmentExtensions } from './pipeline/fragment-extensions.js';
import { interfaceQualifiers } from './pipeline/interface-qualifiers.js';
import { limits } from './pipeline/limits.js';
import { meshStages } from './pipeline/mesh.js';
import { primitiveStages } from './pipeline/primitives.js';
import { rayStages } from './pipeline/ray-tracing.js';
import { vertexVariables } from './pipeline/vertices.js';
import { hitObjects } from './rays/hit-objects.js';
import { micromapMode } from './rays/micromap-mode.js';
import { rayQueries } from './rays/queries.js';
import { rayTypes } from './rays/types.js';
/** The order is that of overloads, of suggestions, and of the table in the docs. */
export function families(): Family[] {
  return [
    keywords,
    mathematics,
    bits,
    atomics,
    computeStage,
    cooperativeMatrices,
    cooperativeMatrices2,
    cooperativeVectors,
    mlFloats,
    tensors,
    arithmeticTypes,
    memoryModel,
    subgroups,
    bufferReferences,
    integerDotProduct,
    miscellany,
    laterFunctions,
    bfloat16Products,
    cooperativeVectorMath,
    aborts,
    longVectors,
    nvMatrices,
    matrixMaintenance,
    matrixArrays,
    splitBarriers,
    ballots,
    clocks,
    amdFunctions,
    intelFunctions,
    nvidiaFunctions,
    imageTypes,
    textures,
    storageImages,
    attachments,
    footprints,
    imageProcessing,
    rayTypes,
    rayQueries,
    hitObjects,
    micromapMode,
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
    entryPoints,
  ].map((family) => family());
}

let registry: Registry | null = null;

export function sharedRegistry(): Registry {
  registry ??= new Registry(families());
  return registry;
}
