// Where an instruction came from. A place is no part of the binary form: it hangs on the instruction in memory. The
// emitter or `noteOrigins` sets it, the optimiser carries it along, and the engine hands it to each of its operations.
import type { Instruction, Module } from './module.js';

/** Immutable, so that the instructions of a statement and their copies share one. */
export class Place {
  constructor(
    /** The `OpLine` that applies, if one does. */
    readonly line: Instruction | null,
    /** The instruction's index in the module that the caller gave, or 0 if nobody asked for that. */
    readonly origin = 0,
    /** Where its statement is among the sources of the running compile, or 0. */
    readonly position = 0,
    /** The call at which it was last inlined, which is the outermost. */
    private readonly lastCall: Place | null = null,
    /** The place before that, if it had been inlined already. */
    private readonly earlier: Place | null = null,
  ) {}

  /** The same place in a copy of its function, which has been inlined at `call`. It takes constant time. */
  inlinedAt(call: Place | null): Place {
    return call ? new Place(this.line, this.origin, this.position, call, this.lastCall && this) : this;
  }

  onLine(line: Instruction | null): Place {
    return line === this.line ? this : new Place(line, this.origin, this.position, this.lastCall, this.earlier);
  }

  /** The place of the innermost call through which it was inlined. That place's `caller` is the next one out. */
  get caller(): Place | null {
    const calls: Place[] = [];
    for (let at: Place | null = this; at?.lastCall; at = at.earlier) calls.push(at.lastCall);
    return calls.length > 0 ? calls.reduceRight((inner, outer) => inner.inlinedAt(outer)) : null;
  }
}

/** Gives each instruction its index as its origin, so that what is left of it after optimising leads back to it. */
export function noteOrigins({ instructions }: Module): void {
  for (let i = 0; i < instructions.length; i++) instructions[i].place = new Place(null, i);
}
