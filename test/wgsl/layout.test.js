// Where WGSL puts the members of a buffer, by the specification's table of sizes and alignments.
import { expect, test } from 'vitest';
import { reflect } from '../../src/index.ts';
import { buildWgsl } from '../support/wgsl.js';

function structWith(members) {
  const source = `enable f16;
    struct Inner { a: vec3f, b: f32, c: f32 }
    struct S { ${members} }
    @group(0) @binding(0) var<storage, read_write> s: S;
    @compute @workgroup_size(1) fn main() { s.first = s.first; }`;
  let { type } = reflect(buildWgsl(source).words).bindings[0];
  while (type.members[0].name !== 'first') type = type.members[0].type;
  return type;
}

// biome-ignore format: a table
test.each([
  // The type, its alignment and its size.
  ['f16', 2, 2], ['atomic<i32>', 4, 4], ['vec2h', 4, 4], ['vec3h', 8, 6], ['vec2f', 8, 8], ['vec3u', 16, 12], ['vec4i', 16, 16],
  ['mat2x2f', 8, 16], ['mat3x2h', 4, 12], ['mat2x3f', 16, 32], ['mat3x3h', 8, 24], ['mat4x3f', 16, 64],
  ['array<f16, 3>', 2, 6], ['array<vec3f, 2>', 16, 32], ['array<array<u32, 3>, 2>', 4, 24], ['Inner', 16, 32],
  ['array<Inner, 2>', 16, 64],
])('%s has alignment %i and size %i', (type, alignment, size) => {
  const { members } = structWith(`first: f16, it: ${type}, next: f16`);
  expect(members.map(({ offset }) => offset)).toEqual([0, alignment, alignment + size]);
});

test.each([
  ['first: f32, @align(64) b: f32', [0, 64], 128],
  ['@size(20) first: f32, b: vec2f', [0, 24], 32],
  ['first: vec3f, b: f32', [0, 12], 16],
  ['first: f32, @size(4 * 3) @align(1 << 4) b: f32, c: f32', [0, 16, 28], 32],
])('%s', (text, offsets, size) => {
  const type = structWith(text);
  expect([type.members.map(({ offset }) => offset), type.size]).toEqual([offsets, size]);
});

test("a runtime array's stride is its element's size, rounded up", () => {
  expect(structWith('first: f32, rest: array<vec3f>').members[1]).toMatchObject({ offset: 16, type: { stride: 16 } });
});
