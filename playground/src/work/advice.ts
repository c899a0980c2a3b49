// Finds the setting that is to blame when a text does not compile.

import { STAGES, type Stage } from '../../../src/compiler/options.js';
import type { Diagnostic } from '../../../src/index.js';
import { TARGETS, type TargetEnv } from '../../../src/spirv/target.js';
import { languageOf } from '../state/recognise.js';
import type { Session } from '../state/session.js';
import { assembleListing, compileShader } from './build.js';

/** A setting, and the value under which the text makes more sense. */
export type Advice = Partial<Pick<Session, 'language' | 'stage' | 'target'>>;

/** Each try is a whole compile, at a pause in typing. */
const MOST_TRIED_CHARACTERS = 200_000;
const LIKELIEST_FIRST = new Set<Stage>(['compute', 'fragment', 'vertex', ...STAGES]);
const ABOUT_STAGE = /\b(?:an?|for) [\w, -]+ shaders?\b|\bstage\b/;
const ABOUT_TARGET = /SPIR-V \d|Vulkan \d|\btarget\b/;

const countOf = (diagnostics: readonly Diagnostic[], topic = /^/): number =>
  diagnostics.filter(({ severity, message }) => severity === 'error' && topic.test(message)).length;

export function adviceFor(session: Session, diagnostics: readonly Diagnostic[]): Advice | undefined {
  if (countOf(diagnostics) === 0) return undefined;
  const language = languageOf(session.source) ?? session.language;
  if (language !== session.language) return { language };
  if (session.source.length > MOST_TRIED_CHARACTERS) return undefined;

  /** The first choice that ends all errors on the topic, and leaves fewer errors in all. */
  const firstToMend = (topic: RegExp, choices: readonly Advice[]): Advice | undefined => {
    if (countOf(diagnostics, topic) === 0) return undefined;
    return choices.find((choice) => {
      const tried = { ...session, ...choice };
      const left = (language === 'spirv' ? assembleListing(tried) : compileShader(tried, false)).diagnostics;
      return countOf(left, topic) === 0 && countOf(left) < countOf(diagnostics);
    });
  };
  const stages = language === 'glsl' ? [...LIKELIEST_FIRST].map((stage) => ({ stage })) : [];
  const targets = (Object.keys(TARGETS) as TargetEnv[]).map((target) => ({ target }));
  return firstToMend(ABOUT_STAGE, stages) ?? firstToMend(ABOUT_TARGET, targets);
}
