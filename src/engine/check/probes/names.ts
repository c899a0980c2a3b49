import { Op } from '../../../spirv/generated/enums.js';
import { readString } from '../../../spirv/literals.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';

/** The name that the module gives to an instruction or to a struct's member, or an empty one. */
export function nameOf(node: Node | undefined, member?: number): string {
  const note = node?.notes.find(({ opcode, operands }) =>
    member === undefined ? opcode === Op.Name : opcode === Op.MemberName && operands[1] === member,
  );
  return note ? readString(note.operands, member === undefined ? 1 : 2) : '';
}
