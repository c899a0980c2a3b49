// Leads from optimised code back to the caller's module. An instruction's origin is its index there.
import { type Diagnostic, excerptOf } from '../../base/diagnostics.js';
import { decodeModule, wordOffsets } from '../../spirv/binary.js';
import { Definitions } from '../../spirv/definitions.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import type { Module } from '../../spirv/module.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import { SourceLines } from '../../spirv/source-lines.js';
import { ToolsPrinter } from '../../spirv/text/tools/printer.js';

/** What to look for in a source line. */
export interface Mention {
  readonly name?: string;
  readonly isWrite?: boolean;
}

export const originOf = (node: Node | null): number => node?.place?.origin ?? 0;

const ASSIGNS = /^\s*=[^=]/;
const CHANGES = /^\s*(([-+*/%&|^]|<<|>>)?=[^=]|\+\+|--)/;

/** Where the indices and members that follow a name end. */
function endOfAccess(text: string, start: number): number {
  let at = start;
  for (let depth = 0; at < text.length && (depth > 0 || /[\w.[]/.test(text[at])); at++)
    depth += Number(text[at] === '[') - Number(text[at] === ']');
  return at;
}

/** From the first to the last access in the line that could be the one, or the whole line if it shows none. */
function underline(text: string, { name, isWrite }: Mention): [start: number, end: number] {
  const accesses = [...text.matchAll(/\w+/g)]
    .filter(([word]) => word === name)
    .map(({ index }): [number, number] => [index, endOfAccess(text, index)]);
  const follows = (pattern: RegExp, [, end]: [number, number]): boolean => pattern.test(text.slice(end));
  const likely = accesses.filter((access) => (isWrite ? follows(CHANGES, access) : !follows(ASSIGNS, access)));
  const found = likely.length > 0 ? likely : accesses;
  if (found.length === 0) return [text.length - text.trimStart().length, text.trimEnd().length];
  return [found[0][0], Math.max(...found.map(([, end]) => end))];
}

export class Locator {
  private readonly module: Module;
  private readonly definitions: Definitions;
  private readonly lines: SourceLines;
  private readonly offsets: number[];
  private printer: ToolsPrinter | undefined;

  constructor(spirv: Uint32Array) {
    this.module = decodeModule(spirv);
    this.definitions = Definitions.of(this.module);
    this.lines = new SourceLines(this.module, this.definitions);
    this.offsets = wordOffsets(this.module);
  }

  /** Equal for the instructions of one source line. */
  lineOf(origin: number): string {
    const source = this.lines.of(this.module.instructions[origin]);
    return source ? `${source.line} ${source.fileName}` : `${origin}`;
  }

  place(origin: number, mention: Mention): Omit<Diagnostic, 'severity' | 'message'> {
    const instruction = this.module.instructions[origin];
    const source = this.lines.of(instruction);
    const position = source && { fileName: source.fileName, line: source.line };
    if (source?.text !== undefined) {
      const [start, end] = underline(source.text, mention);
      return { ...position, column: start + 1, excerpt: excerptOf(source.text, start, end - start) };
    }
    this.printer ??= new ToolsPrinter(this.module, this.definitions, { rawIds: false, indent: false, color: false });
    const text = this.printer.print(instruction);
    const opcode = opcodeName(instruction.opcode);
    return {
      ...position,
      wordOffset: this.offsets[origin],
      excerpt: excerptOf(text, text.indexOf(opcode), opcode.length),
    };
  }
}
