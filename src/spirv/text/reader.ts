import type { Reporter } from '../../base/diagnostics.js';
import { Limit } from '../../base/limits.js';
import type { Span } from '../../base/source.js';
import { MAX_INSTRUCTION_WORDS } from '../binary.js';
import { Definitions } from '../definitions.js';
import type { ExtendedSet } from '../extended.js';
import { Op, OperandKind } from '../generated/enums.js';
import { KIND_NAMES } from '../generated/tables.js';
import {
  enumerantEntry,
  type GrammarEntry,
  instructionEntry,
  isId,
  isMask,
  type OperandRule,
  Quantity,
} from '../grammar.js';
import { instructionNames, opcodeName } from '../grammar-names.js';
import { pushString } from '../literals.js';
import { type Id, Instruction } from '../module.js';
import { describeKind, PAIRS } from '../operands.js';
import { matchesAt, Scanner, Token } from './scanner.js';
import { enumerantVocabulary, opcodeVocabulary } from './vocabulary.js';

/** A listing, and where its positions start in the compile's source map. */
export interface Listing {
  readonly text: string;
  readonly base: number;
  readonly start: number;
}

/** Unwinds to the next instruction, after an error has been reported. */
class Skip {}

const LINE_BREAK = /[\r\n]|$/g;
const LINE_END = /[^\r\n"]{0,200}\r/y;
const MORE_LISTING = /^[ \t|`>]*(%\w+ +=|Op[A-Z]\w+( +%|\s*$)|\d+(\(\S*\))?: |(Label|Return|FunctionEnd)\b)/m;

/** What the two dialects share: the grammar says which operands come, and a dialect says how each is written. */
export abstract class Reader {
  readonly instructions: Instruction[] = [];
  protected readonly scanner: Scanner;
  protected readonly definitions = new Definitions();
  /** The instruction that is being read. */
  protected instruction = new Instruction(Op.Nop, 0, 0, []);
  /** Each id that was used before any definition, and where. */
  private readonly forwardUses = new Map<Id, Span>();
  private readonly isOneLine: boolean;
  private openFunction: Span | null = null;
  private isAfterFunction = false;
  private largestId = 0;
  private restIsListing: boolean | undefined;

  constructor(
    protected readonly listing: Listing,
    protected readonly reporter: Reporter,
  ) {
    this.scanner = new Scanner(listing.text, (start) => this.commentEnd(start));
    this.isOneLine = !/[\r\n]/.test(listing.text.slice(Math.max(listing.start - 1, 0)).trimEnd());
  }

  /** Whether the current token starts an instruction, or the listing is over. */
  protected abstract atInstruction(): boolean;
  protected abstract readInstruction(): void;
  protected abstract readId(): Id;
  protected abstract readLiteral(kind: OperandKind): void;
  /** Reads the names of a mask's bits. */
  protected abstract readMask(kind: OperandKind): number;
  protected abstract readExtendedNumber(set: ExtendedSet): number;
  protected abstract readOperation(): Op;
  /** The end of a message that says that the current word is not an opcode. */
  protected abstract opcodeHint(): string;
  /** Reports a sign that part of the listing is missing. */
  protected abstract reportLoss(span: Span, message: string): void;

  get bound(): number {
    return this.largestId + 1;
  }

  readAll(): void {
    const { scanner } = this;
    scanner.resume(this.listing.start);
    while (scanner.token !== Token.End && !this.atProse()) {
      const { start } = scanner;
      try {
        this.readInstruction();
        this.finishInstruction(start);
      } catch (failure) {
        if (!(failure instanceof Skip)) throw failure;
        this.definitions.add(this.instruction);
        if (scanner.start === start) this.skipToken();
        while (!this.atInstruction()) this.skipToken();
      }
    }
    if (this.reporter.errorCount === 0) this.checkWhole();
  }

  protected skipToken(): void {
    this.scanner.next();
  }

  /** Whether the module is over, and what follows is no listing. */
  private atProse(): boolean {
    return this.isAfterFunction && !this.atInstruction() && !this.hasMoreListing();
  }

  private hasMoreListing(): boolean {
    // One answer serves: after a yes there are errors anyway, and searching again for each would take quadratic time.
    this.restIsListing ??= this.isOneLine ? /FunctionEnd/.test(this.rest()) : MORE_LISTING.test(this.rest());
    return this.restIsListing;
  }

  private rest(): string {
    return this.listing.text.slice(this.scanner.start);
  }

  private finishInstruction(start: number): void {
    const { instruction } = this;
    const { opcode, wordCount } = instruction;
    if (opcode === Op.Function) this.openFunction = this.span(start, this.scanner.previousEnd);
    this.isAfterFunction = opcode === Op.FunctionEnd;
    if (this.isAfterFunction) this.openFunction = null;
    this.definitions.add(instruction);
    this.instructions.push(instruction);
    if (wordCount > MAX_INSTRUCTION_WORDS)
      this.reporter.error(
        this.span(start, start + 1),
        `this instruction needs ${wordCount} words, but SPIR-V allows ${MAX_INSTRUCTION_WORDS}`,
      );
    if (!this.atInstruction() && !this.atProse())
      this.fail(
        `${opcodeName(opcode)} takes no more operands, and ${this.found()} is not an instruction${this.opcodeHint()}`,
      );
  }

  private checkWhole(): void {
    const { scanner } = this;
    if (scanner.token !== Token.End)
      this.reporter.warning(this.span(), 'the text from here on is no listing, and is left out');
    else if (this.hasMoreListing())
      this.reporter.warning(this.span(), 'the listing ends at this fence; the instructions after it are left out');
    if (this.openFunction) {
      this.reportLoss(this.openFunction, 'the listing ends inside this function');
      return;
    }
    for (const [id, span] of this.forwardUses)
      if (!this.definitions.get(id)) this.reportLoss(span, 'nothing defines this id');
  }

  protected span(start: number = this.scanner.start, end: number = this.scanner.end): Span {
    return { start: this.listing.base + start, end: this.listing.base + end };
  }

  protected fail(message: string, span: Span = this.span()): never {
    this.reporter.error(span, message);
    throw new Skip();
  }

  protected found(): string {
    const { token, word } = this.scanner;
    if (token !== Token.Word) return token === Token.End ? 'the end of the listing' : 'a string';
    return `'${word.length > 60 ? `${word.slice(0, 60)}...` : word}'`;
  }

  protected expected(what: string): never {
    const name = opcodeName(this.instruction.opcode);
    if (!this.atInstruction()) this.fail(`${name} needs ${what} here, not ${this.found()}`);
    const end = this.scanner.previousEnd;
    return this.fail(`${name} ends where it needs ${what}`, this.span(end - 1, end));
  }

  /** Notes an id that is written from `start` to `end`. */
  protected noteId(id: Id, isResult: boolean, start: number, end: number): Id {
    if (id >= Limit.IdBound) this.fail(`ids must be below ${Limit.IdBound}`, this.span(start, end));
    if (id > this.largestId) this.largestId = id;
    const isDefined = this.definitions.get(id) !== undefined;
    if (isResult && isDefined) this.reportLoss(this.span(start, end), 'this id is already defined');
    if (!isResult && !isDefined && !this.forwardUses.has(id)) this.forwardUses.set(id, this.span(start, end));
    return id;
  }

  /** `name` starts with 'Op'. */
  protected startInstruction(name: string): GrammarEntry {
    const { record } = this.scanner;
    const entry = record.entry ?? this.findInstruction(name);
    this.instruction = new Instruction(entry.value, 0, 0, []);
    return entry;
  }

  private findInstruction(name: string): GrammarEntry {
    const vocabulary = opcodeVocabulary();
    let opcode = vocabulary.exact(name);
    if (opcode === undefined) {
      const meaning = vocabulary.find(name) ?? this.fail(`${this.found()} is not an instruction${this.opcodeHint()}`);
      this.noteGuess(meaning.guess);
      opcode = meaning.value;
    } else this.scanner.record.entry = instructionEntry(opcode);
    return instructionEntry(opcode) as GrammarEntry;
  }

  protected enumerantValue(kind: OperandKind, name: string): number {
    const vocabulary = enumerantVocabulary(kind);
    const value = vocabulary.exact(name);
    if (value !== undefined) return value;
    const meaning = vocabulary.find(name);
    if (!meaning && (this.scanner.token !== Token.Word || this.atInstruction())) this.expected(describeKind(kind));
    if (!meaning) this.fail(`'${name.slice(0, 100)}' is not a value of ${KIND_NAMES[kind]}${vocabulary.hint(name)}`);
    this.noteGuess(meaning.guess);
    return meaning.value;
  }

  private noteGuess(name: string | undefined): void {
    if (name)
      this.reporter.warning(
        this.span(),
        `${this.found()} is not in the grammar, and is taken for an older name of '${name}'`,
      );
  }

  protected readEnumerant(kind: OperandKind): number {
    const value = this.enumerantValue(kind, this.scanner.word);
    this.scanner.next();
    return value;
  }

  protected readOperands(rules: readonly OperandRule[]): void {
    for (let i = 0; i < rules.length; i++) {
      const { kind, quantity } = rules[i];
      if (quantity === Quantity.Any) while (!this.atInstruction()) this.readOperand(kind);
      else if (quantity === Quantity.One || !this.atInstruction()) this.readOperand(kind);
    }
  }

  protected readOperand(kind: OperandKind): void {
    const { operands } = this.instruction;
    if (isId(kind)) operands.push(this.readId());
    else if (kind === OperandKind.LiteralExtInstInteger) this.readExtended();
    else if (kind === OperandKind.LiteralSpecConstantOpInteger) this.readSpecOperation();
    else if (kind >= OperandKind.LiteralInteger && kind <= OperandKind.LiteralContextDependentNumber)
      this.readLiteral(kind);
    else if (kind in PAIRS) this.readPair(kind);
    else if (isMask(kind)) this.addMask(kind, this.readMask(kind));
    else this.addEnumerant(kind, this.readEnumerant(kind));
  }

  protected readPair(kind: OperandKind): void {
    this.readOperand(PAIRS[kind][0]);
    this.readOperand(PAIRS[kind][1]);
  }

  private addEnumerant(kind: OperandKind, value: number): void {
    this.instruction.operands.push(value);
    this.readOperands(enumerantEntry(kind, value)?.operands ?? []);
  }

  private addMask(kind: OperandKind, mask: number): void {
    this.instruction.operands.push(mask >>> 0);
    for (let rest = mask; rest !== 0; rest &= rest - 1)
      this.readOperands(enumerantEntry(kind, (rest & -rest) >>> 0)?.operands ?? []);
  }

  private readExtended(): void {
    const { operands } = this.instruction;
    const set =
      this.definitions.importedSet(operands[0]) ??
      this.fail('the id before this is not the import of a known instruction set');
    const number = this.readExtendedNumber(set);
    operands.push(number);
    this.readOperands(set.instructions.get(number)?.operands ?? []);
    if (!set.isNonSemantic && !this.atInstruction())
      this.fail(
        `${instructionNames(set).get(number)?.[0]} takes no more operands, and ${this.found()} is not an instruction`,
      );
  }

  private readSpecOperation(): void {
    const span = this.span();
    const opcode = this.readOperation();
    const entry = instructionEntry(opcode);
    if (!entry || opcode === Op.SpecConstantOp) this.fail('this is not an operation that a constant can have', span);
    this.instruction.operands.push(opcode);
    this.readOperands(entry.operands);
  }

  protected literalType(): Instruction {
    const { instruction } = this;
    const what = instruction.opcode === Op.Switch ? 'an integer selector' : 'an integer or float type';
    return (
      this.definitions.literalType(instruction) ??
      this.fail(`${opcodeName(instruction.opcode)} needs ${what} that is defined above it`)
    );
  }

  /** Adds the string whose opening quote is the current token and whose closing quote is at `close`. */
  protected addString(content: string, close: number): void {
    if (content.includes('\0')) this.fail('a string cannot hold a zero character');
    pushString(this.instruction.operands, /[\r\n]/.test(content) ? this.withoutLineDamage(content, close) : content);
    this.scanner.resume(close + 1);
  }

  /** What has been done to every line of the listing is undone in the lines of a string. */
  private withoutLineDamage(content: string, close: number): string {
    const { text } = this.listing;
    const lines = matchesAt(LINE_END, text, close + 1) ? content.replaceAll('\r\n', '\n') : content;
    return matchesAt(/[ \t]*\|/y, text, close + 1) ? lines.replace(/ ?\|\n\| ?/g, '\n') : lines;
  }

  private commentEnd(start: number): number {
    const { text } = this.listing;
    // With its line breaks lost, a listing can only go on at the next thing that looks like an instruction.
    const pattern = this.isOneLine ? /\s(?=%\w+\s+=\s+Op[A-Z]|Op[A-Z])|$/g : LINE_BREAK;
    pattern.lastIndex = start;
    const end = pattern.exec(text)?.index ?? text.length;
    if (this.isOneLine && matchesAt(/\s[%O]/y, text, end))
      this.reporter.warning(
        this.span(start, end),
        'the listing is on one line, so this comment is taken to end at the next instruction',
      );
    return end;
  }
}
