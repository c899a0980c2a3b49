// The first of the preprocessor's two passes over a file.
//
// Where a file's directives are, and which `#endif` closes which `#if`, does not depend on any macro. So that is worked
// out once, without scanning the text into tokens, and is shared by every compile that reads the same text. The second
// pass, in `preprocessor.ts`, evaluates the conditions, and leaves an inactive branch by one jump.

import { lastAtMost, type Span } from '../../../base/source.js';
import type { Lexicon } from './lexicon.js';
import type { Macro } from './macro.js';
import { scan } from './scanner.js';
import { Token } from './tokens.js';

export const enum Directive {
  /** Not a directive, but the text between two. */
  None,
  If,
  Ifdef,
  Ifndef,
  Elif,
  Else,
  Endif,
  Define,
  Undef,
  Include,
  Line,
  Error,
  Warning,
  Pragma,
  Extension,
  Version,
  Empty,
  Unknown,
}

/** In the order of `Directive`, from `If`. */
export const DIRECTIVE_NAMES = [
  'if',
  'ifdef',
  'ifndef',
  'elif',
  'else',
  'endif',
  'define',
  'undef',
  'include',
  'line',
  'error',
  'warning',
  'pragma',
  'extension',
  'version',
  '',
];

/** A fault in a file's text, at offsets within the file. */
export interface Problem extends Span {
  readonly message: string;
}

export class Segment {
  /** For a branch of a conditional, the index of the `#elif`, `#else` or `#endif` that ends it. */
  next = 0;
  /** For a directive, those after its name. */
  tokens: Token[] | null = null;
  macro: Macro | Problem | null = null;

  constructor(
    public directive: Directive,
    /** Where the `#` is. */
    readonly start: number,
    /** Where the tokens start. */
    readonly body: number,
    readonly end: number,
  ) {}
}

const COMMENT = String.raw`//[^\r\n]*|/\*[^]*?(?:\*/|$)`;
const QUOTED = String.raw`"(?:[^"\\\r\n]|\\.)*"?`;
const LANDMARK = new RegExp(`${COMMENT}|${QUOTED}|#`, 'g');
const NAME = /(?:[ \t\f\v]|\/\*.*?\*\/)*(\w*)/sy;
const LINE_LANDMARK = new RegExp(`${COMMENT}|${QUOTED}|[\\r\\n]|$`, 'g');

/**
 * A file cut into directives and the text between them, with each conditional's branches linked. A segment is
 * scanned when it is first read, so an inactive region costs nothing.
 */
export class Outline {
  readonly segments: Segment[] = [];
  readonly problems: Problem[] = [];
  /** Whether a comment or a conditional runs to the end, so that reading the file would only mislead. */
  isUnclosed = false;
  /** With continued lines joined. */
  readonly text: string;
  /** Where each join is in `text`, and how much has been cut out up to and with it. */
  private readonly joins: { at: number; removed: number }[] = [];

  constructor(
    source: string,
    private readonly lexicon: Lexicon,
  ) {
    let removed = 0;
    this.text = source.replace(/\\(?:\r\n?|\n)/g, (join, offset: number) => {
      this.joins.push({ at: offset - removed, removed: removed + join.length });
      removed += join.length;
      return '';
    });
    this.findDirectives();
    this.linkConditionals();
  }

  tokensOf(segment: Segment): Token[] {
    if (segment.tokens) return segment.tokens;
    const tokens = scan(this.text, segment.body, segment.end, this.lexicon);
    const restore = ({ kind, text, word, start, end, followsSpace }: Token): Token =>
      new Token(kind, text, word, this.original(start), this.original(end - 1) + 1, followsSpace);
    segment.tokens = this.joins.length > 0 && this.joins[0].at < segment.end ? tokens.map(restore) : tokens;
    return segment.tokens;
  }

  /** The offset in the file of an offset in `text`. */
  original(offset: number): number {
    const { joins } = this;
    const last = joins.length > 0 ? lastAtMost(joins.length, (i) => joins[i].at, offset) : -1;
    return last < 0 ? offset : offset + joins[last].removed;
  }

  /** The `#` and the name. */
  headOf(segment: Segment): Span {
    return { start: this.original(segment.start), end: this.original(segment.body - 1) + 1 };
  }

  private findDirectives(): void {
    const { text, segments } = this;
    let textStart = 0;
    // The end of the last comment that had only blanks before it on its line.
    let blankUntil = 0;
    LANDMARK.lastIndex = 0;
    for (let match = LANDMARK.exec(text); match; match = LANDMARK.exec(text)) {
      const { index } = match;
      if (text[index] !== '#') {
        if (!text.startsWith('/*', index)) continue;
        this.checkClosed(match);
        if (this.startsLine(index, blankUntil)) blankUntil = LANDMARK.lastIndex;
      } else if (this.startsLine(index, blankUntil)) {
        if (index > textStart + 1 || textStart === 0)
          segments.push(new Segment(Directive.None, textStart, textStart, index));
        textStart = this.addDirective(index);
        LANDMARK.lastIndex = textStart;
      }
    }
    segments.push(new Segment(Directive.None, textStart, textStart, text.length));
  }

  private startsLine(offset: number, blankUntil: number): boolean {
    let at = offset;
    while (at > blankUntil && ' \t\f\v'.includes(this.text[at - 1])) at--;
    return at === blankUntil || this.text[at - 1] === '\n' || this.text[at - 1] === '\r';
  }

  /** Returns where the directive ends. */
  private addDirective(start: number): number {
    const { text } = this;
    NAME.lastIndex = start + 1;
    const known = DIRECTIVE_NAMES.indexOf(NAME.exec(text)?.[1] ?? '');
    LINE_LANDMARK.lastIndex = NAME.lastIndex;
    let match = LINE_LANDMARK.exec(text);
    for (; match && (match[0][0] === '/' || match[0][0] === '"'); match = LINE_LANDMARK.exec(text))
      this.checkClosed(match);
    const end = match?.index ?? text.length;
    this.segments.push(new Segment(known < 0 ? Directive.Unknown : Directive.If + known, start, NAME.lastIndex, end));
    return end;
  }

  private checkClosed({ 0: comment, index }: RegExpExecArray): void {
    if (!comment.startsWith('/*') || (comment.length >= 4 && comment.endsWith('*/'))) return;
    const start = this.original(index);
    this.isUnclosed = true;
    this.problems.push({ start, end: start + 2, message: 'this comment is never closed' });
  }

  private linkConditionals(): void {
    const open: Segment[] = [];
    const report = (segment: Segment, message: string): void => {
      this.problems.push({ ...this.headOf(segment), message });
    };
    this.segments.forEach((segment, index) => {
      const { directive } = segment;
      if (directive < Directive.If || directive > Directive.Endif) return;
      if (directive >= Directive.Elif) {
        const name = DIRECTIVE_NAMES[directive - Directive.If];
        const previous = open.at(-1);
        if (!previous || (previous.directive === Directive.Else && directive !== Directive.Endif)) {
          report(segment, previous ? `#${name} comes after #else` : `#${name} has no #if before it`);
          // Reading goes on as if the line were blank.
          segment.directive = Directive.None;
          segment.tokens = [];
          return;
        }
        previous.next = index;
        open.pop();
      }
      if (directive !== Directive.Endif) open.push(segment);
    });
    for (const segment of open) report(segment, 'this conditional has no #endif');
    this.isUnclosed ||= open.length > 0;
  }
}
