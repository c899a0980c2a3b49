// What the first sections of a module declare about the whole.
import {
  type AddressingModel,
  type Capability,
  type ExecutionMode,
  type ExecutionModel,
  type MemoryModel,
  Op,
  OperandKind,
} from './generated/enums.js';
import { enumerantEntry } from './grammar.js';
import { readString, stringEnd } from './literals.js';
import type { Id, Instruction, Module } from './module.js';

export class EntryPoint {
  readonly model: ExecutionModel;
  readonly function: Id;
  readonly name: string;
  readonly interface: readonly Id[];

  constructor(
    readonly instruction: Instruction,
    /** Its `OpExecutionMode` and `OpExecutionModeId` instructions. */
    readonly modes: readonly Instruction[],
  ) {
    const { operands } = instruction;
    [this.model, this.function] = operands;
    this.name = readString(operands, 2);
    this.interface = operands.slice(stringEnd(operands, 2));
  }

  /** The parameters of a mode, if it is set. */
  mode(mode: ExecutionMode): number[] | undefined {
    return this.modes.find(({ operands }) => operands[1] === mode)?.operands.slice(2);
  }
}

export function withImplied(declared: Iterable<Capability>): Set<Capability> {
  const all = new Set(declared);
  for (const capability of all)
    for (const implied of enumerantEntry(OperandKind.Capability, capability)?.capabilities ?? []) all.add(implied);
  return all;
}

export class Outline {
  readonly declaredCapabilities = new Set<Capability>();
  /** The declared ones and all that they imply. */
  readonly capabilities: Set<Capability>;
  readonly extensions = new Set<string>();
  readonly entryPoints: EntryPoint[] = [];
  /** All `OpExecutionMode` and `OpExecutionModeId` instructions. */
  readonly modes: Instruction[] = [];
  addressingModel: AddressingModel | undefined = undefined;
  memoryModel: MemoryModel | undefined = undefined;

  constructor(module: Module) {
    const modes = new Map<Id, Instruction[]>();
    const modesOf = (id: Id): Instruction[] => modes.get(id) ?? (modes.set(id, []).get(id) as Instruction[]);
    for (const instruction of module.instructions) {
      const { opcode, operands } = instruction;
      if (opcode === Op.Capability) this.declaredCapabilities.add(operands[0]);
      else if (opcode === Op.Extension) this.extensions.add(readString(operands, 0));
      else if (opcode === Op.MemoryModel) [this.addressingModel, this.memoryModel] = operands;
      else if (opcode === Op.EntryPoint) this.entryPoints.push(new EntryPoint(instruction, modesOf(operands[1])));
      else if (opcode === Op.ExecutionMode || opcode === Op.ExecutionModeId) this.modes.push(instruction);
    }
    for (const mode of this.modes) modesOf(mode.operands[0]).push(mode);
    this.capabilities = withImplied(this.declaredCapabilities);
  }
}
