import { expect, test } from 'vitest';
import { extendedSet } from '../src/spirv/extended.ts';
import { Op } from '../src/spirv/generated/enums.ts';
import { stringIn } from './support/inspector.js';
import { build } from './support/shaders.js';

const SOURCE = `#version 450
#include "types.h"
layout(binding = 0) buffer Data { Pair pair; float values[]; } data;
layout(constant_id = 0) const int COUNT = 4;
float total;
float sum(float start, out int steps) {
  for (int i = 0; i < COUNT; i++) {
    float term = data.values[i];
    start += term;
  }
  steps = COUNT;
  return start;
}
void main() {
  int steps;
  float result = sum(1.0, steps);
  { float result = 2.0; data.values[steps] = result; }
  data.pair.weight = result + total;
}`;
const include = (fileName) => ({ fileName, source: '\nstruct Pair { float weight; vec3 place; };' });
const { compilerNames: NAMES } = extendedSet('NonSemantic.Shader.DebugInfo.100');

/** The debug instructions, each as its name and then its operands, with strings, numbers and other entries in place. */
function described(source, options) {
  const module = build(source, { fileName: 'k.comp', include, debugInfo: true, ...options });
  const [set] = module.all('ExtInstImport').filter(({ operands }) => /DebugInfo/.test(stringIn(operands)));
  const values = new Map();
  const entries = [];
  for (const { opcode, result, operands } of module.instructions) {
    if (opcode === Op.String) values.set(result, stringIn(operands));
    if (opcode === Op.Constant) values.set(result, operands[0]);
    if (opcode !== Op.ExtInst || operands[0] !== set.result) continue;
    entries.push([NAMES.get(operands[1])[0].slice('Debug'.length), ...operands.slice(2).map((id) => values.get(id))]);
    values.set(result, entries.at(-1));
  }
  return { module, all: (name) => entries.filter(([op]) => op === name).map((entry) => entry.slice(1)) };
}

const scopeName = ([op, name, line]) => (op === 'Function' ? name : `block at ${line}`);

test('locals have their types, lines, scopes and argument numbers, and each is declared', () => {
  const { all } = described(SOURCE);
  const locals = all('LocalVariable').map(([name, type, , line, , scope, , number]) => [
    name,
    type[1],
    line,
    scopeName(scope),
    number,
  ]);
  expect(locals.sort((a, b) => a[2] - b[2] || a[4] - b[4])).toEqual([
    ['start', 'float', 6, 'sum', 1],
    ['steps', 'int', 6, 'sum', 2],
    ['i', 'int', 7, 'block at 7', undefined],
    ['term', 'float', 8, 'block at 7', undefined],
    ['steps', 'int', 15, 'main', undefined],
    ['result', 'float', 16, 'main', undefined],
    ['result', 'float', 17, 'block at 17', undefined],
  ]);
  expect(all('Declare')).toHaveLength(locals.length);
});

test('globals, structs and functions have their places, and members their offsets', () => {
  const { all } = described(SOURCE);
  const placed = (entries) => entries.map(([name, , source, line]) => `${name} ${source[1]}:${line}`).sort();
  expect(placed(all('GlobalVariable'))).toEqual(['COUNT k.comp:4', 'data k.comp:3', 'total k.comp:5']);
  expect(placed(all('TypeComposite'))).toEqual(['Data k.comp:3', 'Pair types.h:2']);
  expect(placed(all('Function'))).toEqual(['main k.comp:14', 'sum k.comp:6']);
  expect(
    all('TypeMember')
      .find(([name]) => name === 'place')
      .slice(5, 7),
  ).toEqual([128, 96]);
  expect(all('EntryPoint')[0][0][1]).toBe('main');
});

test('every statement has a line, and the module no trace of how they were found', () => {
  const { all, module } = described(SOURCE, { targetEnv: 'vulkan1.0' });
  expect(all('Line').map(([, line]) => line)).toEqual(expect.arrayContaining([7, 8, 9, 11, 12, 16, 17, 18]));
  expect(module.all('Line')).toEqual([]);
  expect(module.all('Name').map(({ operands }) => stringIn(operands.slice(1)))).not.toContainEqual(
    expect.stringMatching(/^#/),
  );
});

test('the text is there only with debug, and a long one is continued', () => {
  const source = `${SOURCE}\n// ${'é'.repeat(140_000)}`;
  expect(described(source).all('Source')).toEqual([['k.comp'], ['types.h']]);
  const { all } = described(source, { debug: true });
  expect(all('Source')[0][1] + all('SourceContinued').join('')).toBe(source);
});

test('optimised code is the same code, and knows where it was inlined from', () => {
  const { all, module } = described(SOURCE, { optimize: true });
  const code = ({ instructions }) =>
    instructions.map(({ opcode }) => opcode).filter((opcode) => opcode >= Op.Function && opcode !== Op.Variable);
  expect(code(module)).toEqual(code(build(SOURCE, { include, optimize: true })));
  expect(all('InlinedAt').map(([line, scope]) => [line, scopeName(scope)])).toEqual([[16, 'main']]);
  expect(all('Scope').map(([scope]) => scopeName(scope))).toContain('block at 7');
  expect(all('Value').map(([local]) => local[1])).toContain('term');
});

test('a buffer reference may lead back to its own block', () => {
  const { all } = described(`#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node { Node next; int value; };
    layout(push_constant) uniform Start { Node first; };
    void main() { Node node = first.next; node.value = 1; }`);
  expect(all('TypePointer').map(([block]) => block[1])).toContain('Node');
});

test.each([false, true])('WGSL has its functions and variables, with optimize %s', (optimize) => {
  const source = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(1) fn start() { let first = data[0]; data[1] = first; }`;
  const { all } = described(source, { fileName: 'k.wgsl', optimize });
  expect(all('Function').map(([name]) => name)).toContain('start');
  expect(all('LocalVariable').map(([name, type]) => [name, type[1]])).toEqual([['first', 'u32']]);
});
