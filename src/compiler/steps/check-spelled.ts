// A front end answers for what it builds, but not for the SPIR-V that a shader spells with `GL_EXT_spirv_intrinsics`.
import { Abandoned, type Reporter } from '../../base/diagnostics.js';
import type { Span } from '../../base/source.js';
import { encodeModule, wordOffsets } from '../../spirv/binary.js';
import type { Module } from '../../spirv/module.js';
import { oldestTargetWith } from '../../spirv/target.js';
import { ALL_FEATURES } from '../../spirv/validate/all-features.js';
import { validatorAtHand } from '../../spirv/validate/validator-at-hand.js';
import type { Settings } from '../options.js';

const spanAt = (start: number): Span => ({ start, end: start + 1 });

/** Where the statement of each instruction is, by the instruction's word offset. 0 outside functions. */
function positionsByOffset(module: Module): Map<number, number> {
  const offsets = wordOffsets(module);
  const positions = new Map<number, number>();
  let position = 0;
  for (const [i, instruction] of module.instructions.entries()) {
    position = instruction.place?.position ?? position;
    positions.set(offsets[i], position);
  }
  return positions;
}

/** Abandons the compile unless the module is valid. A fault outside any statement is reported at `spelledAt`. */
export function checkSpelled(module: Module, spelledAt: number, settings: Settings, reporter: Reporter): void {
  const validate =
    settings.validate ??
    validatorAtHand() ??
    reporter.fatal(
      spanAt(spelledAt),
      "here, GL_EXT_spirv_intrinsics needs the validator: pass 'validate' as an option of 'compile'",
    );
  const options = { ...ALL_FEATURES, targetEnv: oldestTargetWith(module.version) };
  const errors = validate(encodeModule(module), options).filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return;
  const positions = positionsByOffset(module);
  for (const { message, wordOffset, excerpt } of errors) {
    const notes = excerpt ? [{ message: `the instruction is '${excerpt.text.trim()}'` }] : [];
    reporter.error(
      spanAt(positions.get(wordOffset ?? 0) || spelledAt),
      `the SPIR-V that this shader spells is invalid: ${message}`,
      notes,
    );
  }
  throw new Abandoned();
}
