// One run of the kernel in the editor.
import { check } from '../../../src/base/checks.js';
import { type Finding, type RunOptions, reflect, run, SpvkitError, TimeLimitError } from '../../../src/index.js';
import { type Field, fieldsOf, kernelNamed } from '../state/fields.js';
import type { Session } from '../state/session.js';
import { hasError } from './analyse.js';
import { assembleListing, compileShader, withLineMarkers, withResultNames } from './build.js';
import { type Faults, faultsIn, type Inputs, type Pictures, readInputs } from './inputs.js';
import { imageResult, type Result, resultsOf } from './results.js';

export interface Outcome {
  readonly results: readonly Result[];
  readonly findings: readonly Finding[];
  readonly silenced: number;
  readonly printed: readonly string[];
  readonly dispatchMs: number;
  readonly wasChecked: boolean;
  /** It then has no results. */
  readonly ranOutOfTime: boolean;
}

export interface Launch extends Omit<Inputs, 'options'> {
  readonly spirv: Uint32Array;
  readonly fields: readonly Field[];
  /** All but those of the checker. */
  readonly options: RunOptions;
}

function kernelOf(session: Session, isTraced: boolean): Uint32Array {
  check(session.source.trim() !== '', 'the editor is empty: type a kernel, or choose an example');
  const isListing = session.language === 'spirv';
  const listing = isListing ? assembleListing(session) : undefined;
  const located = listing && !hasError(listing.diagnostics) && listing.located;
  const spirv = isListing
    ? located && withLineMarkers(isTraced ? withResultNames(located, session.source) : located)
    : compileShader(session, false, isTraced).spirv;
  check(spirv instanceof Uint32Array, 'the shader has errors, which are marked in the editor');
  return spirv;
}

export function prepare(session: Session, pictures: Pictures, isTraced = false): Launch | { faults: Faults } {
  const spirv = kernelOf(session, isTraced);
  const reflection = reflect(spirv);
  const kernel = kernelNamed(reflection, session.entryPoint);
  const pointer = session.language === 'glsl' ? `, and the stage above the editor is set to ${session.stage}` : '';
  check(kernel !== undefined, `only a compute shader can run${pointer}`);
  const fields = fieldsOf(reflection, kernel);
  const inputs = readInputs(spirv, fields, session, kernel, pictures);
  if ('faults' in inputs) return inputs;
  const { subgroupSize, robust } = session;
  const options = { ...inputs.buffers.options, ...inputs.options, entryPoint: kernel.name, subgroupSize, robust };
  return { ...inputs, spirv, fields, options };
}

/** A mistake in the form comes back as `faults`. Any other is thrown. */
export async function execute(session: Session, pictures: Pictures = new Map()): Promise<Outcome | { faults: Faults }> {
  const launch = prepare(session, pictures);
  if ('faults' in launch) return launch;
  const { spirv, fields, options, buffers, labels } = launch;
  const timeoutMs = session.check ? 1000 * session.checkSeconds : 0;
  try {
    const {
      findings,
      silenced = 0,
      printed,
      dispatchMs,
    } = await run(spirv, {
      ...options,
      check: session.check,
      checkNumbers: session.check && session.checkNumbers,
      warningsAsErrors: session.warningsAsErrors,
      timeoutMs: timeoutMs || undefined,
    });
    // The images that it only read come last, to be held against the rest.
    const results = [true, false].flatMap((isOutput) =>
      buffers.all.flatMap((given, i) => {
        if (given.isOutput !== isOutput) return [];
        if (given.image) return imageResult(labels[i], i, given.image);
        return isOutput ? resultsOf(labels[i], i, given.contents) : [];
      }),
    );
    return { results, findings, silenced, printed, dispatchMs, wasChecked: session.check, ranOutOfTime: false };
  } catch (failure) {
    if (failure instanceof TimeLimitError) {
      const { findings, silenced } = failure;
      return {
        results: [],
        findings,
        silenced,
        printed: [],
        dispatchMs: timeoutMs,
        wasChecked: true,
        ranOutOfTime: true,
      };
    }
    const faults = failure instanceof SpvkitError && faultsIn(failure.message, fields);
    if (faults) return { faults };
    throw failure;
  }
}
