import type { Diagnostic, Excerpt, Severity } from './diagnostics.js';
import { ARRAY, BOOLEAN, checkAgainst, checkKind } from './option-table.js';

export interface FormatOptions {
  /** Use ANSI colours. */
  color?: boolean;
}

type Paint = (style: string, text: string) => string;

const STYLES: Record<Severity, string> = { error: '1;31', warning: '1;35', note: '1;36' };

/** Keeps the text of a shader or a module from steering the terminal. Its tabs and line breaks stay. */
export function printableLines(text: string): string {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}

/** As `printableLines`, for text that must stay on one line, and whose width is counted. */
export function printable(text: string): string {
  return printableLines(text.replaceAll('\t', '    ').replaceAll('\n', '\ufffd'));
}

function underlined({ text, start, length }: Excerpt, paint: Paint): string[] {
  const widthOf = (part: string): number => [...printable(part).replace(/\p{M}/gu, '')].length;
  const marks = '^'.repeat(Math.max(1, widthOf(text.slice(start, start + length))));
  const indent = ' '.repeat(widthOf(text.padEnd(start).slice(0, start)));
  return [`  ${printable(text)}`, `  ${indent}${paint('1;32', marks)}`];
}

function linesOf(diagnostic: Diagnostic, paint: Paint): string[] {
  const { severity, message, fileName, line, column, excerpt, notes = [] } = diagnostic;
  const place = [fileName, line, column].filter((part) => part !== undefined).join(':');
  const prefix = place ? `${paint('1', `${printable(place)}:`)} ` : '';
  return [
    `${prefix}${paint(STYLES[severity], `${severity}:`)} ${printable(message)}`,
    ...(excerpt ? underlined(excerpt, paint) : []),
    ...notes.flatMap((note) => linesOf(note, paint)),
  ];
}

/** Renders diagnostics as the command line prints them. Every line ends with a line break. */
export function formatDiagnostics(diagnostics: readonly Diagnostic[], options: FormatOptions = {}): string {
  checkKind('the diagnostics', diagnostics, ARRAY);
  checkAgainst({ color: BOOLEAN }, options);
  const paint: Paint = (style, text) => (options.color ? `\x1b[${style}m${text}\x1b[0m` : text);
  return diagnostics.map((diagnostic) => `${linesOf(diagnostic, paint).join('\n')}\n`).join('');
}
