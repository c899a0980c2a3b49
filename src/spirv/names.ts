import { Op } from './generated/enums.js';
import { readString } from './literals.js';
import type { Id, Module } from './module.js';

/** The debug names of ids and members. What has none gets an empty string. */
export class Names {
  private readonly names = new Map<Id, string>();
  private readonly members = new Map<string, string>();

  constructor(module: Module) {
    for (const { opcode, operands } of module.instructions) {
      if (opcode === Op.Name) this.names.set(operands[0], readString(operands, 1));
      else if (opcode === Op.MemberName) this.members.set(`${operands[0]}.${operands[1]}`, readString(operands, 2));
    }
  }

  of(id: Id, member?: number): string {
    return (member === undefined ? this.names.get(id) : this.members.get(`${id}.${member}`)) ?? '';
  }
}
