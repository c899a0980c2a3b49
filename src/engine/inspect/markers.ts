// A marker is an instruction of our own, put into a module before it is optimised. The optimiser knows nothing of it, and
// so keeps it, its operands and its order, while it inlines and copies it like any other.
import { Op } from '../../spirv/generated/enums.js';
import { pushString } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';

export class Markers<Meaning> {
  readonly set: Id;
  readonly meanings: Meaning[] = [];

  constructor(private readonly unit: Unit) {
    const imported = unit.value(Op.ExtInstImport, 0, pushString([], 'NonSemantic.spvkit.Marker'));
    unit.preamble.push(imported);
    this.set = imported.result;
  }

  /** It has the place of the instruction that it is about. */
  make(meaning: Meaning, about: Node, operands: readonly Id[] = []): Node {
    const marker = this.unit.effect(Op.ExtInst, [this.set, this.meanings.push(meaning) - 1, ...operands], about.place);
    marker.ids = [0, ...operands.map((_, i) => 2 + i)];
    return marker;
  }

  meaningOf({ opcode, operands }: Node): Meaning | undefined {
    return opcode === Op.ExtInst && operands[0] === this.set ? this.meanings[operands[1]] : undefined;
  }
}
