// Atomics and barriers.

import { Capability, Op, Scope, StorageClass } from '../../generated/enums.js';
import { range } from '../../rule-table.js';
import { Version } from '../../target.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { checkExecutionScope, checkSemantics, checkUnequalSemantics, scopeOf } from '../scopes.js';
import {
  BOOL,
  either,
  FLOAT,
  INT,
  NUMBER,
  POINTER,
  type Shape,
  scalar,
  shape,
  signature,
  unsigned,
  vector,
} from '../shapes.js';
import { Stage } from '../stages.js';
import type { Rule, RuleTable, Validator } from '../validator.js';

const IN_VULKAN = [
  StorageClass.Uniform,
  StorageClass.Workgroup,
  StorageClass.Image,
  StorageClass.StorageBuffer,
  StorageClass.PhysicalStorageBuffer,
  StorageClass.TaskPayloadWorkgroupEXT,
];

const ELSEWHERE = [
  StorageClass.CrossWorkgroup,
  StorageClass.Generic,
  StorageClass.AtomicCounter,
  StorageClass.Function,
];

const FLOAT_CAPABILITIES: Readonly<Record<number, readonly [add: Capability, minMax: Capability]>> = {
  16: [Capability.AtomicFloat16AddEXT, Capability.AtomicFloat16MinMaxEXT],
  32: [Capability.AtomicFloat32AddEXT, Capability.AtomicFloat32MinMaxEXT],
  64: [Capability.AtomicFloat64AddEXT, Capability.AtomicFloat64MinMaxEXT],
};

const HALF_VECTOR = shape(
  'a vector of 2 or 4 16-bit floats',
  ({ isVector, holds, count }) => isVector && holds === Holds.Half && (count === 2 || count === 4),
);

function checkAtomicType(v: Validator, data: Type): void {
  if (data.isVector) v.need(Capability.AtomicFloat16VectorNV, 'an atomic on a vector');
  else if (data.kind === Kind.Int) {
    if (data.width === 64) v.need(Capability.Int64Atomics, 'a 64-bit atomic');
    if (v.isVulkan && data.width < 32) v.fail('an atomic integer has 32 or 64 bits');
  } else if (v.opcode === Op.AtomicFAddEXT || v.opcode === Op.AtomicFMinEXT || v.opcode === Op.AtomicFMaxEXT) {
    v.need(
      FLOAT_CAPABILITIES[data.width]?.[v.opcode === Op.AtomicFAddEXT ? 0 : 1] ?? Capability.Kernel,
      `this atomic on ${data.width} bits`,
    );
  }
}

function atomic(allowed: Shape): Rule {
  return (v) => {
    const isCompare = v.opcode === Op.AtomicCompareExchange || v.opcode === Op.AtomicCompareExchangeWeak;
    const data = v.opcode === Op.AtomicStore ? v.want(3, allowed) : v.wantResult(allowed);
    const { element, storage } = v.wantStorage(0, v.isVulkan ? IN_VULKAN : [...IN_VULKAN, ...ELSEWHERE]);
    if (v.isShader && storage === StorageClass.Function) v.reject(0, 'cannot point to Function memory in a shader');
    if (element !== NO_TYPE && element !== data) v.reject(0, `must point to a ${v.name(data.id)}`);
    checkAtomicType(v, data);
    checkSemantics(v, 1, 2);
    if (isCompare) checkUnequalSemantics(v, 1, 3);
    for (let i = isCompare ? 4 : 3; i < v.operands.length; i++) v.wantType(i, data);
  };
}

function checkControlBarrier(v: Validator): void {
  if (v.opcode !== Op.ControlBarrier) v.demand('a split barrier', Stage.Compute | Stage.Kernel);
  else if (v.version < Version.V1_3)
    v.demand('OpControlBarrier before SPIR-V 1.3', Stage.Grouped | Stage.Control | Stage.Kernel);
  checkExecutionScope(v, 0);
  checkSemantics(v, 1, 2);
}

function checkClock(v: Validator): void {
  v.wantResult(unsigned(either(scalar(Kind.Int, 64), vector(2, Kind.Int, 32))));
  const scope = scopeOf(v, 0);
  if (v.isVulkan && scope !== undefined && scope !== Scope.Subgroup && scope !== Scope.Device)
    v.reject(0, 'must be the scope Subgroup or Device');
}

// biome-ignore format: a table
export const atomicRules = (): RuleTable => [
  [atomic(NUMBER), Op.AtomicLoad, Op.AtomicStore],
  [atomic(either(NUMBER, HALF_VECTOR)), Op.AtomicExchange],
  [atomic(INT), ...range(Op.AtomicCompareExchange, Op.AtomicXor)],
  [atomic(either(FLOAT, HALF_VECTOR)), Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT],
  [signature(BOOL, POINTER), Op.AtomicFlagTestAndSet],
  [(v) => checkSemantics(v, 1, 2), Op.AtomicFlagTestAndSet, Op.AtomicFlagClear],
  [checkControlBarrier, Op.ControlBarrier, Op.ControlBarrierArriveEXT, Op.ControlBarrierWaitEXT],
  [(v) => checkSemantics(v, 0, 1), Op.MemoryBarrier],
  [checkClock, Op.ReadClockKHR],
];
