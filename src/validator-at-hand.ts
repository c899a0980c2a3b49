// The validator that a compile calls on. The build puts `no-validator.ts` or `node/lazy-validator.ts` in this file's
// place wherever an ordinary compile would pay for it.
import type { Validate } from './options.js';
import { validate } from './validate/index.js';

export const validatorAtHand = (): Validate | undefined => validate;
