// The validator that other tools call on. The build puts `no-validator.ts` or `node/lazy-validator.ts` in this file's
// place wherever an ordinary compile would pay for it.
import { validate } from './index.js';

export const validatorAtHand = (): typeof validate | undefined => validate;
