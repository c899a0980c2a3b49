import type { Reporter } from '../../../base/diagnostics.js';
import { F32 } from '../../../base/numeric/formats.js';
import type { Span } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import type { ExtendedSet } from '../../extended.js';
import { type Op, OperandKind } from '../../generated/enums.js';
import { instructionEntry } from '../../grammar.js';
import { instructionNames, opcodeName } from '../../grammar-names.js';
import { type Id, Instruction } from '../../module.js';
import { describeNumberType, parseFloatBits, parseInteger, parseLiteral } from '../numbers.js';
import { type Listing, Reader } from '../reader.js';
import { plainNumber, Token, type Word } from '../scanner.js';
import { opcodeVocabulary } from '../vocabulary.js';

const PERCENT = 0x25;
const BANG = 0x21;
const EQUALS = 0x3d;
const ID = /^%\w+$/;
const STRING_STOP = /["\\]/g;
const CURLY_STRING_STOP = /["\u201d\\]/g;

/** Reads what spirv-as reads, and numbers ids as it does. */
export class ToolsReader extends Reader {
  /** The id of each name that is a number, and of each other name. */
  private readonly byNumber: (Id | undefined)[] = [];
  private readonly ids = new Map<string, Id>();
  private lastId = 0;
  /** After a raw word such as `!17`, the rest of an instruction is read without the grammar. */
  private isRaw = false;
  /** Where the last raw instruction ended. Nothing else marks the start of another. */
  private rawEnd = -1;

  constructor(
    listing: Listing,
    reporter: Reporter,
    /** If numeric ids keep their values: all of those, which a first reading has found. */
    private readonly preserved: ReadonlySet<Id> | null,
  ) {
    super(listing, reporter);
  }

  numericIds(): Set<number> {
    return new Set(Object.keys(this.byNumber).map(Number));
  }

  protected atInstruction(): boolean {
    const { token, word, first, record } = this.scanner;
    if (record.entry) return true;
    if (token !== Token.Word) return token === Token.End;
    if (first === PERCENT) return this.atResult();
    if (first === BANG) return this.scanner.start === this.rawEnd;
    // Matches `/^Op[A-Z]/`.
    return first === 0x4f && word.charCodeAt(1) === 0x70 && word.charCodeAt(2) >= 0x41 && word.charCodeAt(2) <= 0x5a;
  }

  private atResult(): boolean {
    return this.scanner.peek() === EQUALS;
  }

  protected opcodeHint(): string {
    return opcodeVocabulary().hint(this.scanner.word);
  }

  protected reportLoss(span: Span, message: string): void {
    // People write pieces of modules, and faulty ones, in this dialect on purpose.
    this.reporter.warning(span, message);
  }

  protected override skipToken(): void {
    const { scanner } = this;
    if (scanner.token === Token.Quote) scanner.resume(Math.min(this.scanString().close + 1, scanner.text.length));
    else scanner.next();
  }

  protected readInstruction(): void {
    const { scanner } = this;
    this.isRaw = false;
    const { word: result, record, start } = scanner;
    const hasResult = scanner.first === PERCENT;
    if (hasResult) {
      scanner.next();
      if (scanner.word !== '=') this.fail(`expected '=' after the result '${result}', not ${this.found()}`);
      scanner.next();
    } else if (scanner.first === BANG) {
      this.readRawInstruction();
      return;
    }
    const entry = this.startInstruction(scanner.word);
    if (entry.hasResult !== hasResult)
      this.fail(
        hasResult
          ? `${opcodeName(entry.value)} has no result`
          : `${opcodeName(entry.value)} needs a result, as in '%name = ${opcodeName(entry.value)}'`,
      );
    scanner.next();
    if (entry.hasType) this.instruction.type = scanner.first === BANG ? this.readRawWord() : this.readId();
    if (hasResult) this.instruction.result = this.idOf(record, start, true);
    this.readOperands(entry.operands);
    if (this.isRaw || scanner.first === BANG) this.readRawOperands();
  }

  protected override readOperand(kind: OperandKind): void {
    if (this.scanner.first === BANG) this.readRawOperands();
    else if (kind === OperandKind.IdRef && !this.isRaw) this.instruction.operands.push(this.readId());
    else if (!this.isRaw) super.readOperand(kind);
  }

  private readRawInstruction(): void {
    const span = this.span();
    const first = this.readRawWord();
    this.instruction = new Instruction(first & 0xffff, 0, 0, []);
    this.readRawOperands((first >>> 16) - 1);
    const { instruction } = this;
    if (instruction.wordCount !== first >>> 16)
      this.fail(`this word starts an instruction of ${first >>> 16} words, but it has ${instruction.wordCount}`, span);
    const entry = instructionEntry(instruction.opcode);
    if (entry?.hasType && instruction.operands[0]) instruction.type = instruction.operands.shift() as Id;
    if (entry?.hasResult && instruction.operands[0]) instruction.result = instruction.operands.shift() as Id;
    this.rawEnd = this.scanner.start;
  }

  private readRawOperands(most: number = Number.POSITIVE_INFINITY): void {
    this.isRaw = true;
    const { operands } = this.instruction;
    while (operands.length < most && !this.atInstruction()) {
      const { token, word } = this.scanner;
      if (token === Token.Quote) this.readString();
      else operands.push(word.charCodeAt(0) === PERCENT ? this.readId() : this.readRawWord());
    }
  }

  private readRawWord(): number {
    const text = this.scanner.word.replace(/^!/, '');
    const value = parseInteger(text, 32, text.startsWith('-')) ?? parseFloatBits(F32, text) ?? this.expected('a word');
    this.scanner.next();
    return Number(value) >>> 0;
  }

  protected readId(): Id {
    const { scanner } = this;
    if (scanner.first !== PERCENT || this.atResult()) this.expected('an id');
    const id = this.idOf(scanner.record, scanner.start, false);
    scanner.next();
    return id;
  }

  private idOf(word: Word, start: number, isResult: boolean): Id {
    const name = word.text;
    if (word.isDefined && !isResult) return word.id;
    if (word.id === 0) {
      const number = plainNumber(name, 1);
      word.id = (number >= 0 ? this.byNumber[number] : this.ids.get(name)) ?? this.newId(name, number, start);
    }
    word.isDefined = this.definitions.get(word.id) !== undefined;
    return this.noteId(word.id, isResult, start, start + name.length);
  }

  private newId(name: string, number: number, start: number): Id {
    if (number < 0 && !ID.test(name))
      this.fail("an id is '%' and then letters, digits and '_'", this.span(start, start + name.length));
    let id = number;
    if (number <= 0 || !this.preserved) {
      do id = ++this.lastId;
      while (this.preserved?.has(id));
    }
    if (number >= 0) this.byNumber[number] = id;
    else this.ids.set(name, id);
    return id;
  }

  protected readLiteral(kind: OperandKind): void {
    if (kind === OperandKind.LiteralString) {
      this.readString();
      return;
    }
    const { word } = this.scanner;
    const { operands } = this.instruction;
    if (kind === OperandKind.LiteralContextDependentNumber) {
      const type = this.literalType();
      operands.push(
        ...(parseLiteral(type, word) ?? this.expected(`a number that ${describeNumberType(type)} can hold`)),
      );
    } else if (kind === OperandKind.LiteralFloat) {
      operands.push(Number(parseFloatBits(F32, word) ?? this.expected('a number that f32 can hold')));
    } else {
      operands.push(this.unsignedValue());
    }
    this.scanner.next();
  }

  private unsignedValue(): number {
    const { word } = this.scanner;
    const value = plainNumber(word);
    return value >= 0 ? value : Number(parseInteger(word, 32, false) ?? this.expected('a number that u32 can hold'));
  }

  private scanString(): { content: string; close: number } {
    const { text, start } = this.scanner;
    const stop = text[start] === '"' ? STRING_STOP : CURLY_STRING_STOP;
    let content = '';
    for (let at = start + 1; ; ) {
      stop.lastIndex = at;
      const close = stop.exec(text)?.index ?? text.length;
      content += text.slice(at, close);
      if (text[close] !== '\\') return { content, close };
      content += text[close + 1] ?? '';
      at = close + 2;
    }
  }

  private readString(): void {
    if (this.scanner.token !== Token.Quote) this.expected('a string');
    const { content, close } = this.scanString();
    if (close === this.scanner.text.length) this.fail('this string has no closing quote');
    this.addString(content, close);
  }

  protected readMask(kind: OperandKind): number {
    const { scanner } = this;
    let mask = 0;
    // In a Markdown table, the bar is escaped.
    for (const name of scanner.word.split(/\\?\|/)) mask |= this.enumerantValue(kind, name);
    scanner.next();
    return mask;
  }

  protected readExtendedNumber(set: ExtendedSet): number {
    const { family, isNonSemantic } = set;
    const names = instructionNames(set);
    const { word } = this.scanner;
    let number = names.values.get(word);
    if (number === undefined && isNonSemantic && /^\d/.test(word)) number = this.unsignedValue();
    if (number === undefined && this.atInstruction()) this.expected(`an instruction of ${family}`);
    if (number === undefined)
      this.fail(`${this.found()} is not an instruction of ${family}${didYouMean(word, names.values.keys())}`);
    this.scanner.next();
    return number;
  }

  protected readOperation(): Op {
    const opcode = opcodeVocabulary().exact(`Op${this.scanner.word}`) ?? this.expected('an operation');
    this.scanner.next();
    return opcode;
  }
}
