import type { Definitions } from './definitions.js';
import { endsBlock } from './functions.js';
import { Op } from './generated/enums.js';
import { readString } from './literals.js';
import type { Id, Instruction, Module } from './module.js';

export interface SourceLine {
  readonly fileName: string;
  readonly line: number;
  readonly column: number | undefined;
  /** The line itself, if the module holds the source. */
  readonly text: string | undefined;
}

export const DEBUG_INFO = 'NonSemantic.Shader.DebugInfo.';

/**
 * A variable belongs to its whole function, so nothing in a module says that one from a loop's body is undefined again
 * in each round. With `debug`, an unused load of this name stands at its declaration, for the checker.
 */
export const DECLARED_IN_LOOP = 'declared.in.loop';

/** The lines of a text, by the numbers that its `#line` directives give them. */
function numberLines(text: string): Map<number, string> {
  const lines = new Map<number, string>();
  let number = 1;
  for (const line of text.split(/\r\n?|\n/)) {
    const renumbered = /^\s*#\s*line\s+(\d+)/.exec(line);
    if (renumbered) number = Number(renumbered[1]);
    else lines.set(number++, line);
  }
  return lines;
}

/** Where instructions came from, by `OpLine` or by the non-semantic debug information. */
export class SourceLines {
  private readonly markers = new Map<Instruction, Instruction>();
  private readonly texts = new Map<Id, string>();
  private readonly lines = new Map<Id, Map<number, string>>();

  constructor(
    module: Module,
    private readonly definitions: Definitions,
  ) {
    let marker: Instruction | null = null;
    let file = 0;
    const append = (text: string): unknown => this.texts.set(file, (this.texts.get(file) ?? '') + text);
    for (const instruction of module.instructions) {
      const { opcode, operands } = instruction;
      const debug = this.debugName(instruction);
      if (opcode === Op.Source || debug === 'DebugSource') file = operands[2];
      if (opcode === Op.Source || opcode === Op.SourceContinued)
        append(readString(operands, opcode === Op.Source ? 3 : 0));
      else if (debug === 'DebugSource' || debug === 'DebugSourceContinued')
        append(this.string(operands[debug === 'DebugSource' ? 3 : 2]));
      else if (opcode === Op.Line || debug === 'DebugLine') marker = instruction;
      else if (opcode === Op.NoLine || debug === 'DebugNoLine') marker = null;
      else if (marker) this.markers.set(instruction, marker);
      if (endsBlock(opcode)) marker = null;
    }
  }

  of(instruction: Instruction): SourceLine | undefined {
    const marker = this.markers.get(instruction);
    if (!marker) return undefined;
    const { definitions } = this;
    const { opcode, operands } = marker;
    const [file = 0, line, column] =
      opcode === Op.Line
        ? operands
        : [
            definitions.get(operands[2])?.operands[2],
            definitions.integer(operands[3]),
            definitions.integer(operands[5]),
          ];
    if (!line) return undefined;
    if (!this.lines.has(file)) this.lines.set(file, numberLines(this.texts.get(file) ?? ''));
    return {
      fileName: this.string(file),
      line,
      column: column || undefined,
      text: this.lines.get(file)?.get(line) || undefined,
    };
  }

  private debugName({ opcode, operands }: Instruction): string | undefined {
    const set = opcode === Op.ExtInst ? this.definitions.importedSet(operands[0]) : undefined;
    return set?.family === DEBUG_INFO ? set.compilerNames.get(operands[1])?.[0] : undefined;
  }

  private string(id: Id): string {
    const definition = this.definitions.get(id);
    return definition?.opcode === Op.String ? readString(definition.operands, 0) : '';
  }
}
