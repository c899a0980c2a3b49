// The first walk: every instruction fits the grammar and is enabled, and every id is defined where it should be.
import { idTable, isVariable } from '../../definitions.js';
import type { Block } from '../../functions.js';
import { Op } from '../../generated/enums.js';
import { type GrammarEntry, isEnum, isId } from '../../grammar.js';
import type { Id, Instruction } from '../../module.js';
import { describeFault, OperandFault, Operands } from '../../operands.js';
import { NO_TYPE } from '../../types.js';
import type { Validator } from '../validator.js';
import { checkOpcodeGate, checkOperandGate } from './gates.js';

/** The id operands of every instruction, so that later walks need not cut the words up again. */
export class Uses {
  readonly ids: Id[] = [];
  /** Those of the instruction with index `i` lie from `starts[i]` to `starts[i + 1]`. */
  readonly starts: number[] = [];
  /** Uses of a value in another block than its own, apart from those by a phi. */
  readonly distant: { instruction: Instruction; id: Id; block: Block }[] = [];
}

function mayReferForward(v: Validator, position: number, target: Instruction): boolean {
  // biome-ignore format: a table
  switch (v.opcode) {
    case Op.EntryPoint: case Op.ExecutionMode: case Op.ExecutionModeId: case Op.Name: case Op.MemberName:
    case Op.Decorate: case Op.DecorateId: case Op.DecorateString: case Op.MemberDecorate: case Op.MemberDecorateString:
    case Op.MemberDecorateIdEXT: case Op.GroupDecorate: case Op.GroupMemberDecorate: case Op.TypeForwardPointer:
    case Op.SelectionMerge: case Op.LoopMerge: case Op.Branch: case Op.Phi: case Op.GraphEntryPointARM:
      return true;
    case Op.BranchConditional: case Op.Switch: case Op.ExtInstWithForwardRefsKHR:
      return position > 0;
    case Op.FunctionCall:
      return position === 0;
    case Op.CooperativeMatrixReduceEXT: case Op.CooperativeMatrixPerElementOpEXT: case Op.CooperativeMatrixLoadTensorNV:
    case Op.EnqueueKernel: case Op.GetKernelNDrangeSubGroupCount: case Op.GetKernelNDrangeMaxSubGroupSize:
    case Op.GetKernelWorkGroupSize: case Op.GetKernelPreferredWorkGroupSizeMultiple:
    case Op.ConstantFunctionPointerINTEL:
      return target.opcode === Op.Function;
    case Op.ExtInst:
      return /^(OpenCL\.)?DebugInfo/.test(v.definitions.importedSet(v.operands[0])?.family ?? '');
    default:
      return false;
  }
}

class IdWalk {
  readonly uses = new Uses();
  private readonly operands: Operands;
  private readonly isDefined: (boolean | undefined)[];
  private readonly forwardPointers = new Set<Id>();
  private readonly passedOpcodes: boolean[] = [];
  private readonly passedEnumerants = new Set<GrammarEntry>();

  constructor(private readonly v: Validator) {
    this.operands = new Operands(v.definitions);
    this.isDefined = idTable(v.module);
  }

  visit(): void {
    const { v, uses } = this;
    const { instruction, opcode, operands } = v;
    const { type, result } = instruction;
    uses.starts.push(uses.ids.length);
    if (opcode === Op.TypeForwardPointer) this.forwardPointers.add(operands[0]);
    if (result !== 0) this.define(result);
    const { count, kinds, starts } = this.read(instruction);
    if (type !== 0) this.checkResultType(type);
    for (let i = 0; i < count; i++) {
      const word = operands[starts[i]];
      if (isId(kinds[i])) this.use(word, starts[i]);
      else if (isEnum(kinds[i])) checkOperandGate(v, kinds[i], word, this.passedEnumerants);
    }
    if (this.passedOpcodes[opcode]) return;
    this.passedOpcodes[opcode] = true;
    checkOpcodeGate(v, opcode);
  }

  private read(instruction: Instruction): Operands {
    try {
      return this.operands.read(instruction);
    } catch (failure) {
      if (!(failure instanceof OperandFault)) throw failure;
      return this.v.fail(describeFault(failure));
    }
  }

  private define(id: Id): void {
    const { v } = this;
    if (id >= v.module.bound) v.fail(`the id ${id} is not below the module's bound of ${v.module.bound}`, id);
    if (this.isDefined[id]) v.fail(`${v.name(id)} is already defined`, id);
    this.isDefined[id] = true;
  }

  private checkResultType(id: Id): void {
    const { v } = this;
    if (!v.definitions.get(id)) v.fail(`nothing defines ${v.name(id)}`, id);
    if (v.result === NO_TYPE) v.fail(`${v.name(id)} is not a type`, id);
    if (!this.isDefined[id]) v.fail(`${v.name(id)} is used before its definition`, id);
  }

  private use(id: Id, position: number): void {
    const { v } = this;
    const { instruction, body, block } = v;
    const target = v.definitions.get(id) ?? v.fail(`nothing defines ${v.name(id)}`, id);
    if (!this.isDefined[id] || id === instruction.result) {
      const isAnnounced =
        this.forwardPointers.has(id) && id !== instruction.result && v.types.get(instruction.result) !== NO_TYPE;
      if (!isAnnounced && !mayReferForward(v, position, target))
        v.fail(`${v.name(id)} is used before its definition`, id);
    }
    this.uses.ids.push(id);
    if (!body) return;
    const home = v.functions.blockOf(id);
    if (home === undefined) {
      const callee = target.opcode === Op.Function ? v.functions.get(id) : undefined;
      if (callee && v.opcode !== Op.ExtInst) body.callees.add(callee);
      else if (isVariable(target.opcode) && !v.isCommentary) body.globals.add(id);
    } else if (home.owner !== body) v.fail(`${v.name(id)} belongs to another function`, id);
    else if (home !== block && block && home.index > 0 && target.opcode !== Op.Label && v.opcode !== Op.Phi)
      this.uses.distant.push({ instruction, id, block });
  }
}

export function checkIds(v: Validator): Uses {
  const walk = new IdWalk(v);
  v.walk(() => walk.visit());
  walk.uses.starts.push(walk.uses.ids.length);
  return walk.uses;
}
