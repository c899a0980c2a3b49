import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { buildWgsl, refuseWgsl } from '../support/wgsl.js';

async function printedBy(source, options) {
  const { words } = buildWgsl(`enable f16; requires chromium_print;\n${source}`, { fileName: 'k.wgsl', ...options });
  return (await run(words, { groups: [1, 2, 1] })).printed;
}

test.each([
  ['-7', '-7'],
  ['4000000000u', '4000000000'],
  ['1.5', '1.5'],
  ['0.1f', '0.100000001'],
  ['0.1h', '0.099976'],
  ['id.y > 0', 'false'],
  ['vec3(1, -2, 3)', 'vec3(1, -2, 3)'],
  ['vec2h(0.5, -2)', 'vec2(0.5, -2)'],
  ['vec4(id.y, 1, 0, 1) == vec4(1)', 'vec4(false, true, false, true)'],
])('print(%s) shows %s', async (expression, text) => {
  const source = `@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { print(${expression}); }`;
  expect((await printedBy(source))[0]).toBe(`k.wgsl:2 [0, 0, 0]: ${text}`);
});

test.each([{}, { optimize: true }, { targetEnv: 'vulkan1.0' }, { debug: true }])(
  'each call gives its line and its invocation, with %o',
  async (options) => {
    const source = `var<private> n = 0; fn next() -> bool { n++; return n > 1; }
      fn show() { print(vec2(next(), next())); }
      @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x == 1 { show(); print(n); }
      }`;
    expect(await printedBy(source, { fileName: '100%d.wgsl', ...options })).toEqual([
      '100%d.wgsl:3 [1, 0, 0]: vec2(false, true)',
      '100%d.wgsl:5 [1, 0, 0]: 2',
      '100%d.wgsl:3 [1, 1, 0]: vec2(false, true)',
      '100%d.wgsl:5 [1, 1, 0]: 2',
    ]);
  },
);

test('all stages can share a function that prints', () => {
  const { words } = buildWgsl(`requires chromium_print; fn show() { print(1); }
    @vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { show(); return vec4f(); }
    @fragment fn f(@builtin(position) p: vec4f) { show(); }
    @compute @workgroup_size(1) fn c() { show(); }`);
  return expect(run(words, { groups: [1, 1, 1] })).resolves.toMatchObject({ printed: ['<source>:1 [0, 0, 0]: 1'] });
});

test.each([
  ['fn f() { print(1); }', "'print' needs 'requires chromium_print;'"],
  ['requires chromium_print; fn f() { print(mat2x2f()); }', "'print' does not take (mat2x2<f32>)"],
  ['requires chromium_print; fn f() { _ = print(1); }', "'print' returns no value"],
])('%s is refused', (source, message) => {
  expect(refuseWgsl(source)[0].message).toBe(message);
});
