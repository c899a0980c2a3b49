import type { ValidateOptions } from './options.js';

/** Lifts every rule that a device feature can. */
export const ALL_FEATURES: ValidateOptions = {
  scalarBlockLayout: true,
  workgroupScalarBlockLayout: true,
  allowLocalSizeId: true,
  allowOffsetTextureOperand: true,
  allowVulkan32BitBitwise: true,
};

/** A key of the options that is not for users. With it, an operand of the wrong kind is always an error. */
export const SOUND_TYPES: unique symbol = Symbol.for('spvkit.soundTypes');

/** For a module that is to be run, optimised or translated. */
export const FOR_TRANSLATION: ValidateOptions & { [SOUND_TYPES]: true } = { ...ALL_FEATURES, [SOUND_TYPES]: true };
