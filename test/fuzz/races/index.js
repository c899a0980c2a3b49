// Compares the checker's races with the reference detector's, on a random kernel.
import assert from 'node:assert/strict';
import { run } from '../../../src/index.ts';
import { moduleOf } from '../../support/kernels.js';
import { execute } from './execution.js';
import { randomRacyKernel, SUBGROUP_SIZE, WORDS } from './kernels.js';
import { racesIn } from './reference.js';
import { replayedRaces } from './replay.js';
import { sourceOf } from './source.js';

/** For each word that has a race, the worst. */
function verdictOf(races, { statements }) {
  const worst = new Map();
  for (const { lines, severity } of races) {
    const { storage, index } = statements[lines[0]].word;
    if (worst.get(`${storage} ${index}`) !== 'error') worst.set(`${storage} ${index}`, severity);
  }
  return (
    [...worst]
      .map((pair) => pair.join(': '))
      .sort()
      .join(', ') || 'no race'
  );
}

const sameLines = (x, y) => x.lines.toSorted().join() === y.lines.toSorted().join();

async function compiledRaces(kernel, wantedResults) {
  const results = new Uint32Array(wantedResults.length);
  const { source, firstLine } = sourceOf(kernel);
  const usesBuffer = kernel.statements.some(({ word }) => word?.storage === 'Buffer');
  const { findings } = await run(moduleOf(source, { fileName: 'kernel.comp', debug: true }), {
    groups: [kernel.groups, 1, 1],
    bindings: { '0.0': results, ...(usesBuffer && { 0.1: new Uint32Array(WORDS) }) },
    subgroupSize: SUBGROUP_SIZE,
    check: true,
  });
  if (results.join() !== wantedResults.join()) assert.fail('the engine ran the kernel in another order');
  return findings
    .filter(({ kind }) => kind === 'race')
    .map(({ severity, line, notes }) => ({ severity, lines: [line - firstLine, notes[0].line - firstLine] }));
}

/** Both must give each word the same verdict, and each finding must be a race. */
function expectSame(kernel, found, wanted, who) {
  const [verdict, reference] = [verdictOf(found, kernel), verdictOf(wanted, kernel)];
  if (verdict !== reference) assert.fail(`${who} finds ${verdict}, but the reference ${reference}`);
  const stray = found.find((race) => !wanted.some((other) => sameLines(race, other)));
  if (stray) assert.fail(`${who} blames statements ${stray.lines.join(' and ')}, which do not race`);
}

/** Gives the verdict. A kernel that `isCompiled` also goes through the compiler and a whole checked run. */
export async function compareRaces(kernel, isCompiled) {
  const { events, results } = execute(kernel);
  const wanted = racesIn(events, kernel.isVulkan).map(({ first, second, severity }) => ({
    severity,
    lines: [first.line, second.line],
  }));
  expectSame(kernel, replayedRaces(kernel, events), wanted, 'the detector');
  if (isCompiled) expectSame(kernel, await compiledRaces(kernel, results), wanted, 'a checked run');
  return verdictOf(wanted, kernel);
}

/** It compiles one kernel in `every`. */
export const racesTarget = (every) => ({
  make: (random, seed) => ({ ...randomRacyKernel(random), isCompiled: seed % every === 0 }),
  check: (kernel) => compareRaces(kernel, kernel.isCompiled),
  describe: (kernel) => ({ fileName: 'kernel.comp', source: sourceOf(kernel).source, groups: kernel.groups }),
});
