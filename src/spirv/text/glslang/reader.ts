import type { Span } from '../../../base/source.js';
import { literalWordCount } from '../../definitions.js';
import type { ExtendedSet } from '../../extended.js';
import { Op, OperandKind } from '../../generated/enums.js';
import { KIND_NAMES } from '../../generated/tables.js';
import { opcodeName } from '../../grammar-names.js';
import { readString, stringEnd } from '../../literals.js';
import type { Id } from '../../module.js';
import { Reader } from '../reader.js';
import { matchesAt, plainNumber, Token } from '../scanner.js';
import { enumerantVocabulary, opcodeVocabulary } from '../vocabulary.js';
import { FALSE_RESULT, IMAGE_FLAGS, isSpelled, SAMPLING } from './spelling.js';

const DIGITS = /\d+/y;
/** A descriptor that no `Name` has announced. It may hold brackets, as the name of a function does. */
const DESCRIPTOR = /\([^\s:]*\)/y;
const DECORATION_WITH_SPACES = /FP\s+Rounding\s+Mode|FP\s+Fast\s+Math\s+Mode|Linkage\s+Attributes/y;
const CLOSING_QUOTE = /["\u201d](?=[\s|`]|$)/g;
const HEAD = /\d+(?:\([^\s:]*\))?:\s*(?:\d+\S*\s+)?(\w+)|([A-Z]\w+)(?=[\s|`]|$)/y;

const isOpcode = (word: string): boolean => opcodeVocabulary().exact(`Op${word}`) !== undefined;

/** Reads what `glslang -H` prints. */
export class GlslangReader extends Reader {
  private readonly names = new Map<Id, string>();
  /** What `scanNumber` last found: the token that it looked at, its number or -1, and where that ends. */
  private numberStart = -1;
  private number = -1;
  private numberEnd = 0;

  /** A number may have a descriptor in brackets, which the scanner would cut at its blanks and semicolons. */
  private scanNumber(): void {
    const { text, start, token } = this.scanner;
    if (this.numberStart === start) return;
    this.numberStart = start;
    this.number = -1;
    if (token !== Token.Word || !matchesAt(DIGITS, text, start)) return;
    let end = DIGITS.lastIndex;
    const number = plainNumber(text.slice(start, end));
    if (text[end] === '(') {
      const name = this.names.get(number);
      if (name !== undefined && text.startsWith(`${name})`, end + 1)) end += name.length + 2;
      else if (matchesAt(DESCRIPTOR, text, end)) end = DESCRIPTOR.lastIndex;
      else return;
    } else if (!/^$|[\s|`:,]/.test(text.charAt(end))) return;
    this.number = number;
    this.numberEnd = end;
  }

  private atResult(): boolean {
    this.scanNumber();
    return this.number >= 0 && this.scanner.text[this.numberEnd] === ':';
  }

  private atNumber(): boolean {
    return !this.atResult() && this.number >= 0;
  }

  protected atInstruction(): boolean {
    const { token, word } = this.scanner;
    if (token !== Token.Word) return token === Token.End;
    return this.atResult() || (this.number < 0 && isOpcode(word));
  }

  protected opcodeHint(): string {
    const { word } = this.scanner;
    if (word === 'd' || word === 'ERROR,')
      return '; glslang did not know the instruction here, so the listing has lost it';
    return opcodeVocabulary().hint(`Op${word}`, (name) => name.slice(2));
  }

  protected reportLoss(span: Span, message: string): void {
    this.reporter.error(span, message);
  }

  protected readInstruction(): void {
    const { scanner } = this;
    const start = this.span();
    const resultStart = scanner.start;
    const result = this.atResult() ? this.number : 0;
    const resultEnd = this.numberEnd;
    if (result !== 0) scanner.resume(resultEnd + 1);
    const type = result !== 0 && this.atNumber() ? this.readId() : 0;
    const entry = this.startInstruction(`Op${scanner.word}`);
    const { instruction } = this;
    if (result !== 0) this.noteId(result, instruction.opcode !== FALSE_RESULT, resultStart, resultEnd);
    if (instruction.opcode === FALSE_RESULT && type !== 0) {
      instruction.operands.push(type, result);
      scanner.next();
      return;
    }
    instruction.type = type;
    instruction.result = result;
    if (entry.hasResult !== (result !== 0))
      this.fail(`${opcodeName(entry.value)} ${result ? 'has no result' : 'has lost its result id'}`, start);
    if (entry.hasType !== (type !== 0))
      this.fail(`${opcodeName(entry.value)} ${type ? 'has no result type' : 'has lost its result type'}`, start);
    scanner.next();
    if (instruction.opcode === Op.TypeImage) this.readImage();
    else this.readOperands(entry.operands);
    if (instruction.opcode === Op.Name) this.names.set(instruction.operands[0], readString(instruction.operands, 1));
  }

  private readImage(): void {
    const { operands } = this.instruction;
    operands.push(
      this.readId(),
      this.readEnumerant(OperandKind.Dim),
      ...IMAGE_FLAGS.map((flag) => Number(this.accept(flag))),
    );
    const sampling = SAMPLING.findIndex((word) => this.accept(word));
    if (sampling < 0) this.expected(`one of ${SAMPLING.join(', ')}`);
    if (!this.scanner.word.startsWith('format:')) this.expected("'format:'");
    this.scanner.resume(this.scanner.start + 'format:'.length);
    operands.push(sampling, this.readEnumerant(OperandKind.ImageFormat));
    if (!this.atInstruction()) this.readOperand(OperandKind.AccessQualifier);
  }

  private accept(word: string): boolean {
    if (this.scanner.word !== word) return false;
    this.scanner.next();
    return true;
  }

  private readNumber(what = 'a number'): number {
    if (!this.atNumber()) this.expected(what);
    const { number, numberEnd } = this;
    this.scanner.resume(this.scanner.text[numberEnd] === ',' ? numberEnd + 1 : numberEnd);
    return number;
  }

  protected readId(): Id {
    if (!this.atNumber() || this.number === 0) this.expected('an id');
    this.noteId(this.number, false, this.scanner.start, this.numberEnd);
    return this.readNumber();
  }

  protected override readPair(kind: OperandKind): void {
    const { operands } = this.instruction;
    if (kind === OperandKind.PairLiteralIntegerIdRef) {
      if (!this.accept('case')) this.expected("'case'");
      const digits = /^(\d{1,20}):$/.exec(this.scanner.word)?.[1] ?? this.expected('the value of a case');
      const count = literalWordCount(this.literalType());
      if (count > 2 || BigInt(digits) >> BigInt(32 * count) !== 0n)
        this.fail('this value is too large for the selector');
      for (let i = 0; i < count; i++) operands.push(Number(BigInt.asUintN(32, BigInt(digits) >> BigInt(32 * i))));
      this.scanner.next();
      operands.push(this.readId());
    } else if (this.accept('Type')) {
      operands.push(this.readId(), this.accept('member') ? this.readNumber() : this.expected("'member'"));
    } else super.readPair(kind);
  }

  protected readLiteral(kind: OperandKind): void {
    const { operands } = this.instruction;
    if (kind === OperandKind.LiteralString) this.readString();
    else if (kind !== OperandKind.LiteralContextDependentNumber) operands.push(this.readNumber());
    else for (let count = literalWordCount(this.literalType()); count > 0; count--) operands.push(this.readNumber());
  }

  private readString(): void {
    const { token, text, start } = this.scanner;
    const { operands } = this.instruction;
    if (token === Token.Quote) {
      const close = this.closingQuote();
      this.addString(text.slice(start + 1, close), close);
      return;
    }
    // The string of a decoration is printed as its words.
    do operands.push(this.readNumber('a string'));
    while (stringEnd(operands, operands.length - 1) > operands.length);
  }

  /** glslang escapes nothing. So in free text, a quote closes the string only if the listing goes on after it. */
  private closingQuote(): number {
    const { text, start } = this.scanner;
    const { opcode } = this.instruction;
    const isFreeText = opcode !== Op.EntryPoint && opcode !== Op.DecorateString && opcode !== Op.MemberDecorateString;
    CLOSING_QUOTE.lastIndex = start + 1;
    for (let quote = CLOSING_QUOTE.exec(text); quote; quote = CLOSING_QUOTE.exec(text)) {
      if (!isFreeText || this.isHeadAt(quote.index + 1)) return quote.index;
    }
    // What follows the string may be at fault, and is then reported in its turn.
    const first = text.indexOf('"', start + 1);
    return first >= 0 ? first : this.reporter.fatal(this.span(), 'this string has no closing quote');
  }

  private isHeadAt(position: number): boolean {
    const { text } = this.scanner;
    const blanks = /(?:[\s|>]|`(?!``))*/y;
    matchesAt(blanks, text, position);
    if (blanks.lastIndex === text.length || this.scanner.isFence(blanks.lastIndex)) return true;
    HEAD.lastIndex = blanks.lastIndex;
    const head = HEAD.exec(text);
    return head !== null && isOpcode(head[1] ?? head[2]);
  }

  protected override readEnumerant(kind: OperandKind): number {
    const { scanner } = this;
    if (!isSpelled(kind) && this.atNumber()) return this.readNumber();
    if (scanner.word === 'Bad')
      this.fail(`the listing has lost this ${KIND_NAMES[kind]}: glslang prints 'Bad' for one that it has no name for`);
    if (kind !== OperandKind.Decoration || !matchesAt(DECORATION_WITH_SPACES, scanner.text, scanner.start))
      return super.readEnumerant(kind);
    const end = DECORATION_WITH_SPACES.lastIndex;
    const value = this.enumerantValue(kind, scanner.text.slice(scanner.start, end).replace(/\s+/g, ''));
    scanner.resume(end);
    return value;
  }

  protected readMask(kind: OperandKind): number {
    if (!isSpelled(kind) && this.atNumber()) return this.readNumber();
    if (this.atNumber() || this.atInstruction()) {
      const end = this.scanner.previousEnd;
      this.fail(
        `the listing has lost the ${KIND_NAMES[kind]} mask here: ` +
          'glslang prints nothing for a bit that it has no name for',
        this.span(end, end + 1),
      );
    }
    let mask = this.readEnumerant(kind);
    // 'None' stands alone, and a bit that is repeated belongs to the next mask.
    while (mask !== 0 && this.scanner.token === Token.Word && !this.atInstruction() && !this.atNumber()) {
      const bit = enumerantVocabulary(kind).find(this.scanner.word)?.value;
      if (!bit || bit >>> 0 <= mask >>> 0) break;
      mask |= this.readEnumerant(kind);
    }
    return mask;
  }

  protected readExtendedNumber({ family, instructions, isNonSemantic }: ExtendedSet): number {
    if (this.atNumber() && !isNonSemantic && !instructions.get(this.number))
      this.fail(`${family} has no instruction ${this.number}`);
    return this.readNumber();
  }

  protected readOperation(): Op {
    return this.readNumber();
  }
}
