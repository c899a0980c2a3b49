import { Capability, GroupOperation, Op, Scope } from '../../../spirv/generated/enums.js';
import { Operator } from '../../semantics/arithmetic.js';
import { uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type Expression, Operation, Word } from '../../semantics/tree.js';
import { isFloat, isSigned, U32 } from '../../semantics/types.js';
import type { Builtin, Site } from '../check/builtin.js';
import { Stage } from '../check/context.js';
import { Demand, ResultUniformity } from '../check/demands.js';
import { compared } from '../check/pipeline-errors.js';
import { type Builtins, fn, type Lowering, whenArguments } from './define.js';

interface Details {
  /** For signed integers and for floats, where they differ. */
  readonly others?: readonly [Op, Op];
  readonly operation?: GroupOperation;
  /** Follows the arguments. */
  readonly direction?: number;
  /** Whether every invocation gets the same result. */
  readonly agrees?: boolean;
  /** Of the second argument: the number that it is below, and what else it must be. */
  readonly lane?: readonly [limit: number, rule?: 'const' | 'uniform'];
}

function laneFault(site: Site, [limit, rule]: NonNullable<Details['lane']>): string | false {
  if (rule === 'const' && !site.values[1].isConst) return 'the invocation must be a const-expression';
  const isOutside = (lane: Expression): Expression => compared(convert(lane, U32), Operator.GreaterOrEqual, limit);
  return whenArguments([1], `the second argument must be from 0 to ${limit - 1}`, isOutside)(site);
}

function subgroup(
  signature: string,
  opcode: Op,
  { others, operation, direction, agrees, lane }: Details = {},
): Builtin {
  const lower: Lowering = ([value, second], result, { context, call }) => {
    context.requireExtension('subgroups', call, `'${call.callee.text}'`);
    context.onlyIn(Stage.Fragment | Stage.Compute, call, `'${call.callee.text}'`);
    context.demands.set(
      call,
      Demand.ofSubgroup(
        context,
        agrees ? ResultUniformity.SameInSubgroup : ResultUniformity.Varies,
        lane?.[1] === 'uniform' ? [1] : [],
      ),
    );
    const operands: Expression[] = [uint(Scope.Subgroup)];
    if (operation !== undefined) operands.push(new Word(operation));
    if (value) operands.push(value);
    if (second || direction !== undefined) operands.push(second ? convert(second, U32) : uint(direction as number));
    const chosen = others && isFloat(result) ? others[1] : others && isSigned(result) ? others[0] : opcode;
    return new Operation(result, chosen, operands).needing(
      operation === undefined ? null : { capabilities: [Capability.GroupNonUniformArithmetic] },
    );
  };
  return fn(signature, lower, { isRuntime: true, fault: lane && ((site) => laneFault(site, lane)) });
}

const NUMBERS = 'iufh: T -> T';
const MOST_LANES = 128;

const fold = (operation: GroupOperation, unsigned: Op, signed: Op, float: Op): Builtin =>
  subgroup(NUMBERS, unsigned, { others: [signed, float], operation, agrees: operation === GroupOperation.Reduce });
const sum = (operation: GroupOperation): Builtin =>
  fold(operation, Op.GroupNonUniformIAdd, Op.GroupNonUniformIAdd, Op.GroupNonUniformFAdd);
const product = (operation: GroupOperation): Builtin =>
  fold(operation, Op.GroupNonUniformIMul, Op.GroupNonUniformIMul, Op.GroupNonUniformFMul);
const bitwise = (opcode: Op): Builtin =>
  subgroup('iu: T -> T', opcode, { operation: GroupOperation.Reduce, agrees: true });
const relative = (opcode: Op): Builtin => subgroup('iufh: T, u32 -> T', opcode, { lane: [MOST_LANES, 'uniform'] });

// biome-ignore format: a table
export const subgroupBuiltins = (): Builtins => ({
  subgroupAdd: sum(GroupOperation.Reduce),
  subgroupExclusiveAdd: sum(GroupOperation.ExclusiveScan),
  subgroupInclusiveAdd: sum(GroupOperation.InclusiveScan),
  subgroupMul: product(GroupOperation.Reduce),
  subgroupExclusiveMul: product(GroupOperation.ExclusiveScan),
  subgroupInclusiveMul: product(GroupOperation.InclusiveScan),
  subgroupMin: fold(GroupOperation.Reduce, Op.GroupNonUniformUMin, Op.GroupNonUniformSMin, Op.GroupNonUniformFMin),
  subgroupMax: fold(GroupOperation.Reduce, Op.GroupNonUniformUMax, Op.GroupNonUniformSMax, Op.GroupNonUniformFMax),
  subgroupAnd: bitwise(Op.GroupNonUniformBitwiseAnd),
  subgroupOr: bitwise(Op.GroupNonUniformBitwiseOr),
  subgroupXor: bitwise(Op.GroupNonUniformBitwiseXor),
  subgroupAll: subgroup('bool -> bool', Op.GroupNonUniformAll, { agrees: true }),
  subgroupAny: subgroup('bool -> bool', Op.GroupNonUniformAny, { agrees: true }),
  subgroupBallot: subgroup('bool -> V4<u32>', Op.GroupNonUniformBallot, { agrees: true }),
  subgroupElect: subgroup('-> bool', Op.GroupNonUniformElect),
  subgroupBroadcast: subgroup('iufh: T, int -> T', Op.GroupNonUniformBroadcast,
    { agrees: true, lane: [MOST_LANES, 'const'] }),
  subgroupBroadcastFirst: subgroup(NUMBERS, Op.GroupNonUniformBroadcastFirst, { agrees: true }),
  subgroupShuffle: subgroup('iufh: T, int -> T', Op.GroupNonUniformShuffle, { lane: [MOST_LANES] }),
  subgroupShuffleDown: relative(Op.GroupNonUniformShuffleDown),
  subgroupShuffleUp: relative(Op.GroupNonUniformShuffleUp),
  subgroupShuffleXor: relative(Op.GroupNonUniformShuffleXor),
  quadBroadcast: subgroup('iufh: T, int -> T', Op.GroupNonUniformQuadBroadcast, { lane: [4, 'const'] }),
  quadSwapX: subgroup(NUMBERS, Op.GroupNonUniformQuadSwap, { direction: 0 }),
  quadSwapY: subgroup(NUMBERS, Op.GroupNonUniformQuadSwap, { direction: 1 }),
  quadSwapDiagonal: subgroup(NUMBERS, Op.GroupNonUniformQuadSwap, { direction: 2 }),
});
