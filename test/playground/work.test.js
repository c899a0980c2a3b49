import { describe, expect, test } from 'vitest';
import { GALLERY, STARTERS } from '../../playground/src/state/gallery.js';
import { BLANK } from '../../playground/src/state/session.js';
import { analyse } from '../../playground/src/work/analyse.js';
import { execute } from '../../playground/src/work/execute.js';
import { open } from '../../playground/src/work/open.js';
import { validate } from '../../src/index.js';

const RACE = GALLERY.find(({ hasBug }) => hasBug).session;
const lineWith = (text, part) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
const glsl = (declarations, body) => ({ ...BLANK, source: `#version 460\n${declarations}\nvoid main() { ${body} }` });

test('the gallery has findings only where it promises a bug', async () => {
  const kinds = new Set();
  for (const { session, hasBug } of GALLERY) {
    const { findings, results, ranOutOfTime } = await execute(session);
    expect(findings.length > 0).toBe(hasBug);
    expect(ranOutOfTime || results[0].numbers.some((value) => value !== 0)).toBe(true);
    if (hasBug) kinds.add(findings[0].kind);
  }
  expect([...kinds]).toEqual([
    'race',
    'bounds',
    'divergence',
    'number',
    'uniformity',
    'progress',
    'uninitialised',
    'undefined',
  ]);
});

test('a comment silences a finding, which is then counted', async () => {
  const source = RACE.source.replace('+= other;', '+= other; // spvkit-ignore race');
  expect(await execute({ ...RACE, source })).toMatchObject({ findings: [], silenced: 1 });
});

const ENDING = GALLERY.filter(({ title }) => title !== 'Waiting for the total');
test.each(ENDING)('$title runs on inputs made from its reflection alone', async ({ session }) => {
  expect((await execute({ ...session, inputs: {} })).results[0].count).toBeGreaterThan(0);
});

describe.each(['spirv-tools', 'glslang'])('in the %s dialect', (dialect) => {
  const listed = () => ({ ...RACE, language: 'spirv', dialect, source: analyse({ ...RACE, dialect }).listing.text });

  test.each([false, true])('instructions know their lines, optimised: %s', (optimize) => {
    for (const [session, part] of [
      [RACE, '+= other'],
      [{ ...RACE, source: RACE.source.replace('460\n', '460\n#line 900\n') }, '+= other'],
      [listed(), 'FAdd'],
    ]) {
      const { listing, spirv } = analyse({ ...session, dialect, optimize });
      expect(listing.origins[lineWith(listing.text, 'FAdd') - 1]).toBe(lineWith(session.source, part));
      expect(listing.text).not.toMatch(/Line|#version/);
      expect(validate(spirv)).toEqual([]);
    }
  });

  test('a listing is validated and checked on its own lines', async () => {
    const session = listed();
    const [race] = (await execute(session)).findings;
    const lines = [race, race.notes[0]].map(({ line }) => session.source.split('\n')[line - 1]);
    expect(lines).toEqual([expect.stringContaining('Load'), expect.stringContaining('Store')]);
    const source = session.source.replace('FAdd', 'IAdd');
    expect(analyse({ ...session, source }).diagnostics[0].line).toBe(lineWith(session.source, 'FAdd'));
  });

  test('a listing on one line gets its lines back', async () => {
    const { source } = listed();
    expect(await open(new File([source.replace(/\s+/g, ' ')], ''))).toMatchObject({
      language: 'spirv',
      source: `${source}\n`,
    });
  });
});

test('a file opens as what it is', async () => {
  const { spirv } = analyse(RACE);
  expect(await open(new File([spirv], 'no ending'))).toMatchObject({ language: 'spirv' });
  expect(await open(new File(['\ufeffa\r\nb'], 'a.frag'))).toEqual({
    language: 'glsl',
    stage: 'fragment',
    source: 'a\nb',
  });
  expect(await open(new File(['@compute fn f() {}'], 'a.txt'))).toMatchObject({ language: 'wgsl' });
  await expect(open(new File([spirv.slice(0, 6)], 'a.spv'))).rejects.toThrow(/ends inside/);
  await expect(open(new File(['\0\0'], 'a.png'))).rejects.toThrow(/neither/);
});

test('a matrix and an array of structs in the push constants are flat lists', async () => {
  const session = glsl(
    `struct Pair { float a; int b; };
    layout(push_constant) uniform P { mat2 m; Pair pairs[2]; };
    layout(binding = 0) buffer B { float total; Pair copies[]; };`,
    'total = m[1][0]; copies[0] = pairs[1];',
  );
  const inputs = { groups: '1', 'push m': '1, 2, 3, 4', 'push pairs': '5, 6, 7.5, 8', 'binding 0.0': 'zeros:1' };
  const [total, copies] = (await execute({ ...session, inputs })).results;
  expect(total.rows[0].cells).toEqual(['3']);
  expect(copies).toMatchObject({ headings: ['a', 'b'], rows: [{ cells: ['7.5', '8'] }] });
  expect((await execute(session)).results[0].rows[0].cells).toEqual(['1']);
});

test.each([
  [{ source: '@compute @workgroup_size(1) fn main() {}' }, { language: 'wgsl' }],
  [{ language: 'wgsl', source: 'void main() {}' }, { language: 'glsl' }],
  [{ source: 'OpCapability Shader' }, { language: 'spirv' }],
  [glsl('layout(location = 0) out vec4 colour;', 'colour = vec4(1);'), { stage: 'fragment' }],
  [glsl('', 'gl_Position = vec4(typo);'), { stage: 'vertex' }],
  [{ ...glsl('layout(local_size_x = 4) in;', ''), stage: 'fragment' }, { stage: 'compute' }],
  [
    { ...glsl('#extension GL_KHR_shader_subgroup_basic : require', 'subgroupElect();'), target: 'vulkan1.0' },
    { target: 'vulkan1.1' },
  ],
  [glsl('', 'typo();'), undefined],
  [glsl('', 'gl_Position = gl_FragCoord + gl_LocalInvocationID.x;'), undefined],
])('the advice for %j is %j', (session, advice) => expect(analyse({ ...BLANK, ...session }).advice).toEqual(advice));

test('an empty editor has no errors, and each starter doubles a list', async () => {
  expect(analyse(BLANK).diagnostics).toEqual([]);
  await expect(execute(BLANK)).rejects.toThrow(/empty/);
  for (const [language, source] of Object.entries(STARTERS)) {
    const outcome = await execute({ ...BLANK, language, source, inputs: { 'binding 0.0': '1 2 3 4' } });
    expect(outcome).toMatchObject({ findings: [], results: [{ rows: [{ cells: ['2', '4', '6', '8'] }] }] });
  }
});

test('a chosen picture sets the size of the result, and is asked for again where it is missing', async () => {
  const { session } = GALLERY.find(({ title }) => title === 'Edges of a picture');
  const withFile = { ...session, inputs: { 'binding 0.0': 'cat.jpg:rgba16float' } };
  const cat = { width: 9, height: 1, values: new Uint8Array(36).fill(51) };
  const { results } = await execute(withFile, new Map([['cat.jpg', cat]]));
  expect(results.map(({ summary }) => summary)).toEqual(['1 × 9 of rgba8unorm', '1 × 9 of rgba16float']);
  expect([...results[0].picture.pixels]).toEqual([...cat.values]);
  expect(await execute(withFile)).toEqual({ faults: { 'binding 0.0': expect.stringContaining("file 'cat.jpg'") } });
});

test('the heaps take images and samplers', async () => {
  const session = glsl(
    `#extension GL_EXT_descriptor_heap : require
    #extension GL_EXT_nonuniform_qualifier : require
    layout(descriptor_heap) uniform texture2D t[];
    layout(descriptor_heap) uniform sampler s[];
    layout(binding = 0) buffer Result { float red; };`,
    'red = textureLod(sampler2D(t[0], s[0]), vec2(0.5), 0).r;',
  );
  const { results } = await execute({ ...session, check: false, inputs: { 'binding heap[0]': '1,4:1x2:r32float' } });
  expect([...results[0].numbers]).toEqual([2.5]);
});
