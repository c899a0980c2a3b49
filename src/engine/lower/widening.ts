// A shared array of f16 is written once and read many times, so it is kept as f32 where the kernel cannot tell.
import { F16 } from '../../base/numeric/formats.js';
import { Capability, Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Lowering } from './lowering.js';

/** Whether an instruction reads or writes the numbers behind its first operand as what they are. */
function keepsType({ unit }: Lowering, { opcode, type, operands }: Node): boolean {
  if (opcode === Op.Load || opcode === Op.Store) return true;
  if (opcode === Op.CooperativeMatrixLoadKHR) return unit.types.get(type).scalar.format === F16;
  return opcode === Op.CooperativeMatrixStoreKHR && unit.types.of(operands[1]).scalar.format === F16;
}

export function widenedVariables(l: Lowering, variables: readonly Node[]): Set<Id> {
  const { unit } = l;
  const holdsHalves = ({ opcode, type }: Node): boolean =>
    opcode === Op.Variable && unit.types.get(type).element.innermost.scalar.format === F16;
  const canTell = unit.outline.capabilities.has(Capability.VariablePointers);
  const widened = new Set(canTell ? [] : variables.filter(holdsHalves).map(({ result }) => result));
  const roots = new Map([...widened].map((id) => [id, id]));
  const visit = (node: Node): void => {
    const isChain = node.opcode === Op.AccessChain || node.opcode === Op.InBoundsAccessChain;
    for (const at of node.ids) {
      const root = roots.get(node.operands[at]);
      if (root && isChain) roots.set(node.result, root);
      else if (root && !(at === 0 && keepsType(l, node))) widened.delete(root);
    }
  };
  if (widened.size > 0) for (const routine of unit.routines) routine.forEachNode(visit);
  return widened;
}
