// A module leaves out a binding that no code uses, so that it asks nothing of a device. A caller may still give that
// binding, so its numbers and names stay behind in an `OpSourceExtension`, which drivers ignore. Stored modules hold
// this format: a change needs a new version in the prefix, and a reader for the old one.
import { Op } from './generated/enums.js';
import { pushString, readString } from './literals.js';
import { Instruction, type Module } from './module.js';

export interface OmittedBinding {
  readonly set: number;
  readonly binding: number;
  /** Those of the variable, its block and the block's members. */
  readonly names: readonly string[];
}

const PREFIX = 'spvkit.omitted.1';
/** An instruction holds four times as many. */
const MOST_CHARACTERS = 60_000;

/** Such as `spvkit.omitted.1 0 2 spare Spare values`. */
export function noteOf({ set, binding, names }: OmittedBinding): Instruction {
  const text = [PREFIX, set, binding, ...names].join(' ').slice(0, MOST_CHARACTERS);
  return new Instruction(Op.SourceExtension, 0, 0, pushString([], text));
}

export function readOmittedBindings({ instructions }: Module): OmittedBinding[] {
  return instructions.flatMap(({ opcode, operands }) => {
    if (opcode !== Op.SourceExtension) return [];
    const [prefix, set, binding, ...names] = readString(operands, 0).split(' ');
    return prefix === PREFIX ? { set: Number(set), binding: Number(binding), names } : [];
  });
}
