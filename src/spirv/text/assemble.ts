import { Abandoned, type Diagnostic, Reporter } from '../../base/diagnostics.js';
import { Limit } from '../../base/limits.js';
import { BOOLEAN, checkAgainst, checkKind, type OptionTable, oneOf, STRING } from '../../base/option-table.js';
import { NOWHERE, SourceMap } from '../../base/source.js';
import { encodeModule } from '../binary.js';
import { ENVIRONMENTS, type Environment, Version } from '../target.js';
import { GlslangReader } from './glslang/reader.js';
import { findPreamble } from './preamble.js';
import type { Listing } from './reader.js';
import { ToolsReader } from './tools/reader.js';

export interface AssembleOptions {
  /** Gives the module's version. By default that is the one in the listing's header, or else 1.6. */
  targetEnv?: Environment;
  /** An id written as `%7` gets the number 7. The glslang dialect always keeps its numbers. */
  preserveNumericIds?: boolean;
  /** Names the text in diagnostics. */
  fileName?: string;
}

export const ASSEMBLE_OPTIONS: OptionTable<AssembleOptions> = {
  targetEnv: oneOf(Object.keys(ENVIRONMENTS)),
  preserveNumericIds: BOOLEAN,
  fileName: STRING,
};

export interface AssembleResult {
  /** Present exactly when no diagnostic is an error. */
  spirv?: Uint32Array;
  diagnostics: Diagnostic[];
}

/** Names fill the gaps between the numeric ids, so those must all be known first. */
function numericIdsOf(listing: Listing, sources: SourceMap): ReadonlySet<number> {
  const reader = new ToolsReader(listing, new Reporter(sources), null);
  try {
    reader.readAll();
  } catch (failure) {
    if (!(failure instanceof Abandoned)) throw failure;
  }
  return reader.numericIds();
}

/** Counting the results of a vast listing is far quicker than reading up to the one that is too many. */
function hasTooManyResults(text: string): boolean {
  if (text.length < Limit.IdBound * '%a = Op'.length) return false;
  const result = /^[ \t]*%\w+[ \t]*=|^[ \t]*\d+(?:\([^)\n]*\))?:/gm;
  let count = 0;
  while (count < Limit.IdBound && result.test(text)) count++;
  return count === Limit.IdBound;
}

function translate(
  source: string,
  options: AssembleOptions,
  sources: SourceMap,
  reporter: Reporter,
): Uint32Array | undefined {
  const { targetEnv, preserveNumericIds, fileName = '<source>' } = options;
  if (source.length > Limit.ListingLength)
    reporter.fatal(NOWHERE, `the listing has more than ${Limit.ListingLength} characters`);
  if (hasTooManyResults(source)) reporter.fatal(NOWHERE, `the listing has more than ${Limit.IdBound} ids`);
  const { text, base } = sources.addFile(fileName, source, null);
  if (text.startsWith('\x03\x02#\x07')) reporter.fatal(NOWHERE, 'this is already a binary module, not a listing');
  const preamble =
    findPreamble(text) ??
    reporter.fatal(
      NOWHERE,
      `there is no SPIR-V listing in this text${text.includes('\0') ? ', which is not UTF-8' : ''}`,
    );
  const listing = { text, base, start: preamble.start };
  const reader =
    preamble.dialect === 'glslang'
      ? new GlslangReader(listing, reporter)
      : new ToolsReader(listing, reporter, preserveNumericIds ? numericIdsOf(listing, sources) : null);
  reader.readAll();
  const { generator = 0, schema = 0 } = preamble;
  const bound = Math.max(preamble.bound ?? 0, reader.bound);
  if (bound > Limit.IdBound) reporter.error(NOWHERE, `the id bound is ${bound}, over the limit of ${Limit.IdBound}`);
  if (reporter.errorCount > 0) return undefined;
  const version = targetEnv ? ENVIRONMENTS[targetEnv] : (preamble.version ?? Version.V1_6);
  return encodeModule({ version, generator, bound, schema, instructions: reader.instructions });
}

/**
 * Turns a listing in either dialect into a module. A mistake in the listing is a diagnostic; only a wrong call throws.
 */
export function assemble(text: string, options: AssembleOptions = {}): AssembleResult {
  checkKind('the listing', text, STRING);
  checkAgainst(ASSEMBLE_OPTIONS, options);
  const sources = new SourceMap();
  const reporter = new Reporter(sources);
  const { diagnostics } = reporter;
  try {
    const spirv = translate(text, options, sources, reporter);
    if (spirv) return { spirv, diagnostics };
  } catch (failure) {
    if (!(failure instanceof Abandoned)) throw failure;
  }
  for (const diagnostic of diagnostics) diagnostic.fileName ??= options.fileName;
  return { diagnostics };
}
