import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { buildWgsl, refuseWgsl } from '../support/wgsl.js';

const GLOBALS = `@group(0) @binding(0) var<storage> fixed: u32; @group(0) @binding(1) var<storage, read_write> changing: u32;
var<workgroup> common_word: u32; fn wait() { workgroupBarrier(); } fn waitIf(c: bool) { if c { wait(); } }
fn same(x: u32) -> u32 { return x; } fn put(p: ptr<function, u32>, x: u32) { *p = x; }`;

const compute = (body) => `${GLOBALS}
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
${body}
}`;

test.each([
  'if group.x > fixed { wait(); }',
  'if lane > 0 { changing = 1; } wait();',
  'var x = lane; x = 0; if x > 0 { wait(); }',
  'var x = lane; put(&x, 1); if x > 0 { wait(); }',
  'if workgroupUniformLoad(&common_word) > 0 { wait(); }',
  'loop { if lane > 0 { break; } } wait();',
  'waitIf(same(1) > 0);',
])('%s is uniform', (body) => {
  expect(buildWgsl(compute(body)).all('ControlBarrier').length).toBeGreaterThan(0);
});

test.each([
  'if lane > 0 { wait(); }',
  'if changing > 0 { wait(); }',
  'if lane > 0 { return; } wait();',
  'waitIf(same(lane) > 0);',
  'var x = 0u; if lane > 0 { x = 1; } if x > 0 { wait(); }',
  'var x = 0u; put(&x, lane); if x > 0 { wait(); }',
  'var v = vec2(lane); v.x = 0; if v.x > 0 { wait(); }',
  'var x = 0u; loop { if x > 0 { break; } wait(); x = lane; }',
  'loop { wait(); if lane > 0 { break; } }',
])('%s is not', (body) => {
  expect(refuseWgsl(compute(body))).toEqual([expect.objectContaining({ message: expect.stringMatching(/uniform/) })]);
});

test('the notes lead from the value to the call', () => {
  const [error] = refuseWgsl(compute('let copy = lane;\nif copy > 0 {\nworkgroupBarrier();\n}'));
  expect(error.line).toBe(7);
  expect(error.notes.map(({ line }) => line)).toEqual([4, 5, 6]);
  expect(error.notes[0].message).toContain("'lane'");
});

test.each([
  ['', '', ['error']],
  ['diagnostic(warning, derivative_uniformity);', '', ['warning']],
  ['diagnostic(error, derivative_uniformity);', '@diagnostic(off, derivative_uniformity)', []],
])('a derivative under %j and %j gives %j', (directive, attribute, severities) => {
  const source = `${directive} @fragment fn main(@location(0) x: f32) { if x > 0 ${attribute} { _ = dpdx(x); } }`;
  expect(compile(source, { language: 'wgsl' }).diagnostics.map(({ severity }) => severity)).toEqual(severities);
});
