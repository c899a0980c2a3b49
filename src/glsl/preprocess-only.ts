// Uses of the preprocessor without the rest of the front end.
import type { Reporter } from '../base/diagnostics.js';
import type { SourceMap } from '../base/source.js';
import type { GlslOptions } from './index.js';
import { withLexicon } from './preprocess/lexicon.js';
import type { Platform } from './preprocess/predefined.js';
import { type DirectiveListener, type IncludedFile, Preprocessor } from './preprocess/preprocessor.js';
import { Printer } from './preprocess/printer.js';
import { END, type Token, textOf } from './preprocess/tokens.js';
import { sharedRegistry } from './registry.js';
import { stageNamed } from './stages.js';

/** Notes only what the preprocessor itself needs to know, and judges nothing. */
class Bystander implements DirectiveListener {
  version = 110;
  isEs = false;
  allowsReservedNames = false;

  constructor(readonly pragma: (operands: readonly Token[]) => void = () => {}) {}

  setVersion([number, profile]: readonly Token[]): void {
    this.version = Number(number?.text) || this.version;
    this.isEs = profile?.text === 'es';
  }

  setExtension([name, , behaviour]: readonly Token[]): void {
    if (name?.text === 'GL_EXT_spirv_intrinsics') this.allowsReservedNames = behaviour?.text !== 'disable';
  }
}

const platformOf = ({ stage }: GlslOptions): Platform => ({
  stageMacro: stageNamed(stage).macro,
  extensions: sharedRegistry().extensions,
});

/** The source with its macros expanded and its includes in place. Undefined if it has errors. */
export function preprocessGlsl(
  main: IncludedFile,
  options: GlslOptions,
  sources: SourceMap,
  reporter: Reporter,
): string | undefined {
  return withLexicon((lexicon) => {
    const printer = new Printer(lexicon, sources, reporter, new Bystander(), platformOf(options), options);
    const text = printer.print(printer.start(main));
    return reporter.errorCount === 0 ? text : undefined;
  });
}

/** The stage that `#pragma shader_stage(NAME)` gives, or null if there is none. Undefined if there are errors. */
export function findStagePragma<Stage>(
  main: IncludedFile,
  options: GlslOptions,
  sources: SourceMap,
  reporter: Reporter,
  stageOf: (name: string) => Stage | undefined,
): Stage | null | undefined {
  let first: string | undefined;
  let hasCode = false;
  const listener = new Bystander(([pragma, ...operands]) => {
    if (pragma?.text !== 'shader_stage') return;
    const name = textOf(operands).replace(/^\( ?(\w+) ?\)$/, '$1');
    if (first === undefined && hasCode)
      reporter.fatal(pragma, "the first 'shader_stage' #pragma must appear before any non-preprocessing code");
    if (operands.length !== 3 || !stageOf(name))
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
  return first === undefined ? null : stageOf(first);
}
