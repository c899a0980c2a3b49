import type { SourceFile } from '../../../base/source.js';
import { Directive, type Segment } from './outline.js';
import { Preprocessor, type Reading } from './preprocessor.js';
import { END, type Token, TokenKind, textOf } from './tokens.js';

/** Past this, a `#line` is shorter than the line breaks. */
const MOST_BLANK_LINES = 10_000;
const NAMES_FILES = /^#extension GL_GOOGLE_(include|cpp_style_line)_directive/;

/** Tokens are set apart, as glslang does, except where nothing could make them run together. */
function needsSpace(left: Token, right: Token): boolean {
  if (left.kind === TokenKind.Dot || right.kind === TokenKind.Dot)
    return left.kind === TokenKind.Number || right.kind === TokenKind.Number;
  if (/^[([]$/.test(left.text) || /^[)[\];,]$/.test(right.text)) return false;
  return right.kind !== TokenKind.LeftParen || left.word < 0 || /^(if|for|while|switch)$/.test(left.text);
}

/** Gives the preprocessed text, with each token on the line that it came from. */
export class Printer extends Preprocessor {
  private readonly lines = [''];
  /** Where the last of `lines` is from. The file is null after a `#line`. */
  private file: SourceFile | null = null;
  private fileName = '';
  private line = 1;
  private previous: Token | null = null;
  private afterVersion = 0;
  private namesFiles = false;

  /** `main` is what `start` has returned. */
  print(main: SourceFile): string {
    this.file = main;
    this.fileName = main.name;
    for (let token = this.next(); token !== END; token = this.next()) {
      const column = this.moveTo(token.start + this.shift);
      const gap = this.previous ? (needsSpace(this.previous, token) ? ' ' : '') : ' '.repeat(column - 1);
      this.lines[this.lines.length - 1] += gap + token.text;
      this.previous = token;
    }
    const { lines, afterVersion } = this;
    // Other compilers take a file's name in `#line` only with this extension.
    if (this.namesFiles && !lines.some((line) => NAMES_FILES.test(line))) {
      const extension = '#extension GL_GOOGLE_include_directive : enable';
      lines.splice(afterVersion, 0, extension, this.lineDirective(afterVersion + 1, main.name));
    }
    return `${lines.join('\n')}\n`;
  }

  protected override obey(segment: Segment, reading: Reading): void {
    super.obey(segment, reading);
    const { directive } = segment;
    if (directive === Directive.Line) this.file = null;
    if (directive !== Directive.Version && directive !== Directive.Extension && directive !== Directive.Pragma) return;
    const tokens = reading.outline.tokensOf(segment);
    if (tokens[0]?.text === 'once') return;
    this.moveTo(reading.file.base + reading.outline.headOf(segment).start);
    const words = tokens.map(({ text }) => text).join(' ');
    const name = directive === Directive.Version ? 'version' : 'extension';
    this.lines[this.lines.length - 1] =
      directive === Directive.Pragma ? `#pragma ${textOf(tokens)}` : `#${name} ${words}`;
    if (directive === Directive.Version) this.afterVersion = this.lines.length;
  }

  private lineDirective(line: number, fileName: string | null): string {
    return `#line ${line - this.lineDirectiveLag}${fileName === null ? '' : ` "${fileName.replaceAll('"', "'")}"`}`;
  }

  /** Starts new lines until the last is that of `position`, and returns its column. */
  private moveTo(position: number): number {
    const { lines } = this;
    const { file, start } = this.sources.resolve({ start: position, end: position + 1 });
    const { fileName, line, column } = file.locate(start);
    if (file !== this.file || line - this.line > MOST_BLANK_LINES) {
      this.namesFiles ||= fileName !== this.fileName;
      lines.push(this.lineDirective(line, fileName === this.fileName ? null : fileName), '');
      this.file = file;
      this.fileName = fileName;
      this.line = line;
    }
    // A macro's body stays behind its arguments, even if they are on later lines.
    for (; this.line < line; this.line++) lines.push('');
    if (lines[lines.length - 1] === '') this.previous = null;
    return column;
  }
}
