import { Decoration, Op } from '../../generated/enums.js';
import { type Id, Instruction } from '../../module.js';
import type { Place } from '../../place.js';

const NO_IDS: readonly number[] = [];
const NO_NOTES: readonly Node[] = [];

/** Decorations that only permit or promise something, so that a module is still right without them. */
const HINTS: readonly Decoration[] = [
  Decoration.RelaxedPrecision,
  Decoration.Restrict,
  Decoration.Aliased,
  Decoration.RestrictPointer,
  Decoration.AliasedPointer,
  Decoration.NonWritable,
  Decoration.NonReadable,
];

const isDecoration = ({ opcode }: Instruction): boolean =>
  opcode === Op.Decorate || opcode === Op.DecorateId || opcode === Op.DecorateString;

/** An instruction with all that a pass must carry along with it. Its place holds the `OpLine` that applies. */
export class Node extends Instruction {
  /** Which of the operands are ids. */
  ids: readonly number[] = NO_IDS;
  /** Its names and decorations. Copies share them, so their first operand may be another id. */
  notes: readonly Node[] = NO_NOTES;
  /** Whether a decoration bears on its meaning, so that it must stay the instruction that it is. */
  isPinned = false;
  /** The block in which the last walk of the rules met it. */
  block: Block | null = null;
  /** The number of the last walk that marked it. */
  mark = 0;

  /** The implied constructor would make an array of its arguments for each node. */
  constructor(opcode: Op, type: Id, result: Id, operands: number[], place: Place | null) {
    super(opcode, type, result, operands, place);
  }

  addNote(note: Node): void {
    if (this.notes === NO_NOTES) this.notes = [];
    (this.notes as Node[]).push(note);
    if (isDecoration(note) && !HINTS.includes(note.operands[1])) this.isPinned = true;
  }

  decoration(kind: Decoration): Node | undefined {
    for (const note of this.notes) if (isDecoration(note) && note.operands[1] === kind) return note;
    return undefined;
  }
}

export class Block {
  phis: Node[] = [];
  body: Node[] = [];
  merge: Node | null = null;

  // `analyseFlow` works out the rest.
  index = 0;
  successors: Block[] = [];
  predecessors: Block[] = [];
  /** The header of the innermost construct that it is in, not counting its own. */
  parent: Block | null = null;
  depth = 0;
  isInContinue = false;
  /** A block that cannot run is kept, empty, where the structure needs it. */
  isReachable = false;
  mark = 0;

  constructor(
    readonly label: Id,
    public terminator: Node,
  ) {}

  get isLoop(): boolean {
    return this.merge?.opcode === Op.LoopMerge;
  }

  forEachNode(visit: (node: Node) => void): void {
    const { phis, body, merge } = this;
    for (let i = 0; i < phis.length; i++) visit(phis[i]);
    for (let i = 0; i < body.length; i++) visit(body[i]);
    if (merge) visit(merge);
    visit(this.terminator);
  }
}

export const sizeOf = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { phis, body }) => sum + 2 + phis.length + body.length, 0);

/** A function. Its blocks are in structured order: a construct is the run from its header up to its merge block. */
export class Routine {
  readonly parameters: Node[] = [];
  variables: Node[] = [];
  blocks: Block[] = [];

  constructor(readonly header: Node) {}

  get id(): Id {
    return this.header.result;
  }

  forEachNode(visit: (node: Node) => void): void {
    visit(this.header);
    for (const node of this.parameters) visit(node);
    for (const node of this.variables) visit(node);
    for (const block of this.blocks) block.forEachNode(visit);
  }
}
