import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import type { NumberFormat } from '../../base/numeric/formats.js';
import type { CoverageMap } from '../../job/coverage/points.js';
import type { Slot } from '../../job/signature.js';
import { roundUp } from '../../spirv/layout.js';
import type { Id } from '../../spirv/module.js';
import { Frame, Table } from '../memory-map.js';

export interface PlannedSlot extends Slot {
  readonly variable: Id;
  /** Where its span of descriptors goes in the table. */
  readonly at: number;
  isWritten: boolean;
}

/** A call of `debugPrintfEXT`. */
export interface PrintSite {
  readonly format: string;
  readonly args: readonly { readonly format: NumberFormat; readonly count: number }[];
}

/** What a kernel needs of the host: the contents of its table, and a frame for each thread. */
export class Plan {
  tableBytes: number = Table.End;
  frameBytes: number = Frame.Margin;
  readonly slots: PlannedSlot[] = [];
  readonly constants: { readonly at: number; readonly words: readonly number[] }[] = [];
  /** The ranges of the frame that each workgroup finds cleared. */
  readonly zeroed: { readonly start: number; readonly size: number }[] = [];
  readonly printSites: PrintSite[] = [];
  /** How many words each invocation has of its own. */
  private localWords = 0;
  push: { readonly at: number; readonly bytes: number; readonly offsetsRead: Set<number> } | null = null;
  /** Where in the frame it has a byte for each point of the map. */
  coverage: { readonly start: number; readonly map: CoverageMap } | null = null;
  /** Whether its results can depend on the order in which threads run it, even without a race. */
  hasBufferAtomics = false;
  usesHeap = false;
  usesSamplerHeap = false;
  usesAddresses = false;
  /** Whether its code depends on the formats or the samplers that a dispatch binds. */
  needsStates = false;
  /** Whether it writes through a pointer that may lead into any buffer. */
  writesAnywhere = false;

  inTable(bytes: number): number {
    const start = this.tableBytes;
    this.tableBytes += roundUp(bytes, 16);
    return start;
  }

  /** A word that each dispatch finds zero. */
  zeroInTable(): number {
    const at = this.inTable(4);
    this.constants.push({ at, words: [0] });
    return at;
  }

  private checkFrame(bytes: number): void {
    check(
      bytes <= Limit.WorkgroupBytes,
      `a workgroup's variables and matrices need more than ${Limit.WorkgroupBytes} bytes`,
    );
  }

  inFrame(bytes: number): number {
    const start = this.frameBytes;
    this.frameBytes += roundUp(bytes, Frame.Alignment);
    this.checkFrame(this.frameBytes);
    return start;
  }

  zeroedInFrame(size: number): number {
    const start = this.inFrame(size);
    this.zeroed.push({ start, size });
    return start;
  }

  /** Gives the index of the first word. */
  inLocals(words: number, invocations: number): number {
    this.localWords += words;
    this.checkFrame(this.frameBytes + 4 * this.localWords * invocations);
    return this.localWords - words;
  }

  /** It grows with everything that is put in the frame. */
  get extent(): number {
    return this.frameBytes + this.localWords;
  }

  /** The code reads their place from the table, since their size is known only now. */
  placeLocals(invocations: number): void {
    const bytes = 4 * this.localWords;
    this.constants.push({ at: Table.Locals, words: [this.inFrame(bytes * invocations), bytes] });
  }
}
