// One run of the kernel in the editor.
import { check } from '../../../src/base/checks.js';
import { Buffers } from '../../../src/buffers/buffers.js';
import { parseGroups, parseScalar } from '../../../src/buffers/literals.js';
import { type Finding, reflect, run, type SpecValues, SpvkitError } from '../../../src/index.js';
import { type Field, fieldsOf, kernelNamed, keyOf } from '../state/fields.js';
import type { Session } from '../state/session.js';
import { hasError } from './analyse.js';
import { assembleListing, compileShader, withLineMarkers } from './build.js';
import { type Result, resultsOf } from './results.js';

export interface Outcome {
  readonly results: readonly Result[];
  readonly findings: readonly Finding[];
  readonly printed: readonly string[];
  readonly dispatchMs: number;
  readonly wasChecked: boolean;
}

function readFile(source: string): never {
  throw new SpvkitError(`must be a list of numbers, or zeros, ones, range or random with a size, not '${source}'`);
}

function kernelOf(session: Session): Uint32Array {
  const isListing = session.language === 'spirv';
  const listing = isListing ? assembleListing(session) : undefined;
  // Clamping would hide WGSL's overruns from the checker.
  const spirv = listing
    ? listing.located && !hasError(listing.diagnostics) && withLineMarkers(listing.located)
    : compileShader(session, false, !session.check || session.robust).spirv;
  check(spirv instanceof Uint32Array, 'the shader has errors, which are marked in the editor');
  return spirv;
}

function specOf(given: readonly (readonly [Field, string])[]): SpecValues {
  const changed = given.filter(([{ kind, fallback }, text]) => kind === 'spec' && text !== fallback);
  return Object.fromEntries(
    changed.map(([{ name, label }, text]) => {
      const value = parseScalar(text);
      check(value !== undefined, `the constant '${label}' must be a number, true or false, not '${text}'`);
      return [name, value];
    }),
  );
}

export async function execute(session: Session): Promise<Outcome> {
  const spirv = kernelOf(session);
  const reflection = reflect(spirv);
  const kernel = kernelNamed(reflection, session.entryPoint);
  check(kernel !== undefined, 'only a compute shader can run');
  const given = fieldsOf(reflection, kernel).map(
    (field) => [field, session.inputs[keyOf(field)]?.trim() || field.fallback] as const,
  );
  const spec = specOf(given);
  const buffers = new Buffers(reflect(spirv, { spec }), { seed: 1, readFile });
  const labels: string[] = [];
  for (const [{ kind, name, label }, text] of given) {
    if (kind === 'binding') buffers.bind([name, text]);
    if (kind === 'push') buffers.setPush([name, text]);
    if (buffers.all.length > labels.length) labels.push(label);
  }
  const groups = parseGroups(given[0][1]);
  check(groups !== undefined, 'the workgroups must be one to three whole numbers, such as 64 or 8, 8');
  const { findings, printed, dispatchMs } = await run(spirv, {
    ...buffers.options,
    groups,
    spec,
    entryPoint: kernel.name,
    subgroupSize: session.subgroupSize,
    check: session.check,
    checkNumbers: session.check && session.checkNumbers,
    robust: session.robust,
  });
  const results = buffers.all.flatMap(({ isOutput, contents }, i) => (isOutput ? resultsOf(labels[i], contents) : []));
  return { results, findings, printed, dispatchMs, wasChecked: session.check };
}
