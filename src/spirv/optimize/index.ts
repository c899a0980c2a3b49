import { checkWords } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { BOOLEAN, checkAgainst, type OptionTable, oneOf, RECORD } from '../../base/option-table.js';
import { decodeModule, encodeModule } from '../binary.js';
import type { SpecValues } from '../constants.js';
import { Capability, Op } from '../generated/enums.js';
import type { Module } from '../module.js';
import { ENVIRONMENTS, type Environment } from '../target.js';
import { FOR_TRANSLATION } from '../validate/all-features.js';
import { validateModule } from '../validate/index.js';
import { loadUnit } from './ir/load.js';
import { storeUnit } from './ir/store.js';
import { reduceDebugInfo, stripDebug } from './passes/debug.js';
import { specialise } from './passes/specialise.js';
import { optimizeModule } from './pipeline.js';

export interface OptimizeOptions {
  /** Specialisation constants to freeze. */
  spec?: SpecValues;
  /** Remove names, source text and lines. */
  stripDebug?: boolean;
  /** Whose rules the module must keep. By default `vulkan1.3`. */
  targetEnv?: Environment;
}

export const OPTIMIZE_OPTIONS: OptionTable<OptimizeOptions> = {
  spec: RECORD,
  stripDebug: BOOLEAN,
  targetEnv: oneOf(Object.keys(ENVIRONMENTS)),
};

const isEmpty = (spec: SpecValues): boolean => spec?.constructor === Object && Object.keys(spec).length === 0;

const isLibrary = ({ instructions }: Module): boolean =>
  instructions.some(({ opcode, operands }) => opcode === Op.Capability && operands[0] === Capability.Linkage) &&
  !instructions.some(({ opcode }) => opcode === Op.EntryPoint);

/** The passes lean on none of the rules that a device feature can lift. */
export function requireValid(module: Module, targetEnv: Environment | undefined, problem: string): void {
  const error = validateModule(module, { ...FOR_TRANSLATION, targetEnv }).find(({ severity }) => severity === 'error');
  if (!error) return;
  // Vulkan's complaint about a library's capability would hide the cause.
  if (isLibrary(module) && !targetEnv?.startsWith('spv'))
    throw new SpvkitError(`${problem}: it is a library, and has no entry point`);
  throw new SpvkitError(`${problem}: ${error.message}${error.excerpt ? ` (at '${error.excerpt.text.trim()}')` : ''}`);
}

/** A smaller module with the same results and the same interface. An invalid module throws `SpvkitError`. */
export function optimize(spirv: Uint32Array, options: OptimizeOptions = {}): Uint32Array {
  checkWords(spirv);
  checkAgainst(OPTIMIZE_OPTIONS, options);
  const { spec, targetEnv } = options;
  let module = decodeModule(spirv);
  requireValid(module, targetEnv, 'the module is invalid');
  module = reduceDebugInfo(module);
  // An empty `spec` freezes nothing, so it owes no override a value.
  if (spec !== undefined && !isEmpty(spec)) {
    const unit = loadUnit(module);
    specialise(unit, spec);
    module = storeUnit(unit);
    requireValid(module, targetEnv, "the values in 'spec' make the module invalid");
  }
  return encodeModule(optimizeModule(options.stripDebug ? stripDebug(module) : module));
}
