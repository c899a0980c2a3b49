// What a browser's bundle has in place of the x86-64 target.
import type { Target } from './target.js';

export function openNativeTarget(): Target {
  throw new Error('it needs Node');
}
