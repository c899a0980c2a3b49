import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf } from './support/transcripts.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

test.each(PAGES)('the links and paths in %s lead somewhere', (page) => {
  const text = readFileSync(page, 'utf8');
  const links = [...text.matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));
  const paths = text.match(/(?<=`)(src|test|examples|scripts|bench)\/[\w/.-]+(?=`)/g) ?? [];
  expect([...links, ...paths].filter((path) => !existsSync(path))).toEqual([]);
});

/** Each program that is followed by its output. */
const examplesIn = (page) =>
  blocksOf(page).flatMap(({ language, body }, i, blocks) =>
    language === 'js' && blocks[i + 1]?.language === 'text' ? { page, i, input: body, output: blocks[i + 1].body } : [],
  );

test.each(
  [
    'docs/api.md',
    'docs/compiling.md',
    'docs/images.md',
    'docs/running.md',
    'docs/to-wgsl.md',
    'docs/webgpu.md',
  ].flatMap(examplesIn),
)(
  'block $i of $page prints what it shows',
  ({ input, output }) => {
    expect(execFileSync(process.execPath, ['--input-type=module'], { input, encoding: 'utf8' })).toBe(output);
  },
  30_000,
);

test('the guide to extensions quotes code that exists', () => {
  const files = readFileSync('docs/extending.md', 'utf8').match(/src\/[\w/-]+\.ts/g);
  const code = files.map((path) => readFileSync(path, 'utf8')).join('');
  const quotes = blocksOf('docs/extending.md').filter(({ language }) => language === 'ts');
  for (const { body } of quotes) expect(code).toContain(body.trim());
});
