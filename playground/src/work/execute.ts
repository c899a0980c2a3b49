// One run of the kernel in the editor.
import { check } from '../../../src/base/checks.js';
import { type Finding, reflect, run, SpvkitError, TimeLimitError } from '../../../src/index.js';
import { fieldsOf, kernelNamed } from '../state/fields.js';
import type { Session } from '../state/session.js';
import { hasError } from './analyse.js';
import { assembleListing, compileShader, withLineMarkers } from './build.js';
import { type Faults, faultsIn, type Pictures, readInputs } from './inputs.js';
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

function kernelOf(session: Session): Uint32Array {
  check(session.source.trim() !== '', 'the editor is empty: type a kernel, or choose an example');
  const isListing = session.language === 'spirv';
  const listing = isListing ? assembleListing(session) : undefined;
  const spirv = listing
    ? listing.located && !hasError(listing.diagnostics) && withLineMarkers(listing.located)
    : compileShader(session, false).spirv;
  check(spirv instanceof Uint32Array, 'the shader has errors, which are marked in the editor');
  return spirv;
}

/** A mistake in the form comes back as `faults`. Any other is thrown. */
export async function execute(session: Session, pictures: Pictures = new Map()): Promise<Outcome | { faults: Faults }> {
  const spirv = kernelOf(session);
  const reflection = reflect(spirv);
  const kernel = kernelNamed(reflection, session.entryPoint);
  const pointer = session.language === 'glsl' ? `, and the stage above the editor is set to ${session.stage}` : '';
  check(kernel !== undefined, `only a compute shader can run${pointer}`);
  const fields = fieldsOf(reflection, kernel);
  const inputs = readInputs(spirv, fields, session, kernel, pictures);
  if ('faults' in inputs) return inputs;
  const { options, buffers, labels } = inputs;
  const timeoutMs = session.check ? 1000 * session.checkSeconds : 0;
  try {
    const {
      findings,
      silenced = 0,
      printed,
      dispatchMs,
    } = await run(spirv, {
      ...buffers.options,
      ...options,
      entryPoint: kernel.name,
      subgroupSize: session.subgroupSize,
      check: session.check,
      checkNumbers: session.check && session.checkNumbers,
      robust: session.robust,
      warningsAsErrors: session.warningsAsErrors,
      timeoutMs: timeoutMs || undefined,
    });
    // The images that it only read come last, to be held against the rest.
    const results = [true, false].flatMap((isOutput) =>
      buffers.all.flatMap((given, i) => {
        if (given.isOutput !== isOutput) return [];
        return given.image ? imageResult(labels[i], given.image) : isOutput ? resultsOf(labels[i], given.contents) : [];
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
