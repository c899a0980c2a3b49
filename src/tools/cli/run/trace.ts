// `--trace`: what it names, how a trace is shown, and the notes that suggest it.
import { InvalidArgumentError } from 'commander';
import { printable } from '../../../base/format.js';
import { counted } from '../../../base/words.js';
import type { Diagnostic, Finding, Trace, TracedValue, TraceStep, TraceTarget } from '../../../index.js';
import type { Buffers, Given } from '../../../job/buffers/buffers.js';
import { elementAt, indexAt } from '../../../job/buffers/elements.js';

/** With a buffer's name the numbers are an element's indices, and otherwise an invocation's. */
export interface TraceFlag {
  readonly name: string | undefined;
  readonly numbers: readonly number[];
}

export function parseTrace(text: string): TraceFlag {
  const list = String.raw`\s*\d{1,15}\s*(?:,\s*\d{1,15}\s*)*`;
  const [, name, indices] = new RegExp(String.raw`^(.+)\[(${list})\]$`).exec(text) ?? [];
  const numbers = (indices ?? text).split(',').map(Number);
  if (!name && !(new RegExp(`^${list}$`).test(text) && numbers.length <= 3))
    throw new InvalidArgumentError('It must be an invocation, such as 5 or 4,1,0, or an element, such as out[12].');
  return { name, numbers };
}

export function targetOf({ name, numbers }: TraceFlag, buffers: Buffers): TraceTarget {
  const [x, y, z = 0] = numbers;
  if (name !== undefined) return elementAt(buffers.find(name), numbers);
  return y === undefined ? x : [x, y, z];
}

/** Only the axes that are in use are shown. */
const shortId = (id: readonly number[]): string => id.slice(0, Math.max(id.findLastIndex(Boolean), 0) + 1).join(',');

export function suggestForFinding(finding: Finding, workgroupSize: readonly number[]): Finding {
  const { invocation, workgroup, notes = [] } = finding;
  if (!invocation || !workgroup || finding.kind === 'progress') return finding;
  const id = shortId(workgroup.map((group, axis) => group * workgroupSize[axis] + invocation[axis]));
  return {
    ...finding,
    notes: [...notes, { severity: 'note', message: `add --trace ${id} to follow this invocation` }],
  };
}

export function suggestForElement(buffer: Given, byteOffset: number): Diagnostic {
  const element = `${buffer.givenName}[${indexAt(buffer, byteOffset)}]`;
  return {
    severity: 'note',
    message: `add --trace '${element}' to follow the invocation that wrote the first of these`,
  };
}

/** Values start in this column, unless the line reaches past it. */
const VALUE_COLUMN = 60;

const isGrid = ({ text }: TracedValue): boolean => text.includes('\n') || text.startsWith('|');
const valueText = ({ name, text, atomic }: TracedValue): string =>
  atomic ? `${name}: atomic ${atomic} ${text}` : `${name} = ${text}`;

function stepLines({ line, text, depth, values, folded }: TraceStep, numberWidth: number): string[] {
  const indent = '  '.repeat(depth);
  const below = (content: string): string => `${' '.repeat(numberWidth)} | ${indent}${content}`;
  const source = `${`${line ?? ''}`.padStart(numberWidth)} | ${indent}${text}`;
  const inline = values
    .filter((value) => !isGrid(value))
    .map(valueText)
    .join(', ');
  const fitsBeside = source.length < VALUE_COLUMN;
  return [
    ...(folded ? [below(`... ${counted(folded, 'more round')} ...`)] : []),
    inline && fitsBeside ? source.padEnd(VALUE_COLUMN) + inline : source,
    ...(inline && !fitsBeside ? [below('').padEnd(VALUE_COLUMN) + inline] : []),
    ...values
      .filter(isGrid)
      .flatMap(({ name, type, text: grid }) =>
        [`${name}: ${type} =`, ...grid.split('\n')].map((row) => below(`    ${row}`)),
      ),
  ];
}

export function showTrace({ globalId, invocation, workgroup, steps, isCut }: Trace): string {
  const numberWidth = 2 + `${steps.reduce((most, { line = 0 }) => Math.max(most, line), 0)}`.length;
  const lines = [
    `invocation ${shortId(globalId)}, which is invocation ${shortId(invocation)} of workgroup ${shortId(workgroup)}`,
    ...steps.flatMap((step, i) => [
      ...(step.fileName !== steps[i - 1]?.fileName && step.fileName !== undefined ? [`${step.fileName}:`] : []),
      ...stepLines(step, numberWidth),
    ]),
    ...(isCut ? ['... and more, past the limit of a trace'] : []),
  ];
  return lines.map((line) => `${printable(line.replaceAll('\t', ' ')).trimEnd()}\n`).join('');
}
