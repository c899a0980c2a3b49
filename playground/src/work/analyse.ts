// What the page shows of a source as it is typed.
import {
  type Diagnostic,
  optimize,
  type Reflection,
  reflect,
  SpvkitError,
  type ToWgslResult,
  toWgsl,
} from '../../../src/index.js';
import { encodeModule } from '../../../src/spirv/binary.js';
import type { Session } from '../state/session.js';
import { type Advice, adviceFor } from './advice.js';
import { assembleListing, compileShader, type Located, withLineMarkers } from './build.js';
import { type Listing, listingOf, withoutLineMarkers } from './listing.js';

export interface Analysis {
  diagnostics: Diagnostic[];
  /** The module that the listing shows. */
  spirv?: Uint32Array;
  listing?: Listing;
  reflection?: Reflection;
  /** Its diagnostics are not the source's own: a shader that WGSL cannot express still compiles and runs. */
  translation?: ToWgslResult;
  advice?: Advice;
  buildMs: number;
}

export const hasError = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === 'error');

function locate(session: Session): { located?: Located; diagnostics: Diagnostic[] } {
  if (session.language !== 'spirv') {
    const { spirv, diagnostics } = compileShader(session, session.optimize);
    return { located: spirv && withoutLineMarkers(spirv), diagnostics };
  }
  const { located, diagnostics } = assembleListing(session);
  if (!located || !session.optimize || hasError(diagnostics)) return { located, diagnostics };
  return {
    located: withoutLineMarkers(optimize(withLineMarkers(located), { targetEnv: session.target })),
    diagnostics,
  };
}

/** An invalid module is still listed and reflected, as far as it can be. */
export function analyse(session: Session): Analysis {
  const analysis: Analysis = { diagnostics: [], buildMs: 0 };
  if (session.source.trim() === '') return analysis;
  try {
    const start = performance.now();
    const { located, diagnostics } = locate(session);
    Object.assign(analysis, { diagnostics, buildMs: performance.now() - start });
    analysis.advice = adviceFor(session, diagnostics);
    if (!located) return analysis;
    analysis.spirv = encodeModule(located.module);
    analysis.listing = listingOf(located, session.dialect);
    analysis.reflection = reflect(analysis.spirv);
    if (!hasError(diagnostics)) analysis.translation = toWgsl(withLineMarkers(located));
  } catch (failure) {
    if (hasError(analysis.diagnostics)) return analysis;
    if (!(failure instanceof SpvkitError)) throw failure;
    analysis.diagnostics.push({ severity: 'error', message: failure.message });
  }
  return analysis;
}
