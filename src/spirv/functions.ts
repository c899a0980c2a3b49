import { type Definitions, idTable, literalWordCount } from './definitions.js';
import { Op } from './generated/enums.js';
import type { Id, Instruction, Module } from './module.js';

export function endsBlock(opcode: Op): boolean {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Branch: case Op.BranchConditional: case Op.Switch: case Op.Return: case Op.ReturnValue: case Op.Kill:
    case Op.Unreachable: case Op.TerminateInvocation: case Op.IgnoreIntersectionKHR: case Op.TerminateRayKHR:
    case Op.EmitMeshTasksEXT: case Op.AbortKHR:
      return true;
    default:
      return false;
  }
}

/** The labels that an instruction may branch to. Those of a switch start with its default. */
export function branchTargets(instruction: Instruction, definitions: Definitions): Id[] {
  const { opcode, operands } = instruction;
  if (opcode === Op.Branch) return [operands[0]];
  if (opcode === Op.BranchConditional) return [operands[1], operands[2]];
  if (opcode !== Op.Switch) return [];
  const type = definitions.literalType(instruction);
  const stride = 1 + (type ? literalWordCount(type) : 1);
  return operands.filter((_, i) => i % stride === 1);
}

export class Block {
  /** Its `OpLoopMerge` or `OpSelectionMerge`. */
  merge: Instruction | null = null;
  terminator: Instruction;

  constructor(
    readonly label: Instruction,
    readonly owner: FunctionBody,
    /** Its place among its function's blocks. */
    readonly index: number,
  ) {
    this.terminator = label;
  }
}

export class FunctionBody {
  readonly parameters: Instruction[] = [];
  readonly blocks: Block[] = [];
  /** The functions and the module's variables that it names. */
  readonly callees = new Set<FunctionBody>();
  readonly globals = new Set<Id>();

  constructor(readonly instruction: Instruction) {}
}

/** The functions of a module and their blocks. */
export class Functions {
  readonly all: FunctionBody[] = [];
  private readonly byId = new Map<Id, FunctionBody>();
  private readonly blocks: (Block | undefined)[];

  constructor(module: Module) {
    this.blocks = idTable(module);
    let body: FunctionBody | null = null;
    let block: Block | undefined;
    for (const instruction of module.instructions) {
      const { opcode, result } = instruction;
      if (opcode === Op.Function) {
        body = new FunctionBody(instruction);
        this.all.push(body);
        this.byId.set(result, body);
      }
      if (opcode === Op.FunctionEnd) body = null;
      if (!body || opcode === Op.Function) block = undefined;
      else if (opcode === Op.FunctionParameter) body.parameters.push(instruction);
      else if (opcode === Op.Label) {
        block = new Block(instruction, body, body.blocks.length);
        body.blocks.push(block);
        // A parameter is as good as defined in the first block.
        if (block.index === 0) for (const parameter of body.parameters) this.blocks[parameter.result] = block;
      }
      if (!block) continue;
      if (result !== 0) this.blocks[result] = block;
      else if (opcode === Op.LoopMerge || opcode === Op.SelectionMerge) block.merge = instruction;
      else if (endsBlock(opcode)) block.terminator = instruction;
    }
  }

  get(id: Id): FunctionBody | undefined {
    return this.byId.get(id);
  }

  /** The block that defines an id, or that a label starts. */
  blockOf(id: Id): Block | undefined {
    return this.blocks[id];
  }
}

/** Functions and all that they name, directly or not. */
export function reachedFrom(roots: Iterable<FunctionBody>): Set<FunctionBody> {
  const reached = new Set(roots);
  for (const body of reached) for (const callee of body.callees) reached.add(callee);
  return reached;
}
