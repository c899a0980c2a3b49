// NonSemantic.Shader.DebugInfo.100, which debuggers such as RenderDoc read. It is added to the finished module, so
// neither the emitter nor the optimiser knows of it.
import { Trait } from '../semantics/types.js';
import { type BackEnd, type FrontEnd, optimizing } from '../steps/translate.js';
import { annotate } from './annotate.js';
import { Scopes } from './scopes.js';
import { Survey } from './survey.js';
import { CompilationUnit } from './unit.js';

export type WithDebugInfo = typeof withDebugInfo;

/** For one compile. `emit` stops short of the optimiser, and the back end that is returned does not. */
export function withDebugInfo(read: FrontEnd, emit: BackEnd): [FrontEnd, BackEnd] {
  const scopes = new Scopes();
  const write: BackEnd = (program, settings, sources, reporter) => {
    // A local in memory can be watched throughout its scope, whatever it was set from.
    for (const variable of settings.optimize ? [] : scopes.locals.keys())
      variable.needsMemory ||= (variable.type.traits & Trait.Opaque) === 0;
    const emitted = emit(program, { ...settings, debug: false, givesPlaces: true }, sources, reporter);
    const survey = new Survey(emitted, program, scopes, new CompilationUnit(sources, program.language, settings.debug));
    const finished = optimizing(() => survey.tagged())(program, settings, sources, reporter);
    return annotate(finished, survey, settings.optimize);
  };
  return [(file, settings, ...rest) => read(file, { ...settings, observer: scopes }, ...rest), write];
}
