import type { Validate } from '../../compiler/options.js';

/** Node loads the validator only for a shader that needs it. The file is built from `cli/parts/validate.ts`. */
export const validatorAtHand = (): Validate => require('./cli-validate.cjs').validate;
