import { isConstant } from '../../definitions.js';
import { GroupOperation, Op } from '../../generated/enums.js';
import { range } from '../../rule-table.js';
import { Version } from '../../target.js';
import { Kind } from '../../types.js';
import { checkExecutionScope } from '../scopes.js';
import {
  advisoryTypes,
  BOOL,
  BOOLS,
  FLOATS,
  INT,
  INTS,
  PRIMITIVE,
  SAME,
  type Shape,
  signature,
  unsigned,
  vector,
} from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';

const UINT = unsigned(INT);
const BALLOT = unsigned(vector(4, Kind.Int, 32));

/** The first operand is the execution scope. */
function scoped(result: Shape, ...operands: (Shape | null)[]): Rule {
  const rule = signature(result, null, ...operands);
  return (v) => {
    checkExecutionScope(v, 0);
    rule(v);
  };
}

function checkClusterSize(v: Validator, i: number): void {
  const size = v.wantConstant(i, UINT);
  if (size !== undefined && (size === 0 || size & (size - 1)))
    v.enforceIf(v.opcode === Op.GroupNonUniformRotateKHR, () => v.reject(i, 'must be a power of two'));
}

function checkOperation(v: Validator): void {
  const operation = v.operands[1];
  const hasExtra = v.operands.length > 3;
  if (operation > GroupOperation.ExclusiveScan && !hasExtra)
    v.fail(`this operation needs ${operation === GroupOperation.ClusteredReduce ? 'a cluster size' : 'a ballot'}`);
  if (operation > GroupOperation.ClusteredReduce) v.want(3, vector(4, Kind.Int, 32));
  else if (hasExtra) checkClusterSize(v, 3);
}

function checkLane(v: Validator): void {
  if (isConstant(v.definition(2).opcode)) return;
  if (v.opcode === Op.GroupNonUniformQuadSwap) v.reject(2, 'must be a constant');
  if (v.version < Version.V1_5) v.reject(2, 'must be a constant before SPIR-V 1.5');
}

function checkBitCount(v: Validator): void {
  if (v.isVulkan && v.operands[1] > GroupOperation.ExclusiveScan)
    v.fail('the operation must be Reduce, InclusiveScan or ExclusiveScan');
}

// biome-ignore format: a table
export const subgroupRules = (): RuleTable => [
  [scoped(BOOL, BOOL), Op.GroupNonUniformElect, Op.GroupNonUniformAll, Op.GroupNonUniformAny, Op.GroupAll, Op.GroupAny],
  [scoped(BOOL, PRIMITIVE), Op.GroupNonUniformAllEqual],
  [scoped(PRIMITIVE, SAME, UINT), Op.GroupNonUniformBroadcast, Op.GroupNonUniformBroadcastFirst,
    ...range(Op.GroupNonUniformShuffle, Op.GroupNonUniformShuffleDown), Op.GroupNonUniformQuadBroadcast,
    Op.GroupNonUniformQuadSwap, Op.GroupNonUniformRotateKHR],
  [checkLane, Op.GroupNonUniformBroadcast, Op.GroupNonUniformQuadBroadcast, Op.GroupNonUniformQuadSwap],
  [(v) => v.operands.length > 3 && checkClusterSize(v, 3), Op.GroupNonUniformRotateKHR],
  [scoped(BALLOT, BOOL), Op.GroupNonUniformBallot],
  [scoped(BOOL, BALLOT, UINT), Op.GroupNonUniformInverseBallot, Op.GroupNonUniformBallotBitExtract],
  [scoped(UINT, null, BALLOT), Op.GroupNonUniformBallotBitCount],
  [checkBitCount, Op.GroupNonUniformBallotBitCount],
  [scoped(UINT, BALLOT), Op.GroupNonUniformBallotFindLSB, Op.GroupNonUniformBallotFindMSB],
  [scoped(INTS, null, SAME), Op.GroupNonUniformIAdd, Op.GroupNonUniformIMul, Op.GroupNonUniformSMin,
    Op.GroupNonUniformSMax, Op.GroupNonUniformBitwiseAnd, Op.GroupNonUniformBitwiseOr, Op.GroupNonUniformBitwiseXor,
    Op.GroupIAdd, Op.GroupUMin, Op.GroupSMin, Op.GroupUMax, Op.GroupSMax],
  [scoped(unsigned(INTS), null, SAME), Op.GroupNonUniformUMin, Op.GroupNonUniformUMax],
  [scoped(FLOATS, null, SAME), Op.GroupNonUniformFAdd, Op.GroupNonUniformFMul, Op.GroupNonUniformFMin,
    Op.GroupNonUniformFMax, Op.GroupFAdd, Op.GroupFMin, Op.GroupFMax],
  [scoped(BOOLS, null, SAME), ...range(Op.GroupNonUniformLogicalAnd, Op.GroupNonUniformLogicalXor)],
  [checkOperation, ...range(Op.GroupNonUniformIAdd, Op.GroupNonUniformLogicalXor)],
  [scoped(PRIMITIVE, SAME, INTS), Op.GroupBroadcast],
  [advisoryTypes(scoped(PRIMITIVE, null, SAME)), ...range(Op.GroupIAddNonUniformAMD, Op.GroupSMaxNonUniformAMD),
    ...range(Op.GroupIMulKHR, Op.GroupLogicalXorKHR)],
  [advisoryTypes(signature(BOOL, BOOL)), Op.GroupNonUniformQuadAllKHR, Op.GroupNonUniformQuadAnyKHR, Op.SubgroupAllKHR,
    Op.SubgroupAnyKHR],
  [advisoryTypes(signature(BOOL, PRIMITIVE)), Op.SubgroupAllEqualKHR],
  [advisoryTypes(signature(BALLOT, PRIMITIVE)), Op.GroupNonUniformPartitionEXT],
  [advisoryTypes(signature(vector(4, Kind.Int, 32), BOOL)), Op.SubgroupBallotKHR],
  [advisoryTypes(signature(PRIMITIVE, SAME, INT)), Op.SubgroupFirstInvocationKHR, Op.SubgroupReadInvocationKHR],
];
