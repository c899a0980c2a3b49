import { Abandoned, type Diagnostic, Reporter } from './base/diagnostics.js';
import { SpvkitError } from './base/error.js';
import { Limit } from './base/limits.js';
import { NOWHERE, SourceMap } from './base/source.js';
import { emitProgram } from './emit/index.js';
import type { IncludedFile } from './glsl/index.js';
import { optimizeModule } from './optimize/pipeline.js';
import { type CompileOptions, type Language, type Settings, settingsFrom } from './options.js';
import type { Program } from './semantics/program.js';
import { decodeModule, encodeModule, MAX_INSTRUCTION_WORDS } from './spirv/binary.js';

export interface CompileResult {
  /** Present exactly when no diagnostic is an error. */
  spirv?: Uint32Array;
  diagnostics: Diagnostic[];
}

/** Reads and checks a source. Null if it has errors. */
export type FrontEnd = (
  file: IncludedFile,
  settings: Settings,
  sources: SourceMap,
  reporter: Reporter,
) => Program | null;

/** The caller supplies these, so that a bundle holds only the languages that it needs. */
export type FrontEnds = (language: Language) => FrontEnd;

function translate(
  read: FrontEnd,
  source: string,
  settings: Settings,
  sources: SourceMap,
  reporter: Reporter,
): Uint32Array | undefined {
  const program = read({ fileName: settings.fileName, source }, settings, sources, reporter);
  if (!program) return undefined;
  const module = emitProgram(program, settings.version, settings.debug ? sources : null);
  if (module.bound > Limit.IdBound)
    reporter.fatal(NOWHERE, `the module needs ${module.bound} ids, but SPIR-V allows ${Limit.IdBound}`);
  if (module.instructions.some(({ wordCount }) => wordCount > MAX_INSTRUCTION_WORDS)) {
    reporter.fatal(
      NOWHERE,
      `a string or a list is too long for the ${MAX_INSTRUCTION_WORDS} words that a SPIR-V instruction can have`,
    );
  }
  const words = encodeModule(module);
  // The optimiser edits operands in place, and the emitter's instructions may share theirs.
  return settings.optimize ? encodeModule(optimizeModule(decodeModule(words))) : words;
}

export function compileWith(frontEnds: FrontEnds, source: string, options: CompileOptions): CompileResult {
  if (typeof source !== 'string') throw new SpvkitError('the source must be a string');
  const settings = settingsFrom(options);
  const sources = new SourceMap();
  const reporter = new Reporter(sources);
  const { diagnostics } = reporter;
  try {
    const spirv = translate(frontEnds(settings.language), source, settings, sources, reporter);
    if (spirv) return { spirv, diagnostics };
  } catch (failure) {
    // The limits on nesting hold one at a time. Several near their ends, on a small stack, can still exhaust it.
    if (failure instanceof RangeError && /stack/.test(failure.message))
      diagnostics.push({ severity: 'error', message: 'the shader is nested too deeply' });
    else if (!(failure instanceof Abandoned)) throw failure;
  }
  for (const diagnostic of diagnostics) diagnostic.fileName ??= settings.fileName;
  return { diagnostics };
}
