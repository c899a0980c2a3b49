// Votes, ballots and shuffles. Invocations pass values to each other through an array in the frame.
import { GroupOperation, Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Type } from '../../spirv/types.js';
import type { Location } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { bytesOf, Repr, type Value } from '../ir/nodes.js';
import { highestBit, truncate } from '../math/bits.js';
import { compose, numbersOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import type { Data } from './pointer.js';
import { laneOf, lanesBelow } from './workgroup.js';

/** One value of each invocation in the subgroup. A boolean is held as 0 or 1. */
export class Exchange {
  private readonly start: number;
  private readonly held: Repr;
  private readonly isBool: boolean;

  /** An idle invocation gives the filler. */
  constructor(
    private readonly l: Lowering,
    value: Value,
    filler: Value = l.b.bits(value.repr, 0),
  ) {
    this.isBool = value.repr === Repr.Bool;
    this.held = this.isBool ? Repr.I32 : value.repr;
    this.start = l.plan.inFrame(l.b.grid.padded * bytesOf(this.held));
    l.b.publish(this.start, this.encode(value), this.encode(filler));
  }

  private encode(value: Value): Value {
    return this.isBool ? this.l.b.select(value, 1, 0) : value;
  }

  private element(lane: Value): Location {
    const { b } = this.l;
    const offset = b.add(b.mul(b.add(b.subgroupStart, lane), bytesOf(this.held)), this.start);
    return { ...b.inFrame(offset), guard: b.ltU(lane, b.grid.subgroup) };
  }

  get(lane: Value | number): Value {
    const { b } = this.l;
    const value = b.load(this.held, this.element(b.i32(lane)));
    return this.isBool ? b.ne(value, 0) : value;
  }

  set(lane: number, value: Value): void {
    this.l.b.store(this.element(this.l.b.i32(lane)), this.encode(value));
  }
}

export const ownLane = ({ b, workgroup }: Lowering): Value => laneOf(b, workgroup);
export const ballotOf = ({ b }: Lowering, condition: Value): Value[] =>
  [0, 1, 2, 3].map((word) => b.ballot(condition, word));

const anyOf = (l: Lowering, condition: Value): Value => l.b.ne(ballotOf(l, condition).reduce(l.b.or), 0);
const allOf = (l: Lowering, condition: Value): Value => l.b.not(anyOf(l, l.b.not(condition)));

function lowestLane({ b }: Lowering, words: readonly Value[]): Value {
  return words.reduceRight(
    (higher, word, i) => b.select(b.eq(word, 0), higher, b.add(b.unary(Code.Ctz, word), 32 * i)),
    b.i32(-1),
  );
}

function highestLane({ b }: Lowering, words: readonly Value[]): Value {
  return words.reduce(
    (lower, word, i) => b.select(b.eq(word, 0), lower, b.add(highestBit(b, word), 32 * i)),
    b.i32(-1),
  );
}

export function hasLane({ b }: Lowering, words: readonly Value[], lane: Value): Value {
  const word = words.reduce((found, candidate, i) => b.select(b.eq(b.shrU(lane, 5), i), candidate, found), b.i32(0));
  return b.ne(b.and(b.shrU(word, b.and(lane, 31)), 1), 0);
}

const firstLane = (l: Lowering): Value => lowestLane(l, ballotOf(l, l.b.bool(true)));

/** The bits of a ballot that stand for the lanes below `end`. */
function ballotBelow(l: Lowering, id: Id, end: Value = l.b.i32(l.workgroup.subgroupSize)): Value[] {
  const words = numbersOf(l, id);
  return lanesBelow(l.b, end).map((mask, i) => l.b.and(words[i], mask));
}

const bitCount: Rule = (l, { type, operands: [, operation, id] }) => {
  const { b } = l;
  const end =
    operation === GroupOperation.Reduce
      ? undefined
      : b.add(ownLane(l), Number(operation === GroupOperation.InclusiveScan));
  return asInteger(
    l,
    type,
    ballotBelow(l, id, end)
      .map((word) => (word.is(0) ? word : b.unary(Code.Popcount, word)))
      .reduce(b.add),
  );
};

const asInteger = ({ b }: Lowering, { width }: Type, value: Value): Value =>
  width === 64 ? b.convert(value, Repr.I64) : truncate(b, value, width);

/** An inactive lane gives zero. */
export const fromActiveLane = (l: Lowering, id: Id, lane: Value): Value[] =>
  numbersOf(l, id).map((value) => new Exchange(l, value).get(lane));

/** Here that zero is undefined. */
function fromLane(l: Lowering, id: Id, lane: Value): Value[] {
  const values = fromActiveLane(l, id, lane);
  return l.watcher?.shuffled(values, lane) ?? values;
}

/** `source` gives the lane to read, from this one's and the operands after the value. */
function shuffle(source: (l: Lowering, lane: Value, operands: Value[]) => Value): Rule {
  return (l, { type, operands: [, id, ...rest] }) =>
    compose(
      l,
      type,
      fromLane(
        l,
        id,
        source(
          l,
          ownLane(l),
          rest.map((operand) => l.word(l.value(operand))),
        ),
      ),
    );
}

const allEqual: Rule = (l, { operands: [, id] }) => {
  const first = fromActiveLane(l, id, firstLane(l));
  return allOf(
    l,
    numbersOf(l, id)
      .map((value, i) => l.b.eq(value, first[i]))
      .reduce(l.b.and),
  );
};

function partition(l: Lowering, id: Id): Data {
  const { b } = l;
  const values = numbersOf(l, id);
  const exchanges = values.map((value) => new Exchange(l, value));
  return ballotOf(l, b.bool(true)).map((active, word) => {
    const add = (bit: Value, [bits]: readonly Value[]): Value[] => {
      const lane = b.add(bit, 32 * word);
      const isSame = exchanges.map((exchange, i) => b.eq(exchange.get(lane), values[i])).reduce(b.and);
      return [b.or(bits, b.select(b.or(isSame, b.eq(lane, ownLane(l))), b.shl(1, bit), 0))];
    };
    return active.is(0) ? active : b.and(active, b.fold(Math.min(b.grid.subgroup, 32), [b.i32(0)], add)[0]);
  });
}

function quadVote(code: Code, filler: boolean): Rule {
  return (l, { operands }) => {
    const { b } = l;
    const exchange = new Exchange(l, l.value(operands[0]), b.bool(filler));
    const lanes = Array.from({ length: Math.min(b.grid.subgroup, 4) }, (_, i) => b.xor(ownLane(l), i));
    return lanes.map((lane) => exchange.get(lane)).reduce((x, y) => b.binary(code, x, y));
  };
}

/** The older instructions have no scope. */
const unscoped =
  (rule: Rule): Rule =>
  (l, site) =>
    rule(l, { ...site, operands: [0, ...site.operands] });

export function subgroupRules(): Rules {
  const any: Rule = (l, { operands }) => anyOf(l, l.value(operands[1]));
  const all: Rule = (l, { operands }) => allOf(l, l.value(operands[1]));
  const ballot: Rule = (l, { operands }) => ballotOf(l, l.value(operands[1]));
  const broadcast = shuffle((_l, _lane, [source]) => source);
  const broadcastFirst: Rule = (l, { type, operands }) =>
    compose(l, type, fromActiveLane(l, operands[1], firstLane(l)));
  return {
    [Op.GroupNonUniformElect]: (l) => l.b.eq(ownLane(l), firstLane(l)),
    [Op.GroupNonUniformAny]: any,
    [Op.GroupNonUniformAll]: all,
    [Op.GroupNonUniformAllEqual]: allEqual,
    [Op.GroupNonUniformBallot]: ballot,
    [Op.GroupNonUniformInverseBallot]: (l, { operands }) => hasLane(l, numbersOf(l, operands[1]), ownLane(l)),
    [Op.GroupNonUniformBallotBitExtract]: (l, { operands }) =>
      hasLane(l, numbersOf(l, operands[1]), l.word(l.value(operands[2]))),
    [Op.GroupNonUniformBallotBitCount]: bitCount,
    [Op.GroupNonUniformBallotFindLSB]: (l, { type, operands }) =>
      asInteger(l, type, lowestLane(l, ballotBelow(l, operands[1]))),
    [Op.GroupNonUniformBallotFindMSB]: (l, { type, operands }) =>
      asInteger(l, type, highestLane(l, ballotBelow(l, operands[1]))),
    [Op.GroupNonUniformBroadcast]: broadcast,
    [Op.GroupNonUniformBroadcastFirst]: broadcastFirst,
    [Op.GroupNonUniformShuffle]: broadcast,
    [Op.GroupNonUniformShuffleXor]: shuffle(({ b }, lane, [mask]) => b.xor(lane, mask)),
    [Op.GroupNonUniformShuffleUp]: shuffle(({ b }, lane, [delta]) => b.sub(lane, delta)),
    [Op.GroupNonUniformShuffleDown]: shuffle(({ b }, lane, [delta]) => b.add(lane, delta)),
    [Op.GroupNonUniformQuadBroadcast]: shuffle(({ b }, lane, [index]) => b.add(b.and(lane, -4), index)),
    [Op.GroupNonUniformQuadSwap]: shuffle(({ b }, lane, [direction]) => b.xor(lane, b.add(direction, 1))),
    [Op.GroupNonUniformRotateKHR]: shuffle(({ b, workgroup }, lane, [delta, cluster]) => {
      const within = b.sub(cluster ?? workgroup.subgroupSize, 1);
      return b.or(b.and(lane, b.not(within)), b.and(b.add(lane, delta), within));
    }),
    [Op.GroupNonUniformQuadAllKHR]: quadVote(Code.And, true),
    [Op.GroupNonUniformQuadAnyKHR]: quadVote(Code.Or, false),
    [Op.GroupNonUniformPartitionEXT]: (l, { operands }) => partition(l, operands[0]),
    [Op.SubgroupAnyKHR]: unscoped(any),
    [Op.SubgroupAllKHR]: unscoped(all),
    [Op.SubgroupAllEqualKHR]: unscoped(allEqual),
    [Op.SubgroupBallotKHR]: unscoped(ballot),
    [Op.SubgroupFirstInvocationKHR]: unscoped(broadcastFirst),
    [Op.SubgroupReadInvocationKHR]: unscoped(broadcast),
  };
}
