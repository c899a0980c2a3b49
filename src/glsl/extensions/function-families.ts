import { imageTypes } from '../images/types.js';
import { rayTypes } from '../rays/types.js';
import type { Family } from '../records.js';

/** The families that bring types and functions, and no declarations of their own. */
export const FUNCTION_FAMILIES: readonly (() => Family)[] = [imageTypes, rayTypes];
