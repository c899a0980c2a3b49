import type { ValidateOptions } from './options.js';

/** Lifts every rule that a device feature can. */
export const ALL_FEATURES: ValidateOptions = {
  scalarBlockLayout: true,
  workgroupScalarBlockLayout: true,
  allowLocalSizeId: true,
  allowOffsetTextureOperand: true,
  allowVulkan32BitBitwise: true,
};
