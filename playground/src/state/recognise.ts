// Tells what a pasted or dropped text is.
import { STAGE_OF_ENDING } from '../../../src/compiler/options.js';
import type { Session } from './session.js';

export type Kind = Pick<Session, 'language' | 'stage'>;

/** The earliest sign decides, since a listing can hold a shader, and a shader's comment a listing. */
const SIGNS: readonly [Session['language'], RegExp][] = [
  ['spirv', /\b(?:Op)?MemoryModel\s+(?:Logical|Physical)|\bOpCapability\s+\w|\/\/ Module Version \d/],
  ['glsl', /^[ \t]*#[ \t]*version\b|^[ \t]*void[ \t]+main[ \t]*\(/m],
  ['wgsl', /@(?:compute|vertex|fragment|group)\b|^[ \t]*fn[ \t]+\w+[ \t]*\(/m],
];

export function languageOf(text: string): Session['language'] | undefined {
  const found = SIGNS.map(([language, sign]) => ({ language, at: text.search(sign) })).filter(({ at }) => at >= 0);
  return found.sort((a, b) => a.at - b.at)[0]?.language;
}

export const isWholeListing = (text: string): boolean =>
  languageOf(text) === 'spirv' && /MemoryModel\s/.test(text) && /Capability\s/.test(text) && /FunctionEnd/.test(text);

/** A name that `kindOf` reads back. */
export function fileNameOf({ language, stage }: Kind): string {
  const glsl = Object.entries(STAGE_OF_ENDING).find(([, known]) => known === stage)?.[0];
  return `shader.${{ glsl, wgsl: 'wgsl', spirv: 'spvasm' }[language]}`;
}

export function kindOf(fileName: string, text: string): Kind {
  const ending = /\.(\w+?)(\.glsl)?$/.exec(fileName)?.[1] ?? '';
  const stage = Object.entries(STAGE_OF_ENDING).find(([known]) => known === ending)?.[1];
  if (stage) return { language: 'glsl', stage };
  const named = ending === 'wgsl' ? 'wgsl' : ending === 'spvasm' ? 'spirv' : undefined;
  return { language: named ?? languageOf(text) ?? 'glsl', stage: 'compute' };
}
