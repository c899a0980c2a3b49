// Works out the capabilities and extensions that a module must declare, from the grammar's entry for each opcode and
// enumerant in it. So the emitter need not remember to ask for them, and the optimiser can tell which are left over.
import { BuiltIn, Capability, Decoration, type ExecutionModel, Op, OperandKind } from './generated/enums.js';
import { enumerantEntry, type GrammarEntry, instructionEntry, isEnum, isMask, type OperandRule } from './grammar.js';
import { stringEnd } from './literals.js';
import type { Instruction } from './module.js';
import { Version } from './target.js';

/** A block may have these built-ins without their capabilities, which only a use calls for. */
const isIdleMember = (opcode: Op, operands: readonly number[]): boolean =>
  opcode === Op.MemberDecorate &&
  operands[2] === Decoration.BuiltIn &&
  (operands[3] === BuiltIn.ClipDistance || operands[3] === BuiltIn.CullDistance);

/** What a module asks of a device. The grammar decides, except where a caller has already made a choice. */
export class Requirements {
  readonly capabilities = new Set<Capability>();
  readonly extensions = new Set<string>();
  /** The declared capabilities and all that they imply. */
  private readonly enabled = new Set<Capability>();
  private readonly used = new Set<GrammarEntry>();

  constructor(private readonly version: Version) {}

  addCapability(capability: Capability): void {
    this.capabilities.add(capability);
    this.enable(capability);
  }

  /** To be called first, so that the stage's own capability stands for those that it implies. */
  addModel(model: ExecutionModel): void {
    const choices = enumerantEntry(OperandKind.ExecutionModel, model)?.capabilities ?? [];
    if (choices.length === 1) this.addCapability(choices[0]);
    else this.enableOneOf(choices);
  }

  has(capability: Capability): boolean {
    return this.enabled.has(capability);
  }

  /** The opcodes and enumerants that have been used, with those of these instructions. */
  entriesIn(instructions: readonly Instruction[]): ReadonlySet<GrammarEntry> {
    const entries: (GrammarEntry | undefined)[] = new Array(COMMON_OPCODES);
    for (let i = 0; i < instructions.length; i++) {
      const { opcode, operands } = instructions[i];
      let entry = opcode < COMMON_OPCODES ? entries[opcode] : undefined;
      if (!entry) {
        entry = instructionEntry(opcode);
        if (!entry) continue;
        if (opcode < COMMON_OPCODES) entries[opcode] = entry;
        this.used.add(entry);
      }
      if (entry.takesEnumerants && !isIdleMember(opcode, operands)) this.noteEnumerants(entry.operands, operands, 0);
    }
    return this.used;
  }

  /** Adds whatever these instructions need that is not there yet. */
  cover(instructions: readonly Instruction[]): void {
    this.entriesIn(instructions);
    // What leaves no choice comes first, since it may settle a choice that another entry leaves open.
    for (const { capabilities } of this.used) if (capabilities.length === 1) this.enableOneOf(capabilities);
    for (const { capabilities } of this.used) if (capabilities.length > 1) this.enableOneOf(capabilities);
    for (const capability of this.enabled) this.provide(enumerantEntry(OperandKind.Capability, capability));
    for (const entry of this.used) this.provide(entry);
  }

  private noteEnumerants(rules: readonly OperandRule[], words: readonly number[], start: number): number {
    let at = start;
    for (let i = 0; i < rules.length && at < words.length; i++) {
      const { kind } = rules[i];
      if (kind === OperandKind.LiteralString) at = stringEnd(words, at);
      else if (!isEnum(kind)) at++;
      else if (!isMask(kind)) at = this.noteEnumerant(kind, words[at], words, at + 1);
      else
        for (let mask = words[at++]; mask !== 0; mask &= mask - 1)
          at = this.noteEnumerant(kind, mask & -mask, words, at);
    }
    return at;
  }

  private noteEnumerant(kind: OperandKind, value: number, words: readonly number[], at: number): number {
    const entry = enumerantEntry(kind, value);
    if (!entry) return at;
    this.used.add(entry);
    return this.noteEnumerants(entry.operands, words, at);
  }

  private enable(capability: Capability): void {
    if (this.enabled.has(capability)) return;
    this.enabled.add(capability);
    const entry = enumerantEntry(OperandKind.Capability, capability);
    for (const implied of entry?.capabilities ?? []) {
      // Beside the core capabilities that imply them, tools expect these two by name.
      const isExpected = implied === Capability.GroupNonUniform || implied === Capability.ShaderNonUniform;
      if (isExpected && entry?.version !== Version.Never) this.capabilities.add(implied);
      this.enable(implied);
    }
  }

  private enableOneOf(choices: readonly Capability[]): void {
    if (choices.some((choice) => this.enabled.has(choice))) return;
    // With `Groups`, as AMD's instructions have it, the group operations need nothing more.
    if (this.enabled.has(Capability.Groups) && choices.includes(Capability.GroupNonUniformArithmetic)) return;
    const isCore = (choice: Capability): boolean =>
      choice !== Capability.Kernel && (enumerantEntry(OperandKind.Capability, choice)?.version ?? 0) <= this.version;
    this.addCapability(choices.find(isCore) ?? choices[0]);
  }

  private provide(entry: GrammarEntry | undefined): void {
    if (!entry || entry.version <= this.version || entry.extensions.length === 0) return;
    if (entry.extensions.some((name) => this.extensions.has(name))) return;
    this.extensions.add(entry.extensions.find((name) => name.startsWith('SPV_KHR')) ?? entry.extensions[0]);
  }
}

/** Opcodes below this are those of the core specification, dense enough for an array. */
const COMMON_OPCODES = 512;
