// Leads from optimised code back to the module that the user gave. An origin is a number that stands for an instruction
// of that module together with the calls that led to it, so a helper's instruction has an origin for each caller.
import { type Diagnostic, excerptOf } from '../../base/diagnostics.js';
import { decodeModule, wordOffsets } from '../../spirv/binary.js';
import { Definitions } from '../../spirv/definitions.js';
import { Op } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import { readString } from '../../spirv/literals.js';
import type { Module } from '../../spirv/module.js';
import type { Place } from '../../spirv/place.js';
import { type SourceLine, SourceLines } from '../../spirv/source-lines.js';
import { ToolsPrinter } from '../../spirv/text/tools/printer.js';

/** What to look for in a source line. */
export interface Mention {
  readonly name?: string;
  readonly isWrite?: boolean;
}

/** The origins of one kernel. Origin 0 is no place at all. */
export class Origins {
  /** By origin: the instruction's index in the module, and the origin of the innermost call. */
  readonly instructions: number[] = [0];
  readonly callers: number[] = [0];
  private readonly known = new Map<string, number>();

  of(place: Place | null): number {
    if (!place) return 0;
    const caller = this.of(place.caller);
    const key = `${place.origin} ${caller}`;
    if (!this.known.has(key)) {
      this.known.set(key, this.instructions.push(place.origin) - 1);
      this.callers.push(caller);
    }
    return this.known.get(key) as number;
  }

  /** The origin itself, and then its calls from the innermost out. */
  chain(origin: number): number[] {
    const chain = [origin];
    for (let at = this.callers[origin]; at !== 0; at = this.callers[at]) chain.push(at);
    return chain;
  }
}

/** Where an instruction is, as far as the module tells. */
export interface Position extends Partial<SourceLine> {
  readonly functionName: string;
}

const CALLED = 'called from here';
export const isCall = ({ message }: Diagnostic): boolean => message.endsWith(CALLED);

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
  private readonly entryPoints = new Set<string>();
  private readonly functions: { readonly start: number; readonly name: string }[] = [];
  private printer: ToolsPrinter | undefined;
  private hasWrapper: boolean | undefined;

  constructor(
    spirv: Uint32Array,
    private readonly origins: Origins,
  ) {
    this.module = decodeModule(spirv);
    this.definitions = Definitions.of(this.module);
    this.lines = new SourceLines(this.module, this.definitions);
    this.offsets = wordOffsets(this.module);
    const names = new Map<number, number[]>();
    for (const [start, { opcode, result, operands }] of this.module.instructions.entries()) {
      if (opcode === Op.EntryPoint) this.entryPoints.add(readString(operands, 2));
      else if (opcode === Op.Name) names.set(operands[0], operands);
      // glslang follows a function's name with the types of its parameters.
      else if (opcode === Op.Function)
        this.functions.push({ start, name: readString(names.get(result) ?? [], 1).split('(')[0] || `%${result}` });
    }
  }

  /** Equal for the instructions of one source line that were reached through calls on the same lines. */
  lineOf(origin: number): string {
    const lines = this.origins.chain(origin).map((link) => {
      const index = this.origins.instructions[link];
      const source = this.lines.of(this.module.instructions[index]);
      return source ? `${source.line} ${source.fileName}` : `${index}`;
    });
    return lines.join(' from ');
  }

  /** Of the origin and of each call that led to it. */
  positions(origin: number): Position[] {
    return this.chain(origin).map((link) => ({
      ...this.lines.of(this.module.instructions[this.origins.instructions[link]]),
      functionName: this.functionOf(link),
    }));
  }

  /** A note for each call that led to the origin, from the innermost out. */
  calls(origin: number): Diagnostic[] {
    const chain = this.chain(origin);
    return chain.slice(1).map((call, i) => {
      const name = this.functionOf(chain[i]);
      return { severity: 'note', message: `in '${name}', ${CALLED}`, ...this.place(call, { name }) };
    });
  }

  /** Whether it is in the function that the compiler has made to call WGSL's entry point. */
  isInWrapper(origin: number): boolean {
    const { origins } = this;
    this.hasWrapper ??= origins.callers.some((_, each) => this.chain(each).length < origins.chain(each).length);
    return this.hasWrapper && origins.callers[origin] === 0;
  }

  /** WGSL's entry point is called from a wrapper, which its author never wrote. */
  private chain(origin: number): number[] {
    const chain = this.origins.chain(origin);
    if (chain.length === 1) return chain;
    const callee = this.functionOf(chain[chain.length - 2]);
    return this.entryPoints.has(callee) ? chain.slice(0, -1) : chain;
  }

  private functionOf(origin: number): string {
    const index = this.origins.instructions[origin];
    return this.functions.findLast(({ start }) => start <= index)?.name ?? '%0';
  }

  place(origin: number, mention: Mention): Omit<Diagnostic, 'severity' | 'message'> {
    const index = this.origins.instructions[origin];
    const instruction = this.module.instructions[index];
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
      wordOffset: this.offsets[index],
      excerpt: excerptOf(text, text.indexOf(opcode), opcode.length),
    };
  }
}
