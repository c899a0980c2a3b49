// Unrolls, wholly, a loop that is left only by the test at its top, and has a known count.
import type { Scalar } from '../../../base/numeric/formats.js';
import { reinterpret } from '../../../base/numeric/scalar.js';
import { LoopControl, Op, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import { Kind } from '../../types.js';
import { Cloner } from '../ir/clone.js';
import { analyseFlow, continueOf, incoming, meetingsOf, mergeOf, substitute } from '../ir/flow.js';
import { type Block, type Node, type Routine, sizeOf } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';
import { foldScalar } from '../rules/constants.js';
import { returns } from './single-return.js';

const MOST_ROUNDS = 1024;
/**
 * Copies of an inner loop or a return gain little, so such a loop must be small. A larger one keeps its hint for the
 * driver.
 */
const MOST_WITH_CONTROL = 256;
/** How many operations may lie between the counter and the test. */
const MOST_DEPTH = 6;

class Loop {
  readonly exit: Block;
  readonly before: Block;
  /** The block with the back edge. */
  readonly last: Block;

  constructor(
    private readonly unit: Unit,
    readonly header: Block,
  ) {
    this.exit = mergeOf(unit, header);
    [this.before, this.last] = header.predecessors;
  }

  get isSimple(): boolean {
    const { unit, header, exit, last } = this;
    const next = continueOf(unit, header);
    const [end] = next.predecessors;
    const runsOn =
      next.predecessors.length === 1 &&
      (end === header || (end.parent === header && !end.merge && end.successors.length === 1));
    const exits = exit.predecessors.filter(({ index }) => index < exit.index);
    if (header.phis.some(({ isPinned }) => isPinned)) return false;
    const testsFirst = header.successors.length === 2 && exits.length === 1 && exits[0] === header;
    return (
      header.predecessors.length === 2 &&
      testsFirst &&
      runsOn &&
      last.isReachable &&
      last.terminator.opcode === Op.Branch
    );
  }

  /** `counters` has the value of each of the header's phis in this round. */
  private valueOf(given: Id, counters: ReadonlyMap<Id, Scalar | undefined>, depth: number): Scalar | undefined {
    const { unit } = this;
    const id = unit.resolve(given);
    const { opcode, operands } = unit.node(id);
    if (opcode < Op.UConvert || opcode > Op.BitCount || operands.length > 2)
      return counters.get(id) ?? unit.pool.scalarOf(id);
    const [to, from] = [unit.types.of(id), unit.types.of(operands[0])];
    if (depth === MOST_DEPTH || !to.format || !from.format || (to.kind | from.kind) & Kind.Float) return undefined;
    const values = operands.map((operand) => this.valueOf(operand, counters, depth + 1));
    if (!values.every((value) => value !== undefined)) return undefined;
    if (opcode === Op.Bitcast) return reinterpret(from.format, to.format, values)[0];
    return foldScalar(opcode, to.format, from.format, values[0], values[1] ?? values[0]);
  }

  countRounds(): number | undefined {
    const { header, before, last, exit } = this;
    const [condition, whenTrue] = header.terminator.operands;
    let counters = new Map<Id, Scalar | undefined>();
    let { phis } = header;
    for (let round = 0; round <= MOST_ROUNDS; round++) {
      const { label } = round === 0 ? before : last;
      counters = new Map(phis.map((phi) => [phi.result, this.valueOf(incoming(phi, label), counters, 0)]));
      phis = phis.filter(({ result }) => counters.get(result) !== undefined);
      const holds = this.valueOf(condition, counters, 0);
      if (holds === undefined) return undefined;
      if (Boolean(holds) === (whenTrue === exit.label)) return round;
    }
    return undefined;
  }

  /** Gives the blocks that replace the loop's. The header stays as the last, so that later uses of its values stand. */
  unroll(blocks: readonly Block[], rounds: number): Block[] {
    const { unit, header, before, last, exit } = this;
    const inside = header.terminator.operands[header.terminator.operands[1] === exit.label ? 2 : 1];
    const unrolled: Block[] = [];
    let values = header.phis.map((phi) => incoming(phi, before.label));
    let [previous, target] = [before, header.label];
    header.merge = null;
    unit.rewrite(header.terminator, Op.Branch, [inside]);
    for (let round = 0; round < rounds; round++) {
      const cloner = new Cloner(unit, new Map(header.phis.map(({ result }, i) => [result, values[i]])));
      const copies = blocks.map(cloner.block);
      cloner.finish();
      substitute(previous.terminator, target, copies[0].label);
      values = header.phis.map((phi) => cloner.idFor(incoming(phi, last.label)));
      [previous, target] = [unit.block(cloner.idFor(last.label)), copies[0].label];
      for (const copy of copies) unrolled.push(copy);
    }
    substitute(previous.terminator, target, header.label);
    for (const [i, phi] of header.phis.entries()) unit.rewrite(phi, Op.CopyObject, [values[i]]);
    header.body = header.phis.concat(header.body);
    header.phis = [];
    unit.rewrite(header.terminator, Op.Branch, [exit.label]);
    unrolled.push(header);
    return unrolled;
  }
}

/** How many instructions a loop may become. */
const allowance = ({ unrolling }: Unit, { merge }: Block): number => {
  const control = (merge as Node).operands[2];
  return control & LoopControl.Unroll ? unrolling.asked : control & LoopControl.DontUnroll ? 0 : unrolling.unasked;
};

/** Whether it only takes a buffer's numbers to shared memory. Copies of that free no array, and are much code. */
function fillsTile(unit: Unit, blocks: readonly Block[]): boolean {
  const storagesOf = (access: Op): (StorageClass | undefined)[] =>
    blocks.flatMap(({ body }) =>
      body.filter(({ opcode }) => opcode === access).map(({ operands }) => unit.types.of(operands[0]).storage),
    );
  const [read, written] = [storagesOf(Op.Load), storagesOf(Op.Store)];
  const readsBuffer = read.includes(StorageClass.StorageBuffer) && !read.includes(StorageClass.Function);
  return readsBuffer && written.length > 0 && written.every((storage) => storage === StorageClass.Workgroup);
}

function isWorthwhile(unit: Unit, blocks: readonly Block[], rounds: number): boolean {
  const size = rounds * sizeOf(blocks);
  const most = allowance(unit, blocks[0]);
  const isAsked = (blocks[0].merge as Node).operands[2] & LoopControl.Unroll;
  if (!isAsked && rounds > 1 && fillsTile(unit, blocks)) return false;
  const keepsControl = blocks.some((block, i) => i > 0 && (block.isLoop || returns(block)));
  return size <= (keepsControl ? Math.min(most, MOST_WITH_CONTROL) : most) && unit.mayGrowBy(size);
}

export function unrollLoops(unit: Unit, routine: Routine): void {
  const isCandidate = (block: Block): boolean => block.isLoop && block.isReachable && allowance(unit, block) > 0;
  if (!routine.blocks.some(isCandidate)) return;
  const { changes } = unit;
  const open: [loop: Loop, start: number][] = [];
  const meetings = meetingsOf(unit, routine);
  const done: Block[] = [];
  // A loop is taken at its end, so the loops inside it are already unrolled.
  for (const block of routine.blocks) {
    if (open.at(-1)?.[0].exit === block) {
      const [loop, start] = open.pop() as [Loop, number];
      const rounds = loop.countRounds();
      if (rounds !== undefined && isWorthwhile(unit, done.slice(start), rounds))
        for (const copy of loop.unroll(done.splice(start), rounds)) done.push(copy);
    }
    const loop = isCandidate(block) && !meetings.has(block) ? new Loop(unit, block) : undefined;
    if (loop?.isSimple) open.push([loop, done.length]);
    done.push(block);
  }
  if (unit.changes === changes) return;
  routine.blocks = done;
  analyseFlow(unit, routine);
}
