import { describe, expect, test } from 'vitest';
import { GALLERY } from '../../playground/src/state/gallery.js';
import { BLANK } from '../../playground/src/state/session.js';
import { Timeline } from '../../playground/src/state/timeline.js';
import { gridOf, textOf } from '../../playground/src/state/traced-values.js';
import { execute } from '../../playground/src/work/execute.js';
import { record } from '../../playground/src/work/record.js';
import { compile, disassemble } from '../../src/index.js';

const SOURCE = `#version 460
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { float head; float o[]; };
float twice(float x) {
  float y = 2 * x;
  return y;
}
float unused() { return 1; }
void main() {
  uint i = gl_GlobalInvocationID.x;
  vec3 v;
  v.y = twice(i);
  for (uint k = 0; k < 2; k++)
    o[2 * i + k] = v.y + k;
  if (i == 7)
    head = 1;
  if (i > 99)
    head = 2;
}`;
const SESSION = { ...BLANK, source: SOURCE, inputs: { groups: '2', 'binding 0.0': 'zeros:17' } };
const glsl = (body, globals = '') => ({
  ...BLANK,
  source: `#version 460\nlayout(binding = 0) buffer Out { uint o[]; };\n${globals}\nvoid main() {\n${body}\n}`,
  inputs: { groups: '1' },
});

const timelineOf = async (session, id = 0) => new Timeline((await record(session, { globalId: [id] })).trace.steps);
const variablesOf = (timeline, step = timeline.steps.length - 1, frame = step) =>
  Object.fromEntries(timeline.variablesAt(step, frame).map(({ declared, value }) => [declared.name, value]));

function walk(timeline, from, move) {
  const lines = [];
  for (let at = from; at !== undefined; at = timeline.move(at, move)) lines.push(timeline.steps[at].line);
  return lines;
}

describe('a recording', () => {
  test('of a value starts at the round that wrote it', async () => {
    const [, { buffer, first }] = (await execute(SESSION)).results;
    const { trace } = await record(SESSION, { buffer, index: first + 10 });
    expect(trace.globalId).toEqual([5, 0, 0]);
    expect(trace.steps[trace.writingStep].values).toMatchObject([{ name: 'o[10]', value: 10 }]);
  });

  test('tells the lines that nobody ran from those that others did', async () => {
    expect(await record(SESSION, { globalId: [1] })).toMatchObject({ neverRun: [8, 18], runByOthers: [16] });
  });

  test('counts a line of a folded round as run', async () => {
    const session = glsl('for (uint k = 0; k < 200; k++)\nif (k == 100)\no[3] = k;');
    const { trace, runByOthers } = await record(session, { buffer: 0, index: 3 });
    expect([runByOthers, trace.steps.some(({ line }) => line === 7)]).toEqual([[], false]);
    expect(trace.steps[trace.writingStep].folded).toBeGreaterThan(100);
  });

  test('says why there is none', async () => {
    await expect(record(SESSION, { globalId: [8] })).rejects.toThrow('from (0, 0, 0) to (7, 0, 0)');
    await expect(record(glsl('o[0] = 1;'), { buffer: 0, index: 1 })).rejects.toThrow('no invocation writes');
    await expect(record({ ...SESSION, inputs: { groups: 'x' } }, { globalId: [0] })).rejects.toThrow('an input');
  });

  test('of a listing has its lines and its ids', async () => {
    const source = disassemble(compile(glsl('o[0] = o[1] + 7;').source).spirv);
    const { steps } = await timelineOf({ ...BLANK, language: 'spirv', source, inputs: { 'binding 0.0': 'range:2' } });
    const line = source.split('\n').findIndex((text) => text.includes('OpIAdd'));
    const name = source.split('\n')[line].trim().split(' ')[0];
    expect(steps.find((step) => step.line === line + 1).values).toMatchObject([{ name, value: 8 }]);
  });

  test.each(GALLERY.filter(({ title }) => !/Waiting|Julia/.test(title)))('of $title can be made', async (example) => {
    const { session, hasBug } = example;
    const { findings, results } = await execute(session);
    const { trace } = await record(session, hasBug ? findings[0] : { buffer: results[0].buffer, index: 0 });
    const timeline = new Timeline(trace.steps);
    if (hasBug) expect(timeline.find(findings[0].line, -1)).toBeDefined();
    else expect(trace.steps[trace.writingStep].values.some(({ isStored }) => isStored)).toBe(true);
  });
});

describe('a timeline', () => {
  test('steps into, over and out of calls, and back', async () => {
    const timeline = await timelineOf(SESSION, 1);
    const [into, last] = [walk(timeline, 0, 'into'), timeline.steps.length - 1];
    const over = into.filter((line) => line >= 9);
    expect(into.slice(0, 8)).toEqual([9, 10, 12, 4, 5, 6, 12, 13]);
    expect(walk(timeline, 0, 'over')).toEqual(over);
    expect(walk(timeline, last, 'back')).toEqual(over.toReversed());
    expect(walk(timeline, last, 'backInto')).toEqual(into.toReversed());
    expect(walk(timeline, 4, 'out')).toEqual([5, 12]);
    expect(walk(timeline, 4, 'back')).toEqual([5, 4, 12, 10, 9]);
  });

  test('finds a line in either direction, and round the end', async () => {
    const timeline = await timelineOf(SESSION);
    const first = timeline.find(14, 0);
    const second = timeline.find(14, first);
    expect([timeline.find(14, second), timeline.find(14, 0, -1), timeline.find(16, 0)]).toEqual([
      first,
      second,
      undefined,
    ]);
    expect(second).toBeGreaterThan(first);
  });

  test('has the variables of each call, with the parts that nothing has set', async () => {
    const timeline = await timelineOf(SESSION, 3);
    expect(timeline.framesAt(4)).toEqual([4, 2]);
    expect([variablesOf(timeline, 4), variablesOf(timeline, 4, 2)]).toEqual([{ x: 3, y: 6 }, { i: 3 }]);
    expect(variablesOf(timeline)).toEqual({ i: 3, v: [null, 6, null], k: 2 });
  });

  test('follows globals, arguments that a call sets, and rounds that are left out', async () => {
    const body = 'uint late, a[2];\nset(a[1]);\nfor (uint k = 0; k < 200; k++)\nif (k == 100) late = k;\ng.x = 5;';
    const timeline = await timelineOf(glsl(body, 'uvec2 g = uvec2(1, 2); void set(out uint to) { to = 9; }'));
    expect(variablesOf(timeline)).toEqual({ a: [null, 9], k: 200, late: 100, g: [5, 2] });
  });

  test("starts WGSL's variables at their initial values", async () => {
    const source = `@group(0) @binding(0) var<storage, read_write> o: array<u32>;
      struct Pair { a: u32, b: vec2u }
      var<private> g = vec2u(1, 2);
      fn bump(p: ptr<function, Pair>) { (*p).b.y += 3; }
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        var pair: Pair;
        bump(&pair);
        g.x = 7;
        o[0] = pair.a + g.y;
      }`;
    const timeline = await timelineOf({ ...BLANK, language: 'wgsl', source });
    expect(variablesOf(timeline)).toEqual({ id: [0, 0, 0], pair: { a: 0, b: [0, 3] }, g: [7, 2] });
    expect(timeline.framesAt(timeline.find(4, 0)).map((at) => timeline.steps[at].functionName)).toEqual([
      'bump',
      'main',
    ]);
  });

  test('finds its place again after an edit', async () => {
    const before = await timelineOf(SESSION);
    const bookmark = before.bookmark(before.find(14, 0, -1));
    for (const [source, line] of [
      [SOURCE.replace('  vec3 v;', '  vec3 v;\n  v.x = 1;'), 15],
      [SOURCE.replace('v.y + k', 'v.y - k'), 14],
    ]) {
      const after = await timelineOf({ ...SESSION, source });
      expect(after.locate(bookmark)).toBe(after.find(line, 0, -1));
    }
  });
});

test('values are laid out by their types', () => {
  const columns = [
    [1, 2, 3],
    [4, 5, null],
  ];
  expect(gridOf({ type: 'mat2x3<f32>', value: columns })).toEqual({ cells: [1, 4, 2, 5, 3, null], columns: 2 });
  expect(gridOf({ type: 'matrix<f32, 2x3>', value: columns })).toEqual({ cells: columns.flat(), columns: 3 });
  expect(gridOf({ type: 'vec3<f32>', value: columns[0] })).toBeUndefined();
  expect(textOf({ type: 'vec3<f16>', value: [0.0999755859375, -0, null] })).toBe('[0.1, -0, undefined]');
  expect(textOf({ type: 'S', value: { x: Math.fround(0.1), n: 2 ** 31 } })).toBe('{ x: 0.1, n: 2147483648 }');
});
