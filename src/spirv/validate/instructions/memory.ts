// Loads, stores and copies.
import { Decoration, Op, StorageClass } from '../../generated/enums.js';
import { Version } from '../../target.js';
import { Holds, NO_TYPE, type Type } from '../../types.js';
import { checkHeapLoad } from '../ml/descriptor-heaps.js';
import { Access, checkMemoryOperands, checkPhysicalAlignment } from '../scopes.js';
import { INT, POINTER, VALUE } from '../shapes.js';
import { Stage } from '../stages.js';
import type { RuleTable, Validator } from '../validator.js';

function checkAccess(v: Validator, at: number, pointer: Type, data: Type, access: Access): void {
  checkMemoryOperands(v, at, pointer, access);
  checkPhysicalAlignment(v, at, pointer, data);
  if (data.holds & v.storageOnly && data.scalar.kind === 0)
    v.fail('without the capability for its 8- or 16-bit type, a struct or an array must be accessed in parts');
}

export function checkWritable(v: Validator, i: number): void {
  const { storage } = v.type(i);
  switch (storage) {
    case StorageClass.UniformConstant:
    case StorageClass.Input:
    case StorageClass.PushConstant:
    case StorageClass.ShaderRecordBufferKHR:
      v.reject(i, `points to ${v.storageName(storage)} memory, which is read-only`);
      break;
    case StorageClass.HitAttributeKHR:
      v.demand('a write to HitAttributeKHR memory', Stage.Intersection);
      break;
    case StorageClass.Uniform:
      if (v.isVulkan && v.decorations.has(v.types.get(v.origin(i).type).element.innermost.id, Decoration.Block))
        v.reject(i, 'points into a uniform block, which is read-only');
  }
}

function checkLoad(v: Validator): void {
  const pointer = v.want(0, POINTER);
  const result = v.wantResult(VALUE);
  if (pointer.element !== NO_TYPE) v.wantResultType(pointer.element);
  if (result.holds & Holds.RuntimeArray) v.fail('a runtime array cannot be loaded', result.id);
  checkAccess(v, 1, pointer, result, Access.Read);
  if (result.holds & Holds.Descriptor) checkHeapLoad(v);
}

function checkStore(v: Validator): void {
  const pointer = v.want(0, POINTER);
  const data = v.want(1, VALUE);
  if (pointer.element !== NO_TYPE) v.wantType(1, pointer.element);
  checkWritable(v, 0);
  checkAccess(v, 2, pointer, data, Access.Write);
  if (v.isVulkan && data.holds & Holds.Descriptor && data.innermost.opcode !== Op.TypeStruct)
    v.reject(1, 'is an image, a sampler, a tensor or an acceleration structure, which cannot be stored');
}

function checkCopy(v: Validator): void {
  const [target, source] = [v.want(0, POINTER), v.want(1, POINTER)];
  const isSized = v.opcode === Op.CopyMemorySized;
  const data = target.element === NO_TYPE ? source.element : target.element;
  if (isSized) {
    v.want(2, INT);
    if (v.integer(2) === 0) v.reject(2, 'is a size, which cannot be zero');
  } else {
    if (data === NO_TYPE) v.fail('one of the two pointers must be typed');
    if (data.opcode === Op.TypeVoid) v.fail('void cannot be copied');
    if (source.element !== NO_TYPE && source.element !== data) v.reject(1, `must point to a ${v.name(data.id)}`);
    if (data.holds & v.storageOnly) v.fail('copying an 8- or 16-bit type needs the capability for that type');
  }
  checkWritable(v, 0);
  const first = isSized ? 3 : 2;
  const second = checkMemoryOperands(v, first, target, Access.Both);
  const hasSecond = second < v.operands.length;
  if (hasSecond && v.version < Version.V1_4) v.fail('a second set of memory operands needs SPIR-V 1.4');
  if (hasSecond) checkMemoryOperands(v, first, target, Access.Write);
  checkMemoryOperands(v, hasSecond ? second : first, source, hasSecond ? Access.Read : Access.Both);
  checkPhysicalAlignment(v, first, target, data);
  checkPhysicalAlignment(v, hasSecond ? second : first, source, data);
}

export const memoryRules = (): RuleTable => [
  [checkLoad, Op.Load],
  [checkStore, Op.Store],
  [checkCopy, Op.CopyMemory, Op.CopyMemorySized],
];
