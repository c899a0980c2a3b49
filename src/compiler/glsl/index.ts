import type { Reporter } from '../../base/diagnostics.js';
import { NOWHERE, type SourceMap } from '../../base/source.js';
import type { Program } from '../semantics/program.js';
import { type CheckOptions, Context } from './check/context.js';
import { link } from './check/link.js';
import { sharedRegistry } from './families.js';
import { parseShader } from './parse/declarations.js';
import { Parser } from './parse/parser.js';
import { withLexicon } from './preprocess/lexicon.js';
import {
  type IncludedFile,
  type IncludeResolver,
  type PreprocessOptions,
  Preprocessor,
} from './preprocess/preprocessor.js';

export type { IncludedFile, IncludeResolver };

export interface GlslOptions extends CheckOptions, PreprocessOptions {
  readonly entryPoint: string | undefined;
}

/** Reads and checks a GLSL shader. Null if it has errors. */
export function readGlsl(
  main: IncludedFile,
  options: GlslOptions,
  sources: SourceMap,
  reporter: Reporter,
): Program | null {
  const { entryPoint = 'main' } = options;
  if (entryPoint !== 'main') reporter.fatal(NOWHERE, `the entry point of a GLSL shader is 'main', not '${entryPoint}'`);
  return withLexicon((lexicon) => {
    const registry = sharedRegistry();
    const context = new Context(reporter, registry, lexicon, options);
    const platform = { stageMacro: context.stage.macro, extensions: registry.extensions };
    const preprocessor = new Preprocessor(lexicon, sources, reporter, context.dialect, platform, options);
    const { base } = preprocessor.start(main);
    const top = { start: base, end: base + 1 };
    const parser = new Parser(preprocessor, context);
    parser.advance();
    if (context.dialect.version === 0)
      reporter.fatal(top, "the shader must start with a #version line, such as '#version 450'");
    parseShader(parser);
    return link(context, top);
  });
}
