// Damaged modules go to `toWgsl`, which must refuse them or give WGSL that compiles.
import assert from 'node:assert/strict';
import { assemble, compile, disassemble, formatDiagnostics, optimize, toWgsl } from '../../src/index.ts';
import { tintsError } from '../support/dawn.js';
import { PAIRS } from '../to-wgsl/pairs.js';
import { mutateArray, mutateText } from './mutations.js';

const isError = ({ severity }) => severity === 'error';

export async function checkTranslation(spirv) {
  const { wgsl, entryPoints, diagnostics } = toWgsl(spirv);
  assert.equal(wgsl === undefined, diagnostics.some(isError), 'WGSL must come just when no error does');
  if (wgsl === undefined) return;
  for (const { name: entryPoint } of entryPoints)
    assert.equal(formatDiagnostics(compile(wgsl, { language: 'wgsl', entryPoint }).diagnostics.filter(isError)), '');
  assert.equal((await tintsError(wgsl)) ?? '', '');
}

/** Puts a word of a line in the place of a like one from another. That leaves a module valid more often than other damage. */
function swapWord(random, listing) {
  const pattern = random.pick([/(?<!^ *)%\w+/gm, /(?<= )Op\w+/g, /(?<= )-?\d[\d.]*\b/g, /(?<= )(?!Op)[A-Z]\w+/g]);
  const words = [...listing.matchAll(pattern)];
  const at = random.below(words.length);
  const [donor] = random.below(2) ? random.pick(words) : words[Math.max(0, at - 1 - random.below(8))];
  return listing.slice(0, words[at].index) + donor + listing.slice(words[at].index + words[at][0].length);
}

export function translationTarget(samples) {
  const drawn = PAIRS.flatMap((pair) => ['vertex', 'fragment'].map((stage) => compile(pair[stage], { stage }).spirv));
  const modules = [...samples, ...drawn]
    .filter((spirv) => toWgsl(spirv).wgsl)
    .flatMap((spirv) => [spirv, optimize(spirv)]);
  const listings = modules.map((spirv) => disassemble(spirv));
  return {
    make(random) {
      const [kind, listing] = [random.below(4), random.pick(listings)];
      const text = kind > 1 ? swapWord(random, listing) : mutateText(random, listing, random.pick(listings));
      return (kind > 0 && assemble(text).spirv) || mutateArray(random, random.pick(modules));
    },
    check: checkTranslation,
  };
}
