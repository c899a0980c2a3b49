import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bytesOf, workspace } from '../support/command.js';
import { build, shader } from '../support/shaders.js';

const SOURCE = shader('o[0] = 1;');

/** A copy of the package that has compiled once. */
function installed() {
  const space = workspace({ 'k.comp': SOURCE });
  cpSync('dist', join(space.folder, 'dist'), {
    recursive: true,
    filter: (path) => !/(\.cache|types|esm|driver)$/.test(path),
  });
  const shipped = space.list('dist');
  const compile = (...args) => space.run(['compile', ...args], { script: 'dist/spvkit.cjs' });
  compile('k.comp');
  const made = () => space.list('dist').filter((name) => !shipped.includes(name));
  return { ...space, shipped, compile, made, write: (name, data) => writeFileSync(join(space.folder, name), data) };
}

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['zeroed in the middle', (bytes) => Buffer.from(bytes).fill(0, 4096, 65_536)],
  ['wrong in one bit', (bytes) => bytes.map((byte, i) => (i === 500_000 ? byte ^ 1 : byte))],
])('a cache that is %s is made again', (_, damage) => {
  const { compile, made, read, write } = installed();
  const [name] = made();
  const damaged = Buffer.from(damage(read(`dist/${name}`)));
  write(`dist/${name}`, damaged);
  expect(compile('k.comp', '-o', '-').bytes).toEqual(bytesOf(build(SOURCE).words));
  expect(read(`dist/${name}`).equals(damaged)).toBe(false);
  expect(made()).toEqual([expect.stringMatching(/\.cache$/)]);
});

test('new code of the same length is run, not the cached code', () => {
  const { compile, shipped, read, write } = installed();
  for (const name of shipped)
    write(`dist/${name}`, `${read(`dist/${name}`)}`.replace('give either some files', 'GIVE EITHER SOME FILES'));
  expect(compile().stderr).toContain('GIVE EITHER SOME FILES');
});
