import type { Reporter } from '../../base/diagnostics.js';
import type { SourceMap } from '../../base/source.js';
import type { GlslOptions } from './index.js';
import { PassiveListener, platformOf } from './passive-listener.js';
import { withLexicon } from './preprocess/lexicon.js';
import type { IncludedFile } from './preprocess/preprocessor.js';
import { Printer } from './preprocess/printer.js';

/** The source with its macros expanded and its includes in place. Undefined if it has errors. */
export function preprocessGlsl(
  main: IncludedFile,
  options: GlslOptions,
  sources: SourceMap,
  reporter: Reporter,
): string | undefined {
  return withLexicon((lexicon) => {
    const printer = new Printer(lexicon, sources, reporter, new PassiveListener(), platformOf(options), options);
    const text = printer.print(printer.start(main));
    return reporter.errorCount === 0 ? text : undefined;
  });
}
