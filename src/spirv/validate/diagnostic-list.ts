import { Abandoned, type Diagnostic, excerptOf, type Severity } from '../../base/diagnostics.js';
import { Limit } from '../../base/limits.js';
import { wordOffsets } from '../binary.js';
import type { Definitions } from '../definitions.js';
import { opcodeName } from '../grammar-names.js';
import type { Id, Instruction, Module } from '../module.js';
import { OperandFault } from '../operands.js';
import { SourceLines } from '../source-lines.js';
import { ToolsPrinter } from '../text/tools/printer.js';

/** Turns broken rules into diagnostics. A valid module pays for none of what that takes. */
export class DiagnosticList {
  readonly all: Diagnostic[] = [];
  errorCount = 0;
  private readonly seen = new Set<string>();
  private lazyPrinter: ToolsPrinter | undefined;
  private lines: SourceLines | undefined;
  private offsets: Map<Instruction, number> | undefined;

  constructor(
    private readonly module: Module,
    private readonly definitions: Definitions,
    private readonly fileName: string | undefined,
  ) {}

  /** An id as the instructions in the diagnostics show it. */
  name(id: Id): string {
    const name = this.printer.nameOf(id);
    return `%${name.length > 100 ? `${name.slice(0, 100)}...` : name}`;
  }

  /** `culprit` is the id to underline, or 0 for the opcode. */
  add(severity: Severity, instruction: Instruction | null, message: string, culprit: Id = 0): void {
    if (severity === 'error') this.errorCount++;
    else if (this.all.length >= Limit.Diagnostics) return;
    const diagnostic: Diagnostic = {
      severity,
      message,
      ...(this.fileName !== undefined && { fileName: this.fileName }),
    };
    if (instruction) this.locate(diagnostic, instruction, culprit);
    const key = `${diagnostic.wordOffset} ${message}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    this.all.push(diagnostic);
    if (this.all.length <= Limit.Diagnostics) return;
    this.all.push({ severity: 'error', message: `stopped after ${Limit.Diagnostics} diagnostics` });
    throw new Abandoned();
  }

  private get printer(): ToolsPrinter {
    this.lazyPrinter ??= new ToolsPrinter(this.module, this.definitions, {
      rawIds: false,
      indent: false,
      color: false,
    });
    return this.lazyPrinter;
  }

  private locate(diagnostic: Diagnostic, instruction: Instruction, culprit: Id): void {
    const { module } = this;
    this.offsets ??= new Map(wordOffsets(module).map((offset, i) => [module.instructions[i], offset]));
    diagnostic.wordOffset = this.offsets.get(instruction);
    const opcode = opcodeName(instruction.opcode);
    let text: string;
    try {
      text = this.printer.print(instruction);
    } catch (failure) {
      if (!(failure instanceof OperandFault)) throw failure;
      diagnostic.message = `word ${diagnostic.wordOffset}: ${diagnostic.message}`;
      return;
    }
    diagnostic.message = `${opcode}: ${diagnostic.message}`;
    const operand = culprit === 0 ? '' : `%${this.printer.nameOf(culprit)}`;
    const start = operand ? ` ${text} `.lastIndexOf(` ${operand} `) : -1;
    diagnostic.excerpt =
      start < 0 ? excerptOf(text, text.indexOf(opcode), opcode.length) : excerptOf(text, start, operand.length);
    this.addSourceLine(diagnostic, instruction);
  }

  private addSourceLine(diagnostic: Diagnostic, instruction: Instruction): void {
    this.lines ??= new SourceLines(this.module, this.definitions);
    const source = this.lines.of(instruction);
    if (!source) return;
    const { fileName, line, column, text } = source;
    Object.assign(diagnostic, { fileName, line }, column && { column });
    if (text === undefined) return;
    const shown = text.trim();
    diagnostic.notes = [
      {
        severity: 'note',
        message: 'compiled from this line',
        fileName,
        line,
        excerpt: excerptOf(shown, 0, shown.length),
      },
    ];
  }
}
