// `#pragma shader_stage`, with which a shader names its own stage. It is glslc's, and so are the messages.
import type { Reporter } from '../../base/diagnostics.js';
import type { SourceMap } from '../../base/source.js';
import type { GlslOptions } from '../glsl/index.js';
import { PassiveListener, platformOf } from '../glsl/passive-listener.js';
import { withLexicon } from '../glsl/preprocess/lexicon.js';
import { type IncludedFile, Preprocessor } from '../glsl/preprocess/preprocessor.js';
import { END, textOf } from '../glsl/preprocess/tokens.js';
import type { Stage } from '../options.js';

const LONG_STAGE_NAMES: Readonly<Record<string, Stage>> = {
  vertex: 'vertex',
  fragment: 'fragment',
  tesscontrol: 'tessellation-control',
  tesseval: 'tessellation-evaluation',
  geometry: 'geometry',
  compute: 'compute',
  task: 'task',
  mesh: 'mesh',
  raygen: 'ray-generation',
  intersect: 'intersection',
  anyhit: 'any-hit',
  closest: 'closest-hit',
  miss: 'miss',
  callable: 'callable',
};

export const stageOfPragma = (name: string): Stage | undefined =>
  Object.hasOwn(LONG_STAGE_NAMES, name) ? LONG_STAGE_NAMES[name] : undefined;

/** The stage that `#pragma shader_stage(NAME)` gives, or null if there is none. Undefined if there are errors. */
export function findStagePragma(
  main: IncludedFile,
  options: GlslOptions,
  sources: SourceMap,
  reporter: Reporter,
): Stage | null | undefined {
  let first: string | undefined;
  let hasCode = false;
  const listener = new PassiveListener(([pragma, ...operands]) => {
    if (pragma?.text !== 'shader_stage') return;
    const name = textOf(operands).replace(/^\( ?(\w+) ?\)$/, '$1');
    if (first === undefined && hasCode)
      reporter.fatal(pragma, "the first 'shader_stage' #pragma must appear before any non-preprocessing code");
    if (operands.length !== 3 || !stageOfPragma(name))
      reporter.fatal(pragma, `invalid stage for 'shader_stage' #pragma: '${name}'`);
    first ??= name;
    if (name !== first)
      reporter.fatal(pragma, `conflicting stages for 'shader_stage' #pragma: '${name}' (was '${first}')`);
  });
  withLexicon((lexicon) => {
    const preprocessor = new Preprocessor(lexicon, sources, reporter, listener, platformOf(options), options);
    preprocessor.start(main);
    hasCode = preprocessor.next() !== END;
    // Only a shader that has the pragma pays for a second reading of all its text.
    if (first !== undefined || main.source.includes('shader_stage')) while (preprocessor.next() !== END);
  });
  if (reporter.errorCount > 0) return undefined;
  return first === undefined ? null : stageOfPragma(first);
}
