// Spreads `RelaxedPrecision` from the declarations that have it to what is computed from them. An operation is relaxed
// if it has a relaxed operand and none with full precision, which constants and booleans do not have.
import { Decoration, GlslStd, Op } from '../../spirv/generated/enums.js';
import { readString } from '../../spirv/literals.js';
import { type Id, Instruction, type Module } from '../../spirv/module.js';

/** The least magnitude that a relaxed value may be unable to hold. */
const BEYOND_RELAXED = 2 ** 14;

const isBetween = (value: number, first: number, last: number): boolean => value >= first && value <= last;

/** The operands whose precision the result has. None for an instruction with a precision of its own. */
function sourcesOf({ opcode, operands }: Instruction, glslSet: Id): readonly Id[] {
  if (opcode === Op.ExtInst) {
    const [set, number] = operands;
    const isPlain = number <= GlslStd.SmoothStep && number !== GlslStd.Modf && number !== GlslStd.ModfStruct;
    return set === glslSet && (isPlain || isBetween(number, GlslStd.Length, GlslStd.Refract)) ? operands.slice(2) : [];
  }
  if (opcode === Op.VectorShuffle) return operands.slice(0, 2);
  if (opcode === Op.Select) return operands.slice(1);
  const takesFirst =
    opcode === Op.Load ||
    opcode === Op.VectorExtractDynamic ||
    isBetween(opcode, Op.CompositeExtract, Op.ImageRead) ||
    opcode === Op.Image ||
    isBetween(opcode, Op.ShiftRightLogical, Op.ShiftLeftLogical);
  if (takesFirst) return operands.slice(0, 1);
  const takesAll =
    opcode === Op.CompositeConstruct ||
    isBetween(opcode, Op.ConvertFToU, Op.ConvertUToF) ||
    isBetween(opcode, Op.SNegate, Op.Dot) ||
    isBetween(opcode, Op.BitwiseOr, Op.Not) ||
    isBetween(opcode, Op.DPdx, Op.FwidthCoarse);
  return takesAll ? operands : [];
}

class Spread {
  readonly added: Instruction[] = [];
  private readonly relaxed = new Set<Id>();
  private readonly relaxedMembers = new Set<string>();
  /** Constants that take the precision of their neighbours. */
  private readonly neutral = new Set<Id>();
  /** Types whose values can be relaxed. */
  private readonly eligible = new Set<Id>();
  private readonly definitions: Instruction[] = [];
  private glslSet: Id = 0;

  constructor(private readonly exact: ReadonlySet<Id>) {}

  visit(instruction: Instruction): void {
    const { opcode, operands, result, type } = instruction;
    if (result) this.definitions[result] = instruction;
    if (opcode === Op.Decorate && operands[1] === Decoration.RelaxedPrecision) this.relaxed.add(operands[0]);
    else if (opcode === Op.MemberDecorate && operands[2] === Decoration.RelaxedPrecision)
      this.relaxedMembers.add(`${operands[0]} ${operands[1]}`);
    else if (opcode === Op.ExtInstImport && readString(operands, 0) === 'GLSL.std.450') this.glslSet = result;
    else if (opcode === Op.AccessChain && this.leadsToRelaxed(operands)) this.relaxed.add(result);
    else if (!type && this.isEligible(instruction)) this.eligible.add(result);
    else if (this.isNeutral(instruction)) this.neutral.add(result);
    else if (this.eligible.has(type) && !this.relaxed.has(result) && this.isRelaxed(instruction)) {
      this.relaxed.add(result);
      this.added.push(new Instruction(Op.Decorate, 0, 0, [result, Decoration.RelaxedPrecision]));
    }
  }

  private isEligible({ opcode, operands }: Instruction): boolean {
    if (opcode === Op.TypeInt || opcode === Op.TypeFloat) return operands[0] === 32;
    return (
      isBetween(opcode, Op.TypeVector, Op.TypeArray) && opcode !== Op.TypeSampler && this.eligible.has(operands[0])
    );
  }

  private isNeutral({ opcode, operands, result, type }: Instruction): boolean {
    if (this.exact.has(result)) return false;
    if (opcode === Op.ConstantComposite) return operands.every((part) => this.neutral.has(part));
    if (opcode !== Op.Constant) return opcode === Op.ConstantNull;
    const isFloat = this.definitions[type].opcode === Op.TypeFloat;
    const value = isFloat ? new Float32Array(Uint32Array.of(operands[0]).buffer)[0] : operands[0] | 0;
    return Math.abs(value) <= BEYOND_RELAXED;
  }

  private isRelaxed(instruction: Instruction): boolean {
    if (instruction.opcode === Op.FunctionCall) return this.relaxed.has(instruction.operands[0]);
    const sources = sourcesOf(instruction, this.glslSet).filter((id) => !this.neutral.has(id));
    return sources.length > 0 && sources.every((id) => this.relaxed.has(id));
  }

  private leadsToRelaxed([base, ...indices]: readonly Id[]): boolean {
    const { definitions } = this;
    let type = definitions[definitions[definitions[base].type].operands[1]];
    let isRelaxed = this.relaxed.has(base);
    for (const index of indices) {
      const member = type.opcode === Op.TypeStruct ? definitions[index].operands[0] : 0;
      if (type.opcode === Op.TypeStruct) isRelaxed = this.relaxedMembers.has(`${type.result} ${member}`);
      type = definitions[type.operands[member]];
    }
    return isRelaxed;
  }
}

/** `exact` are the constants that have full precision. */
export function spreadPrecision(module: Module, exact: ReadonlySet<Id>): Module {
  const { instructions } = module;
  const spread = new Spread(exact);
  for (const instruction of instructions) spread.visit(instruction);
  const at = instructions.findIndex(({ opcode }) => opcode === Op.Decorate || opcode === Op.MemberDecorate);
  if (spread.added.length === 0) return module;
  return { ...module, instructions: instructions.slice(0, at).concat(spread.added, instructions.slice(at)) };
}
