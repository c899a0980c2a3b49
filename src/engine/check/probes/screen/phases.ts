// Finds the accesses that cannot race whatever their addresses are.
//
// A barrier that orders shared memory for the whole workgroup cuts a kernel into phases: code from which the same such
// barriers can have been the last. Accesses in different phases never race, so if a phase only reads a variable, its
// reads need no check. That is the inner loop of most tiled kernels.
import { imageTypeOf } from '../../../../job/images/images.js';
import { isVariable } from '../../../../spirv/definitions.js';
import { Capability, Decoration, Op, StorageClass } from '../../../../spirv/generated/enums.js';
import { opcodeName } from '../../../../spirv/grammar-names.js';
import type { Id } from '../../../../spirv/module.js';
import { rootOf } from '../../../../spirv/optimize/ir/effects.js';
import type { Node, Routine } from '../../../../spirv/optimize/ir/node.js';
import type { Type } from '../../../../spirv/types.js';
import { imageStatesOf } from '../../../lower/images/descriptors.js';
import type { Lowering } from '../../../lower/lowering.js';
import { heldBy } from '../../../lower/variables.js';
import { Memory, ScopeLevel } from '../../races/model.js';
import { scopeOrderedBy } from '../race-facts.js';

/** The kinds of access, as bits. */
export const enum Touch {
  Read = 1,
  Write = 2,
  Atomic = 4,
  Any = Read | Write | Atomic,
}

/** Stands for a variable where any may be meant. */
const ANY_VARIABLE: Id = 0;

function touchBy({ opcode }: Node): Touch | 0 {
  const name = opcodeName(opcode);
  if (/AccessChain|ArrayLength|^Op(Phi|Select|CopyObject|Ptr|Convert|Bitcast|FunctionCall|Composite)/.test(name))
    return 0;
  if (/^OpAtomic|Accumulate/.test(name)) return Touch.Atomic;
  return /Load|MatrixMul/.test(name) ? Touch.Read : /Store/.test(name) ? Touch.Write : Touch.Read | Touch.Write;
}

/** In bytes, and at most a word. */
function narrowestIn(type: Type): number {
  const types = new Set([type]);
  let narrowest = 4;
  for (const { isPointer, isScalar, width, element, members } of types) {
    if (isScalar && width >= 8) narrowest = Math.min(narrowest, width / 8);
    if (!isPointer) for (const part of [element, ...members]) types.add(part);
  }
  return narrowest;
}

/** The variable of the descriptor behind an image, a tensor or a pointer to a texel. */
function descriptorOf({ unit }: Lowering, root: Node): Node {
  return root.opcode === Op.Load || root.opcode === Op.ImageTexelPointer ? rootOf(unit, root.operands[0]) : root;
}

function narrowestTexel(l: Lowering, image: Id, root: Node): number {
  const states = imageStatesOf(l, imageTypeOf(l.typeOf(image)), isVariable(root.opcode) ? root : undefined);
  return Math.min(...states.map(([, { format }]) => format.bytes));
}

const BUFFERS = [StorageClass.StorageBuffer, StorageClass.Uniform, StorageClass.PhysicalStorageBuffer];

class Phases {
  /** Whether one shared variable's bytes can be reached through another, so that all count as one. */
  readonly isSharedAsOne: boolean;
  usesShared = false;
  hasSubgroupBarriers = false;
  /** The narrowest write to any buffer, in bytes. */
  bufferGranule = 4;
  /** The bindings that the kernel writes, or `ANY_VARIABLE`. */
  private readonly written = new Set<Id>();
  private readonly granules = new Map<Id, number>();
  /** A forest, in which the phases that have turned out to be one have one root. */
  private readonly parents: number[] = [];
  private readonly phases = new Map<Node, number>();
  private readonly touches = new Map<string, number>();
  /** The variables that a function touches which is still called, and so has no one phase. */
  private readonly unphased = new Set<Id>();

  constructor(private readonly l: Lowering) {
    const { unit } = l;
    const isBlock = (node: Node): boolean =>
      isVariable(node.opcode) &&
      node.operands[0] === StorageClass.Workgroup &&
      (node.opcode !== Op.Variable || Boolean(unit.find(heldBy(l, node).id)?.decoration(Decoration.Block)));
    this.isSharedAsOne = unit.outline.capabilities.has(Capability.VariablePointers) || unit.globals.some(isBlock);
    this.cut(unit.routine(unit.preamble.find(({ opcode }) => opcode === Op.EntryPoint)?.operands[1] as Id));
    for (const { body } of unit.routines.flatMap(({ blocks }) => blocks)) for (const node of body) this.survey(node);
  }

  private rootOf(phase: number): number {
    const { parents } = this;
    let at = phase;
    for (; parents[at] !== at; at = parents[at]) parents[at] = parents[parents[at]];
    return at;
  }

  private cut({ blocks }: Routine): void {
    const { l, parents } = this;
    for (const { index } of blocks) parents[index] = index;
    for (const { index, body, successors } of blocks) {
      let phase = index;
      for (const node of body) {
        if (scopeOrderedBy(l, node, Memory.Shared) === ScopeLevel.Workgroup) phase = parents.push(parents.length) - 1;
        this.phases.set(node, phase);
      }
      for (const next of successors) parents[this.rootOf(next.index)] = this.rootOf(phase);
    }
  }

  private keyOf(variable: Node | undefined): Id {
    return this.isSharedAsOne || !variable ? ANY_VARIABLE : variable.result;
  }

  private survey(node: Node): void {
    const { l } = this;
    this.hasSubgroupBarriers ||= scopeOrderedBy(l, node, Memory.Shared) === ScopeLevel.Subgroup;
    const ids = node.ids.map((at) => node.operands[at]).filter((id) => l.unit.find(id)?.type);
    const isOnResource = /^Op(TensorWrite|ImageWrite)/.test(opcodeName(node.opcode));
    const pointers = isOnResource ? ids.slice(0, 1) : ids.filter((id) => l.typeOf(id).isPointer);
    const touch = pointers.length > 0 ? touchBy(node) : 0;
    if (touch === 0) return;
    const moved = [l.unit.types.get(node.type), ...ids.map((id) => l.typeOf(id))];
    const narrowest =
      node.opcode === Op.CopyMemory || node.opcode === Op.CopyMemorySized ? 1 : Math.min(...moved.map(narrowestIn));
    for (const id of pointers) {
      const { storage } = l.typeOf(id);
      const root = rootOf(l.unit, id);
      if (storage === StorageClass.Workgroup) this.noteShared(node, root, touch, narrowest);
      else if (
        touch !== Touch.Read &&
        (isOnResource || storage === StorageClass.Image || BUFFERS.includes(storage as StorageClass))
      ) {
        const variable = BUFFERS.includes(storage as StorageClass) ? root : descriptorOf(l, root);
        const bytes = node.opcode === Op.ImageWrite ? narrowestTexel(l, id, variable) : narrowest;
        this.written.add(variable.decoration(Decoration.Binding) ? variable.result : ANY_VARIABLE);
        this.bufferGranule = Math.min(this.bufferGranule, bytes);
      }
    }
  }

  private noteShared(node: Node, root: Node, touch: number, narrowest: number): void {
    const variable = this.keyOf(root);
    const phase = this.phases.get(node);
    this.usesShared = true;
    if (touch !== Touch.Read) this.granules.set(variable, Math.min(this.granuleOf(root), narrowest));
    if (phase === undefined || !isVariable(root.opcode))
      this.unphased.add(isVariable(root.opcode) ? variable : ANY_VARIABLE);
    else {
      const key = `${variable} ${this.rootOf(phase)}`;
      this.touches.set(key, (this.touches.get(key) ?? 0) | touch);
    }
  }

  /** The narrowest write to a shared variable, in bytes. */
  granuleOf(variable: Node | undefined): number {
    return this.granules.get(this.keyOf(variable)) ?? 4;
  }

  /** How the phase of an instruction touches a shared variable. */
  touchesBeside(node: Node, variable: Node | undefined): number {
    const [key, phase] = [this.keyOf(variable), this.phases.get(node)];
    if (phase === undefined || this.unphased.has(key) || this.unphased.has(ANY_VARIABLE)) return Touch.Any;
    return this.touches.get(`${key} ${this.rootOf(phase)}`) ?? Touch.Any;
  }

  /** Whether the kernel may write to a buffer through this binding, or through an address if there is none. */
  mayWrite(variable: Node | undefined): boolean {
    const { written } = this;
    return variable ? written.has(variable.result) || written.has(ANY_VARIABLE) : written.size > 0;
  }
}

export const phasesOf = (l: Lowering): Phases => new Phases(l);
