import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf } from './support/transcripts.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];

test.each(PAGES)('the links and paths in %s lead somewhere', (page) => {
  const text = readFileSync(page, 'utf8');
  const links = [...text.matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));
  const paths = text.match(/(?<=`)(src|test|examples|scripts)\/[\w/.-]+(?=`)/g) ?? [];
  expect([...links, ...paths].filter((path) => !existsSync(path))).toEqual([]);
});

test("the reference's example prints what it shows", () => {
  const [program, output] = blocksOf('docs/api.md');
  expect(execFileSync(process.execPath, ['--input-type=module'], { input: program.body, encoding: 'utf8' })).toBe(
    output.body,
  );
});

test('the guide to extensions quotes code that exists', () => {
  const files = readFileSync('docs/extending.md', 'utf8').match(/src\/[\w/-]+\.ts/g);
  const code = files.map((path) => readFileSync(path, 'utf8')).join('');
  for (const { body } of blocksOf('docs/extending.md')) expect(code).toContain(body.trim());
});
