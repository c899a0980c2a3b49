import { counted } from '../base/words.js';
import { type Definitions, literalWordCount } from './definitions.js';
import { Op, OperandKind } from './generated/enums.js';
import { KIND_NAMES } from './generated/tables.js';
import { enumerantEntry, instructionEntry, isEnum, isId, isMask, type OperandRule, Quantity } from './grammar.js';
import { opcodeNames } from './grammar-names.js';
import { stringEnd } from './literals.js';
import { Instruction } from './module.js';

/** Why an instruction's words do not fit the grammar. */
export class OperandFault {
  constructor(
    readonly instruction: Instruction,
    /** What is wrong, as it would follow the opcode's name. */
    readonly problem: string,
  ) {}
}

export function describeFault({ instruction: { opcode }, problem }: OperandFault): string {
  return `${opcodeNames.get(opcode)?.[0] ?? opcode} ${problem}`;
}

/** What to call an operand of some kind in a message. */
export function describeKind(kind: OperandKind): string {
  if (isId(kind) || kind === OperandKind.PairIdRefIdRef || kind === OperandKind.PairIdRefLiteralInteger) return 'an id';
  if (kind === OperandKind.LiteralString) return 'a string';
  return isEnum(kind) ? `a value of ${KIND_NAMES[kind]}` : 'a number';
}

/** The two halves of each kind that is a pair. A switch's literal is as wide as its selector. */
export const PAIRS: Readonly<Record<number, readonly [OperandKind, OperandKind]>> = {
  [OperandKind.PairIdRefIdRef]: [OperandKind.IdRef, OperandKind.IdRef],
  [OperandKind.PairIdRefLiteralInteger]: [OperandKind.IdRef, OperandKind.LiteralInteger],
  [OperandKind.PairLiteralIntegerIdRef]: [OperandKind.LiteralContextDependentNumber, OperandKind.IdRef],
};

/**
 * Cuts an instruction's words into operands, with the parameters of each enumerant after it. The answer stays in
 * this object until the next call, so that a walk over a module allocates nothing.
 */
export class Operands {
  count = 0;
  readonly kinds: OperandKind[] = [];
  /** Where each operand starts among the instruction's `operands`. */
  readonly starts: number[] = [];
  private instruction = new Instruction(Op.Nop, 0, 0, []);
  private at = 0;

  constructor(private readonly definitions: Definitions) {}

  /** Throws an `OperandFault` for words that do not fit. */
  read(instruction: Instruction): this {
    this.instruction = instruction;
    this.count = 0;
    this.at = 0;
    const entry = instructionEntry(instruction.opcode);
    if (!entry) throw new OperandFault(instruction, 'is not a known opcode');
    this.readAll(entry.operands);
    this.expectEnd();
    return this;
  }

  private fail(problem: string): never {
    throw new OperandFault(this.instruction, problem);
  }

  private expectEnd(): void {
    const extra = this.instruction.operands.length - this.at;
    if (extra > 0) this.fail(`has ${counted(extra, 'word')} too many`);
  }

  private readAll(rules: readonly OperandRule[]): void {
    const { length } = this.instruction.operands;
    for (let i = 0; i < rules.length; i++) {
      const { kind, quantity } = rules[i];
      if (quantity === Quantity.Any) while (this.at < length) this.readOne(kind);
      else if (quantity === Quantity.One || this.at < length) this.readOne(kind);
    }
  }

  private readOne(kind: OperandKind): void {
    const words = this.instruction.operands;
    if (this.at >= words.length) this.fail(`ends where it needs ${describeKind(kind)}`);
    if (kind >= OperandKind.PairLiteralIntegerIdRef && kind <= OperandKind.PairIdRefIdRef) {
      this.readOne(PAIRS[kind][0]);
      this.readOne(PAIRS[kind][1]);
      return;
    }
    this.kinds[this.count] = kind;
    this.starts[this.count++] = this.at;
    const word = words[this.at++];
    if (!isId(kind)) this.finish(kind, word);
    else if (word === 0) this.fail('has 0 for an operand that must be an id');
  }

  /** Reads whatever follows from the first word of an operand that is not an id. */
  private finish(kind: OperandKind, word: number): void {
    const words = this.instruction.operands;
    switch (kind) {
      case OperandKind.LiteralInteger:
      case OperandKind.LiteralFloat:
        return;
      case OperandKind.LiteralString:
        this.at = stringEnd(words, this.at - 1);
        if (this.at > words.length) this.fail('has a string with no end');
        return;
      case OperandKind.LiteralContextDependentNumber: {
        const type =
          this.definitions.literalType(this.instruction) ?? this.fail('has a number, but no scalar type for it');
        this.at += literalWordCount(type) - 1;
        if (this.at > words.length) this.fail(`ends inside a number of ${type.operands[0]} bits`);
        return;
      }
      case OperandKind.LiteralExtInstInteger:
        this.readExtended(word);
        return;
      case OperandKind.LiteralSpecConstantOpInteger:
        if (word === this.instruction.opcode) this.fail('names itself as its operation');
        this.readAll((instructionEntry(word) ?? this.fail(`names the unknown opcode ${word}`)).operands);
        return;
    }
    if (!isMask(kind)) this.readParameters(kind, word);
    else for (let rest = word; rest !== 0; rest &= rest - 1) this.readParameters(kind, (rest & -rest) >>> 0);
  }

  private readParameters(kind: OperandKind, value: number): void {
    const entry = enumerantEntry(kind, value) ?? this.fail(`has the unknown ${KIND_NAMES[kind]} ${value}`);
    this.readAll(entry.operands);
  }

  private readExtended(number: number): void {
    const id = this.instruction.operands[0];
    const set = this.definitions.importedSet(id) ?? this.fail(`uses %${id}, which is not a known instruction set`);
    const entry = set.instructions.get(number);
    if (entry) this.readAll(entry.operands);
    if (set.isNonSemantic) return;
    if (!entry) this.fail(`has the number ${number}, which is no instruction of ${set.family}`);
    this.expectEnd();
  }
}
