// Macro expansion, as in C, but lazily: the parser pulls one token at a time.
//
// A macro's replacement is not spliced into the text. Reading is interrupted, the replacement is read and rescanned for
// more macros, and then reading resumes, so the expansions in progress form a stack. A macro does not expand within its
// own expansion. Its name there is painted, as C compilers say, and stays a plain identifier wherever it goes later.
//
// Tokens are shared between expansions and between compiles, so they hold only offsets. Each expansion has its own
// range of positions, and `shift` leads from the one to the other.

import type { Reporter } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import type { SourceMap, Span } from '../../../base/source.js';
import { counted } from '../../../base/words.js';
import type { Lexicon } from './lexicon.js';
import type { Macro } from './macro.js';
import type { Definition, MacroTable } from './predefined.js';
import { scan } from './scanner.js';
import { END, Token, TokenKind, textOf } from './tokens.js';

/** A list of tokens whose reading is interrupted. */
interface Frame {
  readonly tokens: readonly Token[];
  readonly index: number;
  readonly shift: number;
  /** The macro whose expansion interrupts it. With none, reading stops where the interruption ends. */
  readonly by: Definition | null;
}

/** Hands out tokens with their macros expanded. A subclass supplies the text. */
export abstract class Expander {
  /** What to add to the offsets of the last token to get its positions. */
  shift = 0;
  private tokens: readonly Token[] = [];
  private index = 0;
  private readonly frames: Frame[] = [];
  private expandedTokens = 0;

  constructor(
    readonly lexicon: Lexicon,
    readonly sources: SourceMap,
    readonly reporter: Reporter,
    readonly macros: MacroTable,
  ) {}

  /** Calls `read` with more text, or returns false at the end. */
  protected abstract refill(): boolean;

  protected read(tokens: readonly Token[], shift: number): void {
    this.tokens = tokens;
    this.index = 0;
    this.shift = shift;
  }

  next(): Token {
    for (;;) {
      const token = this.index < this.tokens.length ? this.tokens[this.index++] : this.nextUnexpanded();
      if (token.word < 0) return token;
      const definition = this.macros.get(token.word);
      if (definition === null || token.isPainted) return token;
      const unexpanded = this.expand(token, definition);
      if (unexpanded) return unexpanded;
    }
  }

  nextUnexpanded(): Token {
    while (this.index === this.tokens.length) {
      const { frames } = this;
      if (frames.length === 0 ? !this.refill() : frames[frames.length - 1].by === null) return END;
      if (frames.length > 0) this.resume();
    }
    return this.tokens[this.index++];
  }

  /** The span of the token that was read last. */
  spanOf(token: Token): Span {
    return { start: token.start + this.shift, end: token.end + this.shift };
  }

  /** Runs `use` with only these tokens to read. */
  within<Result>(tokens: readonly Token[], shift: number, span: Span, use: () => Result): Result {
    const depth = this.frames.length;
    this.interrupt(tokens, shift, null, span);
    const result = use();
    while (this.frames.length > depth) this.resume();
    return result;
  }

  /** The rest of the tokens, expanded and at their positions. */
  rest(): Token[] {
    const tokens: Token[] = [];
    for (let token = this.next(); token !== END; token = this.next())
      tokens.push(this.shift === 0 ? token : token.moved(this.shift));
    return tokens;
  }

  private interrupt(tokens: readonly Token[], shift: number, by: Definition | null, span: Span): void {
    this.count(tokens.length, span);
    if (this.frames.length === Limit.MacroNesting)
      this.reporter.fatal(span, `macros are nested more than ${Limit.MacroNesting} deep`);
    this.frames.push({ tokens: this.tokens, index: this.index, shift: this.shift, by });
    if (by) by.isExpanding = true;
    this.read(tokens, shift);
  }

  private resume(): void {
    const frame = this.frames.pop() as Frame;
    if (frame.by) frame.by.isExpanding = false;
    this.tokens = frame.tokens;
    this.index = frame.index;
    this.shift = frame.shift;
  }

  private count(tokens: number, span: Span): void {
    this.expandedTokens += tokens + 1;
    if (this.expandedTokens > Limit.ExpandedTokens)
      this.reporter.fatal(span, `macros expand to more than ${Limit.ExpandedTokens} tokens`);
  }

  /** Starts reading the macro's expansion, or returns the token that stands in its place. */
  private expand(name: Token, definition: Definition): Token | null {
    if (definition.isExpanding) return painted(name.moved(0));
    const { macro, base } = definition;
    let call = this.spanOf(name);
    if (typeof macro === 'function')
      return new Token(TokenKind.Number, `${macro(call.start)}`, -1, name.start, name.end, name.followsSpace);
    let args: Token[][] = [];
    if (macro.parameters) {
      const opening = this.nextUnexpanded();
      if (opening.kind !== TokenKind.LeftParen) {
        if (opening !== END) this.index--;
        return name.moved(call.start - name.start - this.shift);
      }
      args = [[]];
      call = { start: call.start, end: this.readArguments(args, name, call) };
      this.fitArguments(args, macro.parameters.size, name, call);
    }
    const shift =
      base + this.sources.addExpansion(name.text, { start: macro.span.start + base, end: macro.span.end + base }, call);
    if (macro.isPlain) this.interrupt(macro.body, shift, definition, call);
    else this.interrupt(this.substitute(macro, args, shift, call), 0, definition, call);
    return null;
  }

  /** Returns the position after the closing parenthesis. */
  private readArguments(args: Token[][], name: Token, call: Span): number {
    for (let depth = 0; ; ) {
      const token = this.nextUnexpanded();
      if (token === END) this.reporter.fatal(call, `the arguments of the macro '${name.text}' have no closing ')'`);
      if (token.kind === TokenKind.LeftParen) depth++;
      if (token.kind === TokenKind.RightParen && depth-- === 0) return token.end + this.shift;
      if (token.kind === TokenKind.Comma && depth === 0) {
        args.push([]);
      } else {
        const moved = token.moved(this.shift);
        args[args.length - 1].push(
          token.word >= 0 && this.macros.get(token.word)?.isExpanding ? painted(moved) : moved,
        );
      }
    }
  }

  private fitArguments(args: Token[][], expected: number, name: Token, call: Span): void {
    const given = args.length === 1 && args[0].length === 0 && expected !== 1 ? 0 : args.length;
    if (given === expected) return;
    this.reporter.error(call, `the macro '${name.text}' takes ${counted(expected, 'argument')}, not ${given}`);
    // The last stands in for those that are missing, which is less likely than a gap to cause more errors.
    while (args.length < expected) args.push(args[args.length - 1]);
  }

  private substitute({ body, slots, parameters }: Macro, args: readonly Token[][], shift: number, call: Span): Token[] {
    const result: Token[] = [];
    const expanded: (Token[] | undefined)[] = [];
    // Where the left operand of a `##` would start. It is empty if nothing has been added since.
    let operandStart = 0;
    for (let i = 0; i < body.length; i++) {
      const pastes = body[i].kind === TokenKind.Paste;
      if (pastes) i++;
      else operandStart = result.length;
      const slot = slots[i];
      let tokens: readonly Token[];
      if (parameters && body[i].kind === TokenKind.Hash && slots[i + 1] >= 0) {
        tokens = [
          new Token(TokenKind.String, JSON.stringify(textOf(args[slots[++i]])), -1, call.start, call.end, true),
        ];
      } else if (slot < 0) {
        tokens = [body[i].moved(shift)];
      } else if (pastes || (i + 1 < body.length && body[i + 1].kind === TokenKind.Paste)) {
        tokens = args[slot];
      } else {
        tokens = expanded[slot] ??= this.expandArgument(args[slot], call);
      }
      const joins = pastes && tokens.length > 0 && result.length > operandStart;
      if (joins) result.push(...this.paste(result.pop() as Token, tokens[0]));
      for (let j = joins ? 1 : 0; j < tokens.length; j++) result.push(tokens[j]);
      if (result.length > Limit.ExpandedTokens) this.count(result.length, call);
    }
    return result;
  }

  private expandArgument(tokens: Token[], call: Span): Token[] {
    if (!tokens.some(({ word }) => word >= 0 && this.macros.get(word) !== null)) return tokens;
    return this.within(tokens, 0, call, () => this.rest());
  }

  private paste(left: Token, right: Token): Token[] {
    const text = left.text + right.text;
    if (text.length > Limit.TokenLength)
      this.reporter.fatal(left, `pasting makes a token of more than ${Limit.TokenLength} characters`);
    const tokens = scan(text, 0, text.length, this.lexicon);
    if (tokens.length === 1 && tokens[0].text === text)
      return [new Token(tokens[0].kind, text, tokens[0].word, left.start, left.end, left.followsSpace)];
    this.reporter.error(left, `pasting '${left.text}' and '${right.text}' does not give one token`);
    return [left, right];
  }
}

function painted(token: Token): Token {
  token.isPainted = true;
  return token;
}
