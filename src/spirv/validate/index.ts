import { checkWords } from '../../base/checks.js';
import { Abandoned, type Diagnostic } from '../../base/diagnostics.js';
import { SpvkitError } from '../../base/error.js';
import { checkAgainst } from '../../base/option-table.js';
import { decodeModule } from '../binary.js';
import type { Module } from '../module.js';
import { checkGraphs } from './ml/graphs.js';
import { checkCallbacks } from './ml/matrix-callbacks.js';
import { checkBlockLayouts } from './module/block-layout.js';
import { checkBuiltIns } from './module/builtins.js';
import { checkControlFlow } from './module/control-flow.js';
import { checkDecorations } from './module/decorations.js';
import { checkEntryPoints } from './module/entry-points.js';
import { checkIds } from './module/ids.js';
import { checkInterfaces } from './module/interfaces.js';
import { checkHeader, checkSections } from './module/sections.js';
import { checkUses } from './module/uses.js';
import { VALIDATE_OPTIONS, type ValidateOptions } from './options.js';
import { rulesByOpcode } from './registry.js';
import { Validator } from './validator.js';

export type { ValidateOptions };

/** A phase leans on what the earlier ones have established, so an error ends the run with its phase. */
function runPhases(v: Validator): void {
  const isSound = (): boolean => v.diagnostics.errorCount === 0;
  checkHeader(v);
  const uses = checkIds(v);
  if (isSound()) checkSections(v);
  if (!isSound()) return;

  v.walk(() => {
    checkUses(v, uses);
    v.checkAs(v.opcode, v.operands);
  });
  checkControlFlow(v, uses);
  if (!isSound()) return;

  checkDecorations(v);
  checkEntryPoints(v);
  checkCallbacks(v);
  checkGraphs(v);
  if (!isSound()) return;
  checkInterfaces(v);
  checkBuiltIns(v);
  checkBlockLayouts(v);
}

function findingsOf(read: () => Module, options: ValidateOptions): Diagnostic[] {
  const { fileName } = options;
  let diagnostics: Diagnostic[] = [];
  try {
    const validator = new Validator(read(), options, rulesByOpcode());
    diagnostics = validator.diagnostics.all;
    runPhases(validator);
  } catch (failure) {
    if (failure instanceof SpvkitError)
      diagnostics.push({ severity: 'error', message: failure.message, ...(fileName !== undefined && { fileName }) });
    else if (!(failure instanceof Abandoned)) throw failure;
  }
  return diagnostics;
}

export const validateModule = (module: Module, options: ValidateOptions): Diagnostic[] =>
  findingsOf(() => module, options);

/** What is wrong with a module, in either byte order. It is valid if no diagnostic is an error. */
export function validate(spirv: Uint32Array, options: ValidateOptions = {}): Diagnostic[] {
  checkWords(spirv);
  checkAgainst(VALIDATE_OPTIONS, options);
  return findingsOf(() => decodeModule(spirv), options);
}
