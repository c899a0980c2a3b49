import { Abandoned, type Diagnostic, Reporter } from '../../base/diagnostics.js';
import { NOWHERE, SourceMap } from '../../base/source.js';
import { encodeModule, MAX_INSTRUCTION_WORDS } from '../../spirv/binary.js';
import { Instruction, type Module } from '../../spirv/module.js';
import { optimizeModule } from '../../spirv/optimize/pipeline.js';
import { TooLarge } from '../emit/builder.js';
import { emitProgram } from '../emit/index.js';
import type { IncludedFile } from '../glsl/index.js';
import type { Language, Settings } from '../options.js';
import type { Program } from '../semantics/program.js';
import { checkSpelled } from './check-spelled.js';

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

/** Makes the finished module of a program. */
export type BackEnd = (program: Program, settings: Settings, sources: SourceMap, reporter: Reporter) => Module;

/** Stops short of the optimiser. */
export const emitModule: BackEnd = (program, settings, sources, reporter) => {
  const { spelledAt } = program.features;
  const givesPlaces = settings.givesPlaces || spelledAt > 0;
  const module = emitProgram(program, settings.version, settings.debug ? sources : null, givesPlaces);
  if (module.instructions.some(({ wordCount }) => wordCount > MAX_INSTRUCTION_WORDS)) {
    reporter.fatal(
      NOWHERE,
      `a string or a list is too long for the ${MAX_INSTRUCTION_WORDS} words that a SPIR-V instruction can have`,
    );
  }
  if (spelledAt > 0) checkSpelled(module, spelledAt, settings, reporter);
  return module;
};

/**
 * The optimiser edits operands in place and compares them as unsigned words. The emitter may share them, or leave a
 * sign.
 */
function copyOf(module: Module): Module {
  const instructions = module.instructions.map(
    ({ opcode, type, result, operands, place }) =>
      new Instruction(
        opcode,
        type,
        result,
        operands.map((word) => word >>> 0),
        place,
      ),
  );
  return { ...module, instructions };
}

export function optimizing(emit: BackEnd): BackEnd {
  return (program, settings, sources, reporter) => {
    const module = emit(program, settings, sources, reporter);
    return settings.optimize ? optimizeModule(copyOf(module), undefined, settings.preservesBindings) : module;
  };
}

/** Runs the work of one compile, and collects what it reports. There is no result if it is abandoned. */
export function reporting<Result>(
  fileName: string,
  work: (sources: SourceMap, reporter: Reporter) => Result | undefined,
): { result?: Result; diagnostics: Diagnostic[] } {
  const sources = new SourceMap();
  const reporter = new Reporter(sources);
  const { diagnostics } = reporter;
  try {
    const result = work(sources, reporter);
    if (result !== undefined) return { result, diagnostics };
  } catch (failure) {
    // The limits on nesting hold one at a time. Several near their ends, on a small stack, can still exhaust it.
    if (failure instanceof RangeError && /stack/.test(failure.message))
      diagnostics.push({ severity: 'error', message: 'the shader is nested too deeply' });
    else if (failure instanceof TooLarge) diagnostics.push({ severity: 'error', message: failure.message });
    else if (!(failure instanceof Abandoned)) throw failure;
  }
  for (const diagnostic of diagnostics) diagnostic.fileName ??= fileName;
  return { diagnostics };
}

export function translate(read: FrontEnd, write: BackEnd, source: string, settings: Settings): CompileResult {
  const { fileName } = settings;
  const { result: spirv, diagnostics } = reporting(fileName, (sources, reporter) => {
    const program = read({ fileName, source }, settings, sources, reporter);
    return program ? encodeModule(write(program, settings, sources, reporter)) : undefined;
  });
  return spirv ? { spirv, diagnostics } : { diagnostics };
}
