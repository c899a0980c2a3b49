import type { Op } from './generated/enums.js';
import type { Place } from './place.js';
import type { Version } from './target.js';

/** A result id. 0 stands for none. */
export type Id = number;

/** Any instruction, known to the grammar or not. `operands` are the raw words after the result. */
export class Instruction {
  constructor(
    public opcode: Op,
    public type: Id,
    public result: Id,
    public operands: number[],
    public place: Place | null = null,
  ) {}

  get wordCount(): number {
    return 1 + (this.type === 0 ? 0 : 1) + (this.result === 0 ? 0 : 1) + this.operands.length;
  }
}

/** A module exactly as its binary form has it, so that even one that breaks the layout rules can be held. */
export interface Module {
  version: Version;
  generator: number;
  bound: number;
  schema: number;
  instructions: Instruction[];
}
