import { Op } from '../../generated/enums.js';
import { readString } from '../../literals.js';
import type { Node } from './node.js';

/** The name that the module gives to an instruction or to a struct's member, or an empty one. */
export function nameOf(node: Node | undefined, member?: number): string {
  const note = node?.notes.find(({ opcode, operands }) =>
    member === undefined ? opcode === Op.Name : opcode === Op.MemberName && operands[1] === member,
  );
  return note ? readString(note.operands, member === undefined ? 1 : 2) : '';
}

/** glslang follows a function's name with the types of its parameters. */
export const functionName = (header: Node): string => nameOf(header).split('(')[0] || `%${header.result}`;
