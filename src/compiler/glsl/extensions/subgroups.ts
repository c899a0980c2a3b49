import { BuiltIn, Capability, GroupOperation, MemorySemantics, Op, Scope } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { uint } from '../../semantics/constants.js';
import { type Expression, isKnown, type Needs, Operation, Word } from '../../semantics/tree.js';
import { BOOL, isFloat, U32, vectorOf } from '../../semantics/types.js';
import { ALL_MEMORY, controlBarrier, memoryBarrier } from '../builtins/compute-stage.js';
import { byKind, fn, input, type Names } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { EXPLICIT_TYPES } from '../check/dialect.js';
import type { Extension, Family, Gate, Lowering, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { quoted } from '../check/type-names.js';

const gateOf = (feature: string): Gate => [`GL_KHR_shader_subgroup_${feature}`];
const PARTITIONED = 'GL_NV_shader_subgroup_partitioned';
const GROUP_VOTE = 'GL_ARB_shader_group_vote';
const EXTENDED_TYPES = 'GL_EXT_shader_subgroup_extended_types';
const ANY = '<T: number bool>';

function instruction(call: BuiltinCall, opcode: Op, operands: readonly Expression[]): Operation {
  const type = call.args[0]?.type ?? BOOL;
  const { width } = type.format;
  call.context.requireTarget(Version.V1_3, call.span, `'${call.name}'`);
  if (type.scalar !== BOOL && (isFloat(type) ? width === 16 : width !== 32)) {
    call.require([`${EXTENDED_TYPES}_${isFloat(type) ? 'float' : 'int'}${width}`], `'${call.name}' on ${quoted(type)}`);
  }
  return new Operation(call.type, opcode, operands);
}

/** The instruction takes the scope, then `before`, the arguments and `after`. */
const across =
  (opcode: Op, before: readonly Expression[] = [], after: readonly Expression[] = []): Lowering =>
  (call) =>
    instruction(call, opcode, [uint(Scope.Subgroup), ...before, ...call.args, ...after]);

const clustered =
  (lower: Lowering): Lowering =>
  (call) => {
    const size = call.constant(call.args.length - 1);
    return size !== null && (size === 0 || size & (size - 1))
      ? call.fail(call.args.length - 1, 'the size of a cluster must be a power of two')
      : lower(call);
  };

/** Until SPIR-V 1.5, the invocation to read from had to be a constant. */
const broadcast =
  (opcode: Op): Lowering =>
  (call) => {
    if (!isKnown(call.args[1]))
      call.context.requireTarget(Version.V1_5, call.span, `'${call.name}' from an invocation that is not a constant`);
    return across(opcode)(call);
  };

/** By name: the types, and the instructions for floats, signed and unsigned integers, and booleans. */
// biome-ignore format: a table
const REDUCTIONS: readonly (readonly [string, string, Op, Op, Op, Op])[] = [
  ['Add', 'number', Op.GroupNonUniformFAdd, Op.GroupNonUniformIAdd, Op.GroupNonUniformIAdd, Op.Nop],
  ['Mul', 'number', Op.GroupNonUniformFMul, Op.GroupNonUniformIMul, Op.GroupNonUniformIMul, Op.Nop],
  ['Min', 'number', Op.GroupNonUniformFMin, Op.GroupNonUniformSMin, Op.GroupNonUniformUMin, Op.Nop],
  ['Max', 'number', Op.GroupNonUniformFMax, Op.GroupNonUniformSMax, Op.GroupNonUniformUMax, Op.Nop],
  ['And', 'integer bool', Op.Nop, Op.GroupNonUniformBitwiseAnd, Op.GroupNonUniformBitwiseAnd,
    Op.GroupNonUniformLogicalAnd],
  ['Or', 'integer bool', Op.Nop, Op.GroupNonUniformBitwiseOr, Op.GroupNonUniformBitwiseOr, Op.GroupNonUniformLogicalOr],
  ['Xor', 'integer bool', Op.Nop, Op.GroupNonUniformBitwiseXor, Op.GroupNonUniformBitwiseXor,
    Op.GroupNonUniformLogicalXor],
];

const PARTITION_NEEDS: Needs = {
  capabilities: [Capability.GroupNonUniformPartitionedEXT],
  extensions: ['SPV_NV_shader_subgroup_partitioned'],
};

function reductions(): Names {
  const names: Names = {};
  const arithmetic = gateOf('arithmetic');
  const plain: Needs = { capabilities: [Capability.GroupNonUniformArithmetic] };
  for (const [name, types, float, signed, unsigned, logical] of REDUCTIONS) {
    const reduce =
      (operation: GroupOperation, needs: Needs): Lowering =>
      (call) => {
        const opcode = call.type.scalar === BOOL ? logical : byKind(call.type, float, signed, unsigned);
        return instruction(call, opcode, [uint(Scope.Subgroup), new Word(operation), ...call.args]).needing(needs);
      };
    const [whole, inPartition] = [`<T: ${types}> T[N] (T[N])`, `<T: ${types}> T[N] (T[N], u32[4])`];
    names[`subgroup${name}`] = fn(whole, reduce(GroupOperation.Reduce, plain), arithmetic);
    names[`subgroupInclusive${name}`] = fn(whole, reduce(GroupOperation.InclusiveScan, plain), arithmetic);
    names[`subgroupExclusive${name}`] = fn(whole, reduce(GroupOperation.ExclusiveScan, plain), arithmetic);
    names[`subgroupClustered${name}`] = fn(
      `<T: ${types}> T[N] (T[N], const u32)`,
      clustered(reduce(GroupOperation.ClusteredReduce, { capabilities: [Capability.GroupNonUniformClustered] })),
      gateOf('clustered'),
    );
    names[`subgroupPartitioned${name}NV`] = fn(
      inPartition,
      reduce(GroupOperation.PartitionedReduceEXT, PARTITION_NEEDS),
      [PARTITIONED],
    );
    names[`subgroupPartitionedInclusive${name}NV`] = fn(
      inPartition,
      reduce(GroupOperation.PartitionedInclusiveScanEXT, PARTITION_NEEDS),
      [PARTITIONED],
    );
    names[`subgroupPartitionedExclusive${name}NV`] = fn(
      inPartition,
      reduce(GroupOperation.PartitionedExclusiveScanEXT, PARTITION_NEEDS),
      [PARTITIONED],
    );
  }
  return names;
}

function variables(): Names {
  const names: Names = {};
  const add = (name: string, builtIn: BuiltIn, isMask = false, stages = Stages.All): void => {
    const needs = { capabilities: [isMask ? Capability.GroupNonUniformBallot : Capability.GroupNonUniform] };
    names[name] = input(name, vectorOf(U32, isMask ? 4 : 1), builtIn, {
      gate: gateOf(isMask ? 'ballot' : 'basic'),
      needs,
      stages,
      since: Version.V1_3,
    });
  };
  add('gl_NumSubgroups', BuiltIn.NumSubgroups, false, Stages.Workgroup);
  add('gl_SubgroupID', BuiltIn.SubgroupId, false, Stages.Workgroup);
  add('gl_SubgroupSize', BuiltIn.SubgroupSize);
  add('gl_SubgroupInvocationID', BuiltIn.SubgroupLocalInvocationId);
  add('gl_SubgroupEqMask', BuiltIn.SubgroupEqMask, true);
  add('gl_SubgroupGeMask', BuiltIn.SubgroupGeMask, true);
  add('gl_SubgroupGtMask', BuiltIn.SubgroupGtMask, true);
  add('gl_SubgroupLeMask', BuiltIn.SubgroupLeMask, true);
  add('gl_SubgroupLtMask', BuiltIn.SubgroupLtMask, true);
  return names;
}

/** The votes of GLSL 4.60, which are older than subgroups in SPIR-V's core. */
function votes(suffix: string, gate: Gate): Names {
  const vote = (opcode: Op): Predeclared => fn('bool (bool)', ({ args }) => new Operation(BOOL, opcode, args), gate);
  return {
    [`anyInvocation${suffix}`]: vote(Op.SubgroupAnyKHR),
    [`allInvocations${suffix}`]: vote(Op.SubgroupAllKHR),
    [`allInvocationsEqual${suffix}`]: vote(Op.SubgroupAllEqualKHR),
  };
}

function extensions(): Record<string, Extension> {
  const implies = ['GL_KHR_shader_subgroup_basic'];
  const extended = (type: string): Extension => ({
    summary: `subgroup operations on \`${type}_t\``,
    implies: [`${EXPLICIT_TYPES}_${type}`],
  });
  return {
    GL_KHR_shader_subgroup_basic: { summary: 'subgroup sizes and ids, barriers and `subgroupElect`' },
    GL_KHR_shader_subgroup_vote: { summary: '`subgroupAll`, `subgroupAny` and `subgroupAllEqual`', implies },
    GL_KHR_shader_subgroup_arithmetic: { summary: 'reductions and scans', implies },
    GL_KHR_shader_subgroup_ballot: { summary: 'ballots, masks and broadcasts', implies },
    GL_KHR_shader_subgroup_shuffle: { summary: '`subgroupShuffle` and `subgroupShuffleXor`', implies },
    GL_KHR_shader_subgroup_shuffle_relative: { summary: '`subgroupShuffleUp` and `subgroupShuffleDown`', implies },
    GL_KHR_shader_subgroup_clustered: { summary: 'reductions over clusters', implies },
    GL_KHR_shader_subgroup_quad: { summary: 'broadcasts and swaps within quads', implies },
    GL_KHR_shader_subgroup_rotate: { summary: '`subgroupRotate` and `subgroupClusteredRotate`', implies },
    [PARTITIONED]: { summary: 'reductions and scans over partitions', implies },
    [GROUP_VOTE]: { summary: 'the older votes, such as `anyInvocationARB`' },
    [`${EXTENDED_TYPES}_int8`]: extended('int8'),
    [`${EXTENDED_TYPES}_int16`]: extended('int16'),
    [`${EXTENDED_TYPES}_int64`]: extended('int64'),
    [`${EXTENDED_TYPES}_float16`]: extended('float16'),
  };
}

export function subgroups(): Family {
  const [basic, vote, ballot, shuffle, relative, quad, rotate] = [
    'basic',
    'vote',
    'ballot',
    'shuffle',
    'shuffle_relative',
    'quad',
    'rotate',
  ].map(gateOf);
  const barrier = (create: () => Operation, stages = Stages.All): Predeclared =>
    fn(
      'void ()',
      (call) => {
        call.context.requireStage(stages, call.span, `'${call.name}'`);
        call.context.requireTarget(Version.V1_3, call.span, `'${call.name}'`);
        return create().needing({ capabilities: [Capability.GroupNonUniform] });
      },
      basic,
    );
  const count = (operation: GroupOperation): Predeclared =>
    fn('u32 (u32[4])', across(Op.GroupNonUniformBallotBitCount, [new Word(operation)]), ballot);
  const swap = (direction: number): Predeclared =>
    fn(`${ANY} T[N] (T[N])`, across(Op.GroupNonUniformQuadSwap, [], [uint(direction)]), quad);
  const quadVote = (opcode: Op): Predeclared =>
    fn(
      'bool (bool)',
      (call) => instruction(call, opcode, call.args).needing({ capabilities: [Capability.GroupNonUniformVote] }),
      ['GL_EXT_shader_quad_control', ...(vote ?? [])],
    );
  const fromLane = `${ANY} T[N] (T[N], u32)`;
  return {
    title: 'Subgroups',
    extensions: extensions(),
    names: {
      ...variables(),
      ...reductions(),
      ...votes('', null),
      ...votes('ARB', [GROUP_VOTE]),
      subgroupBarrier: barrier(() => controlBarrier(Scope.Subgroup, ALL_MEMORY)),
      subgroupMemoryBarrier: barrier(() => memoryBarrier(Scope.Subgroup, ALL_MEMORY)),
      subgroupMemoryBarrierBuffer: barrier(() => memoryBarrier(Scope.Subgroup, MemorySemantics.UniformMemory)),
      subgroupMemoryBarrierShared: barrier(
        () => memoryBarrier(Scope.Subgroup, MemorySemantics.WorkgroupMemory),
        Stages.Workgroup,
      ),
      subgroupMemoryBarrierImage: barrier(() => memoryBarrier(Scope.Subgroup, MemorySemantics.ImageMemory)),
      subgroupElect: fn('bool ()', across(Op.GroupNonUniformElect), basic),
      subgroupAll: fn('bool (bool)', across(Op.GroupNonUniformAll), vote),
      subgroupAny: fn('bool (bool)', across(Op.GroupNonUniformAny), vote),
      subgroupAllEqual: fn(`${ANY} bool (T[N])`, across(Op.GroupNonUniformAllEqual), vote),
      subgroupBroadcast: fn(fromLane, broadcast(Op.GroupNonUniformBroadcast), ballot),
      subgroupBroadcastFirst: fn(`${ANY} T[N] (T[N])`, across(Op.GroupNonUniformBroadcastFirst), ballot),
      subgroupBallot: fn('u32[4] (bool)', across(Op.GroupNonUniformBallot), ballot),
      subgroupInverseBallot: fn('bool (u32[4])', across(Op.GroupNonUniformInverseBallot), ballot),
      subgroupBallotBitExtract: fn('bool (u32[4], u32)', across(Op.GroupNonUniformBallotBitExtract), ballot),
      subgroupBallotBitCount: count(GroupOperation.Reduce),
      subgroupBallotInclusiveBitCount: count(GroupOperation.InclusiveScan),
      subgroupBallotExclusiveBitCount: count(GroupOperation.ExclusiveScan),
      subgroupBallotFindLSB: fn('u32 (u32[4])', across(Op.GroupNonUniformBallotFindLSB), ballot),
      subgroupBallotFindMSB: fn('u32 (u32[4])', across(Op.GroupNonUniformBallotFindMSB), ballot),
      subgroupShuffle: fn(fromLane, across(Op.GroupNonUniformShuffle), shuffle),
      subgroupShuffleXor: fn(fromLane, across(Op.GroupNonUniformShuffleXor), shuffle),
      subgroupShuffleUp: fn(fromLane, across(Op.GroupNonUniformShuffleUp), relative),
      subgroupShuffleDown: fn(fromLane, across(Op.GroupNonUniformShuffleDown), relative),
      subgroupRotate: fn(fromLane, across(Op.GroupNonUniformRotateKHR), rotate),
      subgroupClusteredRotate: fn(
        `${ANY} T[N] (T[N], u32, const u32)`,
        clustered(across(Op.GroupNonUniformRotateKHR)),
        rotate,
      ),
      subgroupQuadBroadcast: fn(fromLane, broadcast(Op.GroupNonUniformQuadBroadcast), quad),
      subgroupQuadAll: quadVote(Op.GroupNonUniformQuadAllKHR),
      subgroupQuadAny: quadVote(Op.GroupNonUniformQuadAnyKHR),
      subgroupQuadSwapHorizontal: swap(0),
      subgroupQuadSwapVertical: swap(1),
      subgroupQuadSwapDiagonal: swap(2),
      subgroupPartitionNV: fn(
        `${ANY} u32[4] (T[N])`,
        (call) => instruction(call, Op.GroupNonUniformPartitionEXT, call.args).needing(PARTITION_NEEDS),
        [PARTITIONED],
      ),
    },
  };
}
