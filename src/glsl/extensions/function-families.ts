import type { Family } from '../records.js';

/** The families that bring types and functions, and no declarations of their own. */
export const FUNCTION_FAMILIES: readonly (() => Family)[] = [];
