/** A range of positions in a compile's `SourceMap`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Lines and columns count from 1. */
export interface SourceLocation {
  readonly fileName: string;
  readonly line: number;
  readonly column: number;
}

export const NOWHERE: Span = { start: 0, end: 0 };

export const COMMAND_LINE = '<command line>';

/** From physical line `from` on, lines are numbered from `line` and belong to `fileName`. */
interface Renumbering {
  readonly from: number;
  readonly line: number;
  readonly fileName: string;
}

/** The index of the last of `count` ascending keys that is at most `target`, or -1. */
export function lastAtMost(count: number, keyAt: (index: number) => number, target: number): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= target) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** One reading of a file. A file that is included twice has two. */
export class SourceFile {
  private lineStarts: number[] | null = null;
  private readonly renumberings: Renumbering[] = [];

  constructor(
    readonly name: string,
    readonly text: string,
    readonly base: number,
    readonly includedAt: Span | null,
  ) {}

  /** Whether the compiler made it up, as it does for the macros that a caller defines. */
  get isSynthetic(): boolean {
    return this.name === COMMAND_LINE;
  }

  /** Applies `#line` to the lines after the one that holds `position`. */
  renumber(position: number, line: number, fileName: string | null): void {
    const from = this.lineIndex(position) + 1;
    this.renumberings.push({ from, line, fileName: fileName ?? this.renumberings.at(-1)?.fileName ?? this.name });
  }

  locate(position: number): SourceLocation {
    const index = this.lineIndex(position);
    const column = position - this.base - this.lines()[index] + 1;
    const rules = this.renumberings;
    const found = lastAtMost(rules.length, (i) => rules[i].from, index);
    if (found < 0) return { fileName: this.name, line: index + 1, column };
    return { fileName: rules[found].fileName, line: rules[found].line + index - rules[found].from, column };
  }

  lineText(position: number): string {
    const index = this.lineIndex(position);
    return this.text.slice(this.lines()[index], this.lines()[index + 1]).trimEnd();
  }

  private lineIndex(position: number): number {
    const starts = this.lines();
    return lastAtMost(starts.length, (i) => starts[i], position - this.base);
  }

  private lines(): number[] {
    if (!this.lineStarts) {
      this.lineStarts = [0];
      const lineBreak = /\r\n?|\n/g;
      while (lineBreak.test(this.text)) this.lineStarts.push(lineBreak.lastIndex);
    }
    return this.lineStarts;
  }
}

/** One use of a macro. Its positions mirror those of the macro's body, which starts at `origin`. */
export class Expansion {
  constructor(
    readonly base: number,
    readonly macroName: string,
    readonly origin: number,
    readonly call: Span,
  ) {}
}

/**
 * Gives every file and every macro expansion its own range of integers, so that one number says where a token
 * was written and how it got to where it is used. Lines and columns are worked out only on request.
 */
export class SourceMap {
  readonly files: SourceFile[] = [];
  private readonly regions: (SourceFile | Expansion)[] = [];
  private next = 1;

  addFile(name: string, text: string, includedAt: Span | null): SourceFile {
    const file = new SourceFile(name, text.charCodeAt(0) === 0xfeff ? text.slice(1) : text, this.next, includedAt);
    this.next += text.length + 1;
    this.regions.push(file);
    this.files.push(file);
    return file;
  }

  /** Returns what to add to a position in `body` to get its position in this expansion. */
  addExpansion(macroName: string, body: Span, call: Span): number {
    const base = this.next;
    this.next += body.end - body.start + 1;
    this.regions.push(new Expansion(base, macroName, body.start, call));
    return base - body.start;
  }

  /** Where the text that gave rise to `position` is. */
  locate(position: number): SourceLocation {
    const { file, start } = this.resolve({ start: position, end: position + 1 });
    return file.locate(start);
  }

  regionAt(position: number): SourceFile | Expansion {
    const regions = this.regions;
    return regions[lastAtMost(regions.length, (i) => regions[i].base, position)];
  }

  /** The text in a file that gave rise to `span`: for a span inside macros, the outermost call. */
  resolve(span: Span): { file: SourceFile; start: number; end: number } {
    let { start, end } = span;
    let file = this.regionAt(start);
    for (; file instanceof Expansion; file = this.regionAt(start)) start = file.call.start;
    let last = this.regionAt(Math.max(end - 1, 1));
    for (; last instanceof Expansion; last = this.regionAt(end - 1)) end = last.call.end;
    return { file, start, end: last === file && end > start ? end : start + 1 };
  }
}
