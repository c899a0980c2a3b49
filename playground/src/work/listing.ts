// A module as text, with the editor's line for each line of it.
import { decodeModule } from '../../../src/spirv/binary.js';
import { Definitions } from '../../../src/spirv/definitions.js';
import { Op } from '../../../src/spirv/generated/enums.js';
import { Instruction } from '../../../src/spirv/module.js';
import { SourceLines } from '../../../src/spirv/source-lines.js';
import type { Dialect } from '../../../src/spirv/text/disassemble.js';
import { GlslangPrinter, printHeader as printGlslangHeader } from '../../../src/spirv/text/glslang/printer.js';
import { printHeader } from '../../../src/spirv/text/tools/header.js';
import { ToolsPrinter } from '../../../src/spirv/text/tools/printer.js';
import { FILE_NAME, type Located } from './build.js';

export interface Listing {
  readonly text: string;
  /** For each line of the text, the editor's line, or 0. */
  readonly origins: readonly number[];
}

const MARKERS: readonly Op[] = [Op.Line, Op.NoLine, Op.SourceContinued];

/** Takes the lines and the source text out of a module, where they would bury its instructions. */
export function withoutLineMarkers(spirv: Uint32Array): Located {
  const module = decodeModule(spirv);
  const sourceLines = new SourceLines(module, Definitions.of(module));
  const files = new Set(
    module.instructions.map(({ opcode, operands }) =>
      opcode === Op.Line ? operands[0] : opcode === Op.Source && operands[2],
    ),
  );
  // Non-semantic debug information may name a file by the same string.
  for (const { opcode, operands } of module.instructions)
    if (opcode === Op.ExtInst) for (const id of operands.slice(2)) files.delete(id);
  const kept = module.instructions.filter(
    ({ opcode, result }) => !MARKERS.includes(opcode) && !(opcode === Op.String && files.has(result)),
  );
  const lines = kept.map((instruction) => {
    const place = sourceLines.of(instruction);
    return place?.fileName === FILE_NAME ? place.line : 0;
  });
  const instructions = kept.map((instruction) =>
    instruction.opcode === Op.Source ? new Instruction(Op.Source, 0, 0, instruction.operands.slice(0, 2)) : instruction,
  );
  return { module: { ...module, instructions }, lines };
}

export function listingOf({ module, lines }: Located, dialect: Dialect): Listing {
  const definitions = Definitions.of(module);
  const isGlslang = dialect === 'glslang';
  const printer = isGlslang
    ? new GlslangPrinter(module, definitions)
    : new ToolsPrinter(module, definitions, { rawIds: false, indent: true, color: false });
  const header = (isGlslang ? printGlslangHeader : printHeader)(module).replace(/\n$/, '');
  const pieces = [header, ...module.instructions.map((instruction) => printer.print(instruction))];
  const origins = pieces.flatMap((piece, i) => piece.split(/\r\n?|\n/).map(() => lines[i - 1] ?? 0));
  return { text: pieces.join('\n'), origins };
}
