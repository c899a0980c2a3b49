import { Limit } from './limits.js';
import { Expansion, type SourceMap, type Span } from './source.js';

export type Severity = 'error' | 'warning' | 'note';

/** The source line of a diagnostic, cut to a window if it is long, and the part of it to underline. */
export interface Excerpt {
  text: string;
  start: number;
  length: number;
}

export interface Diagnostic {
  severity: Severity;
  message: string;
  fileName?: string;
  /** Counted from 1. */
  line?: number;
  /** Counted from 1, in UTF-16 code units. */
  column?: number;
  /** For a finding in a module: where its instruction starts. The excerpt is then that instruction. */
  wordOffset?: number;
  excerpt?: Excerpt;
  notes?: Diagnostic[];
}

export const isError = ({ severity }: Pick<Diagnostic, 'severity'>): boolean => severity === 'error';

export interface Note {
  readonly message: string;
  readonly span?: Span;
}

/** Unwinds a compile that cannot go on. The reason is already among its diagnostics. */
export class Abandoned {}

const WINDOW = 120;
const CHAIN_END = 3;

export function excerptOf(line: string, start: number, length: number): Excerpt {
  const from = line.length <= WINDOW ? 0 : Math.max(0, Math.min(start - WINDOW / 3, line.length - WINDOW));
  const shown = line.slice(from, from + WINDOW);
  const before = from > 0 ? '...' : '';
  return {
    text: `${before}${shown}${from + WINDOW < line.length ? '...' : ''}`,
    start: start - from + before.length,
    length: Math.max(1, Math.min(length, from + shown.length - start)),
  };
}

/** Collects the diagnostics of one compile. */
export class Reporter {
  readonly diagnostics: Diagnostic[] = [];
  errorCount = 0;
  private readonly seen = new Set<string>();

  constructor(private readonly sources: SourceMap) {}

  error(span: Span, message: string, notes: readonly Note[] = []): void {
    this.errorCount++;
    this.add('error', span, message, notes);
    if (this.diagnostics.length <= Limit.Diagnostics) return;
    this.diagnostics.push({ severity: 'error', message: `stopped after ${Limit.Diagnostics} diagnostics` });
    throw new Abandoned();
  }

  warning(span: Span, message: string, notes: readonly Note[] = []): void {
    if (this.diagnostics.length < Limit.Diagnostics) this.add('warning', span, message, notes);
  }

  note(span: Span, message: string, notes: readonly Note[] = []): void {
    if (this.diagnostics.length < Limit.Diagnostics) this.add('note', span, message, notes);
  }

  fatal(span: Span, message: string, notes: readonly Note[] = []): never {
    this.error(span, message, notes);
    throw new Abandoned();
  }

  /** The file and line that a diagnostic at `span` would name. */
  lineOf(span: Span): string {
    const { fileName, line } = this.locate('note', span, '');
    return `${fileName}:${line}`;
  }

  private add(severity: Severity, span: Span, message: string, notes: readonly Note[]): void {
    const diagnostic = this.locate(severity, span, message);
    // A macro that uses a faulty argument twice would otherwise report it twice.
    const key = `${diagnostic.fileName}:${diagnostic.line}:${diagnostic.column}:${message}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const all = span.start > 0 ? [...notes, ...this.wayTo(span)] : notes;
    if (all.length > 0) diagnostic.notes = all.map((note) => this.locate('note', note.span, note.message));
    this.diagnostics.push(diagnostic);
  }

  private locate(severity: Severity, span: Span | undefined, message: string): Diagnostic {
    if (!span || span.start === 0) return { severity, message };
    const { file, start, end } = this.sources.resolve(span);
    const place = file.locate(start);
    return { severity, message, ...place, excerpt: excerptOf(file.lineText(start), place.column - 1, end - start) };
  }

  /** The macros that `span` lies in, outermost first, and then the includes, innermost first. */
  private wayTo(span: Span): Note[] {
    const macros: Note[] = [];
    let inner = span;
    let region = this.sources.regionAt(inner.start);
    for (; region instanceof Expansion; region = this.sources.regionAt(inner.start)) {
      const start = inner.start - region.base + region.origin;
      const length = this.sources.regionAt(inner.end - 1) === region ? inner.end - inner.start : 1;
      macros.push({ message: `in the macro '${region.macroName}'`, span: { start, end: start + length } });
      inner = region.call;
    }
    const includes: Note[] = [];
    for (let at = region.includedAt; at; at = this.sources.resolve(at).file.includedAt) {
      includes.push({ message: 'included from here', span: at });
    }
    return [...endsOf(macros.reverse(), 'macros'), ...endsOf(includes, 'includes')];
  }
}

function endsOf(chain: Note[], what: string): Note[] {
  const hidden = chain.length - 2 * CHAIN_END;
  if (hidden <= 1) return chain;
  return [...chain.slice(0, CHAIN_END), { message: `and ${hidden} more ${what}` }, ...chain.slice(-CHAIN_END)];
}
