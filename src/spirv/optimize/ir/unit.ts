import { Definitions, idTable } from '../../definitions.js';
import { Op } from '../../generated/enums.js';
import type { Id, Module } from '../../module.js';
import { Operands } from '../../operands.js';
import { Outline } from '../../outline.js';
import type { Place } from '../../place.js';
import { Types } from '../../types.js';
import { idPositions } from './id-positions.js';
import { Block, Node, Routine } from './node.js';
import { Pool } from './pool.js';

/** Inlining and unrolling may copy this many times a module's instructions, within the two bounds. */
const GROWTH = 20;
const LEAST_SPARE = 100_000;
const MOST_SPARE = 1_000_000;

/** A module while it is being optimised. There are no lists of uses: an id is forwarded, and its uses follow later. */
export class Unit {
  /** Capabilities, extensions, imports, the memory model, entry points and their modes, and the source. */
  preamble: Node[] = [];
  /** Types, constants and variables. */
  globals: Node[] = [];
  routines: Routine[] = [];
  /** What follows the functions, such as graphs. */
  readonly trailer: Node[] = [];
  readonly outline: Outline;
  readonly definitions: Definitions;
  readonly types: Types;
  pool: Pool;
  /** Whether anything is decorated `Volatile` or `Coherent`. */
  hasVolatileMemory = false;
  /** Whether a resource that has a binding stays though nothing uses it. */
  preservesBindings = false;
  /**
   * How many instructions a loop may unroll to, with the hint and without any. A driver knows best about the others.
   */
  unrolling = { asked: 16_384, unasked: 0 };
  /** Goes up with every edit, so that a caller can tell whether a pass did anything. */
  changes = 0;
  private bound: Id;
  private walks = 0;
  private spare: number;
  private readonly nodes: (Node | undefined)[];
  private readonly blocks: (Block | undefined)[];
  private readonly replacements: (Id | undefined)[];
  private readonly routinesById = new Map<Id, Routine>();
  private readonly reader: Operands;

  /** `loadUnit` fills it. */
  constructor(readonly module: Module) {
    this.bound = module.bound;
    this.nodes = idTable(module);
    this.blocks = idTable(module);
    this.replacements = idTable(module);
    this.outline = new Outline(module);
    this.definitions = new Definitions(this.nodes);
    this.types = new Types({ ...module, instructions: [] }, this.definitions);
    this.spare = Math.min(GROWTH * module.instructions.length + LEAST_SPARE, MOST_SPARE);
    this.reader = new Operands(this.definitions);
    this.pool = new Pool(this);
  }

  newId(): Id {
    const id = this.bound++;
    // Growing in step keeps the tables dense.
    this.nodes[id] = this.blocks[id] = this.replacements[id] = undefined;
    return id;
  }

  /** Takes room for copies of instructions, if there is any left. */
  mayGrowBy(count: number): boolean {
    if (count > this.spare) return false;
    this.spare -= count;
    return true;
  }

  /** A number for `mark` that nothing has yet. */
  newWalk(): number {
    return ++this.walks;
  }

  /** Undefined for a label. */
  find(id: Id): Node | undefined {
    return this.nodes[id];
  }

  node(id: Id): Node {
    return this.nodes[id] as Node;
  }

  block(label: Id): Block {
    return this.blocks[label] as Block;
  }

  routine(id: Id): Routine {
    return this.routinesById.get(id) as Routine;
  }

  addRoutine(header: Node): Routine {
    const routine = new Routine(header);
    this.routines.push(routine);
    this.routinesById.set(routine.id, routine);
    return routine;
  }

  make(opcode: Op, type: Id, result: Id, operands: number[], place: Place | null = null): Node {
    const node = new Node(opcode, type, result, operands, place);
    node.ids = idPositions(node, this.reader);
    this.definitions.add(node);
    return node;
  }

  /** An instruction with a new result. */
  value(opcode: Op, type: Id, operands: number[], place: Place | null = null): Node {
    return this.make(opcode, type, this.newId(), operands, place);
  }

  /** An instruction with no result. */
  effect(opcode: Op, operands: number[], place: Place | null = null): Node {
    return this.make(opcode, 0, 0, operands, place);
  }

  copy(node: Node, result: Id): Node {
    const copy = new Node(node.opcode, node.type, result, node.operands.slice(), node.place);
    copy.ids = node.ids;
    copy.notes = node.notes;
    copy.isPinned = node.isPinned;
    if (result !== 0) this.nodes[result] = copy;
    return copy;
  }

  newBlock(terminator: Node, label: Id = this.newId()): Block {
    const block = new Block(label, terminator);
    this.blocks[label] = block;
    return block;
  }

  branch(label: Id): Node {
    return this.effect(Op.Branch, [label]);
  }

  /** Makes a node another instruction with the same result. */
  rewrite(node: Node, opcode: Op, operands: number[]): void {
    node.opcode = opcode;
    node.operands = operands;
    node.ids = idPositions(node, this.reader);
    this.changes++;
  }

  /** Makes a node that had no result an instruction with one. */
  define(node: Node, opcode: Op, type: Id, operands: number[]): void {
    node.type = type;
    node.result = this.newId();
    this.nodes[node.result] = node;
    this.rewrite(node, opcode, operands);
  }

  /** Has the uses of one id become uses of another, when they are next resolved. */
  forward(from: Id, to: Id): void {
    this.replacements[from] = to;
    this.changes++;
  }

  resolve(id: Id): Id {
    const { replacements } = this;
    let last = id;
    for (let next = replacements[last]; next !== undefined; next = replacements[last]) last = next;
    for (let at = id; at !== last; ) {
      const next = replacements[at] as Id;
      replacements[at] = last;
      at = next;
    }
    return last;
  }

  readonly resolveOperands = ({ ids, operands }: Node): void => {
    for (let i = 0; i < ids.length; i++) {
      const id = operands[ids[i]];
      if (this.replacements[id] !== undefined) operands[ids[i]] = this.resolve(id);
    }
  };
}
