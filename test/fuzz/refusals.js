import { SpvkitError } from '../../src/index.ts';

/** Undefined for a clean refusal. Any other failure is a fault. */
export async function orRefusal(tool) {
  try {
    return await tool();
  } catch (failure) {
    if (!(failure instanceof SpvkitError)) throw failure;
  }
}
