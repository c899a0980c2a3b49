import { BOOLEAN, type OptionTable, oneOf, STRING } from '../../base/option-table.js';
import { ENVIRONMENTS, type Environment } from '../target.js';

/** Each flag stands for a device feature, and has the name of spirv-val's. */
export interface ValidateOptions {
  /** By default `vulkan1.3`. With `spv1.x`, Vulkan's own rules are left out. */
  targetEnv?: Environment;
  /** Names the module in diagnostics that have no source line. */
  fileName?: string;
  /** A vector need only be aligned as its component is. Always on from Vulkan 1.1. */
  relaxBlockLayout?: boolean;
  /** Uniform buffers may be laid out as storage buffers are. */
  uniformBufferStandardLayout?: boolean;
  /** In buffers and push constants, anything need only be aligned as its largest scalar is. */
  scalarBlockLayout?: boolean;
  /** The same for blocks in workgroup memory. */
  workgroupScalarBlockLayout?: boolean;
  /** Offsets and strides must be there, but their values are not checked. */
  skipBlockLayout?: boolean;
  /** `LocalSizeId` before Vulkan 1.3. */
  allowLocalSizeId?: boolean;
  /** A texture offset that is not constant, on instructions other than gathers. */
  allowOffsetTextureOperand?: boolean;
  /** Bit fields, counts and reversals on integers of any width. */
  allowVulkan32BitBitwise?: boolean;
}

export const VALIDATE_OPTIONS: OptionTable<ValidateOptions> = {
  targetEnv: oneOf(Object.keys(ENVIRONMENTS)),
  fileName: STRING,
  relaxBlockLayout: BOOLEAN,
  uniformBufferStandardLayout: BOOLEAN,
  scalarBlockLayout: BOOLEAN,
  workgroupScalarBlockLayout: BOOLEAN,
  skipBlockLayout: BOOLEAN,
  allowLocalSizeId: BOOLEAN,
  allowOffsetTextureOperand: BOOLEAN,
  allowVulkan32BitBitwise: BOOLEAN,
};
