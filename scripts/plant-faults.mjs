// Measures the checker: drops each initialiser, barrier and bound of some kernels in turn, and lists the mutants for
// which no error is reported. Someone must then judge whether each of those is harmless. Build first.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { compile, formatDiagnostics, reflect, run, TimeLimitError } from '../dist/index.js';
import { JOBS } from '../test/support/examples.js';
import { GGML_KERNELS } from './plant-faults/ggml-jobs.mjs';
import { mutate, sitesOf, withCoverage } from './plant-faults/mutations.mjs';

const USAGE = 'usage: node scripts/plant-faults.mjs [GGML_SHADER_FOLDER] [--only NAME,...] [--unmutated] [--verbose]';
const SUBGROUP_SIZES = [16, 32, 64];
const MUTANTS_SUBGROUP_SIZE = 32;
const TIMEOUT_MS = 20_000;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string' },
    unmutated: { type: 'boolean' },
    verbose: { type: 'boolean' },
    help: { type: 'boolean' },
  },
});
if (values.help) {
  console.log(USAGE);
  process.exit(0);
}

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const isWgsl = (path) => path.endsWith('.wgsl');
const isError = ({ severity }) => severity === 'error';

function textOf({ path, flags = [] }) {
  if (isWgsl(path)) return readFileSync(path, 'utf8').replace(/\/\/.*/g, '');
  const { bin } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'));
  const command = [inRepository(bin['spvkit-glslc']), '-E', '--target-env=vulkan1.3', ...flags, path];
  return (
    execFileSync(process.execPath, command, { encoding: 'utf8' })
      .replace(/^\s*(#line.*|#.*GL_GOOGLE.*)?\n/gm, '')
      // Rolled loops do the same, and compile much sooner.
      .replaceAll('[[unroll]]', '[[dont_unroll]]')
  );
}

/** Gives the findings, and the bytes of the buffers afterwards. */
async function dispatch({ path, job }, source, subgroupSize, { bindings: more, ...options }) {
  const { spirv, diagnostics } = compile(source, { fileName: path.replace(/.*[\\/]/, ''), debug: true });
  if (!spirv) throw new Error(formatDiagnostics(diagnostics));
  const given = job(subgroupSize);
  const { bindings: declared, specConstants, pushConstants } = reflect(spirv);
  const slots = declared.flatMap(({ set, binding, name }) => [`${set}.${binding}`, name]);
  const pick = (record, keys) => Object.fromEntries(Object.entries(record).filter(([key]) => keys.includes(key)));
  const bindings = { ...pick(given.bindings, slots), ...more };
  const spec = pick(
    given.spec ?? {},
    specConstants.map(({ id }) => `${id}`),
  );
  const all = {
    ...given,
    push: pushConstants.length > 0 ? given.push : undefined,
    bindings,
    spec,
    subgroupSize,
    threads: 1,
    timeoutMs: TIMEOUT_MS,
    ...options,
  };
  const { findings } = await run(spirv, all);
  const arrays = [...Object.values(given.bindings), ...(given.resourceHeap ?? [])].filter(ArrayBuffer.isView);
  return { findings, bytes: Buffer.concat(arrays.map(({ buffer }) => new Uint8Array(buffer))) };
}

/** A mutant of code that the job never comes to is the same kernel. */
async function reachedSites(kernel, source) {
  const sites = sitesOf(source, isWgsl(kernel.path));
  if (isWgsl(kernel.path) || sites.length === 0) return sites;
  const reached = new Uint32Array(sites.length);
  await dispatch(kernel, withCoverage(source, sites), MUTANTS_SUBGROUP_SIZE, { bindings: { '1.0': reached } });
  return sites.filter((_, i) => reached[i]);
}

const identityOf = ({ kind, line, notes = [] }) => [kind, line, ...notes.map((note) => note.line)].join();

/** An error that the unchanged kernel has too does not count. */
async function verdictOf(kernel, mutant, original) {
  const known = original.findings.filter(isError).map(identityOf);
  try {
    const { findings, bytes } = await dispatch(kernel, mutant, MUTANTS_SUBGROUP_SIZE, { check: true });
    const error = findings.find((finding) => isError(finding) && !known.includes(identityOf(finding)));
    if (error) return { isReported: true, text: error.kind };
    const warns = findings.length > original.findings.length ? ', a warning' : '';
    return { isReported: false, text: `${bytes.equals(original.bytes) ? 'same' : 'OTHER'} results${warns}` };
  } catch (failure) {
    if (failure instanceof TimeLimitError) return { isReported: true, text: 'never ends' };
    return { isReported: false, text: `refused: ${failure.message.split('\n')[0]}` };
  }
}

async function checkUnmutated(kernel, source) {
  const results = new Map();
  for (const size of values.unmutated ? SUBGROUP_SIZES : [MUTANTS_SUBGROUP_SIZE]) {
    results.set(size, await dispatch(kernel, source, size, { check: true }));
    const { findings } = results.get(size);
    const shown = values.verbose ? findings : findings.filter(isError);
    if (shown.length > 0) console.log(`unmutated, with subgroups of ${size}:\n${formatDiagnostics(shown)}`);
  }
  return results.get(MUTANTS_SUBGROUP_SIZE);
}

/** These examples ask for a workgroup of one subgroup. */
const ONE_SUBGROUP = ['float8-matmul.comp', 'subgroup-matmul.wgsl'];

const examples = Object.entries(JOBS).map(([name, job]) => ({
  name,
  path: inRepository(`examples/${name}`),
  job: (size) => ({ ...job(), ...(ONE_SUBGROUP.includes(name) && { spec: { 0: size } }) }),
}));
const ggml = positionals.flatMap((folder) =>
  Object.entries(GGML_KERNELS).map(([name, kernel]) => ({
    ...kernel,
    name,
    path: join(folder, kernel.file ?? `${name}.comp`),
  })),
);

const counts = {};
const kernels = [...examples, ...ggml];
const named = (wanted) => kernels.filter(({ name }) => name === wanted);
for (const kernel of values.only?.split(',').flatMap(named) ?? kernels) {
  console.log(`== ${kernel.name}`);
  const source = textOf(kernel);
  const original = await checkUnmutated(kernel, source);
  if (values.unmutated) continue;
  for (const site of await reachedSites(kernel, source)) {
    const { isReported, text } = await verdictOf(kernel, mutate(source, site), original);
    counts[site.kind] ??= { planted: 0, reported: 0 };
    counts[site.kind].planted++;
    counts[site.kind].reported += Number(isReported);
    const [line, changed] = [source.split('\n')[site.line - 1], source.slice(site.start, site.end)];
    if (!isReported || values.verbose)
      console.log(
        `${isReported ? ' ' : '?'} ${site.kind} '${changed.trim()}': ${text}\n    ${site.line} | ${line.trim()}`,
      );
  }
}
console.table(counts);
