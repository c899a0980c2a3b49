import type { Reporter } from '../../base/diagnostics.js';
import { Limit } from '../../base/limits.js';
import { NOWHERE, type SourceMap } from '../../base/source.js';
import type { Program } from '../semantics/program.js';
import { checkUniformity } from './analyse/uniformity.js';
import { allBuiltins } from './builtins/index.js';
import { Context, type WgslOptions } from './check/context.js';
import { checkModule } from './check/module.js';
import { link } from './link/program.js';
import { parseUnit } from './syntax/declarations.js';
import { Parser } from './syntax/parser.js';
import { scan } from './syntax/scanner.js';

/** Reads and checks a WGSL module, which need have no entry point. Null if it has errors. */
export function checkWgsl(
  { fileName, source }: { fileName: string; source: string },
  options: WgslOptions,
  sources: SourceMap,
  reporter: Reporter,
): Context | null {
  if (source.length > Limit.SourceLength)
    reporter.fatal(NOWHERE, `the source has more than ${Limit.SourceLength} characters`);
  const { text, base } = sources.addFile(fileName, source, null);
  // A file may start with the mark, which is part of its encoding. Whoever decodes it for WebGPU must leave it out.
  if (options.isForWebGpu && source.startsWith('\ufeff'))
    reporter.fatal({ start: base, end: base + 1 }, 'the code starts with a byte-order mark, U+FEFF, so remove that');
  const unit = parseUnit(new Parser(scan(text, base, reporter), base, reporter));
  const context = new Context(reporter, options, allBuiltins);
  if (reporter.errorCount === 0) checkModule(context, unit);
  if (reporter.errorCount === 0) checkUniformity(context);
  return reporter.errorCount === 0 ? context : null;
}

/** Checks a module, and links the entry points that the options ask for. Null if it has errors. */
export function readWgsl(
  file: { fileName: string; source: string },
  options: WgslOptions,
  sources: SourceMap,
  reporter: Reporter,
): Program | null {
  const context = checkWgsl(file, options, sources, reporter);
  const program = context && link(context);
  return reporter.errorCount === 0 ? program : null;
}
