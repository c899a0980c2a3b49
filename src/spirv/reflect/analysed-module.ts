import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { errorAt } from '../binary.js';
import { Constants, chosenValues, type SpecValues } from '../constants.js';
import { Decorations } from '../decorations.js';
import { Definitions, isVariable } from '../definitions.js';
import { type FunctionBody, Functions, reachedFrom } from '../functions.js';
import { type ExecutionModel, Op, type StorageClass } from '../generated/enums.js';
import { instructionEntry, isId } from '../grammar.js';
import { Layouts } from '../layout.js';
import type { Id, Instruction, Module } from '../module.js';
import { Names } from '../names.js';
import { describeFault, OperandFault, Operands } from '../operands.js';
import { type EntryPoint, Outline } from '../outline.js';
import { type Type, Types } from '../types.js';
import { readWgslNotes, type WgslNotes } from '../wgsl-notes.js';

export interface Global {
  readonly id: Id;
  readonly storage: StorageClass;
  /** What it holds. */
  readonly type: Type;
}

/** A module under reflection, with its analyses. */
export class AnalysedModule {
  readonly definitions: Definitions;
  readonly types: Types;
  readonly decorations: Decorations;
  readonly outline: Outline;
  readonly names: Names;
  readonly wgslNotes: WgslNotes | undefined;
  readonly constants: Constants;
  readonly layouts: Layouts;
  readonly globals = new Map<Id, Global>();
  /** The variables that each entry point reaches. */
  readonly used = new Map<EntryPoint, Set<Id>>();
  readonly functions: Functions;

  constructor(
    readonly module: Module,
    spec: SpecValues,
  ) {
    this.definitions = Definitions.of(module);
    this.types = new Types(module, this.definitions);
    const functions = new Functions(module);
    this.functions = functions;
    this.readOperands(functions);
    check(
      this.types.all.every(({ depth }) => depth <= Limit.ModuleTypeNesting),
      `types are nested more than ${Limit.ModuleTypeNesting} deep`,
    );
    this.decorations = new Decorations(module);
    this.outline = new Outline(module);
    this.names = new Names(module);
    this.wgslNotes = readWgslNotes(module);
    this.constants = new Constants(
      module,
      this.types,
      chosenValues(spec, this.types, this.decorations, this.names, this.wgslNotes),
    );
    this.layouts = new Layouts(this.decorations, (id) => this.constants.integer(id));
    for (const entry of this.outline.entryPoints) {
      const root = functions.get(entry.function);
      this.used.set(entry, new Set([...reachedFrom(root ? [root] : [])].flatMap(({ globals }) => [...globals])));
    }
  }

  globalsIn(...storages: StorageClass[]): Global[] {
    return [...this.globals.values()].filter(({ storage }) => storages.includes(storage));
  }

  withOpcode(...opcodes: Op[]): Instruction[] {
    return this.module.instructions.filter(({ opcode }) => opcodes.includes(opcode));
  }

  /** The instructions of the functions that the entry points of one stage reach, or only the one of this name. */
  reachedIn(model: ExecutionModel, name?: string): Instruction[] {
    const entries = this.outline.entryPoints.filter(
      (entry) => entry.model === model && entry.name === (name ?? entry.name),
    );
    const bodies = reachedFrom(entries.flatMap((entry) => this.functions.get(entry.function) ?? []));
    let isReached = false;
    return this.module.instructions.filter(({ opcode, result }) => {
      if (opcode === Op.Function) isReached = bodies.has(this.functions.get(result) as FunctionBody);
      return isReached;
    });
  }

  /** Finds the variables and what each function names. An instruction that the grammar lacks is passed over. */
  private readOperands(functions: Functions): void {
    const reader = new Operands(this.definitions);
    let body: FunctionBody | undefined;
    try {
      for (const instruction of this.module.instructions) {
        const { opcode, type, result, operands } = instruction;
        if (!instructionEntry(opcode)) continue;
        const { count, kinds, starts } = reader.read(instruction);
        if (opcode === Op.Function) body = functions.get(result);
        if (isVariable(opcode) && !body) {
          const held = opcode === Op.Variable ? this.types.get(type).element : this.types.get(operands[1] ?? 0);
          this.globals.set(result, { id: result, storage: operands[0], type: held });
        }
        for (let i = 0; body && i < count; i++) {
          const id = isId(kinds[i]) ? operands[starts[i]] : 0;
          const callee = functions.get(id);
          if (callee) body.callees.add(callee);
          else if (this.globals.has(id)) body.globals.add(id);
        }
      }
    } catch (failure) {
      throw failure instanceof OperandFault
        ? errorAt(this.module, failure.instruction, describeFault(failure))
        : failure;
    }
  }
}
