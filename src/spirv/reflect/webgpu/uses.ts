// How a module uses each resource. WGSL states in a type much that SPIR-V leaves to the instructions: whether a texture
// holds depths, whether a sampler compares, and which numbers are atomic.
import { basePointerOf } from '../../definitions.js';
import { Op, StorageClass } from '../../generated/enums.js';
import type { Id, Instruction } from '../../module.js';
import { Holds, Kind } from '../../types.js';
import type { AnalysedModule } from '../analysed-module.js';

/** The way to the atomic numbers in a variable: by member, and by 0 for all the elements of an array or a vector. */
export class AtomicParts extends Map<number, AtomicParts> {}

/** Shared by the variables that are passed to one parameter, since they must have one type. */
export class Use {
  isRead = false;
  isWritten = false;
  /** With a sampler, and without or with a depth to compare. */
  isSampled = false;
  isCompared = false;
  /** Of a sampler: the textures that it samples without comparing. */
  readonly textures = new Set<Use>();

  /** `variable` is one of them. */
  constructor(readonly variable: Id) {}
}

export const isAtomic = (opcode: Op): boolean =>
  (opcode >= Op.AtomicLoad && opcode <= Op.AtomicXor) ||
  opcode === Op.AtomicFAddEXT ||
  opcode === Op.AtomicFMinEXT ||
  opcode === Op.AtomicFMaxEXT;

export class Uses {
  /** By variable. */
  readonly atomics = new Map<Id, AtomicParts>();
  /** A union-find forest, which joins each pointer and handle to where it came from. */
  private readonly parents = new Map<Id, Id>();
  private readonly uses = new Map<Id, Use>();

  constructor(private readonly analysed: AnalysedModule) {
    const { instructions } = analysed.module;
    this.joinHandles(instructions);
    for (const { id } of analysed.globals.values()) this.of(id);
    for (const instruction of instructions) this.note(instruction);
  }

  /** Of a variable, or of a pointer, a handle or a parameter that leads to one. */
  of(id: Id): Use {
    const root = this.rootOf(id);
    return this.uses.get(root) ?? (this.uses.set(root, new Use(id)).get(root) as Use);
  }

  private rootOf(id: Id): Id {
    let root = id;
    while (this.parents.has(root)) root = this.parents.get(root) as Id;
    if (root !== id) this.parents.set(id, root);
    return root;
  }

  private join(a: Id, b: Id): void {
    const [from, to] = [this.rootOf(a), this.rootOf(b)];
    if (from !== to) this.parents.set(from, to);
  }

  private leadsToResource(typeId: Id): boolean {
    const { holds, storage } = this.analysed.types.get(typeId);
    return storage === undefined ? (holds & Holds.Descriptor) !== 0 : storage !== StorageClass.Function;
  }

  private joinHandles(instructions: readonly Instruction[]): void {
    const parameters = new Map<Id, Id[]>();
    const calls: Instruction[] = [];
    let list: Id[] = [];
    for (const instruction of instructions) {
      const { opcode, type, result, operands } = instruction;
      if (opcode === Op.Function) {
        list = [];
        parameters.set(result, list);
      } else if (opcode === Op.FunctionParameter) list.push(this.leadsToResource(type) ? result : 0);
      else if (opcode === Op.FunctionCall) calls.push(instruction);
      else if (opcode === Op.Load || opcode === Op.Image || opcode === Op.SampledImage || basePointerOf(instruction)) {
        if (this.leadsToResource(type)) this.join(result, operands[0]);
      }
    }
    for (const { operands } of calls)
      parameters.get(operands[0])?.forEach((parameter, i) => {
        if (parameter !== 0) this.join(parameter, operands[i + 1]);
      });
  }

  private note({ opcode, operands }: Instruction): void {
    const [subject] = operands;
    if (isAtomic(opcode)) this.noteAtomic(subject);
    // biome-ignore format: a table
    switch (opcode) {
      case Op.Store: case Op.CopyMemory: case Op.CooperativeMatrixStoreKHR: case Op.ImageWrite:
        if (this.leadsToResource(this.analysed.types.of(subject).id)) this.of(subject).isWritten = true;
        break;
      case Op.ExtInst:
        // modf and frexp write through their last operand.
        if (this.analysed.types.of(operands[3]).isPointer) this.of(operands[3]).isWritten = true;
        break;
      case Op.ImageRead:
        this.of(subject).isRead = true;
        break;
      case Op.ImageSampleImplicitLod: case Op.ImageSampleExplicitLod: case Op.ImageGather:
      case Op.ImageSampleProjImplicitLod: case Op.ImageSampleProjExplicitLod:
        this.of(subject).isSampled = this.samplerOf(subject).isSampled = true;
        this.samplerOf(subject).textures.add(this.of(subject));
        break;
      case Op.ImageSampleDrefImplicitLod: case Op.ImageSampleDrefExplicitLod: case Op.ImageDrefGather:
      case Op.ImageSampleProjDrefImplicitLod: case Op.ImageSampleProjDrefExplicitLod:
        this.of(subject).isCompared = this.samplerOf(subject).isCompared = true;
    }
  }

  private samplerOf(sampledImage: Id): Use {
    const maker = this.analysed.definitions.get(sampledImage);
    return this.of(maker?.opcode === Op.SampledImage ? maker.operands[1] : sampledImage);
  }

  private noteAtomic(pointer: Id): void {
    const { definitions, types, globals, module } = this.analysed;
    this.of(pointer).isWritten = true;
    let indices: Id[] = [];
    let at = definitions.get(pointer);
    // The count only guards against a faulty module whose chains go round.
    for (let left = module.instructions.length; at && basePointerOf(at) !== 0 && left > 0; left--) {
      indices = [...at.operands.slice(1), ...indices];
      at = definitions.get(basePointerOf(at));
    }
    if (!at || !globals.has(at.result) || !(types.of(pointer).element.kind & Kind.Number)) return;
    const within = <Key>(parts: Map<Key, AtomicParts>, key: Key): AtomicParts =>
      parts.get(key) ?? (parts.set(key, new AtomicParts()).get(key) as AtomicParts);
    let parts = within(this.atomics, at.result);
    let type = types.get(at.type).element;
    for (const index of indices) {
      const key = type.opcode === Op.TypeStruct ? (definitions.integer(index) ?? 0) : 0;
      parts = within(parts, key);
      type = type.part(key);
    }
  }
}
