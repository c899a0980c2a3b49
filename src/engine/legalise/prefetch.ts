// Asks the memory now for what the next workgroup will load.
//
// Groups of lanes run one after another, and each skips through a buffer by the size of the workgroup or of the whole
// dispatch. The processor cannot foresee that, but an address shows how far it moves from one workgroup to the next.
import { Code, isLoad } from '../ir/codes.js';
import { Access, isValue, Memory, Parameter, type Region, Repr, type Value, walk } from '../ir/nodes.js';
import type { Legaliser } from './legaliser.js';
import type { LaneAddresses } from './quads.js';

const LINE_BYTES = 64;
/** What lies further ahead might leave the cache before it is wanted. */
const MOST_BYTES_AHEAD = 16_384;
const MOST_DEPTH = 24;

/** How much a word grows with the workgroup's x: 1, after these operations with values that a workgroup shares. */
export type Growth = readonly (readonly [code: Code, operand: Value])[];

const SCALINGS = [Code.Mul, Code.Shl, Code.Shr, Code.ShrU, Code.DivU];
const PASSINGS = [Code.Add, Code.Sub, Code.Or, Code.RemU, Code.MinU, Code.Copy, Code.Select];

/** It is a guess, since a wrong one only costs time: of a sum, it follows the first term that grows. */
class GrowthFinder {
  private readonly known = new Map<Value, Growth | undefined>();
  readonly initial = new Map<Value, Value>();

  of(value: Value, depth = 0): Growth | undefined {
    if (depth > MOST_DEPTH || value.repr !== Repr.I32) return undefined;
    if (!this.known.has(value)) this.known.set(value, this.find(value, depth + 1));
    return this.known.get(value);
  }

  private find(value: Value, depth: number): Growth | undefined {
    const { code, args } = value;
    if (code === Code.Parameter) return value.index === Parameter.GroupX ? [] : undefined;
    const start = this.initial.get(value);
    if (start) return this.of(start, depth);
    const scales = SCALINGS.includes(code);
    if (!scales && !PASSINGS.includes(code)) return undefined;
    const grown = args.findIndex((arg) => this.of(arg, depth));
    const growth = grown < 0 ? undefined : this.of(args[grown], depth);
    if (!growth || !scales) return growth;
    const other = args[1 - grown];
    const isInPrologue = other.region === null && other.args.length > 0;
    const isShared = code === Code.Mul ? other.isConstant || isInPrologue : other.isConstant && grown === 0;
    return isShared ? [...growth, [code, other]] : undefined;
  }
}

/** For the loads from buffers whose address moves with the workgroup. It takes the form of one invocation. */
export function findGrowths(root: Region): Map<Value, Growth> {
  const finder = new GrowthFinder();
  const growths = new Map<Value, Growth>();
  walk(root.body, (statement) => {
    if (!isValue(statement)) return;
    const { code, args, target, access } = statement;
    if (target && !finder.initial.has(target)) finder.initial.set(target, args[0]);
    const growth = isLoad(code) && access.memory !== Memory.Frame && finder.of(args[0]);
    if (growth) growths.set(statement, growth);
  });
  return growths;
}

export class Prefetcher {
  /** For each address, the lines from it that have been asked for. */
  private readonly asked = new Map<Value, Set<number>>();
  /** Scattered loads with the very same growth have one index, and most likely read parts of one struct. */
  private readonly scattered = new Set<Growth>();

  constructor(
    private readonly l: Legaliser,
    private readonly growths: ReadonlyMap<Value, Growth>,
  ) {}

  before(load: Value, addresses: LaneAddresses): void {
    const { b, values } = this.l;
    const growth = this.growths.get(load);
    if (!growth || (!addresses.offsets && this.scattered.has(growth))) return;
    if (!addresses.offsets) this.scattered.add(growth);
    const stride = growth.reduce((sum, [code, operand]) => b.binary(code, sum, values.held(operand)), b.i32(1));
    const ahead = b.minU(stride, MOST_BYTES_AHEAD);
    // Where nothing is known of the lanes, every fourth stands for its neighbours.
    for (let lane = 0; lane < b.lanes; lane += addresses.offsets ? 1 : 4) {
      const [base, offset] = [addresses.scalarFor(lane), load.access.offset + addresses.offsetFor(lane)];
      const lines = this.asked.get(base) ?? new Set();
      const line = Math.floor(offset / LINE_BYTES);
      if (lines.has(line)) continue;
      this.asked.set(base, lines.add(line));
      const [address, further] = ahead.isConstant ? [base, ahead.literal] : [b.add(base, ahead), 0];
      b.ordered(Code.Prefetch, Repr.None, [address], new Access(1, offset + further));
    }
  }
}
