import type { Token } from './tokens.js';

const enum Field {
  Kind,
  Start,
  End,
  /** An index into `texts`. */
  Text,
  Count,
}

/** Tokens as rows of one typed array, which the collector need not look into. Positions are offsets in the text. */
export class TokenList {
  length = 0;
  private rows: Int32Array;
  private readonly texts = [''];

  constructor(expected: number) {
    this.rows = new Int32Array(Field.Count * (expected + 1));
  }

  /** Only names and numbers have a text. */
  add(kind: Token, start: number, end: number, text?: string): void {
    const at = Field.Count * this.length++;
    if (at === this.rows.length) this.grow();
    const { rows } = this;
    rows[at + Field.Kind] = kind;
    rows[at + Field.Start] = start;
    rows[at + Field.End] = end;
    if (text !== undefined) rows[at + Field.Text] = this.texts.push(text) - 1;
  }

  private grow(): void {
    const larger = new Int32Array(2 * this.rows.length);
    larger.set(this.rows);
    this.rows = larger;
  }

  kind(i: number): Token {
    return this.rows[Field.Count * i + Field.Kind];
  }

  start(i: number): number {
    return this.rows[Field.Count * i + Field.Start];
  }

  end(i: number): number {
    return this.rows[Field.Count * i + Field.End];
  }

  text(i: number): string {
    return this.texts[this.rows[Field.Count * i + Field.Text]];
  }

  setKind(i: number, kind: Token): void {
    this.rows[Field.Count * i + Field.Kind] = kind;
  }

  dropFirstCharacter(i: number): void {
    this.rows[Field.Count * i + Field.Start]++;
  }
}
