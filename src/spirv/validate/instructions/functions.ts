// Functions, calls and the operands of branches. The graph that branches make is in `module/control-flow.ts`.
import { Limit } from '../../../base/limits.js';
import { counted } from '../../../base/words.js';
import { isVariable } from '../../definitions.js';
import { branchTargets, type FunctionBody } from '../../functions.js';
import { Capability, FunctionControl, LoopControl, Op, SelectionControl, StorageClass } from '../../generated/enums.js';
import { Version } from '../../target.js';
import type { Type } from '../../types.js';
import { isLogical } from '../module/uses.js';
import { functionType } from '../queries.js';
import { advisory, BOOL, BOOLS, either, INT, INTS, SAME, signature, VALUE } from '../shapes.js';
import type { Rule, RuleTable, Validator } from '../validator.js';
import { matchLogically } from './composites.js';

function checkFunction(v: Validator): void {
  const type = v.types.get(v.operands[1]);
  if (type.opcode !== Op.TypeFunction) v.reject(1, 'is not a function type');
  v.wantResultType(type.element);
  const { parameters } = v.body as FunctionBody;
  if (parameters.length !== type.members.length)
    v.reject(1, `has ${counted(type.members.length, 'parameter')}, but the function has ${parameters.length}`);
  for (const [i, parameter] of parameters.entries()) {
    if (parameter.type !== type.members[i].id)
      v.failAt(
        parameter,
        `the function's type gives this parameter the type ${v.name(type.members[i].id)}`,
        parameter.type,
      );
  }
}

const PASSABLE: readonly (StorageClass | undefined)[] = [
  StorageClass.UniformConstant,
  StorageClass.Function,
  StorageClass.Private,
  StorageClass.Workgroup,
  StorageClass.AtomicCounter,
  StorageClass.TileImageEXT,
  StorageClass.TileAttachmentQCOM,
];

function checkPointerArgument(v: Validator, i: number, { storage }: Type): void {
  if (storage === StorageClass.StorageBuffer)
    v.need(Capability.VariablePointersStorageBuffer, 'passing a pointer into a storage buffer');
  else if (!PASSABLE.includes(storage))
    v.reject(i, `points to ${v.storageName(storage)} memory, which cannot be passed to a function`);
  const { opcode } = v.definition(i);
  const mayBePart =
    storage === StorageClass.UniformConstant ||
    storage === StorageClass.StorageBuffer ||
    (storage === StorageClass.Workgroup && v.has(Capability.VariablePointers));
  if (!mayBePart && !isVariable(opcode) && opcode !== Op.FunctionParameter)
    v.reject(i, 'must be a variable or a parameter, not a pointer into one');
}

function checkCall(v: Validator): void {
  const { members } = functionType(v, 0);
  v.wantResultType(v.types.get(v.definition(0).type));
  if (members.length !== v.operands.length - 1)
    v.reject(0, `takes ${counted(members.length, 'argument')}, not ${v.operands.length - 1}`);
  for (const [i, parameter] of members.entries()) {
    v.wantType(i + 1, parameter);
    if (isLogical(v, parameter)) checkPointerArgument(v, i + 1, parameter);
  }
}

function checkReturn(v: Validator): void {
  const returned = v.types.get((v.body as FunctionBody).instruction.type);
  const isVoid = returned.opcode === Op.TypeVoid;
  if (isVoid !== (v.opcode === Op.Return))
    v.fail(isVoid ? 'this function returns no value' : `this function must return a ${v.name(returned.id)}`);
  if (!isVoid) v.wantType(0, returned);
}

function checkPhi(v: Validator): void {
  const { opcode, id } = v.wantResult(VALUE);
  const isHandle =
    opcode === Op.TypeSampledImage || (v.isShader && (opcode === Op.TypeImage || opcode === Op.TypeSampler));
  if (isHandle && !v.has(Capability.BindlessTextureNV))
    v.fail('an image or a sampler cannot be chosen at run time', id);
  for (let i = 0; i < v.operands.length; i += 2) v.want(i, SAME);
}

function checkConditional(v: Validator): void {
  const { operands } = v;
  v.want(0, BOOL);
  if (operands.length !== 3 && operands.length !== 5) v.fail('there must be two weights or none');
  if (v.version >= Version.V1_6 && operands[1] === operands[2]) v.reject(2, 'cannot be both labels from SPIR-V 1.6');
}

function checkSwitch(v: Validator): void {
  const stride = 1 + Math.ceil(v.want(0, INT).width / 32);
  if (branchTargets(v.instruction, v.definitions).length - 1 > Limit.SwitchCases)
    v.fail(`a switch has at most ${Limit.SwitchCases} cases`);
  const seen = new Set<string>();
  for (let i = 2; i < v.operands.length; i += stride) {
    const literal = `${v.operands.slice(i, i + stride - 1)}`;
    if (seen.has(literal)) v.advise(() => v.fail('two cases have the same value'));
    seen.add(literal);
  }
}

/** Operand `i` is a mask that cannot have both of two bits. */
function exclusive(i: number, bits: number, names: string): Rule {
  return (v) => {
    if ((v.operands[i] & bits) === bits) v.fail(`${names} contradict each other`);
  };
}

function checkIterationMultiple(v: Validator): void {
  const mask = v.operands[2];
  const earlier = [LoopControl.DependencyLength, LoopControl.MinIterations, LoopControl.MaxIterations].filter(
    (bit) => mask & bit,
  );
  if (mask & LoopControl.IterationMultiple && v.operands[3 + earlier.length] === 0)
    v.fail('IterationMultiple must be greater than zero');
}

function checkAbort(v: Validator): void {
  if (!matchLogically(v, v.type(1), v.typeOperand(0), new Set()))
    v.reject(1, "must have the same members and elements as the message's type");
}

// biome-ignore format: a table
export const functionRules = (): RuleTable => [
  [checkFunction, Op.Function],
  [advisory(exclusive(0, FunctionControl.Inline | FunctionControl.DontInline, 'Inline and DontInline')), Op.Function],
  [checkCall, Op.FunctionCall],
  [checkReturn, Op.Return, Op.ReturnValue],
  [checkPhi, Op.Phi],
  [checkConditional, Op.BranchConditional],
  [checkSwitch, Op.Switch],
  [advisory(exclusive(1, SelectionControl.Flatten | SelectionControl.DontFlatten, 'Flatten and DontFlatten')),
    Op.SelectionMerge],
  [exclusive(2, LoopControl.Unroll | LoopControl.DontUnroll, 'Unroll and DontUnroll'), Op.LoopMerge],
  [exclusive(2, LoopControl.PeelCount | LoopControl.DontUnroll, 'PeelCount and DontUnroll'), Op.LoopMerge],
  [exclusive(2, LoopControl.PartialCount | LoopControl.DontUnroll, 'PartialCount and DontUnroll'), Op.LoopMerge],
  [checkIterationMultiple, Op.LoopMerge],
  [signature(null, BOOL), Op.AssumeTrueKHR],
  [signature(either(INTS, BOOLS), SAME, SAME), Op.ExpectKHR],
  [checkAbort, Op.AbortKHR],
];
