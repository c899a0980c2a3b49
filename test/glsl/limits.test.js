import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { build, messages, shader } from '../support/shaders.js';
import { editsOf, lines } from '../support/sources.js';

test.each([
  ['parentheses', shader(`o[0] = ${'('.repeat(5000)}1${')'.repeat(5000)};`), /nested more than 256/],
  ['unary operators', shader(`o[0] = ${'~'.repeat(5000)}1;`), /nested more than 256/],
  ['blocks', shader(`${'{'.repeat(5000)}${'}'.repeat(5000)}`), /nested more than 750/],
  ['array dimensions', shader(`int a${'[1]'.repeat(5000)};`), /64/],
  [
    'a chain of macros',
    shader('M999;', { globals: lines(999, (i) => `#define M${i + 1} M${i}`) }),
    /nested more than 200/,
  ],
  [
    'doubling macros',
    shader('M60', { globals: `#define M0\n${lines(60, (i) => `#define M${i + 1} M${i} M${i}`)}` }),
    /more than 1000000 tokens/,
  ],
  ['a source of many tokens', shader(';'.repeat(2_000_000)), /more than 2000000 tokens/],
  ['adding matrices', shader('m + m;'.repeat(62_501), { globals: 'mat4 m;' }), /250000 parts in all/],
  ['comparing arrays', shader('a == b;'.repeat(5), { globals: 'uint a[60000], b[60000];' }), /250000 parts in all/],
  ['a file that includes itself', shader('', { globals: '#include "self"' }), /nested more than 100/],
  [
    'a vast block',
    shader('a[0] = vec4(0);', { globals: 'layout(binding = 1) buffer B { vec4 a[2000000000]; int b; };' }),
    /bytes/,
  ],
])('%s past the limit is refused', (_, source, message) => {
  const include = (fileName) => ({ fileName, source: '#include "self"' });
  expect(messages(source, { include })).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['a long sum', shader(`o[0] = o[1]${' + o[1]'.repeat(20_000)};`), 'IAdd', 20_000],
  [
    'a ladder of else if',
    shader(`${lines(500, (i) => `if (o[0] == ${i}) o[1] = ${i}; else`)} ;`),
    'SelectionMerge',
    500,
  ],
  [
    'a chain of calls',
    shader('f5000();', { globals: `void f0() {}\n${lines(5000, (i) => `void f${i + 1}() { f${i}(); }`)}` }),
    'FunctionCall',
    5001,
  ],
])('%s compiles', (_, source, opcode, count) => {
  expect(build(source).all(opcode)).toHaveLength(count);
});

test('an edited example gives a module or a located error', () => {
  const examples = readdirSync('examples')
    .filter((name) => name.endsWith('.comp'))
    .map((name) => readFileSync(`examples/${name}`, 'utf8'));
  fc.assert(
    fc.property(editsOf(examples), (source) => {
      const { spirv, diagnostics } = compile(source);
      if (spirv) build(source);
      else expect(diagnostics.find(({ severity }) => severity === 'error').line).toBeGreaterThan(0);
    }),
    { numRuns: 1500 },
  );
});

test('a struct that takes too many copies is refused', () => {
  const structs = lines(20, (i) => `struct S${i + 1} { S${i} a; S${i} b; };`);
  const globals = `struct S0 { uint a; };\n${structs}\nlayout(binding = 1) buffer B { S20 x; };`;
  expect(messages(shader('S20 s = x;', { globals }), { targetEnv: 'vulkan1.0' })).toEqual([
    expect.stringMatching(/more than 1000000 parts/),
  ]);
});
