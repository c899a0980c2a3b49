// Adds counts to a tracefile that we wrote earlier. A record that gets none is not even parsed.
import { printable } from '../../base/format.js';
import { addFunction, addLine, addWay, type FileCoverage, lcovOf, noCoverage } from './coverage.js';

/** How an lcov file starts, once any blanks are trimmed. */
export const TRACEFILE_START: RegExp = /^(?:TN|SF):/;

const END = 'end_of_record\n';

function readRecord(fileName: string, record: string): FileCoverage {
  const file = noCoverage(fileName);
  for (const [, key, fields] of record.matchAll(/^(FN|FNDA|BRDA|DA):(.*)$/gm)) {
    const [first, second, way, count] = fields.split(',');
    if (key === 'DA') file.lines.set(Number(first), Number(second));
    else if (key === 'FN') file.functions.set(second, { line: Number(first), count: 0 });
    else if (key === 'FNDA') Object.assign(file.functions.get(second) ?? {}, { count: Number(first) });
    else addWay(file, Number(first), Number(second), Number(way), count === '-' ? null : Number(count));
  }
  return file;
}

/** `more` is of a text that starts after `linesBefore` lines of the file of `total`. */
function addCoverage(total: FileCoverage, more: FileCoverage, linesBefore: number): void {
  for (const [line, count] of more.lines) addLine(total, line + linesBefore, count);
  for (const [name, { line, count }] of more.functions) addFunction(total, name, line + linesBefore, count);
  for (const [line, all] of more.branches)
    for (const [branch, counts] of all.entries())
      for (const [way, count] of counts.entries()) addWay(total, line + linesBefore, branch, way, count);
}

export class Tracefile {
  private readonly records = new Map<string, string>();

  constructor(text: string) {
    for (const record of text.split(END).slice(0, -1))
      this.records.set(record.slice('SF:'.length, record.indexOf('\n')), record + END);
  }

  add(path: string, more: FileCoverage, linesBefore: number): void {
    const key = printable(path);
    const total = readRecord(path, this.records.get(key) ?? '');
    addCoverage(total, more, linesBefore);
    this.records.set(key, `${lcovOf(total, path).join('\n')}\n`);
  }

  /** The records are sorted, so that the order in which they were added does not show. */
  toString(): string {
    return [...this.records.keys()]
      .sort()
      .map((key) => this.records.get(key))
      .join('');
  }
}
