import { readFileSync } from 'node:fs';

/** The fenced blocks of a page, in order. */
export function blocksOf(page) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8');
  return [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, body]) => ({ language, body }));
}
