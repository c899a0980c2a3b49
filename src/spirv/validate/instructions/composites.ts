import { counted } from '../../../base/words.js';
import { Capability, Op } from '../../generated/enums.js';
import { Kind, NO_TYPE, type Type, UNKNOWN_COUNT } from '../../types.js';
import { checkTensorConstant } from '../ml/tensors.js';
import { COMPONENT, countsAgree, INT, MATRIX, SAME, signature, VALUE, vector } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

const VECTOR = vector(0, Kind.Any);
const UNDEFINED_COMPONENT = 0xffffffff;

export function isComposite(type: Type): boolean {
  return (
    type.isVector ||
    type.isArray ||
    type.isCooperativeMatrix ||
    type.opcode === Op.TypeMatrix ||
    type.opcode === Op.TypeStruct
  );
}

function wantCompositeResult(v: Validator): Type {
  const { result } = v;
  if (!isComposite(result) || result.opcode === Op.TypeRuntimeArray)
    v.fail(`${v.name(result.id)} is not a composite of a fixed size`, result.id);
  return result;
}

/** One operand for each part of the result. */
export function checkConstituents(v: Validator): void {
  if (v.result.opcode === Op.TypeTensorARM && v.opcode !== Op.CompositeConstruct) {
    checkTensorConstant(v);
    return;
  }
  const { count, element, members, opcode, isCooperativeMatrix, id } = wantCompositeResult(v);
  const { length } = v.operands;
  if (isCooperativeMatrix && length !== 1) v.fail('a cooperative matrix is made from one constituent');
  if (!countsAgree(count, length)) v.fail(`${v.name(id)} needs ${counted(count, 'constituent')}, not ${length}`, id);
  for (let i = 0; i < length; i++) v.wantType(i, opcode === Op.TypeStruct ? members[i] : element);
}

export function checkReplicated(v: Validator): void {
  if (v.result.opcode === Op.TypeTensorARM) {
    checkTensorConstant(v);
    return;
  }
  const { element, members, opcode } = wantCompositeResult(v);
  for (const part of opcode === Op.TypeStruct ? members : [element]) v.wantType(0, part);
}

function checkConstruct(v: Validator): void {
  const { result, operands } = v;
  if (!result.isVector) {
    checkConstituents(v);
    return;
  }
  if (result.opcode === Op.TypeVector && operands.length < 2 && !v.has(Capability.LongVectorEXT))
    v.fail('a vector is made from at least two constituents');
  let total = 0;
  for (let i = 0; i < operands.length; i++) {
    const part = v.type(i);
    if (part !== result.element && !(part.isVector && part.element === result.element))
      v.reject(i, `must be a ${v.name(result.element.id)} or a vector of them`);
    total = total === UNKNOWN_COUNT || part.count === UNKNOWN_COUNT ? UNKNOWN_COUNT : total + part.count;
  }
  if (!countsAgree(total, result.count))
    v.fail(`the constituents have ${counted(total, 'component')}, but the result has ${result.count}`);
}

/** The part of operand `i` that the literals after it select. */
function selectedPart(v: Validator, i: number): Type {
  let type = v.want(i, VALUE);
  const indexes = v.operands.slice(i + 1);
  if (indexes.length === 0 || indexes.length > 255) v.fail('there must be from 1 to 255 indexes');
  for (const index of indexes) {
    if (!isComposite(type)) v.fail(`there are too many indexes: ${v.name(type.id)} has no parts`);
    if (type.count !== UNKNOWN_COUNT && index >= type.count)
      v.fail(`the index ${index} is past the end of ${v.name(type.id)}, which has ${counted(type.count, 'part')}`);
    type = type.opcode === Op.TypeStruct ? type.members[index] : type.element;
  }
  return type;
}

function checkInsert(v: Validator): void {
  v.want(1, SAME);
  v.wantType(0, selectedPart(v, 1));
}

function checkShuffle(v: Validator): void {
  const result = v.wantResult(VECTOR);
  const components = v.operands.slice(2);
  if (!countsAgree(result.count, components.length))
    v.fail(`the result has ${result.count} components, but ${components.length} are selected`);
  for (const i of [0, 1])
    if (v.want(i, VECTOR).element !== result.element) v.reject(i, `must be a vector of ${v.name(result.element.id)}`);
  if (v.type(0).count === UNKNOWN_COUNT || v.type(1).count === UNKNOWN_COUNT) return;
  const total = v.type(0).count + v.type(1).count;
  for (const component of components) {
    if (component >= total && component !== UNDEFINED_COMPONENT)
      v.fail(`the component ${component} is past the ${total} of the two vectors`);
  }
}

function checkExtractDynamic(v: Validator): void {
  v.wantResultType(v.want(0, VECTOR).element);
  v.want(1, INT);
}

function checkTranspose(v: Validator): void {
  const result = v.wantResult(MATRIX);
  const matrix = v.want(0, MATRIX);
  if (matrix.scalar !== result.scalar || matrix.count !== result.element.count || matrix.element.count !== result.count)
    v.reject(0, "must have the result's components, with rows and columns exchanged");
}

/**
 * Whether two types differ only in their decorations. `agreed` keeps types that share parts from being compared again.
 */
export function matchLogically(v: Validator, a: Type, b: Type, agreed: Set<string>): boolean {
  const pair = `${a.id} ${b.id}`;
  if (a === b || agreed.has(pair)) return true;
  agreed.add(pair);
  if (a.opcode !== b.opcode || a.count !== b.count) return false;
  if (a.opcode === Op.TypeStruct)
    return a.members.every((member, i) => matchLogically(v, member, b.members[i], agreed));
  if (a.opcode !== Op.TypeArray) return false;
  const isSameLength = a.count !== UNKNOWN_COUNT || a.instruction.operands[1] === b.instruction.operands[1];
  return isSameLength && matchLogically(v, a.element, b.element, agreed);
}

function checkCopyLogical(v: Validator): void {
  const type = v.type(0);
  if (type === v.result) v.reject(0, "must not have the result's own type");
  if (type === NO_TYPE || !matchLogically(v, type, v.result, new Set()))
    v.reject(0, "must have the same members and elements as the result's type");
}

export const compositeRules = (): RuleTable => [
  [checkConstruct, Op.CompositeConstruct],
  [checkReplicated, Op.CompositeConstructReplicateEXT],
  [(v) => v.wantResultType(selectedPart(v, 0)), Op.CompositeExtract],
  [checkInsert, Op.CompositeInsert],
  [checkShuffle, Op.VectorShuffle],
  [checkExtractDynamic, Op.VectorExtractDynamic],
  [signature(VECTOR, SAME, COMPONENT, INT), Op.VectorInsertDynamic],
  [signature(VALUE, SAME), Op.CopyObject, Op.FreezeKHR],
  [checkCopyLogical, Op.CopyLogical],
  [checkTranspose, Op.Transpose],
];
