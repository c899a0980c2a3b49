import { Limit } from '../../base/limits.js';
import { type Capability, type Decoration, Op } from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import { type Id, Instruction, type Module } from '../../spirv/module.js';
import type { Place } from '../../spirv/place.js';
import { Requirements } from '../../spirv/requirements.js';
import { Version } from '../../spirv/target.js';

/** Ends the emission of a module that has outgrown a limit. */
export class TooLarge {
  constructor(readonly message: string) {}
}

/** Builds a module section by section. It knows SPIR-V's layout, and nothing of any source language. */
export class Builder {
  bound = 1;
  readonly requirements: Requirements;
  /** The memory model and the entry points. */
  readonly preamble: Instruction[] = [];
  readonly modes: Instruction[] = [];
  readonly sources: Instruction[] = [];
  readonly code: Instruction[] = [];
  /** The block that instructions go to, or 0 where control cannot reach. */
  block: Id = 0;
  /** What the instructions of the current statement get, if places are wanted. */
  place: Place | null = null;
  private readonly names: Instruction[] = [];
  readonly annotations: Instruction[] = [];
  private readonly globals: Instruction[] = [];
  private readonly imports = new Map<string, Id>();
  private readonly strings = new Map<string, Id>();
  private locals: Instruction[] = [];
  private localsAt = 0;
  private line: Instruction | null = null;

  constructor(readonly version: Version) {
    this.requirements = new Requirements(version);
  }

  newId(): Id {
    if (this.bound > Limit.EmittedIds) throw new TooLarge(`the module needs more than ${Limit.EmittedIds} ids`);
    return this.bound++;
  }

  require(capability: Capability): void {
    this.requirements.addCapability(capability);
  }

  /** A type, constant or variable at module scope. */
  global(opcode: Op, type: Id, operands: number[], id = this.newId()): Id {
    this.globals.push(new Instruction(opcode, type, id, operands));
    return id;
  }

  name(id: Id, name: string): void {
    if (name) this.names.push(new Instruction(Op.Name, 0, 0, pushString([id], name)));
  }

  memberName(struct: Id, index: number, name: string): void {
    this.names.push(new Instruction(Op.MemberName, 0, 0, pushString([struct, index], name)));
  }

  decorate(id: Id, decoration: Decoration, value?: number, opcode = Op.Decorate): void {
    this.annotations.push(
      new Instruction(opcode, 0, 0, value === undefined ? [id, decoration] : [id, decoration, value]),
    );
  }

  decorateMember(struct: Id, index: number, decoration: Decoration, value?: number): void {
    const operands = value === undefined ? [struct, index, decoration] : [struct, index, decoration, value];
    this.annotations.push(new Instruction(Op.MemberDecorate, 0, 0, operands));
  }

  instructionSet(name: string): Id {
    if (name.startsWith('NonSemantic.') && this.version < Version.V1_6)
      this.requirements.extensions.add('SPV_KHR_non_semantic_info');
    return this.intern(this.imports, name);
  }

  string(text: string): Id {
    return this.intern(this.strings, text);
  }

  /** An instruction with a result, in the current block. */
  value(opcode: Op, type: Id, operands: number[]): Id {
    const id = this.newId();
    this.code.push(new Instruction(opcode, type, id, operands, this.place));
    return id;
  }

  effect(opcode: Op, operands: number[]): void {
    this.code.push(new Instruction(opcode, 0, 0, operands, this.place));
  }

  terminate(opcode: Op, operands: number[]): void {
    this.effect(opcode, operands);
    this.block = 0;
  }

  /** Branches if control can be here, and says whether it can. */
  branch(target: Id): boolean {
    if (this.block === 0) return false;
    this.terminate(Op.Branch, [target]);
    return true;
  }

  startBlock(label: Id): void {
    this.code.push(new Instruction(Op.Label, 0, label, [], this.place));
    this.block = label;
    // A line holds only to the end of its block.
    if (this.line) this.code.push(this.line);
  }

  /** A merge block must exist even if no path leads to it. */
  startMerge(label: Id, isReached: boolean): void {
    this.startBlock(label);
    if (!isReached) this.terminate(Op.Unreachable, []);
  }

  markLine(file: Id, line: number, column: number): void {
    this.line = new Instruction(Op.Line, 0, 0, [file, line, column]);
    this.code.push(this.line);
  }

  /** Follows a function's parameters. */
  startBody(): void {
    this.line = this.place = null;
    this.startBlock(this.newId());
    this.localsAt = this.code.length;
  }

  /** A variable of the current function. It goes to the top of the first block, wherever it is asked for. */
  local(pointerType: Id, operands: number[]): Id {
    const id = this.newId();
    this.locals.push(new Instruction(Op.Variable, pointerType, id, operands));
    return id;
  }

  endFunction(): void {
    const { code, locals, localsAt } = this;
    this.effect(Op.FunctionEnd, []);
    if (locals.length === 0) return;
    const bodyEnd = code.length;
    for (const local of locals) code.push(local);
    for (let i = bodyEnd - 1; i >= localsAt; i--) code[i + locals.length] = code[i];
    for (let i = 0; i < locals.length; i++) code[localsAt + i] = locals[i];
    this.locals = [];
  }

  finish(): Module {
    const { requirements } = this;
    const named = (opcode: Op, ids: Map<string, Id>): Instruction[] =>
      Array.from(ids, ([text, id]) => new Instruction(opcode, 0, id, pushString([], text)));
    const rest = named(Op.ExtInstImport, this.imports).concat(
      this.preamble,
      this.modes,
      named(Op.String, this.strings),
      this.sources,
      this.names,
      this.annotations,
      this.globals,
      this.code,
    );
    requirements.cover(rest);
    const needs = [
      ...[...requirements.capabilities]
        .sort((a, b) => a - b)
        .map((capability) => new Instruction(Op.Capability, 0, 0, [capability])),
      ...[...requirements.extensions].sort().map((name) => new Instruction(Op.Extension, 0, 0, pushString([], name))),
    ];
    // Generator 0 is what Khronos reserves for tools without a number of their own.
    return { version: this.version, generator: 0, bound: this.bound, schema: 0, instructions: needs.concat(rest) };
  }

  private intern(ids: Map<string, Id>, text: string): Id {
    let id = ids.get(text);
    if (!id) {
      id = this.newId();
      ids.set(text, id);
    }
    return id;
  }
}
