// Results must not depend on the machine, so each invocation's clock counts how often it has been read.
import { U32 } from '../../base/numeric/formats.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import { allocateLocal } from './access.js';
import { reinterpret } from './conversions.js';
import { compose } from './data.js';
import type { Lowering, Rule } from './lowering.js';
import { readNumber, writeNumber } from './memory.js';
import type { Pointer } from './pointer.js';
import { formatOf } from './type-parts.js';

function counter(l: Lowering): Pointer {
  const pointer = allocateLocal(l, 1);
  writeNumber(l, pointer, U32, l.b.i32(0));
  return pointer;
}

/** Must come before the entry point's first instruction. */
export function startClock(l: Lowering): void {
  const { routines, definitions } = l.unit;
  const reads = ({ opcode, operands }: Node): boolean =>
    opcode === Op.ReadClockKHR ||
    (opcode === Op.ExtInst && definitions.importedSet(operands[0])?.family === 'SPV_AMD_gcn_shader');
  if (routines.some(({ blocks }) => blocks.some(({ body }) => body.some(reads)))) l.memo(counter);
}

export const readClock: Rule = (l, { type }) => {
  const pointer = l.memo(counter);
  const ticks = l.b.add(readNumber(l, pointer, U32), 1);
  writeNumber(l, pointer, U32, ticks);
  return compose(l, type, reinterpret(l, [ticks, l.b.i32(0)], U32, formatOf(type)));
};
