import { attachments } from '../images/attachments.js';
import { footprints } from '../images/footprints.js';
import { imageProcessing } from '../images/processing.js';
import { storageImages } from '../images/storage.js';
import { textures } from '../images/textures.js';
import { imageTypes } from '../images/types.js';
import { rayTypes } from '../rays/types.js';
import type { Family } from '../records.js';

/** The families that bring types and functions, and no declarations of their own. */
export const FUNCTION_FAMILIES: readonly (() => Family)[] = [
  imageTypes,
  textures,
  storageImages,
  attachments,
  footprints,
  imageProcessing,
  rayTypes,
];
