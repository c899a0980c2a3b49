import { check, checkWords } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { BOOLEAN, checkAgainst, type OptionTable, oneOf } from '../../base/option-table.js';
import { decodeModule, errorAt } from '../binary.js';
import { Definitions } from '../definitions.js';
import { describeFault, OperandFault } from '../operands.js';
import { DIALECTS, type Dialect } from './dialect.js';
import { GlslangPrinter, printHeader as printGlslangHeader } from './glslang/printer.js';
import { printHeader } from './tools/header.js';
import { ToolsPrinter } from './tools/printer.js';

export type { Dialect };

export interface DisassembleOptions {
  /** By default `spirv-tools`, which is what `spirv-dis` prints. `glslang` is what `glslang -H` prints. */
  dialect?: Dialect;
  /** Start with the comments that give the module's header. True by default. */
  header?: boolean;
  /** Number the ids instead of naming them. This and the next two apply to `spirv-tools` alone. */
  rawIds?: boolean;
  /** Line the opcodes up. True by default. */
  indent?: boolean;
  /** Use ANSI colours. */
  color?: boolean;
}

export const DISASSEMBLE_OPTIONS: OptionTable<DisassembleOptions> = {
  dialect: oneOf(DIALECTS),
  header: BOOLEAN,
  rawIds: BOOLEAN,
  indent: BOOLEAN,
  color: BOOLEAN,
};

const TOO_LONG = 'the listing would be longer than a string can be';

/** Lists a module, valid or not, in either byte order. Words that do not fit the grammar throw a `SpvkitError`. */
export function disassemble(spirv: Uint32Array, options: DisassembleOptions = {}): string {
  checkWords(spirv);
  checkAgainst(DISASSEMBLE_OPTIONS, options);
  const { dialect = 'spirv-tools', header = true, rawIds = false, indent = true, color = false } = options;
  const module = decodeModule(spirv);
  const definitions = Definitions.of(module);
  const isGlslang = dialect === 'glslang';
  let text = header ? (isGlslang ? printGlslangHeader : printHeader)(module) : '';
  try {
    const printer = isGlslang
      ? new GlslangPrinter(module, definitions)
      : new ToolsPrinter(module, definitions, { rawIds, indent, color });
    for (const instruction of module.instructions) {
      text += `${printer.print(instruction)}\n`;
      check(text.length <= Limit.ListingLength, TOO_LONG);
    }
  } catch (failure) {
    // One instruction that repeats a long name can be too long by itself.
    check(!(failure instanceof RangeError && /string length/i.test(failure.message)), TOO_LONG);
    if (!(failure instanceof OperandFault)) throw failure;
    throw errorAt(module, failure.instruction, describeFault(failure));
  }
  return text;
}
