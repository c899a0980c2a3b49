import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { optimize, reflect, SpvkitError } from '../../src/index.ts';
import { Inspector } from '../support/inspector.js';
import { run } from '../support/interpreter.js';
import { assembled, listing, withBuffer } from '../support/modules.js';
import { optimised } from '../support/passes.js';
import { programs } from '../support/programs.js';
import { ARITHMETIC, build, shader } from '../support/shaders.js';
import { lines } from '../support/sources.js';

const wordsOf = (body, parts, options) => build(shader(body, parts), options).words;

test('a random program has the same results', () => {
  const inputs = fc.array(fc.nat(9), { minLength: 8, maxLength: 8 });
  const property = fc.property(programs, inputs, (source, input) => {
    const module = build(source);
    const expected = run(module, input);
    expect(run(optimised(module.words), input)).toEqual(expected);
    expect(run(new Inspector(optimize(module.words, { spec: { K: 2 } })), input)).toEqual(expected);
  });
  fc.assert(property, { numRuns: 60 });
});

test.each(readdirSync('examples').filter((name) => name.includes('.')))('%s keeps its interface', (fileName) => {
  const { words } = build(readFileSync(`examples/${fileName}`, 'utf8'), { fileName, debug: true });
  const interfaceOf = ({ entryPoints, bindings, specConstants }) => ({ entryPoints, bindings, specConstants });
  expect(interfaceOf(reflect(optimised(words).words))).toEqual(interfaceOf(reflect(words)));
});

test('freezing a constant folds what follows from it, and leaves the others', () => {
  const globals = `layout(constant_id = 0) const uint N = 1; layout(constant_id = 1) const uint M = 9;
    const uvec2 BOTH = uvec2(N, N + 1u) * 2u;`;
  const words = wordsOf('uint a[BOTH.y]; a[1] = M; o[0] = N > 2 ? a.length() : 0; o[1] = a[1];', { globals });
  const module = new Inspector(optimize(words, { spec: { N: 3 } }));
  expect(run(module).slice(0, 2)).toEqual([8, 9]);
  expect([module.decorations('SpecId'), module.all('SpecConstantOp'), module.all('Label').length]).toEqual([
    [[1]],
    [],
    1,
  ]);
  expect(() => optimize(words, { spec: { O: 3 } })).toThrow("no specialisation constant 'O'");
});

test('values that make the module invalid are refused', () => {
  const words = wordsOf('uint a[N]; o[0] = a[0];', { globals: 'layout(constant_id = 0) const uint N = 1;' });
  expect(() => optimize(words, { spec: { 0: 0 } })).toThrow("the values in 'spec' make the module invalid");
});

test('an invalid module is refused with its fault', () => {
  const attempt = () => optimize(assembled(listing({ body: '%a = OpIAdd %f32 %u1 %u1' })));
  expect(attempt).toThrow(SpvkitError);
  expect(attempt).toThrow(/invalid.*OpIAdd/s);
});

test('lines and names survive inlining unless they are stripped', () => {
  const words = wordsOf('f();', { globals: 'void f() {\n o[0] = o[1];\n}' }, { debug: true });
  const kept = optimised(words);
  const store = kept.instructions.indexOf(kept.all('Store')[0]);
  expect(kept.all('Line').findLast((line) => kept.instructions.indexOf(line) < store).operands[1]).toBe(4);
  const stripped = new Inspector(optimize(words, { stripDebug: true }));
  expect(['Line', 'Name', 'String', 'Source'].flatMap((opcode) => stripped.all(opcode))).toEqual([]);
});

test('the lines of the debug instruction set become plain lines', () => {
  const text = listing(
    withBuffer({
      globals: '%source = OpExtInst %void %debug DebugSource %file',
      body: '%at = OpExtInst %void %debug DebugLine %source %u8 %u8 %u2 %u2 OpStore %first %f1',
    }),
  )
    .replace('OpMemoryModel', '%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100" $&')
    .replace('OpDecorate', '%file = OpString "k.comp" $&');
  const module = new Inspector(optimize(assembled(text)));
  expect([module.all('Line')[0].operands.slice(1), module.all('ExtInstImport')]).toEqual([[8, 2], []]);
});

test('capabilities go with the last code that needs them', () => {
  const extensions = `${ARITHMETIC} KHR_shader_subgroup_vote`;
  const words = wordsOf(
    'bool never = false; if (never) o[0] = uint(subgroupAll(int64_t(o[1]) > 0)); o[1] = gl_SubgroupSize;',
    { extensions },
  );
  expect(optimised(words).capabilities).toEqual(['GroupNonUniform', 'Shader']);
});

test('a value that can only be stored gets no constant', () => {
  const globals = 'layout(binding = 1) buffer H { float16_t h; };';
  const module = optimised(
    wordsOf('float x = 2; x *= x; h = float16_t(x);', { globals, extensions: 'EXT_shader_16bit_storage' }),
  );
  expect(module.all('FConvert')).toHaveLength(1);
});

test('an index that folds to a negative number leaves the module valid', () => {
  const words = wordsOf('int i = 0; i--; if (o[0] > 9) o[i] = 1;');
  expect(build(shader('int i = 0; i--; if (o[0] > 9) o[i] = 1;'), { optimize: true }).words).toEqual(optimize(words));
});

test('calls that multiply stay calls', () => {
  const globals = `void f0() { o[0]++; }\n${lines(40, (i) => `void f${i + 1}() { f${i}(); f${i}(); }`)}`;
  expect(new Inspector(optimize(wordsOf('f40();', { globals }))).instructions.length).toBeLessThan(200_000);
});

test('inlining stops short of the nesting that SPIR-V allows', () => {
  const globals = `void f0() { o[0]++; }\n${lines(1500, (i) => `void f${i + 1}() { if (o[1] > ${i}) f${i}(); }`)}`;
  expect(build(shader('f1500();', { globals }), { optimize: true }).all('Function')).toHaveLength(2);
});

test('a value goes round a loop from a switch that can return', () => {
  const globals = `uint f(uint n) { uint sum = 1;
    for (uint i = 0; i < n; i++) switch (o[i]) { case 9: return sum; default: sum = sum * 2 + i; }
    return sum + 100; }`;
  expect(run(optimised(wordsOf('o[4] = f(2); o[5] = f(4);', { globals })), [0, 0, 9]).slice(4, 6)).toEqual([105, 5]);
});
