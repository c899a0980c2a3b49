// The validator that a compile calls on. The build puts `no-validator.ts` or `node/lazy-validator.ts` in this file's
// place wherever an ordinary compile would pay for it.

import { validate } from '../../spirv/validate/index.js';
import type { Validate } from '../options.js';

export const validatorAtHand = (): Validate | undefined => validate;
