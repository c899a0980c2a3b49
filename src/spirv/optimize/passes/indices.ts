import { wrap } from '../../../base/numeric/scalar.js';
import { Op } from '../../generated/enums.js';
import { isChain } from '../ir/effects.js';
import type { Routine } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/**
 * Folding can show an index to be negative, in code that never runs. SPIR-V refuses that, but not the same bits
 * unsigned.
 */
export function hideNegativeIndices(unit: Unit, routine: Routine): void {
  const { pool, types } = unit;
  routine.forEachNode((node) => {
    const { opcode, operands } = node;
    const isUntyped = opcode === Op.UntypedAccessChainKHR || opcode === Op.UntypedInBoundsAccessChainKHR;
    if (!isChain(node) && !isUntyped) return;
    for (let at = isUntyped ? 2 : 1; at < operands.length; at++) {
      const index = pool.scalarOf(operands[at]) ?? 0;
      const type = index < 0 ? pool.scalarType(Op.TypeInt, [types.of(operands[at]).width, 0]) : undefined;
      if (type?.format) operands[at] = pool.scalar(type, wrap(type.format, index));
    }
  });
}
