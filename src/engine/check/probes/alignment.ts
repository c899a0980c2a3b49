// Vulkan's rules for the alignment of matrices, tensors and references. A buffer's start counts as aligned.

import { CooperativeMatrixLayout, MemoryAccess, Op, StorageClass } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Type } from '../../../spirv/types.js';
import type { Value } from '../../ir/nodes.js';
import { offsetOf } from '../../lower/access.js';
import { strideUnit } from '../../lower/ml/matrices.js';
import { rootName } from './access-paths.js';
import type { Probes } from './probes.js';

const VECTOR_ALIGNMENT = 16;
/** Of a tensor's start. The elements that a layout picks from it need none. */
const TENSOR_ALIGNMENT = 16;

export function requireMultiple(p: Probes, pointer: Id, what: string, bytes: Value, alignment: number): void {
  const { b } = p.l;
  const root = rootName(p.l, p.l.pointer(pointer));
  const spot = p.spot({ name: root });
  p.add(b.ne(b.remU(bytes, alignment), 0), [bytes], (run, invocation) =>
    run.report(
      'alignment',
      spot,
      invocation,
      (who) =>
        `misaligned access to '${root}' by ${who}: ${what} is ${run.word(0) >>> 0} bytes, which is no multiple of ${alignment}`,
    ),
  );
}

function requireStart(p: Probes, pointer: Id, alignment: number): void {
  requireMultiple(p, pointer, 'the offset', offsetOf(p.l, p.l.pointer(pointer)), alignment);
}

/** The lesser of 16 bytes and a row's or a column's. */
function probeMatrix(p: Probes, type: Type, pointer: Id, order: Id, stride: Id | undefined): void {
  const { l } = p;
  const { rows, columns } = l.typeParts.matrix(type);
  if (l.integer(order) > CooperativeMatrixLayout.ColumnMajorKHR) return;
  const line = ((l.integer(order) === CooperativeMatrixLayout.RowMajorKHR ? columns : rows) * type.width) / 8;
  const alignment = Math.min(line & -line, VECTOR_ALIGNMENT);
  const unit = strideUnit(l, pointer);
  requireStart(p, pointer, alignment);
  if (stride !== undefined)
    requireMultiple(p, pointer, 'the stride', l.b.mul(l.word(l.value(stride)), unit), alignment);
}

function probeReference(p: Probes, pointer: Id, [access, alignment]: readonly number[]): void {
  if (p.l.typeOf(pointer).storage === StorageClass.PhysicalStorageBuffer && access & MemoryAccess.Aligned)
    requireStart(p, pointer, alignment);
}

export function probeAlignment(p: Probes, { opcode, type, operands: ids }: Node): void {
  const { l } = p;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Load: probeReference(p, ids[0], ids.slice(1)); break;
    case Op.Store: probeReference(p, ids[0], ids.slice(2)); break;
    case Op.CooperativeMatrixLoadKHR: probeMatrix(p, l.unit.types.get(type), ids[0], ids[1], ids[2]); break;
    case Op.CooperativeMatrixStoreKHR: probeMatrix(p, l.typeOf(ids[1]), ids[0], ids[2], ids[3]); break;
    case Op.CooperativeMatrixLoadNV: probeMatrix(p, l.unit.types.get(type), ids[0], ids[2], ids[1]); break;
    case Op.CooperativeMatrixStoreNV: probeMatrix(p, l.typeOf(ids[1]), ids[0], ids[3], ids[2]); break;
    case Op.CooperativeMatrixLoadTensorNV: case Op.CooperativeMatrixStoreTensorNV: requireStart(p, ids[0], TENSOR_ALIGNMENT); break;
  }
}
