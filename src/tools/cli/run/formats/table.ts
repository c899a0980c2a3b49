// Numbers in rows and columns: CSV, TSV and plain text. What has two readings is refused, with its place.
import Papa from 'papaparse';
import { check } from '../../../../base/checks.js';
import { SpvkitError } from '../../../../base/error.js';
import { Limit } from '../../../../base/limits.js';
import { counted } from '../../../../base/words.js';
import type { Values } from '../../../../job/buffers/by-value.js';
import type { Contents } from '../../../../job/buffers/contents.js';
import { type Literal, parseScalar } from '../../../../job/buffers/literals.js';
import { storedText } from '../../../../job/buffers/values.js';

export type Delimiter = ',' | ';' | '\t' | ' ';

interface Row {
  /** From 1, with blank rows counted, as a spreadsheet or an editor shows it. */
  readonly number: number;
  readonly cells: string[];
}

const COMMENT = /^[ \t]*#(?:[ \t].*)?$/gm;
const DECIMAL_COMMA = /^[-+\u2212]?\d*,\d+(e[-+]?\d+)?$/i;
const THOUSANDS_COMMA = /^[-+\u2212]?[1-9]\d{0,2},\d{3}$/;
/** What spreadsheets, R and Python write for a value that they lack. */
const MISSING = /^(n\/?a|<na>|null|none|#n\/a|#.*[!?])$/i;
const LONGEST_CELL_SHOWN = 40;

const isNumber = (cell: string): boolean => parseScalar(cell) !== undefined || DECIMAL_COMMA.test(cell);
const isName = (cell: string): boolean => /^[^-+.\d]*\p{L}/u.test(cell.slice(0, 100)) && !MISSING.test(cell);
const isHeading = ({ cells }: Row): boolean => !cells.some(isNumber) && cells.some(isName);

/** By the last row, since a title or a header may have any punctuation. A comma comes last, as it may be decimal. */
function delimiterOf(text: string, usual: Delimiter): Delimiter {
  const body = text.trimEnd();
  const lastRow = body.slice(Math.max(body.lastIndexOf('\n'), body.lastIndexOf('\r')) + 1).trim();
  if (lastRow.includes(';')) return ';';
  if (/[^,\s] *\t[ \t]*[^,\s]/.test(lastRow)) return '\t';
  if (lastRow.includes(',')) return usual === '\t' && isNumber(lastRow) ? usual : ',';
  return lastRow.includes(' ') ? ' ' : usual;
}

/** Without blank rows, and without the empty cells that end a row. */
function rowsOf(text: string, delimiter: Delimiter, path: string): Row[] {
  const spaced = delimiter === ' ' ? text.replaceAll('\t', ' ') : text;
  const rows: Row[] = [];
  let number = 0;
  const step = ({ data, errors }: Papa.ParseStepResult<string[]>): void => {
    number++;
    if (errors.length > 0) throw new SpvkitError(`'${path}' has a stray quote in row ${number}`);
    const cells = (delimiter === ' ' ? data.filter(Boolean) : data).map((field) => field.trim());
    while (cells.at(-1) === '') cells.pop();
    if (cells.length > 0) rows.push({ number, cells });
  };
  Papa.parse<string[]>(spaced, { delimiter, newline: '\n', step });
  return rows;
}

function checkLength(text: string, path: string): void {
  let rows = 0;
  for (let end = text.indexOf('\n'); end >= 0 && rows <= Limit.TableRows; end = text.indexOf('\n', end + 1)) rows++;
  check(rows <= Limit.TableRows, `'${path}' has more than ${Limit.TableRows} rows: save it as .npy`);
}

/** pandas and R write the labels of the rows in a first column with no name. Unnamed columns are numbered. */
function hasRowLabels([header, ...rows]: readonly Row[]): boolean {
  if (header?.cells[0] !== '' || rows.length === 0 || rows.some(({ cells }) => cells[0] === '')) return false;
  return isHeading(header) || (rows[0].cells[0] === '0' && header.cells.slice(1).every((cell, i) => cell === `${i}`));
}

class Table {
  private readonly rows: Row[];
  private readonly header: Row | undefined;
  private readonly firstColumn: number;

  constructor(
    all: readonly Row[],
    private readonly delimiter: Delimiter,
    private readonly path: string,
  ) {
    const start = hasRowLabels(all) ? 1 : all.findIndex((row) => !isHeading(row));
    check(start >= 0, `'${path}' has no row of numbers`);
    this.header = all[start - 1];
    this.rows = all.slice(start);
    this.firstColumn = start > 0 && hasRowLabels(all.slice(start - 1)) ? 1 : 0;
  }

  private placeOf({ number }: Row, column: number): string {
    return `row ${number}, column ${column + 1} of '${this.path}'`;
  }

  private refuse(row: Row, column: number, problem: string): never {
    const cell = row.cells[column];
    const shown = cell.length > LONGEST_CELL_SHOWN ? `${cell.slice(0, LONGEST_CELL_SHOWN)}...` : cell;
    throw new SpvkitError(`'${shown}' in ${this.placeOf(row, column)} ${problem}`);
  }

  /** Whether a row could be one number that was split at its decimal comma. */
  private isSplit({ cells }: Row): boolean {
    return this.delimiter === ',' && DECIMAL_COMMA.test(cells.join(','));
  }

  private refuseWidths(upper: Row, lower: Row): never {
    const [above, below] = [upper.cells.length, lower.cells.length];
    const advice =
      Math.min(above, below) === 1 && (this.isSplit(upper) || this.isSplit(lower))
        ? 'if these are decimal commas, write 1.5 for 1,5'
        : 'each needs a name, if any has one, and a value in every row';
    const widths = `${counted(above, 'column')} in row ${upper.number}, but ${below} in row ${lower.number}`;
    throw new SpvkitError(`'${this.path}' has ${widths}: ${advice}`);
  }

  /** Undefined if the rows differ in length and may do so. */
  private width(mayBeRagged: boolean): number | undefined {
    const { rows, header } = this;
    const width = rows[0].cells.length;
    const odd = rows.find(({ cells }) => cells.length !== width);
    if (odd) return mayBeRagged ? undefined : this.refuseWidths(rows[0], odd);
    // Between spaces, the words of a header cannot be counted as columns. One cell may be a title.
    if (header && this.delimiter !== ' ' && header.cells.length !== width)
      if (header.cells.length > 1 || rows.every((row) => this.isSplit(row))) this.refuseWidths(header, rows[0]);
    return width - this.firstColumn;
  }

  /** Semicolons part the cells where the comma is decimal. Elsewhere some value must show that it is. */
  private hasDecimalCommas(): boolean {
    const isDecimal = (cell: string): boolean =>
      DECIMAL_COMMA.test(cell) && (this.delimiter === ';' || !THOUSANDS_COMMA.test(cell));
    return this.rows.some(({ cells }) => cells.some(isDecimal));
  }

  private valueAt(row: Row, column: number, hasDecimalCommas: boolean): Literal {
    const cell = row.cells[column];
    if (hasDecimalCommas && cell.includes('.'))
      this.refuse(
        row,
        column,
        'has a point, among values with decimal commas: use one of them, and do not mark thousands',
      );
    const value = parseScalar(hasDecimalCommas ? cell.replace(',', '.') : cell);
    if (value !== undefined) return value;
    if (cell === '')
      throw new SpvkitError(`the cell in ${this.placeOf(row, column)} is empty: write nan for a missing value`);
    if (THOUSANDS_COMMA.test(cell))
      this.refuse(
        row,
        column,
        'may have a decimal comma or a mark for thousands: write it with a point or with no mark',
      );
    return this.refuse(row, column, 'is not a number');
  }

  values(mayBeRagged: boolean): Values {
    const { rows, firstColumn } = this;
    const hasDecimalCommas = this.hasDecimalCommas();
    const list: Literal[] = [];
    for (const row of rows)
      for (let column = firstColumn; column < row.cells.length; column++)
        list.push(this.valueAt(row, column, hasDecimalCommas));
    const width = this.width(mayBeRagged);
    const placeOf = (index: number): string => {
      let [row, rest] = [0, index];
      while (rest >= rows[row].cells.length - firstColumn) rest -= rows[row++].cells.length - firstColumn;
      return `the value in ${this.placeOf(rows[row], rest + firstColumn)}`;
    };
    const shape = width !== undefined && width > 1 && rows.length > 1 ? [rows.length, width] : [list.length];
    return { count: list.length, shape, at: (i) => list[i], placeOf };
  }
}

/** `usual` is the delimiter that the file's ending stands for. */
export function parseTable(file: string, path: string, usual: Delimiter): Values {
  checkLength(file, path);
  const text = file
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(COMMENT, '');
  const delimiter = delimiterOf(text, usual);
  // In a table of one column, this is how pandas tells a missing value from a blank row.
  check(!/^""$/m.test(text), `'${path}' has a row of one empty cell: write nan for a missing value`);
  // Plain text may be one long list, broken into lines anywhere.
  return new Table(rowsOf(text, delimiter, path), delimiter, path).values(usual === ' ' && delimiter === ' ');
}

/** The last dimension runs along a row, but a plain list is one column. Numbers never need quotes. */
export function formatTable(contents: Contents, delimiter: Delimiter): Uint8Array {
  const { shape } = contents;
  const width = shape.length > 1 ? shape[shape.length - 1] : 1;
  // In pieces, since the whole may be longer than a string can be.
  const pieces: Buffer[] = [];
  let piece = '';
  contents.forEachScalar((value, format, i) => {
    piece += storedText(format, value) + ((i + 1) % width === 0 ? '\n' : delimiter);
    if (piece.length < 1 << 16) return;
    pieces.push(Buffer.from(piece));
    piece = '';
  });
  return Buffer.concat([...pieces, Buffer.from(piece)]);
}
