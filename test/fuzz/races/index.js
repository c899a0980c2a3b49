// Compares the checker's races with the reference detector's, on a random kernel.
import assert from 'node:assert/strict';
import { run } from '../../../src/index.ts';
import { moduleOf } from '../../support/kernels.js';
import { execute } from './execution.js';
import { randomRacyKernel, SUBGROUP_SIZE, WORDS } from './kernels.js';
import { racesIn } from './reference.js';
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

async function checkerRaces(kernel, results) {
  const { source, firstLine } = sourceOf(kernel);
  const usesBuffer = kernel.statements.some(({ word }) => word?.storage === 'Buffer');
  const { findings } = await run(moduleOf(source, { fileName: 'kernel.comp', debug: true }), {
    groups: [kernel.groups, 1, 1],
    bindings: { '0.0': results, ...(usesBuffer && { 0.1: new Uint32Array(WORDS) }) },
    subgroupSize: SUBGROUP_SIZE,
    check: true,
  });
  return findings
    .filter(({ kind }) => kind === 'race')
    .map(({ severity, line, notes }) => ({ severity, lines: [line - firstLine, notes[0].line - firstLine] }));
}

/** Both must give each word the same verdict, and each finding must be a race. Gives the verdict. */
export async function compareRaces(kernel) {
  const { events, results } = execute(kernel);
  const wanted = racesIn(events, kernel.isVulkan).map(({ first, second, severity }) => ({
    severity,
    lines: [first.line, second.line],
  }));
  const seen = new Uint32Array(results.length);
  const found = await checkerRaces(kernel, seen);
  if (seen.join() !== results.join()) assert.fail('the engine ran the kernel in another order');
  const [verdict, reference] = [verdictOf(found, kernel), verdictOf(wanted, kernel)];
  if (verdict !== reference) assert.fail(`the checker finds ${verdict}, but the reference ${reference}`);
  const stray = found.find((race) => !wanted.some((other) => sameLines(race, other)));
  if (stray) assert.fail(`statements ${stray.lines.join(' and ')} do not race`);
  return verdict;
}

export const racesTarget = {
  make: randomRacyKernel,
  check: compareRaces,
  describe: (kernel) => ({ fileName: 'kernel.comp', source: sourceOf(kernel).source, groups: kernel.groups }),
};
