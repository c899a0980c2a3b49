import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { editsOf, lines } from '../support/sources.js';
import { buildWgsl, kernel, refuseWgsl } from '../support/wgsl.js';

// biome-ignore format: a table
test.each([
  ['nesting of expressions', kernel(`o[0] = ${'('.repeat(5000)}1${')'.repeat(5000)};`), /nest/],
  ['nesting of blocks', kernel(`${'{'.repeat(5000)}${'}'.repeat(5000)}`), /nest/],
  ['nesting of types', kernel('', `alias T0 = u32;\n${lines(500, (i) => `alias T${i + 1} = array<T${i}, 1>;`)}`), /nest/],
  ['a vast array', kernel('var a: array<vec4f, 2000000000>;'), /bytes|large|elements/],
  ['a vast constant', kernel('o[0] = a30[0][0];', `const a0 = 1u;\n${lines(30, (i) => `const a${i + 1} = array(a${i}, a${i}, a${i}, a${i});`)}`), /bytes|large|elements/],
  ['the text of copied functions', kernel(lines(30, (i) => `f(&w${i});`), `${lines(30, (i) => `var<workgroup> w${i}: u32;`)} fn f(p: ptr<workgroup, u32>) { *p = 1;${' '.repeat(100_000)}}`), /2000000 characters/],
])('%s past the limit is refused', (_, source, message) => {
  expect(refuseWgsl(source)[0].message).toMatch(message);
});

// biome-ignore format: a table
test.each([
  ['a long sum', kernel(`let x = o[0]; o[0] = x${' + x'.repeat(20_000)};`), 'IAdd', 20_000],
  ['a chain of calls, last first', kernel('f0();', `${lines(5000, (i) => `fn f${i}() { f${i + 1}(); }`)} fn f5000() {}`), 'FunctionCall', 5001],
  ['many branches on many variables', kernel(lines(3000, (i) => `var x${i} = o[0]; if x${i} > 0 { x${i} = 1; }`)), 'SelectionMerge', 3000],
])('%s compiles', (_, source, opcode, count) => {
  expect(buildWgsl(source).all(opcode)).toHaveLength(count);
});

test('an edited example gives a valid module or an error', () => {
  const examples = readdirSync('examples')
    .filter((name) => name.endsWith('.wgsl'))
    .map((name) => readFileSync(`examples/${name}`, 'utf8'));
  fc.assert(
    fc.property(editsOf(examples), (source) => {
      const { spirv, diagnostics } = compile(source, { language: 'wgsl' });
      if (spirv) buildWgsl(source);
      else expect(diagnostics.some(({ severity }) => severity === 'error')).toBe(true);
    }),
    { numRuns: 1500 },
  );
});
