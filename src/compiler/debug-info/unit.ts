import type { SourceMap } from '../../base/source.js';
import type { SourceLanguage } from '../../spirv/generated/enums.js';
import { filesOf, piecesOf } from '../emit/debug.js';
import { Entry } from './entries.js';

const FORMAT_VERSION = 1;
const DWARF_VERSION = 4;

export type Location = readonly [source: Entry, line: number, column: number];

/** The compilation unit and its files. */
export class CompilationUnit {
  readonly entry: Entry;
  /** Each source, followed by the rest of its text. They must be written in this order. */
  readonly texts: Entry[] = [];
  private readonly files = new Map<string, Entry>();

  constructor(
    private readonly sources: SourceMap,
    readonly language: SourceLanguage,
    hasText: boolean,
  ) {
    for (const { name, text } of filesOf(sources)) {
      const pieces = hasText ? piecesOf(text) : [];
      const source = new Entry('Source', [name, ...pieces.slice(0, 1)]);
      this.files.set(name, source);
      this.texts.push(source, ...pieces.slice(1).map((piece) => new Entry('SourceContinued', [piece])));
    }
    this.entry = new Entry('CompilationUnit', [FORMAT_VERSION, DWARF_VERSION, this.texts[0], language]);
  }

  /** Line 0 is for what has no place in the source. */
  locate(position = 0): Location {
    if (position === 0) return [this.texts[0], 0, 0];
    const { fileName, line, column } = this.sources.locate(position);
    // `#line` can name a file that was never read.
    const source = this.files.get(fileName) ?? new Entry('Source', [fileName]);
    this.files.set(fileName, source);
    return [source, line, column];
  }
}
