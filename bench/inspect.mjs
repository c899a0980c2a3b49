// What a trace and coverage cost on ggml's kernels, against the plain run of the same module on one thread.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ggmlRows, jobOf } from './ggml.mjs';
import {
  beside,
  COMMAND,
  median,
  printTable,
  run,
  stop,
  variantArguments,
  wordsOf,
  workingBackends,
} from './harness.mjs';

const COLD_TURNS = 3;
const WARM_TURNS = 15;

const rowNamed = (wanted) => ggmlRows().find(({ name }) => name === wanted);

/** lavapipe cannot run these, so they borrow the inputs of the jobs that it can. */
export function tracedRows() {
  const [product, attention] = [rowNamed('matmul_f16'), rowNamed('flash_attn_f32_f16')];
  const tiles = { 0: 128, 1: 64, 2: 64, 3: 16 };
  const defines = { ...product.defines, B_TYPE: 'float16_t', LOAD_VEC_A: '1', LOAD_VEC_B: '1' };
  const cm2 = { targetEnv: 'vulkan1.3' };
  return [
    {
      ...product,
      ...cm2,
      name: 'matmul_f16_cm2',
      file: 'mul_mm_cm2.comp',
      defines,
      spec: tiles,
      push: [...product.push, 256],
    },
    attention,
    {
      ...attention,
      ...cm2,
      name: 'flash_attn_f32_f16_cm2',
      file: 'flash_attn_cm2.comp',
      groups: [4, 2, 1],
      spec: { ...attention.spec, 0: 128, 1: 32 },
    },
  ];
}

/** The traced invocation is in the middle of the dispatch, since the workgroups before it run twice. */
export function extrasFor(library, mode, { groups, spec }) {
  if (mode === 'trace') return { trace: Math.floor((groups[0] * groups[1] * groups[2]) / 2) * spec[0] };
  return mode === 'coverage' ? { coverage: library.createCoverage() } : {};
}

/** The time of a call of `run`, with the compiling and the copies that it needs. */
export async function timeRun(library, spirv, options) {
  const start = performance.now();
  await library.run(spirv, options);
  return performance.now() - start;
}

function timeCold(path, row, mode, backend) {
  const args = [beside('one-inspection.mjs'), path, JSON.stringify(row), mode, backend];
  return Number(run(process.execPath, args).stderr);
}

async function measure({ library, ggmlFolder, scratch }, row, mode, backend) {
  const path = join(scratch, 'ggml.spv');
  run(process.execPath, [COMMAND, 'compile', '-g', ...variantArguments(ggmlFolder, row, path)]);
  const spirv = wordsOf(path);
  const extras = extrasFor(library, mode, row);
  const [plain, inspected] = [{}, extras].map((more) => ({ ...jobOf(library, row, spirv).options, backend, ...more }));
  const cold = Array.from({ length: COLD_TURNS }, () =>
    ['plain', mode].map((each) => timeCold(path, row, each, backend)),
  );
  const warm = [];
  while (warm.length < WARM_TURNS)
    warm.push([await timeRun(library, spirv, plain), await timeRun(library, spirv, inspected)]);
  const [first, second] = [plain, inspected].map(({ bindings }) => bindings[`0.${row.output}`]);
  if (Buffer.compare(first, second) !== 0) stop(`${row.name} has another result with ${mode}`);
  const figures = (name, turns) => {
    const [without, within] = [0, 1].map((side) => median(turns.map((turn) => turn[side])));
    return { [`${name} plain ms`]: without, [`${name} ratio`]: within / without };
  };
  return { figures: { ...figures('first', cold), ...figures('warm', warm) }, coverage: extras.coverage };
}

function checkReport(coverages, scratch) {
  const path = join(scratch, 'lcov.info');
  writeFileSync(path, coverages.map((coverage) => coverage.toLcov()).join(''));
  const flags = [path, '--branch-coverage', '-o', join(scratch, 'report')];
  const { error, status, stdout, stderr } = spawnSync('genhtml', flags, { encoding: 'utf8' });
  if (error) console.log('there is no genhtml to read the report');
  else if (status !== 0) stop(`genhtml failed: ${stderr}`);
  else console.log(`genhtml read the report: ${/lines\.*: .*/.exec(stdout)}`);
}

export async function measureInspection(context) {
  const { library, only = '', scratch } = context;
  const coverages = [];
  for (const backend of context.backend ? [context.backend] : await workingBackends(library, {}))
    for (const [mode, rows] of Object.entries({ trace: tracedRows(), coverage: ggmlRows() })) {
      const table = {};
      for (const row of rows.filter(({ name }) => name.includes(only))) {
        const { figures, coverage } = await measure(context, row, mode, backend);
        table[row.name] = figures;
        if (coverage) coverages.push(coverage);
      }
      printTable(`${backend}, ${mode}: times as long as the plain run`, table);
    }
  if (coverages.length > 0) checkReport(coverages, scratch);
}
