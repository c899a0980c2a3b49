// Subgroup and quad operations.
import { BuiltIn, ExecutionModel, GroupOperation, Op } from '../../../generated/enums.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import {
  binary,
  bitcast,
  builtin,
  convert,
  literal,
  partOf,
  select,
  splat,
  uint,
  unsigned,
} from '../../tree/expressions.js';
import type { Expression } from '../../tree/nodes.js';
import { assign, breakIf, local, loop } from '../../tree/statements.js';
import { BOOL, F32, I32, U32, vectorOf, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import { highestLane, lanesBelow, lowestLane } from '../helpers.js';

/** `operands` are those after the scope. */
type GroupRule = (body: Body, type: WgslType, operands: readonly number[]) => Expression;

const inSubgroup =
  (rule: GroupRule, hasScope = true): Rule =>
  (body, { operands }, type) => {
    if (body.stages.has(ExecutionModel.Vertex)) refuse('in WGSL, a vertex shader has no subgroups');
    body.reader.enable('subgroups');
    return rule(body, type, hasScope ? operands.slice(1) : operands);
  };

/** Passes a value among invocations. WGSL cannot pass a `bool`, so that goes as a number. */
function exchange(name: string, value: Expression, ...rest: Expression[]): Expression {
  const { type } = value;
  const number = type.scalar === BOOL ? unsigned(value) : value;
  return convert(builtin(name, number.type, [number, ...rest]), type.scalar);
}

const vote =
  (name: string): GroupRule =>
  (body, type, operands) =>
    builtin(name, type, operands.map(body.value));
const shuffle =
  (name: string): GroupRule =>
  (body, _, [value, lane]) =>
    exchange(name, body.value(value), unsigned(body.value(lane)));
const broadcastFirst: GroupRule = (body, _, [value]) => exchange('subgroupBroadcastFirst', body.value(value));
const laneOf = (body: Body): Expression => body.builtInInput(BuiltIn.SubgroupLocalInvocationId);

const allEqual: GroupRule = (body, type, operands) => {
  const equal = binary('==', body.value(operands[0]), broadcastFirst(body, type, operands));
  return builtin('subgroupAll', BOOL, [equal.type === BOOL ? equal : builtin('all', BOOL, [equal])]);
};

/** A broadcast needs a constant in WGSL, and a shuffle does not. */
const broadcast: GroupRule = (body, _, [value, laneId]) => {
  const lane = unsigned(body.value(laneId));
  return exchange((lane.number ?? 128) < 128 ? 'subgroupBroadcast' : 'subgroupShuffle', body.value(value), lane);
};

const quadBroadcast: GroupRule = (body, _, [value, laneId]) => {
  const lane = unsigned(body.value(laneId));
  if ((lane.number ?? 4) < 4) return exchange('quadBroadcast', body.value(value), lane);
  return exchange(
    'subgroupShuffle',
    body.value(value),
    binary('+', binary('&', laneOf(body), uint(0xffff_fffc)), lane),
  );
};

const quadSwap: GroupRule = (body, _, [value, direction]) =>
  exchange(`quadSwap${['X', 'Y', 'Diagonal'][body.integer(direction) ?? 0]}`, body.value(value));

const rotate: GroupRule = (body, _, [value, delta, cluster]) => {
  const size = cluster ? unsigned(body.value(cluster)) : body.builtInInput(BuiltIn.SubgroupSize);
  const lane = laneOf(body);
  const start = binary('-', lane, binary('%', lane, size));
  return exchange(
    'subgroupShuffle',
    body.value(value),
    binary('+', start, binary('%', binary('+', lane, unsigned(body.value(delta))), size)),
  );
};

/** What an operation leaves unchanged. */
function identityOf(name: string, type: WgslType): Expression {
  const { scalar } = type;
  if (name === 'Mul' || (name === 'And' && scalar === BOOL)) return literal(type, 1);
  if (name === 'And') return literal(type, scalar === I32 ? -1 : 0xffff_ffff);
  if (name !== 'Min' && name !== 'Max') return literal(type, 0);
  const [least, most] = scalar === I32 ? [-(2 ** 31), 2 ** 31 - 1] : [0, 0xffff_ffff];
  if (scalar.isInteger) return literal(type, name === 'Min' ? most : least);
  return splat(convert(bitcast(uint(name === 'Min' ? 0x7f80_0000 : 0xff80_0000), F32), scalar), type);
}

/**
 * WGSL has no clusters, and scans only by sum and by product. So the whole subgroup is reduced once for each run of `width`
 * invocations that share a result, and those that should not count give the identity. `counts` compares their run with it.
 */
function reduceInTurns(body: Body, name: string, value: Expression, counts: string, width: Expression): Expression {
  const inRuns = (lanes: Expression): Expression => (width.number === 1 ? lanes : binary('/', lanes, width));
  const [turn, result] = [local(U32, 'turn'), local(value.type, 'reduced')];
  const run = inRuns(laneOf(body));
  const share = select(binary(counts, run, turn), value, identityOf(name, value.type));
  const turns = body.nested(() => {
    body.block.push(breakIf(binary('>=', turn, inRuns(body.builtInInput(BuiltIn.SubgroupSize)))));
    body.block.push(assign(result, select(binary('==', run, turn), exchange(`subgroup${name}`, share), result)));
  });
  const next = assign(turn, binary('+', turn, uint(1)));
  body.block.push(assign(result, value), assign(turn, uint(0)), loop(turns, [next]));
  return result;
}

/** `sign` is that in which integers are compared. Booleans take part as 0 and 1. */
function reduce(name: string, sign?: WgslType): GroupRule {
  return (body, _, [operation, id, cluster]) => {
    const value = sign ? convert(body.value(id), sign) : body.value(id);
    const isInclusive = operation === GroupOperation.InclusiveScan;
    if (operation === GroupOperation.Reduce) return exchange(`subgroup${name}`, value);
    if (operation === GroupOperation.ClusteredReduce)
      return reduceInTurns(body, name, value, '==', unsigned(body.value(cluster)));
    if (operation > GroupOperation.ExclusiveScan) refuse('WGSL has no operations on partitions of a subgroup');
    return name === 'Add' || name === 'Mul'
      ? exchange(`subgroup${isInclusive ? 'Inclusive' : 'Exclusive'}${name}`, value)
      : reduceInTurns(body, name, value, isInclusive ? '<=' : '<', uint(1));
  };
}

function hasBit(ballot: Expression, lane: Expression): Expression {
  const word = partOf(ballot, lane.number === undefined ? binary('/', lane, uint(32)) : lane.number >> 5);
  return binary(
    '!=',
    binary(
      '&',
      binary('>>', word, lane.number === undefined ? binary('%', lane, uint(32)) : uint(lane.number % 32)),
      uint(1),
    ),
    uint(0),
  );
}

/** A ballot's bits past the subgroup count for nothing. */
const trimmed = (body: Body, ballot: number, count = body.builtInInput(BuiltIn.SubgroupSize)): Expression =>
  binary('&', body.value(ballot), lanesBelow(count));

const countBits: GroupRule = (body, _, [operation, ballot]) => {
  const count =
    operation === GroupOperation.Reduce
      ? undefined
      : operation === GroupOperation.ExclusiveScan
        ? laneOf(body)
        : binary('+', laneOf(body), uint(1));
  const words = vectorOf(U32, 4);
  return builtin('dot', U32, [builtin('countOneBits', words, [trimmed(body, ballot, count)]), literal(words, 1)]);
};

// biome-ignore format: a table
const scopedRows = (): (readonly [GroupRule, ...Op[]])[] => [
  [vote('subgroupElect'), Op.GroupNonUniformElect],
  [vote('subgroupAll'), Op.GroupNonUniformAll],
  [vote('subgroupAny'), Op.GroupNonUniformAny],
  [allEqual, Op.GroupNonUniformAllEqual],
  [vote('subgroupBallot'), Op.GroupNonUniformBallot],
  [(body, _, [ballot]) => hasBit(body.value(ballot), laneOf(body)), Op.GroupNonUniformInverseBallot],
  [(body, _, [ballot, lane]) => hasBit(body.value(ballot), unsigned(body.value(lane))), Op.GroupNonUniformBallotBitExtract],
  [countBits, Op.GroupNonUniformBallotBitCount],
  [(body, _, [ballot]) => lowestLane(trimmed(body, ballot)), Op.GroupNonUniformBallotFindLSB],
  [(body, _, [ballot]) => highestLane(trimmed(body, ballot)), Op.GroupNonUniformBallotFindMSB],
  [broadcast, Op.GroupNonUniformBroadcast],
  [broadcastFirst, Op.GroupNonUniformBroadcastFirst],
  [shuffle('subgroupShuffle'), Op.GroupNonUniformShuffle],
  [shuffle('subgroupShuffleXor'), Op.GroupNonUniformShuffleXor],
  [shuffle('subgroupShuffleUp'), Op.GroupNonUniformShuffleUp],
  [shuffle('subgroupShuffleDown'), Op.GroupNonUniformShuffleDown],
  [rotate, Op.GroupNonUniformRotateKHR],
  [quadBroadcast, Op.GroupNonUniformQuadBroadcast],
  [quadSwap, Op.GroupNonUniformQuadSwap],
  [reduce('Add'), Op.GroupNonUniformIAdd, Op.GroupNonUniformFAdd],
  [reduce('Mul'), Op.GroupNonUniformIMul, Op.GroupNonUniformFMul],
  [reduce('Min'), Op.GroupNonUniformFMin],
  [reduce('Min', I32), Op.GroupNonUniformSMin],
  [reduce('Min', U32), Op.GroupNonUniformUMin],
  [reduce('Max'), Op.GroupNonUniformFMax],
  [reduce('Max', I32), Op.GroupNonUniformSMax],
  [reduce('Max', U32), Op.GroupNonUniformUMax],
  [reduce('And'), Op.GroupNonUniformBitwiseAnd, Op.GroupNonUniformLogicalAnd],
  [reduce('Or'), Op.GroupNonUniformBitwiseOr, Op.GroupNonUniformLogicalOr],
  [reduce('Xor'), Op.GroupNonUniformBitwiseXor, Op.GroupNonUniformLogicalXor],
];

export const subgroupRules = (): RuleRows => [
  ...scopedRows().map(([rule, ...opcodes]) => [inSubgroup(rule), ...opcodes] as const),
  [inSubgroup(vote('subgroupAll'), false), Op.SubgroupAllKHR],
  [inSubgroup(vote('subgroupAny'), false), Op.SubgroupAnyKHR],
  [inSubgroup(allEqual, false), Op.SubgroupAllEqualKHR],
  [inSubgroup(vote('subgroupBallot'), false), Op.SubgroupBallotKHR],
  [inSubgroup(broadcast, false), Op.SubgroupReadInvocationKHR],
  [inSubgroup(broadcastFirst, false), Op.SubgroupFirstInvocationKHR],
];
