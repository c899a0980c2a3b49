// Mistakes that other compilers have made. The answers are model-labelled, from the specifications and the
// reference tools.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { disassemble, run } from '../../src/index.ts';
import { assembled } from '../support/modules.js';
import { build, refusal } from '../support/shaders.js';

const read = (name) => readFileSync(`test/cases/pitfalls/${name}`, 'utf8');
const PITFALLS = read('answers.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

async function wordsWrittenBy(spirv, count) {
  const out = new Uint32Array(1024);
  await run(spirv, { groups: [1, 1, 1], bindings: { '0.0': out } });
  return [...out.subarray(0, count)];
}

test('every shader has an answer', () => {
  expect(readdirSync('test/cases/pitfalls').sort()).toEqual(
    [...PITFALLS.map(({ name }) => name), 'answers.jsonl'].sort(),
  );
});

test.each(PITFALLS.filter(({ errorLines }) => errorLines))(
  '$name is refused',
  ({ name, options, point, errorLines }) => {
    const errors = refusal(read(name), { fileName: name, ...options });
    expect([...new Set(errors.map(({ line }) => line))], point).toEqual(errorLines);
  },
);

describe.each([false, true])('with optimize %s', (optimize) => {
  test.each(PITFALLS.filter(({ errorLines }) => !errorLines))(
    '$name compiles',
    async ({ name, options, point, values }) => {
      const { words } = build(read(name), { fileName: name, optimize, ...options });
      for (const spirv of values ? [words, assembled(disassemble(words))] : [])
        expect(await wordsWrittenBy(spirv, values.length), point).toEqual(values);
    },
  );
});
