import { describe, expect, test } from 'vitest';
import { run, sweep, TimeLimitError } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { findingsOf, underlined } from '../support/checking.js';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const ONE_GROUP = [1, 1, 1];
const lineAndText = ({ line, message }) => `${line}: ${message}`;

/** Its two overruns are on line 3, by way of lines 4 and 6, and of line 7. */
const overruns = (comments = {}) =>
  [
    '#version 460',
    'layout(binding = 0) buffer Out { uint o[]; };',
    'uint load(uint i) { return o[i]; }',
    'uint twice(uint i) { return 2 * load(i); }',
    'void main() {',
    '  o[0] = twice(10);',
    '  o[1] = load(20) + load(1);',
    '}',
  ]
    .map((line, i) => `${line} ${comments[i + 1] ?? ''}`)
    .join('\r\n');

const checkOverruns = (comments, options) =>
  run(moduleOf(overruns(comments), { fileName: 'my shaders\\k.comp', debug: true }), {
    groups: ONE_GROUP,
    bindings: { o: new Uint32Array(2) },
    check: true,
    ...options,
  });

test('each caller of a helper has a finding, with the calls that led there', async () => {
  const { findings } = await checkOverruns();
  expect(findings.map(({ line, notes }) => [line, ...notes.slice(0, -1).map(lineAndText)])).toEqual([
    [3, "4: in 'load', called from here", "6: in 'twice', called from here"],
    [3, "7: in 'load', called from here"],
  ]);
  expect(underlined(findings[0].notes[0])).toBe('load');
});

test("the wrapper of WGSL's entry point is no call", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> o: array<u32>;
    @compute @workgroup_size(1) fn first(@builtin(workgroup_id) id: vec3u) { o[id.x + 5] = 1; }`;
  const spirv = moduleOf(source, { language: 'wgsl', debug: true });
  const { findings } = await run(spirv, { groups: ONE_GROUP, bindings: { o: new Uint32Array(2) }, check: true });
  expect(findings.map(({ kind, notes }) => [kind, notes])).toEqual([['bounds', undefined]]);
});

test('a warning fails the command only on request', () => {
  const space = workspace({
    'k.wgsl': `@group(0) @binding(0) var<storage, read_write> o: array<u32>;
      @compute @workgroup_size(1) fn main() { o[0] = select(7u, o[o[1] + 5], o[1] > 0); }`,
  });
  const args = ['run', 'k.wgsl', '-b', 'o=zeros:2', '--check', '--format', 'json'];
  const [plain, strict] = [args, [...args, '--warnings-as-errors']].map((given) => space.run(given));
  expect([plain.status, strict.status]).toEqual([0, 1]);
  expect(JSON.parse(plain.stdout)).toMatchObject({
    diagnostics: [{ severity: 'warning' }],
    buffers: { o: { o: [7, 0] } },
  });
  expect(JSON.parse(strict.stdout).diagnostics).toMatchObject([{ severity: 'error', kind: 'bounds' }]);
});

describe('silencing', () => {
  const countsOf = ({ findings, silenced }) => [findings.length, silenced];

  test.each([
    [3, '// spvkit-ignore', 2],
    [3, '// the padding is spare. spvkit-ignore race, bounds: see above', 2],
    [6, '/* spvkit-ignore bounds */', 1],
    [3, '// spvkit-ignore race: bounds', 0],
    [3, '// spvkit-ignored', 0],
    [2, '// spvkit-ignore', 0],
  ])('line %i ends in %s', async (line, comment, silenced) => {
    expect(countsOf(await checkOverruns({ [line]: comment }))).toEqual([2 - silenced, silenced]);
  });

  test.each([
    ['* *', 2],
    ['\ufeff# theirs\r\n\r\nbounds\tk.comp  # all of it\r\n', 2],
    ['bounds my shaders/*.comp:7', 1],
    ['bounds twice()', 1],
    ['* lo*()', 2],
    ['race k.comp\nbounds k.comp:5\nbounds .comp\nbounds k.c.mp', 0],
  ])('the suppressions are %j', async (suppressions, silenced) => {
    expect(countsOf(await checkOverruns({}, { suppressions }))).toEqual([2 - silenced, silenced]);
  });

  test('the command counts them, and names a mistake in the file', () => {
    const space = workspace({ 'k.comp': overruns(), all: 'bounds load()', typo: '\nbound k.comp', bare: 'race' });
    const runWith = (...args) => space.run(['run', 'k.comp', '-b', 'o=zeros:2', '--check', '--suppressions', ...args]);
    expect(runWith('all')).toMatchObject({ status: 0, stderr: 'note: 2 findings silenced\n' });
    expect(JSON.parse(runWith('all', '--format', 'json').stdout)).toMatchObject({ diagnostics: [], silenced: 2 });
    expect(runWith('typo')).toMatchObject({ status: 1, stderr: expect.stringContaining("line 2 of 'typo' starts") });
    expect(runWith('bare').stderr).toContain("needs a place after 'race'");
  });
});

describe('a kernel that runs out of time', () => {
  async function spinOf(body, options) {
    const failure = await findingsOf(body, { timeoutMs: 300, ...options }).catch((error) => error);
    expect(failure).toBeInstanceOf(TimeLimitError);
    return failure.findings.filter(({ kind }) => kind === 'progress');
  }

  onEachTarget((backend) => {
    test('says for what it waits', async () => {
      const wait = 'while (atomicAdd(o[0], 0) == 0) {}';
      const body = `if (ME == 1) for (uint i = 0; i <= o[1]; i++)\n${wait}\nif (ME == 63) atomicOr(o[0], 1);`;
      const [finding] = await spinOf(body, { backend });
      expect([underlined(finding), finding.message]).toEqual([
        wait,
        "invocation 1 of workgroup 0 is still in this loop when the time runs out: it waits for another invocation to change 'o'",
      ]);
    });
  });

  test.each([
    ['for (uint i = 9; i >= 0; i--)', '\nfor (uint j = 0; j < o[1] + 500; j++) o[0] += j;', false],
    ['while (atomicAdd(o[0], 2) != 1)', '\n{}', false],
    ['while (flag == 0)', '\n{}', true],
  ])('blames %s', async (loop, body, waits) => {
    const globals = 'layout(binding = 1) volatile buffer Flag { uint flag; };';
    const [finding] = await spinOf(loop + body, { size: 1, globals, bindings: { 0.1: new Uint32Array(1) } });
    expect([underlined(finding), finding.message.includes('waits')]).toEqual([loop, waits]);
  });

  test('blames no loop if the job is only large', async () => {
    const body = 'for (uint j = 0; j < o[1] + 50; j++) atomicAdd(o[0], j);';
    expect(await spinOf(body, { size: 1, groups: 2 ** 30 })).toEqual([]);
  });

  test('is explained by the command, even without --check', () => {
    const source = overruns().replace('o[0] = twice(10);', 'while (o[0] % 2 == 0) o[0] += 2;');
    const { stderr } = workspace({ 'k.comp': source }).run(['run', 'k.comp', '-b', 'o=zeros:2', '--timeout', '0.2']);
    expect(stderr).toContain('k.comp:6:3: error: invocation 0 of workgroup 0 is still in this loop');
  });
});

test('a sweep names the last writer of a value that differs, in both runs', async () => {
  const source = `#version 460
    #extension GL_KHR_shader_subgroup_basic : require
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Out { uint first; uvec2 o[]; };
    void put(uint i) { o[i].y = 1; }
    void main() {
      uint me = gl_LocalInvocationIndex;
      o[me] = uvec2(0);
      if (subgroupElect()) put(me);
      o[me].x = 5;
    }`;
  const spirv = moduleOf(source, { debug: true });
  const { findings } = await sweep(spirv, { groups: ONE_GROUP, bindings: { o: new Uint32Array(18) } });
  expect(findings).toHaveLength(1);
  expect(findings[0].notes.slice(1).map(lineAndText)).toEqual([
    '5: it was last written here by invocation 4 of workgroup 0',
    "9: in 'put', called from here",
    '8: for the result with subgroups of 32, it was last written here by invocation 4 of workgroup 0',
  ]);
});
