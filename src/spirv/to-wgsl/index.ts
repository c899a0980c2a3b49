import { checkWords } from '../../base/checks.js';
import { type Diagnostic, excerptOf, isError, type Severity } from '../../base/diagnostics.js';
import { SpvkitError } from '../../base/error.js';
import { checkAgainst } from '../../base/option-table.js';
import { decodeModule, wordOffsets } from '../binary.js';
import { Definitions } from '../definitions.js';
import type { Module } from '../module.js';
import { reduceDebugInfo } from '../optimize/passes/debug.js';
import { optimizeModule } from '../optimize/pipeline.js';
import { noteOrigins } from '../place.js';
import { Refusal } from '../reflect/webgpu/resources.js';
import { SourceLines } from '../source-lines.js';
import { oldestTargetWith, Version } from '../target.js';
import { FOR_TRANSLATION } from '../validate/all-features.js';
import { validatorAtHand } from '../validate/validator-at-hand.js';
import { readWgslNotes } from '../wgsl-notes.js';
import { TO_WGSL_OPTIONS, type ToWgslOptions, type ToWgslResult, type Translation } from './options.js';
import { Progress } from './read/reader.js';
import { translate } from './translate.js';

/** Makes diagnostics for instructions, on their source lines if the module has those. */
function locator(spirv: Uint32Array): (severity: Severity, message: string, origin: number) => Diagnostic {
  const module = decodeModule(spirv);
  const lines = new SourceLines(module, Definitions.of(module));
  const offsets = wordOffsets(module);
  return (severity, message, origin) => {
    const source = lines.of(module.instructions[origin]);
    if (!source) return { severity, message, wordOffset: offsets[origin] };
    const { fileName, line, column, text = '' } = source;
    const start = column ? column - 1 : text.length - text.trimStart().length;
    return {
      severity,
      message,
      fileName,
      line,
      ...(column && { column }),
      ...(text && { excerpt: excerptOf(text, start, text.trimEnd().length - start) }),
    };
  };
}

interface Attempt {
  readonly outcome: Translation | Refusal;
  readonly progress: Progress;
}

function attempt(module: Module, options: ToWgslOptions, prepare: (module: Module) => Module): Attempt {
  const progress = new Progress();
  noteOrigins(module);
  try {
    return { outcome: translate(prepare(reduceDebugInfo(module)), options, progress), progress };
  } catch (failure) {
    if (failure instanceof Refusal) return { outcome: failure, progress };
    if (failure instanceof RangeError && /stack/.test(failure.message))
      return { outcome: new Refusal('the module is nested too deeply'), progress };
    throw failure;
  }
}

/** The module is written as it stands if it can be, since that reads best. Optimising removes some obstacles. */
function convert(spirv: Uint32Array, decoded: Module, options: ToWgslOptions): ToWgslResult {
  let { outcome, progress } = attempt(decoded, options, (module) => module);
  if (outcome instanceof Refusal && outcome.mayOptimise)
    ({ outcome, progress } = attempt(decodeModule(spirv), options, (module) => optimizeModule(module)));
  if (outcome instanceof Refusal) return { diagnostics: [locator(spirv)('error', outcome.message, progress.origin)] };
  const locate = progress.warnings.size > 0 ? locator(spirv) : null;
  return {
    ...outcome,
    diagnostics: [...progress.warnings].flatMap(([message, origin]) => locate?.('warning', message, origin) ?? []),
  };
}

/** Gives the reason if the words, or the notes that our compiler left in them, are damaged. */
function decodeWithNotes(spirv: Uint32Array): Module | string {
  try {
    const module = decodeModule(spirv);
    readWgslNotes(module);
    return module;
  } catch (failure) {
    if (failure instanceof SpvkitError) return failure.message;
    throw failure;
  }
}

/** Writes a module as WGSL. What WGSL cannot express is a diagnostic; only a wrong call throws. */
export function toWgsl(spirv: Uint32Array, options: ToWgslOptions = {}): ToWgslResult {
  checkWords(spirv);
  checkAgainst(TO_WGSL_OPTIONS, options);
  const validate = options.validate ?? validatorAtHand();
  const targetEnv = spirv[1] <= Version.V1_6 ? oldestTargetWith(spirv[1]) : undefined;
  const faults = validate?.(spirv, { ...FOR_TRANSLATION, targetEnv }).filter(isError) ?? [];
  if (faults.length > 0)
    return { diagnostics: faults.map((fault) => ({ ...fault, message: `the module is invalid: ${fault.message}` })) };
  const decoded = decodeWithNotes(spirv);
  if (typeof decoded === 'string') return { diagnostics: [{ severity: 'error', message: decoded }] };
  try {
    return convert(spirv, decoded, options);
  } catch (failure) {
    if (validate || failure instanceof SpvkitError) throw failure;
    return {
      diagnostics: [
        { severity: 'error', message: "the module seems to be invalid; pass 'validate' as an option to learn why" },
      ],
    };
  }
}
