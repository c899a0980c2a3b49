// Kernels as users get them wrong, and right ones that look wrong. The marks are model-labelled. A kernel's first
// line has its flags. An error or its notes must name each FAULT line and one EITHER line, and a kernel with no mark
// has no error.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../support/command.js';

const FOLDER = 'test/cases/findings';

const linesOf = ({ line, notes = [] }) => [line ?? [], ...notes.map(linesOf)].flat();

/** The lines that errors name, and whether they are those that the kernel marks. */
function check(name) {
  const source = readFileSync(`${FOLDER}/${name}`, 'utf8');
  const lines = source.split('\n');
  const flags = lines[0].replace('// run:', '').trim().split(' ');
  const { status, stdout } = workspace({ [name]: source }).run(['run', name, ...flags, '--format', 'json']);
  const errors = JSON.parse(stdout).diagnostics.filter(({ severity }) => severity === 'error');
  expect(status).toBe(errors.length > 0 ? 1 : 0);

  const named = [...new Set(errors.flatMap(linesOf))];
  const marked = (word) => lines.flatMap((line, i) => (line.includes(`// ${word}`) ? [i + 1] : []));
  const [all, any] = [marked('FAULT'), marked('EITHER')];
  const isNamed = (line) => named.includes(line);
  const isClean = all.length + any.length === 0;
  return {
    named,
    isRight: isClean ? errors.length === 0 : all.every(isNamed) && (any.length === 0 || any.some(isNamed)),
  };
}

test.each(readdirSync(FOLDER))('%s gets the right verdict', (name) => {
  expect(check(name)).toMatchObject({ isRight: true });
});
