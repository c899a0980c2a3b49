import { expect, test } from 'vitest';
import { createCoverage, createKernel, run } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const SOURCE = `#version 460
#extension GL_GOOGLE_include_directive : require
#include "helpers.glsl"
layout(local_size_x = 32) in;
layout(constant_id = 0) const bool CAREFUL = false;
layout(binding = 0) buffer Out { uint o[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i == 9999)
    o[i] = twice(i);
  if (CAREFUL)
    o[i] = 1;
  for (uint k = 0; k < 2; k++) {
    if (i > 20000)
      break;
    switch (o[i] + k) {
      case 0: o[i] += 5; break;
      case 100: o[i] = 0;
      default: o[i]++;
    }
  }
#if EXTRA
  o[i] += 2;
#endif
}`;
const HELPERS = 'uint twice(uint x) {\n  return 2 * x;\n}\nuint never() {\n  return 1;\n}\n';

const moduleWith = (EXTRA) =>
  moduleOf(SOURCE, {
    fileName: 'main.comp',
    debug: true,
    keepUncalled: true,
    defines: { EXTRA },
    include: (fileName) => ({ fileName, source: HELPERS }),
  });

const missed = (coverage) =>
  Object.fromEntries(
    coverage
      .files()
      .map(({ fileName, lines }) => [
        fileName,
        [...lines].flatMap(([line, count]) => (count ? [] : line)).sort((x, y) => x - y),
      ]),
  );

const jobOf = (groups) => ({ groups: [groups, 1, 1], bindings: { o: new Uint32Array(32 * groups) } });

onEachTarget((backend) => {
  test.each([{ threads: 1 }, { threads: 2 }, { check: true }])(
    'one lane is enough for a line, with %j',
    async (options) => {
      const [coverage, job, plain] = [createCoverage(), jobOf(400), jobOf(400)];
      await run(moduleWith(0), { ...job, ...options, backend, coverage });
      expect(missed(coverage)).toEqual({ 'helpers.glsl': [4, 5], 'main.comp': [12, 15, 18] });
      await run(moduleWith(0), plain);
      expect(job).toEqual(plain);
    },
  );
});

test.each([
  ['a stray read that a later test overrules', 'if (x[i + 2] > 0 && i + 2 < x.length()) o[i] = 1;', ['warning']],
  ['a racing read that a later test overrules', 'if (o[0] == 0 && i + 4 == x.length()) o[0] = 1;', ['warning']],
  ['a stray read that nothing uses', 'if (x[i + 2] > 0) i++; o[gl_LocalInvocationID.x] = 1;', []],
  ['a stray read that matters', 'if (x[i + 2] > 0) o[i] = 1;', ['error']],
])('coverage changes no finding of %s', async (_, body, severities) => {
  const spirv = moduleOf(
    `#version 460
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uint o[]; };
layout(binding = 1) buffer In { uint x[]; };
void main() {
  uint i = gl_LocalInvocationID.x;
  ${body}
}`,
    { fileName: 'main.comp', debug: true },
  );
  const coverage = createCoverage();
  const [plain, covered] = await Promise.all(
    [{}, { coverage }].map(async (more) => {
      const bindings = { o: new Uint32Array(4), x: Uint32Array.of(1, 1, 1, 1) };
      const { findings } = await run(spirv, { groups: [1, 1, 1], bindings, check: true, ...more });
      return { findings, o: [...bindings.o] };
    }),
  );
  expect(plain.findings.map(({ severity }) => severity)).toEqual(severities);
  expect(covered).toEqual(plain);
  expect(missed(coverage)).toEqual({ 'main.comp': [] });
});

test('dispatches, specialisations and variants are merged', async () => {
  const coverage = createCoverage();
  coverage.add(moduleWith(1));
  const kernel = await createKernel(moduleWith(0), { spec: { CAREFUL: true }, coverage });
  await kernel.dispatch(jobOf(1));
  await kernel.dispatch(jobOf(1));
  expect(missed(coverage)).toEqual({ 'helpers.glsl': [1, 2, 4, 5], 'main.comp': [10, 15, 17, 18, 23] });
  await run(moduleWith(1), { ...jobOf(1), coverage });
  const [, { lines, branches }] = coverage.files();
  expect([8, 12, 17, 23].map((line) => lines.get(line))).toEqual([3, 2, 1, 1]);
  // The ways of a switch start with its default.
  expect([9, 11, 16].map((line) => branches.get(line))).toEqual([[[0, 3]], [[2, 1]], [[3, 1, 0]]]);
});

test("the command writes lcov's format, and only if all goes well", () => {
  const folder = workspace({ 'main.comp': SOURCE, 'helpers.glsl': HELPERS, 'lcov.info': 'SF:old' });
  const command = (...flags) =>
    folder.run(['run', 'main.comp', '-b', 'o=zeros:32', '--coverage', 'lcov.info', ...flags]);
  expect([command('--expect', 'ones:32').status, String(folder.read('lcov.info'))]).toEqual([1, 'SF:old']);
  expect(command().status).toBe(0);
  expect(String(folder.read('lcov.info')).split('end_of_record')[0].trim().split('\n')).toEqual(
    'SF:helpers.glsl FN:1,twice FN:4,never FNDA:0,twice FNDA:0,never FNF:2 FNH:0 BRF:0 BRH:0 DA:1,0 DA:2,0 DA:4,0 DA:5,0 LF:4 LH:0'.split(
      ' ',
    ),
  );
  expect(String(folder.read('lcov.info'))).toContain('BRDA:9,0,0,0\nBRDA:9,0,1,1\n');
});
