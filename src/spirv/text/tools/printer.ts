import { printableLines } from '../../../base/format.js';
import { F32 } from '../../../base/numeric/formats.js';
import { type Definitions, idTable } from '../../definitions.js';
import type { ExtendedSet } from '../../extended.js';
import { OperandKind } from '../../generated/enums.js';
import { isId, isMask } from '../../grammar.js';
import { enumerantName, instructionNames, opcodeName } from '../../grammar-names.js';
import { readString } from '../../literals.js';
import type { Id, Instruction, Module } from '../../module.js';
import { Operands } from '../../operands.js';
import { formatFloat, formatLiteral } from '../numbers.js';
import { FriendlyNames } from './friendly-names.js';

export interface PrintStyle {
  readonly rawIds: boolean;
  readonly indent: boolean;
  readonly color: boolean;
}

const OPCODE_COLUMN = 15;
/** The one set with a grammar that spirv-dis and spirv-as know only by numbers. */
const UNNAMED_SET = 'NonSemantic.DebugBreak';
const EQUALS = ' = ';

interface Palette {
  readonly result: string;
  readonly id: string;
  readonly number: string;
  readonly string: string;
  readonly reset: string;
}

const COLORS: Palette = {
  result: '\x1b[34m',
  id: '\x1b[33m',
  number: '\x1b[31m',
  string: '\x1b[32m',
  reset: '\x1b[0m',
};
const NO_COLORS: Palette = { result: '', id: '', number: '', string: '', reset: '' };

function maskText(kind: OperandKind, mask: number): string {
  if (mask === 0) return enumerantName(kind, 0);
  let text = '';
  for (let rest = mask; rest !== 0; rest &= rest - 1)
    text += `${text && '|'}${enumerantName(kind, (rest & -rest) >>> 0)}`;
  return text;
}

/** Prints instructions as spirv-dis does. */
export class ToolsPrinter {
  private readonly operands: Operands;
  private readonly names: FriendlyNames | null;
  private readonly palette: Palette;
  /** The padding before a result, by the length of its name. */
  private readonly paddings: string[];
  private readonly noResult: string;
  /** Each id as an operand, with the space before it. */
  private readonly uses: (string | undefined)[];

  constructor(
    module: Module,
    private readonly definitions: Definitions,
    { rawIds, indent, color }: PrintStyle,
  ) {
    this.operands = new Operands(definitions);
    this.names = rawIds ? null : new FriendlyNames(module, definitions);
    this.palette = color ? COLORS : NO_COLORS;
    const room = indent ? OPCODE_COLUMN - EQUALS.length - 1 : 0;
    this.paddings = Array.from(
      { length: room + 1 },
      (_, length) => `${this.palette.result}${' '.repeat(room - length)}%`,
    );
    this.noResult = ' '.repeat(indent ? OPCODE_COLUMN : 0);
    this.uses = idTable(module);
  }

  nameOf(id: Id): string {
    return this.names ? this.names.of(id) : `${id}`;
  }

  /** Throws an `OperandFault` for an instruction that does not fit the grammar. */
  print(instruction: Instruction): string {
    const { count, kinds, starts } = this.operands.read(instruction);
    const { opcode, type, result, operands } = instruction;
    let line = (result === 0 ? this.noResult : this.resultText(result)) + opcodeName(opcode);
    if (type !== 0) line += this.use(type);
    for (let i = 0; i < count; i++) {
      if (isId(kinds[i])) line += this.use(operands[starts[i]]);
      else line += ` ${this.operandText(instruction, kinds[i], starts[i])}${this.palette.reset}`;
    }
    return line;
  }

  private resultText(id: Id): string {
    const name = this.nameOf(id);
    return this.paddings[Math.min(name.length, this.paddings.length - 1)] + name + (this.palette.reset + EQUALS);
  }

  private use(id: Id): string {
    this.uses[id] ??= ` ${this.palette.id}%${this.nameOf(id)}${this.palette.reset}`;
    return this.uses[id];
  }

  private operandText(instruction: Instruction, kind: OperandKind, at: number): string {
    const { number, string, reset } = this.palette;
    const words = instruction.operands;
    const word = words[at];
    switch (kind) {
      case OperandKind.LiteralInteger:
        return `${number}${word}${reset}`;
      case OperandKind.LiteralFloat:
        return `${number}${formatFloat(F32, word)}${reset}`;
      case OperandKind.LiteralContextDependentNumber:
        return `${number}${formatLiteral(this.definitions.literalType(instruction) as Instruction, words, at)}${reset}`;
      case OperandKind.LiteralString: {
        const text = readString(words, at).replace(/["\\]/g, '\\$&');
        // A coloured listing is for a terminal.
        return `"${string}${this.palette === COLORS ? printableLines(text) : text}${reset}"`;
      }
      case OperandKind.LiteralExtInstInteger: {
        const set = this.definitions.importedSet(words[0]) as ExtendedSet;
        const [family, names] = [set.family, instructionNames(set)];
        return `${number}${family === UNNAMED_SET ? word : (names.get(word)?.[0] ?? word)}`;
      }
      case OperandKind.LiteralSpecConstantOpInteger:
        return `${number}${opcodeName(word).slice(2)}`;
      default:
        return isMask(kind) ? maskText(kind, word) : enumerantName(kind, word);
    }
  }
}
