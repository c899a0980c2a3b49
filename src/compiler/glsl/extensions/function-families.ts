import { laterFunctions } from '../builtins/versions.js';
import { attachments } from '../images/attachments.js';
import { footprints } from '../images/footprints.js';
import { imageProcessing } from '../images/processing.js';
import { storageImages } from '../images/storage.js';
import { textures } from '../images/textures.js';
import { imageTypes } from '../images/types.js';
import { hitObjects } from '../rays/hit-objects.js';
import { micromapMode } from '../rays/micromap-mode.js';
import { rayQueries } from '../rays/queries.js';
import { rayTypes } from '../rays/types.js';
import type { Family } from '../records.js';
import { aborts } from './abort.js';
import { amdFunctions } from './amd.js';
import { ballots } from './ballot.js';
import { clocks } from './clocks.js';
import { matrixMaintenance } from './cooperative-matrix-maintenance.js';
import { nvMatrices } from './cooperative-matrix-nv.js';
import { cooperativeVectorMath } from './cooperative-vector.js';
import { intelFunctions } from './intel.js';
import { longVectors } from './long-vector.js';
import { matrixArrays } from './matrix-arrays.js';
import { bfloat16Products } from './ml-floats.js';
import { nvidiaFunctions } from './nvidia.js';
import { splitBarriers } from './split-barrier.js';

/** The families that bring types and functions, and no declarations of their own. */
export const FUNCTION_FAMILIES: readonly (() => Family)[] = [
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
];
