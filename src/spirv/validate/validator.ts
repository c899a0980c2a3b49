import { listed } from '../../base/words.js';
import { Decorations } from '../decorations.js';
import { basePointerOf, Definitions, isConstant } from '../definitions.js';
import { type Block, type FunctionBody, Functions } from '../functions.js';
import { BuiltIn, Capability, Op, OperandKind, type StorageClass } from '../generated/enums.js';
import { enumerantName } from '../grammar-names.js';
import type { Id, Instruction, Module } from '../module.js';
import { type EntryPoint, Outline } from '../outline.js';
import type { RuleIndex } from '../rule-table.js';
import { DEFAULT_TARGET, ENVIRONMENTS, type Environment, type Version } from '../target.js';
import { Holds, NO_TYPE, type Type, Types } from '../types.js';
import { SOUND_TYPES } from './all-features.js';
import { DiagnosticList } from './diagnostic-list.js';
import type { ValidateOptions } from './options.js';
import type { Shape } from './shapes.js';
import type { Stage } from './stages.js';

/** Checks the validator's current instruction, and stops at its first fault. */
export type Rule = (v: Validator) => void;

/** Rows of a rule and the opcodes that it is for. An opcode may be in several. */
export type RuleTable = readonly (readonly [Rule, ...Op[]])[];

/** A row with this rule checks nothing. It lets its opcodes have logical pointers as operands. */
export const TAKES_POINTERS: Rule = () => {};

export type RulesByOpcode = RuleIndex<Rule>;

/** What an instruction asks of every entry point that reaches it. */
export interface StageDemand {
  readonly instruction: Instruction;
  readonly stages: Stage;
  /** Says what else is wrong with the entry point, if anything is. */
  readonly test: ((entry: EntryPoint, v: Validator) => string | undefined) | null;
}

/** Unwinds a rule that has reported its fault. */
class Broken {}

/** A module under validation, and the instruction that is being looked at. Rules call it `v`. */
export class Validator {
  readonly definitions: Definitions;
  readonly types: Types;
  readonly outline: Outline;
  readonly decorations: Decorations;
  readonly functions: Functions;
  readonly diagnostics: DiagnosticList;
  readonly version: Version;
  readonly target: Environment;
  readonly isVulkan: boolean;
  readonly isShader: boolean;
  /** The narrow numbers that a shader may store and convert, but has no capability to compute with. */
  readonly storageOnly: number;
  /** For each function, by what is demanded. One instruction stands for all that demand the same. */
  readonly demands = new Map<FunctionBody, Map<string, StageDemand>>();

  /** The functions that cooperative matrix instructions call. */
  readonly callbacks = new Set<FunctionBody>();
  /** The module's variables that each entry point reaches. */
  readonly usedVariables = new Map<EntryPoint, ReadonlySet<Id>>();
  /** The constant that is the built-in `WorkgroupSize`. */
  readonly workgroupSize: Instruction | undefined;
  /** The structs that have a block among their members, at any depth. */
  readonly blockHolders = new Set<Type>();

  instruction: Instruction = NO_TYPE.instruction;
  opcode = Op.Nop;
  operands: readonly number[] = [];
  /** The result type. */
  result: Type = NO_TYPE;
  /** The instruction's place in the module, during a walk over all of them. */
  index = 0;
  body: FunctionBody | null = null;
  block: Block | undefined = undefined;
  private isAdvisory = false;
  private readonly claimed = new Set<string>();
  private places: Map<Instruction, number> | undefined = undefined;
  private readonly origins = new Map<Instruction, Instruction>();

  constructor(
    readonly module: Module,
    readonly options: ValidateOptions,
    private readonly rules: RulesByOpcode,
  ) {
    this.definitions = Definitions.of(module);
    this.types = new Types(module, this.definitions);
    this.outline = new Outline(module);
    this.decorations = new Decorations(module);
    this.functions = new Functions(module);
    this.diagnostics = new DiagnosticList(module, this.definitions, options.fileName);
    this.workgroupSize = this.definitions.get(this.decorations.builtIn(BuiltIn.WorkgroupSize) ?? 0);
    this.version = module.version;
    this.target = options.targetEnv ?? DEFAULT_TARGET;
    this.isVulkan = this.target.startsWith('vulkan');
    this.isShader = this.has(Capability.Shader);
    const unless = (capability: Capability, numbers: Holds): number =>
      this.isShader && !this.has(capability) ? numbers : 0;
    this.storageOnly =
      unless(Capability.Int8, Holds.Int8) |
      unless(Capability.Int16, Holds.Int16) |
      unless(Capability.Float16, Holds.Half);
  }

  /** The newest SPIR-V that the target takes. */
  get targetVersion(): Version {
    return ENVIRONMENTS[this.target];
  }

  /** Runs a rule on an instruction. A fault ends that rule alone. */
  apply(instruction: Instruction, rule: Rule): void {
    this.instruction = instruction;
    this.opcode = instruction.opcode;
    this.operands = instruction.operands;
    this.result = this.types.get(instruction.type);
    this.attempt(rule);
  }

  private attempt(rule: Rule): void {
    try {
      rule(this);
    } catch (failure) {
      if (!(failure instanceof Broken)) throw failure;
    }
  }

  /** Holds the current instruction to the rules of an opcode: its own, or the one that it names. */
  checkAs(opcode: Op, operands: readonly number[]): void {
    const rules = this.rules[opcode];
    if (!rules) return;
    this.opcode = opcode;
    this.operands = operands;
    for (let i = 0; i < rules.length; i++) rules[i](this);
  }

  /** Runs a rule on each instruction in turn, with `index`, `body` and `block` set. */
  walk(rule: Rule): void {
    const { instructions } = this.module;
    for (this.index = 0; this.index < instructions.length; this.index++) {
      const instruction = instructions[this.index];
      if (instruction.opcode === Op.Function) this.body = this.functions.get(instruction.result) ?? null;
      else if (instruction.opcode === Op.Label) this.block = this.functions.blockOf(instruction.result);
      this.apply(instruction, rule);
      if (instruction.opcode === Op.FunctionEnd) this.leaveFunction();
    }
    this.leaveFunction();
  }

  private leaveFunction(): void {
    this.body = null;
    this.block = undefined;
  }

  /** For rules of the specifications that spirv-val lets pass. Breaking one is a warning. */
  advise(rule: Rule): void {
    const { isAdvisory } = this;
    this.isAdvisory = true;
    this.attempt(rule);
    this.isAdvisory = isAdvisory;
  }

  /** `advise` where spirv-val happens not to apply a rule, and the rule itself elsewhere. */
  enforceIf(isEnforced: boolean, rule: Rule): void {
    if (isEnforced) rule(this);
    else this.advise(rule);
  }

  /** `advise`, for a rule without which an instruction has no meaning, and so cannot be run. */
  adviseOnTypes(rule: Rule): void {
    this.enforceIf(SOUND_TYPES in this.options, rule);
  }

  /** Reports a fault of the current instruction, with the id `culprit` underlined, and ends the rule. */
  fail(message: string, culprit: Id = 0): never {
    return this.failAt(this.instruction, message, culprit);
  }

  failAt(instruction: Instruction | null, message: string, culprit: Id = 0): never {
    this.diagnostics.add(this.isAdvisory ? 'warning' : 'error', instruction, message, culprit);
    throw new Broken();
  }

  /** A fault of operand `i`. The message goes on from its name. */
  reject(i: number, message: string): never {
    return this.fail(`${this.name(this.operands[i])} ${message}`, this.operands[i]);
  }

  name(id: Id): string {
    return this.diagnostics.name(id);
  }

  storageName(storage: StorageClass | undefined): string {
    return enumerantName(OperandKind.StorageClass, storage ?? -1);
  }

  /** Whether a table gives this rule to the current instruction. */
  hasRule(rule: Rule): boolean {
    return this.rules[this.opcode]?.includes(rule) ?? false;
  }

  has(capability: Capability): boolean {
    return this.outline.capabilities.has(capability);
  }

  hasAny(...capabilities: Capability[]): boolean {
    return capabilities.some((capability) => this.has(capability));
  }

  hasExtension(name: string): boolean {
    return this.outline.extensions.has(name);
  }

  /** For what must be unique in a module: true the first time, and false from then on. */
  claim(key: string): boolean {
    return this.claimed.size < this.claimed.add(key).size;
  }

  /** Whether the instruction is from a set that only describes the program. */
  get isCommentary(): boolean {
    if (this.opcode !== Op.ExtInst && this.opcode !== Op.ExtInstWithForwardRefsKHR) return false;
    const set = this.definitions.importedSet(this.operands[0]);
    return set !== undefined && (set.isNonSemantic || set.family.includes('DebugInfo'));
  }

  need(capability: Capability, what: string): void {
    if (!this.has(capability))
      this.fail(`${what} needs the capability ${enumerantName(OperandKind.Capability, capability)}`);
  }

  /** The instruction that defines operand `i`. */
  definition(i: number): Instruction {
    return this.definitions.get(this.operands[i]) ?? NO_TYPE.instruction;
  }

  placeOf(instruction: Instruction): number {
    this.places ??= new Map(this.module.instructions.map((each, i) => [each, i]));
    return this.places.get(instruction) ?? 0;
  }

  /** The variable or other instruction from which access chains and copies lead to operand `i`. */
  origin(i: number): Instruction {
    const path: Instruction[] = [];
    let origin = this.definition(i);
    for (let base = basePointerOf(origin); base !== 0; base = basePointerOf(origin)) {
      path.push(origin);
      origin = this.origins.get(origin) ?? this.definitions.get(base) ?? NO_TYPE.instruction;
    }
    for (const step of path) this.origins.set(step, origin);
    return origin;
  }

  /** The type of the value that is operand `i`. */
  type(i: number): Type {
    return this.types.of(this.operands[i]);
  }

  /** The type that operand `i` names. */
  typeOperand(i: number): Type {
    const type = this.types.get(this.operands[i]);
    return type === NO_TYPE ? this.reject(i, 'is not a type') : type;
  }

  /** The value of operand `i`, if it is an integer that no specialisation can change. */
  integer(i: number): number | undefined {
    return this.definitions.integer(this.operands[i]);
  }

  isNegative(i: number): boolean {
    const { opcode, operands } = this.definition(i);
    return opcode === Op.Constant && operands[operands.length - 1] >= 2 ** 31 && this.type(i).isSigned;
  }

  /** Returns the type of operand `i`, which must have a shape. */
  want(i: number, shape: Shape): Type {
    const type = this.type(i);
    if (shape.test(type, this)) return type;
    return this.reject(
      i,
      `must be ${shape.text}, but ${type === NO_TYPE ? 'is not a value' : `has type ${this.name(type.id)}`}`,
    );
  }

  /** Operand `i` must have exactly this type. */
  wantType(i: number, type: Type): void {
    const found = this.type(i);
    if (found !== type || found === NO_TYPE)
      this.reject(
        i,
        `must have type ${this.name(type.id)}, ` +
          (found === NO_TYPE ? 'but is not a value' : `not ${this.name(found.id)}`),
      );
  }

  /** Operand `i` must be a constant or a specialisation constant of a shape. Returns what `integer` does. */
  wantConstant(i: number, shape: Shape): number | undefined {
    if (!isConstant(this.definition(i).opcode)) this.reject(i, 'must be a constant');
    this.want(i, shape);
    return this.integer(i);
  }

  /** Operand `i` must be a pointer into one of some storage classes. */
  wantStorage(i: number, allowed: readonly StorageClass[]): Type {
    const pointer = this.type(i);
    if (pointer.storage !== undefined && allowed.includes(pointer.storage)) return pointer;
    return this.reject(i, `must be a pointer to ${listed(allowed.map((storage) => this.storageName(storage)))} memory`);
  }

  wantResult(shape: Shape): Type {
    if (!shape.test(this.result, this))
      this.fail(`the result must be ${shape.text}, not ${this.name(this.result.id)}`, this.result.id);
    return this.result;
  }

  wantResultType(type: Type): void {
    if (this.result !== type)
      this.fail(`the result type must be ${this.name(type.id)}, not ${this.name(this.result.id)}`, this.result.id);
  }

  /** `what` may be reached only from entry points of some stages, which must also pass a test. */
  demand(what: string, stages: Stage, test: StageDemand['test'] = null): void {
    if (!this.body) return;
    const demands = this.demands.get(this.body) ?? new Map<string, StageDemand>();
    if (demands.has(what)) return;
    this.demands.set(this.body, demands.set(what, { instruction: this.instruction, stages, test }));
  }
}
