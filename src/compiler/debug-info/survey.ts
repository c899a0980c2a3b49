// Describes a module as it was emitted. The optimiser keeps places and names, so what is left of them afterwards tells
// what is left of the source: an instruction's origin leads to its mark, and an id's name to what it stands for.

import { Op } from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import { type Id, Instruction, type Module } from '../../spirv/module.js';
import { Place } from '../../spirv/place.js';
import type { Program } from '../semantics/program.js';
import { DebugFlag, Entry } from './entries.js';
import type { Scope, Scopes, Step } from './scopes.js';
import { TypeEntries } from './types.js';
import type { CompilationUnit, Location } from './unit.js';

/** A function of the source, which the optimiser may have copied into others. */
export class SourceFunction {
  readonly start: Mark;
  readonly callSites: Mark[] = [];
  private readonly blocks = new Map<Scope, Entry>();

  constructor(
    readonly entry: Entry,
    location: Location,
    private readonly unit: CompilationUnit,
  ) {
    this.start = { routine: this, scope: null, order: 0, location };
  }

  entryOf(scope: Scope | null): Entry {
    if (!scope) return this.entry;
    const block =
      this.blocks.get(scope) ?? new Entry('LexicalBlock', [...this.unit.locate(scope.at), this.entryOf(scope.parent)]);
    this.blocks.set(scope, block);
    return block;
  }
}

/** A place in a function's code. */
export interface Mark {
  readonly routine: SourceFunction;
  readonly scope: Scope | null;
  readonly order: number;
  readonly location: Location;
}

/** What an id stands for. `name` is what its `OpName` had. */
export type DebugSymbol = { readonly name: string } & (
  | { readonly kind: 'function'; readonly routine: SourceFunction }
  | { readonly kind: 'local'; readonly entry: Entry; readonly mark: Mark; readonly isParameter: boolean }
  | { readonly kind: 'global'; readonly type: Entry; readonly location: Location }
);

/** A name that no source can have. */
export const TAG = '#';

export class Survey {
  /** By origin. */
  readonly marks = new Map<number, Mark>();
  readonly symbols: DebugSymbol[] = [];
  private readonly tags = new Map<Id, number>();
  private readonly types: TypeEntries;
  private readonly routines = new Map<Id, SourceFunction>();
  private readonly positions = new Map<Id, number>();
  private readonly declarations = new Map<Id, Step>();
  /** Counted from 1. */
  private readonly argumentNumbers = new Map<Id, number>();

  constructor(
    private readonly module: Module,
    program: Program,
    private readonly scopes: Scopes,
    readonly unit: CompilationUnit,
  ) {
    this.types = new TypeEntries(module, unit, scopes.positions);
    for (const { id, at } of scopes.globals) this.positions.set(id, at);
    for (const [{ id, name, at }, step] of scopes.locals) {
      // A local that is never written may be only another name for some value.
      if (this.types.nameOf(id) !== name) continue;
      this.positions.set(id, at);
      this.declarations.set(id, step);
    }
    for (const { id, name, at, parameters } of program.functions) {
      const location = unit.locate(at);
      const type = this.types.ofFunction(id);
      const header = [name, type, ...location, unit.entry, name, DebugFlag.Public, location[1]];
      const routine = new SourceFunction(new Entry('Function', header), location, unit);
      this.routines.set(id, routine);
      this.tag(id, { kind: 'function', name: this.types.nameOf(id), routine });
      for (const [i, { variable }] of parameters.entries()) this.argumentNumbers.set(variable.id, i + 1);
    }
  }

  /** Gives the module with an origin for each instruction of a statement, and with indices for names. */
  tagged(): Module {
    const { instructions } = this.module;
    const loops = new Set(
      instructions.flatMap(({ opcode, place }) => (opcode === Op.LoopMerge && place?.position) || []),
    );
    let mark: Mark | null = null;
    let statement: Place | null = null;
    for (const [origin, instruction] of instructions.entries()) {
      const { opcode, result, place } = instruction;
      instruction.place = null;
      if (opcode === Op.Function) {
        mark = this.routines.get(result)?.start ?? null;
      } else if (opcode === Op.FunctionEnd) mark = null;
      else if (mark) {
        if (place && opcode !== Op.FunctionParameter) {
          if (place !== statement) mark = this.markAt(place.position, mark, loops.has(place.position));
          statement = place;
          instruction.place = new Place(null, origin);
          this.marks.set(origin, mark);
        }
        this.noteLocal(instruction, mark);
      } else if (opcode === Op.Variable || (opcode >= Op.SpecConstantTrue && opcode <= Op.SpecConstantOp))
        this.noteGlobal(instruction);
    }
    const kept = instructions.filter(({ opcode, operands }) => opcode !== Op.Name || !this.tags.has(operands[0]));
    const names = Array.from(this.tags, ([id, tag]) => new Instruction(Op.Name, 0, 0, pushString([id], TAG + tag)));
    const end = kept.findLastIndex(({ opcode }) => opcode === Op.Source || opcode === Op.SourceExtension) + 1;
    return { ...this.module, instructions: kept.slice(0, end).concat(names, kept.slice(end)) };
  }

  /** What the front end has not told of is part of the statement before. */
  private markAt(position: number, previous: Mark, isLoop: boolean): Mark {
    const step = this.scopes.steps.get(position);
    const { scope, order } = step ?? previous;
    const location = this.unit.locate(position);
    return { routine: previous.routine, scope: (isLoop && step?.inner) || scope, order, location };
  }

  private noteLocal({ opcode, type, result, operands }: Instruction, current: Mark): void {
    const { routine } = current;
    if (opcode === Op.FunctionCall) this.routines.get(operands[0])?.callSites.push(current);
    const name = this.types.nameOf(result);
    const number = this.argumentNumbers.get(result);
    // A parameter without a number has been copied to a variable, which has it.
    // A name with a dot is a note for the checker, and no variable of the source.
    if (name === '' || name.includes('.') || (opcode === Op.FunctionParameter && !number)) return;
    const at = this.positions.get(result);
    const { scope, order } = this.declarations.get(result) ?? { scope: current.scope, order: Infinity };
    const location = at ? this.unit.locate(at) : current.location;
    const header = [name, this.types.ofId(type), ...location, routine.entryOf(scope)];
    const entry = new Entry('LocalVariable', [...header, DebugFlag.Local, ...(number ? [number] : [])]);
    this.tag(result, { kind: 'local', name, entry, mark: { routine, scope, order, location }, isParameter: !!number });
  }

  private noteGlobal({ type, result }: Instruction): void {
    const { types, unit } = this;
    const name = types.nameOf(result);
    const at = this.positions.get(result) ?? this.scopes.positions.get(name);
    // A block need have no name.
    if (name === '' && at === undefined) return;
    this.tag(result, { kind: 'global', name, type: types.ofId(type), location: unit.locate(at) });
  }

  private tag(id: Id, symbol: DebugSymbol): void {
    this.tags.set(id, this.symbols.push(symbol) - 1);
  }
}
