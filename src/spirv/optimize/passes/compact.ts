import type { Id, Module } from '../../module.js';
import { Node } from '../ir/node.js';

/** Numbers the ids from 1, in the order of their definitions. Every instruction with an id operand is a `Node`. */
export function compactIds(module: Module): Module {
  const numbers = new Int32Array(module.bound);
  let bound: Id = 1;
  for (const { result } of module.instructions) if (result !== 0) numbers[result] = bound++;
  for (const instruction of module.instructions) {
    instruction.type = numbers[instruction.type];
    instruction.result = numbers[instruction.result];
    if (!(instruction instanceof Node)) continue;
    const { ids, operands } = instruction;
    for (let i = 0; i < ids.length; i++) operands[ids[i]] = numbers[operands[ids[i]]];
  }
  return { ...module, bound };
}
