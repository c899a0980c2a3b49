import { Op } from '../../spirv/generated/enums.js';
import type { Id, Instruction } from '../../spirv/module.js';
import { DebugFlag, type DebugOp, Entry, type EntryWriter, type Operand } from './entries.js';
import type { Scope } from './scopes.js';
import type { DebugSymbol, Mark, SourceFunction } from './survey.js';

interface Local {
  readonly entry: Entry;
  readonly mark: Mark;
}

/** What all the functions of a module share. */
export interface Description {
  readonly writer: EntryWriter;
  /** By origin. */
  readonly marks: ReadonlyMap<number, Mark>;
  readonly symbols: ReadonlyMap<Id, DebugSymbol>;
  readonly emptyExpression: Entry;
  readonly isPointer: (id: Id) => boolean;
  readonly isOptimised: boolean;
}

function encloses(outer: Scope | null, inner: Scope | null): boolean {
  let scope = inner;
  while (scope && scope !== outer) scope = scope.parent;
  return scope === outer;
}

/** Puts scopes, lines and the whereabouts of locals into the code of one function. */
export class FunctionWriter {
  readonly code: Instruction[] = [];
  private mark: Mark;
  /** What the current block has last been told. */
  private written: Mark | null = null;
  private isDefined = false;
  /** Parameters and values, which are described as soon as an instruction may come. */
  private readonly due = new Map<Id, Local>();
  /** Variables, which wait for their declaration or their first use. */
  private readonly waiting = new Map<Id, Local>();
  private readonly inlinings = new Map<SourceFunction, Entry>();

  constructor(
    private readonly description: Description,
    private readonly id: Id,
    private readonly routine: SourceFunction,
  ) {
    this.mark = routine.start;
  }

  add(instruction: Instruction): void {
    const { opcode, result, place } = instruction;
    this.mark = this.description.marks.get(place?.origin ?? 0) ?? this.mark;
    if (opcode === Op.Label) this.written = null;
    else if (this.mayPrecede(opcode)) this.catchUp(instruction);
    this.code.push(instruction);
    const symbol = this.description.symbols.get(result);
    if (symbol?.kind === 'global') this.due.set(result, this.localised(symbol));
    else if (symbol?.kind === 'local')
      (opcode === Op.Variable && !symbol.isParameter ? this.waiting : this.due).set(result, symbol);
  }

  /** The optimiser moves a global into the one function that uses it. */
  private localised({ name, type, location }: DebugSymbol & { kind: 'global' }): Local {
    const { routine } = this;
    const entry = new Entry('LocalVariable', [name, type, ...location, routine.entry, DebugFlag.Local]);
    return { entry, mark: routine.start };
  }

  private mayPrecede(opcode: Op): boolean {
    // biome-ignore format: a table
    switch (opcode) {
      case Op.Function: case Op.FunctionParameter: case Op.FunctionEnd: case Op.Variable: case Op.UntypedVariableKHR:
      case Op.Phi:
        return false;
      default:
        return this.code.at(-1)?.opcode !== Op.LoopMerge && this.code.at(-1)?.opcode !== Op.SelectionMerge;
    }
  }

  private catchUp({ operands }: Instruction): void {
    const { routine, mark } = this;
    if (!this.isDefined) {
      this.moveTo(routine.start);
      this.write('FunctionDefinition', [routine.entry, { id: this.id }]);
      this.isDefined = true;
    }
    for (const [id, local] of this.due) this.describe(id, local);
    this.due.clear();
    // In optimised code the statements are out of order, and a function may have several copies.
    if (mark !== this.written && !this.description.isOptimised) {
      for (const [id, local] of this.waiting)
        if (local.mark.order <= mark.order && encloses(local.mark.scope, mark.scope)) this.describe(id, local);
    }
    for (const id of operands) {
      const local = this.waiting.get(id);
      if (local) this.describe(id, local);
    }
    this.moveTo(mark);
  }

  private describe(id: Id, { entry, mark }: Local): void {
    const { isPointer, emptyExpression } = this.description;
    this.waiting.delete(id);
    this.moveTo(mark);
    this.write(isPointer(id) ? 'Declare' : 'Value', [entry, { id }, emptyExpression]);
  }

  private moveTo(mark: Mark): void {
    const { routine, scope, location } = mark;
    const { written } = this;
    const [source, line, column] = location;
    if (written?.routine !== routine || written.scope !== scope)
      this.write('Scope', [routine.entryOf(scope), ...this.inlinedAt(routine)]);
    if (!written || location.some((part, i) => part !== written.location[i]))
      this.write('Line', [source, line, line, column, column]);
    this.written = mark;
  }

  /** Nothing tells which of several calls some inlined code is from, so then the call has no line. */
  private inlinedAt(routine: SourceFunction): Entry[] {
    if (routine === this.routine) return [];
    const [site, another] = routine.callSites;
    const entry =
      this.inlinings.get(routine) ??
      new Entry(
        'InlinedAt',
        site && !another
          ? [site.location[1], site.routine.entryOf(site.scope), ...this.inlinedAt(site.routine)]
          : [0, this.routine.entry],
      );
    this.inlinings.set(routine, entry);
    return [entry];
  }

  private write(op: DebugOp, operands: readonly Operand[]): void {
    this.code.push(this.description.writer.instruction(op, operands));
  }
}
