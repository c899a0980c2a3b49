import { Op, SelectionControl, StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { FALSE, TRUE } from '../semantics/constants.js';
import type { Call, Conditional, Expression, Index, MemberOf, Output, Update } from '../semantics/tree.js';
import { Kind } from '../semantics/tree.js';
import { BOOL, Trait, TypeKind, VOID } from '../semantics/types.js';
import type { Emitter } from './emitter.js';
import { functionId, isPassedByPointer } from './functions.js';
import { emitLvalue, isInMemory, type Lvalue, pointerTo } from './lvalues.js';
import { load, shuffle, store } from './memory.js';
import { emitOperation } from './operations.js';

/** Whether the way to this part passes through an index that only memory can take. */
function needsAddress(part: Expression): boolean {
  for (let node = part; node.kind === Kind.Index || node.kind === Kind.Member; node = node.base) {
    if (node.kind === Kind.Index && node.index.kind !== Kind.Constant && node.base.type.kind !== TypeKind.Vector)
      return true;
  }
  return false;
}

function emitPart(emitter: Emitter, node: Index | MemberOf): Id {
  if (isInMemory(node) || needsAddress(node)) return load(emitter, emitLvalue(emitter, node));
  const base = emitValue(emitter, node.base);
  const type = emitter.types.id(node.type);
  emitter.computesWith |= node.base.type.traits;
  if (node.kind === Kind.Member) return emitter.value(Op.CompositeExtract, type, [base, node.index]);
  if (node.index.kind === Kind.Constant)
    return emitter.value(Op.CompositeExtract, type, [base, Number(node.index.bits)]);
  return emitter.value(Op.VectorExtractDynamic, type, [base, emitValue(emitter, node.index)]);
}

function emitUpdate(emitter: Emitter, { current, operand, value, yieldsOldValue }: Update): Id {
  const lvalue = emitLvalue(emitter, current.value);
  emitValue(emitter, operand);
  current.id = load(emitter, lvalue);
  const result = emitValue(emitter, value);
  store(emitter, lvalue, result);
  return yieldsOldValue ? current.id : result;
}

function emitCall(emitter: Emitter, { type, callee, operands }: Call): Id {
  const words = [functionId(emitter, callee)];
  const outputs: { output: Output; lvalue: Lvalue; temporary: Id }[] = [];
  for (const operand of operands) {
    if (operand.kind === Kind.Address) {
      words.push(pointerTo(emitter, emitLvalue(emitter, operand.lvalue)));
      continue;
    }
    if (operand.kind !== Kind.Output) {
      words.push(
        isPassedByPointer(operand.type, emitter)
          ? pointerTo(emitter, emitLvalue(emitter, operand))
          : emitValue(emitter, operand),
      );
      continue;
    }
    // The callee works on a copy, so that two arguments that are one variable do not disturb each other.
    const lvalue = emitLvalue(emitter, operand.target.value);
    const temporary = emitter.variables.temporary(operand.type);
    if (operand.copyIn) {
      operand.target.id = load(emitter, lvalue);
      emitter.effect(Op.Store, [temporary, emitValue(emitter, operand.copyIn)]);
    }
    words.push(temporary);
    outputs.push({ output: operand, lvalue, temporary });
  }
  const result = emitter.value(Op.FunctionCall, emitter.types.id(type), words);
  for (const { output, lvalue, temporary } of outputs) {
    output.result.id = emitter.value(Op.Load, emitter.types.id(output.type), [temporary]);
    store(emitter, lvalue, emitValue(emitter, output.copyOut));
  }
  return result;
}

const CHEAP_DEPTH = 2;

/** Whether evaluating an expression needlessly is safe, and cheaper than a branch around it. */
function isCheap(node: Expression, depth: number): boolean {
  if (node.kind <= Kind.Spec) return true;
  if (node.kind === Kind.Reference) return node.variable.storage === StorageClass.Function;
  if (node.kind !== Kind.Operation || depth === CHEAP_DEPTH) return false;
  const isTest = node.opcode >= Op.LogicalEqual && node.opcode <= Op.FUnordGreaterThanEqual;
  return isTest && node.operands.every((operand) => isCheap(operand, depth + 1));
}

function emitEager(emitter: Emitter, condition: Id, { type, whenTrue, whenFalse }: Conditional): Id {
  const typeId = emitter.types.id(type);
  const isConstant = (side: Expression, bits: number | bigint): boolean =>
    type === BOOL && side.kind === Kind.Constant && side.bits === bits;
  if (isConstant(whenFalse, FALSE.bits))
    return emitter.value(Op.LogicalAnd, typeId, [condition, emitValue(emitter, whenTrue)]);
  if (isConstant(whenTrue, TRUE.bits))
    return emitter.value(Op.LogicalOr, typeId, [condition, emitValue(emitter, whenFalse)]);
  return emitter.value(Op.Select, typeId, [condition, emitValue(emitter, whenTrue), emitValue(emitter, whenFalse)]);
}

function emitConditional(emitter: Emitter, node: Conditional): Id {
  const { type, whenTrue, whenFalse } = node;
  const condition = emitValue(emitter, node.condition);
  emitter.computesWith |= type.traits;
  const selects = type.kind === TypeKind.Scalar && !(type.traits & Trait.MlFloat);
  if (selects && isCheap(whenTrue, 0) && isCheap(whenFalse, 0)) return emitEager(emitter, condition, node);
  const [trueLabel, falseLabel, merge] = [emitter.newId(), emitter.newId(), emitter.newId()];
  emitter.effect(Op.SelectionMerge, [merge, SelectionControl.None]);
  emitter.terminate(Op.BranchConditional, [condition, trueLabel, falseLabel]);
  const incoming: Id[] = [];
  const emitSide = (label: Id, side: Expression): void => {
    emitter.startBlock(label);
    incoming.push(emitValue(emitter, side), emitter.block);
    emitter.branch(merge);
  };
  emitSide(trueLabel, whenTrue);
  emitSide(falseLabel, whenFalse);
  emitter.startBlock(merge);
  return type === VOID ? 0 : emitter.value(Op.Phi, emitter.types.id(type), incoming);
}

/** Evaluates an expression for its side effects. */
export function emitEffects(emitter: Emitter, node: Expression): void {
  // An lvalue that is only named is not read, and may be one that cannot be, such as a whole buffer.
  if (node.kind <= Kind.Reference) return;
  if (node.kind === Kind.Index || node.kind === Kind.Member) {
    emitEffects(emitter, node.base);
    if (node.kind === Kind.Index) emitEffects(emitter, node.index);
  } else if (node.kind === Kind.Dereference) {
    emitEffects(emitter, node.address);
  } else {
    emitValue(emitter, node);
  }
}

/** Gives 0 for an expression without a value. */
export function emitValue(emitter: Emitter, node: Expression): Id {
  switch (node.kind) {
    case Kind.Constant:
    case Kind.Spec:
      return emitter.constants.id(node);
    case Kind.Reference:
      return node.variable.needsMemory ? load(emitter, emitLvalue(emitter, node)) : node.variable.id;
    case Kind.Index:
    case Kind.Member:
      return emitPart(emitter, node);
    case Kind.Swizzle:
      return shuffle(emitter, node.type, emitValue(emitter, node.base), node.components);
    case Kind.Operation:
      return emitOperation(emitter, node);
    case Kind.Assign: {
      const lvalue = emitLvalue(emitter, node.target);
      const value = emitValue(emitter, node.value);
      store(emitter, lvalue, value);
      return value;
    }
    case Kind.Update:
      return emitUpdate(emitter, node);
    case Kind.Call:
      return emitCall(emitter, node);
    case Kind.Conditional:
      return emitConditional(emitter, node);
    case Kind.Sequence: {
      const { steps } = node;
      for (let i = 0; i < steps.length - 1; i++) emitEffects(emitter, steps[i]);
      return emitValue(emitter, steps[steps.length - 1]);
    }
    case Kind.Once:
      node.id ||= emitValue(emitter, node.value);
      return node.id;
    case Kind.Text:
      return emitter.string(node.value);
    case Kind.FunctionName:
      return functionId(emitter, node.definition);
    case Kind.TypeName:
      return emitter.types.id(node.named);
    case Kind.InstructionSet:
      return emitter.instructionSet(node.name);
    default:
      throw new Error(`an expression of kind ${node.kind} has no value`);
  }
}
