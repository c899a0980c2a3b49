import { decodeModule } from '../../src/spirv/binary.ts';
import { Capability, Decoration, Op } from '../../src/spirv/generated/enums.ts';

export const stringIn = (words) => new TextDecoder().decode(Uint32Array.from(words)).split('\0')[0];

/** Answers questions about a module. Opcodes and enumerants go by their names. */
export class Inspector {
  constructor(words) {
    this.words = words;
    Object.assign(this, decodeModule(words));
    this.definitions = new Map(this.instructions.map((instruction) => [instruction.result, instruction]));
  }

  all(opcode) {
    if (!(opcode in Op)) throw new Error(`no opcode is called ${opcode}`);
    return this.instructions.filter((instruction) => instruction.opcode === Op[opcode]);
  }

  get capabilities() {
    return this.all('Capability')
      .map(({ operands }) => Capability[operands[0]])
      .sort();
  }

  get extensions() {
    return this.all('Extension')
      .map(({ operands }) => stringIn(operands))
      .sort();
  }

  /** The operands of each use of a decoration on an id. */
  decorations(name) {
    return this.all('Decorate')
      .filter(({ operands }) => operands[1] === Decoration[name])
      .map(({ operands }) => operands.slice(2));
  }

  /** The first operand of a decoration, on each member of the named struct that has it. */
  memberDecorations(struct, name) {
    const ids = this.all('Name')
      .filter(({ operands }) => stringIn(operands.slice(1)) === struct)
      .map(({ operands }) => operands[0]);
    return this.all('MemberDecorate')
      .filter(({ operands }) => ids.includes(operands[0]) && operands[2] === Decoration[name])
      .map(({ operands }) => operands[3]);
  }
}
