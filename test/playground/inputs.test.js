import { expect, test } from 'vitest';
import { fieldsOf, kernelNamed } from '../../playground/src/state/fields.js';
import { GALLERY, STARTERS } from '../../playground/src/state/gallery.js';
import { isRewrite, rewritten, withoutStalePresets } from '../../playground/src/state/rewrite.js';
import { BLANK, DEFAULT_RUN } from '../../playground/src/state/session.js';
import { analyse } from '../../playground/src/work/analyse.js';
import { execute } from '../../playground/src/work/execute.js';

const source = `#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Far { float first; };
layout(constant_id = 0) const float RATE = 0.01;
layout(constant_id = 1) const uint STEPS = 1;
layout(constant_id = 2) const bool IS_ON = true;
layout(push_constant) uniform P { Far far; uint count; ivec2 shift; };
layout(binding = 0) buffer Values { float values[]; };
layout(binding = 1) readonly buffer Table { uint table[4]; };
void main() {
  if (IS_ON && gl_GlobalInvocationID.x == 0) values[0] += RATE * float(STEPS * count * table[1] + shift.y) + 0 * far.first;
}`;
const runWith = (inputs) => execute({ ...BLANK, source, inputs });

function fieldsIn(session) {
  const { reflection } = analyse(session);
  return fieldsOf(reflection, kernelNamed(reflection, ''));
}

test.each([
  ['groups', 'many', 'Must be one to three whole numbers, such as 64 or 8, 8.'],
  ['groups', '4, 0', 'Must be at least 1 each way, or nothing would run.'],
  ['groups', '99999 99999 99999', /^Must be at most/],
  ['binding 0.0', 'in.npy', /^Must be a list of numbers.*'in.npy'/],
  ['binding 0.0', 'zeros', /^Needs a size/],
  ['binding 0.0', '1,5 2,5', /decimal commas/],
  ['binding 0.1', '1 2 3', 'Takes 4 values, not 3.'],
  ['binding 0.1', '1 2 3 -4', /cannot hold -4/],
  ['binding 0.1', 'zeros:1:u32', /^Has 4 bytes/],
  ['push count', '1 2', "Must be one number, not '1 2'."],
  ['push count', '1.5', 'Has type u32, which cannot hold 1.5.'],
  ['push count', '@zeros:4', /^Cannot be a buffer/],
  ['push shift', '1', "Must be 2 numbers, not '1'."],
  ['push shift', '1 0.5', /cannot hold 0.5/],
  ['push far', 'zeros:4', /^Must be @ and a buffer/],
  ['push far', '@zeros', /^Needs a size/],
  ['spec 0', 'fast', "Must be a number, not 'fast'."],
  ['spec 1', '-1', 'Has type u32, which cannot hold -1.'],
  ['spec 2', 'yes', "Must be true or false, not 'yes'."],
  ['spec 2', '7', /cannot hold 7/],
])('%s is marked when it is %j', async (key, text, message) => {
  const expected = typeof message === 'string' ? message : expect.stringMatching(message);
  expect(await runWith({ [key]: text })).toEqual({ faults: { [key]: expected } });
});

test('all wrong fields are marked at once', async () => {
  const inputs = { groups: '0', 'binding 0.0': '?', 'push count': '?', 'spec 0': '?' };
  expect(Object.keys((await runWith(inputs)).faults).sort()).toEqual(Object.keys(inputs).sort());
});

test('lists may have spaces, inf and nan, and floats show their shortest digits', async () => {
  const inputs = { groups: '2 1', 'binding 0.0': '0 0.1 -inf nan', 'push count': '1', 'push shift': '5 0' };
  expect((await runWith(inputs)).results[0].rows[0].cells).toEqual(['0.01', '0.1', '-Infinity', 'NaN']);
  expect(fieldsIn({ ...BLANK, source }).find(({ label }) => label === 'RATE').fallback).toBe('0.01');
});

test('an override with no value is asked for, and a derived one follows it until it is set', async () => {
  const source = `@id(0) override K: f32;
    @id(1) override TWICE = K * 2;
    @group(0) @binding(0) var<storage, read_write> result: f32;
    @compute @workgroup_size(1) fn main() { result = TWICE; }`;
  const session = { ...BLANK, language: 'wgsl', source };
  const runOnce = (inputs) => execute({ ...session, inputs: { groups: '1', ...inputs } });
  expect(fieldsIn(session).map(({ label }) => label)).toEqual(['Workgroups', 'result', 'K', 'TWICE']);
  expect(await runOnce({})).toEqual({ faults: { 'spec 0': 'Needs a value, since the shader gives it none.' } });
  expect((await runOnce({ 'spec 0': '3' })).results[0].numbers[0]).toBe(6);
  expect((await runOnce({ 'spec 0': '3', 'spec 1': '0' })).results[0].numbers[0]).toBe(0);
});

test.each(GALLERY)('$title gives way to another kernel, and survives an edit', ({ session, buffers }) => {
  const own = STARTERS[session.language];
  expect(rewritten(session, own, [])).toEqual({ ...session, ...DEFAULT_RUN, source: own });
  const edited = `${session.source}\n// A note`;
  expect(rewritten(session, edited, [])).toEqual({ ...session, source: edited });
  const fields = fieldsIn(session);
  expect(fields.filter(({ name }) => /^0\.\d$/.test(name)).map(({ label }) => label)).toEqual(buffers);
  expect(withoutStalePresets(session, fields)).toBe(session);
});

test('an example that turns into another kernel bit by bit loses its inputs, but not those typed', () => {
  const example = GALLERY[0].session;
  const session = { ...example, source: STARTERS.glsl, inputs: { ...example.inputs, 'binding 0.0': '1 2 3 4' } };
  const expected = { ...session, ...DEFAULT_RUN, inputs: { 'binding 0.0': '1 2 3 4' } };
  expect(withoutStalePresets(session, fieldsIn(session))).toEqual(expected);
  // As when part of its body is commented out.
  expect(withoutStalePresets(example, fieldsIn(example).slice(0, 2))).toBe(example);
});

test('inputs come back with an undo, and with a revision pasted into an emptied editor', () => {
  const own = { ...BLANK, source, inputs: { groups: '3' } };
  const emptied = rewritten(own, '', []);
  expect(emptied.inputs).toEqual({});
  expect(rewritten(emptied, source, [own])).toEqual(own);
  expect(rewritten(emptied, source.replace('+=', '-='), [own]).inputs).toEqual(own.inputs);
  expect(rewritten(emptied, STARTERS.glsl, [own]).inputs).toEqual({});
});

test('typing is no rewrite, and taking most of the text away is', () => {
  expect([0, 1, 40, source.length].map((removed) => isRewrite(source, removed))).toEqual([false, false, false, true]);
});
