import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import type { NumberFormat } from '../../base/numeric/formats.js';
import type { Slot } from '../../job/signature.js';
import { roundUp } from '../../spirv/layout.js';
import type { Id } from '../../spirv/module.js';
import { FRAME_MARGIN, Table } from '../memory-map.js';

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
  frameBytes: number = FRAME_MARGIN;
  readonly slots: PlannedSlot[] = [];
  readonly constants: { readonly at: number; readonly words: readonly number[] }[] = [];
  readonly printSites: PrintSite[] = [];
  /** The ranges of the frame that hold variables. They start as zeros, so that no result depends on what ran before. */
  readonly zeroed: [start: number, end: number][] = [];
  push: { readonly at: number; readonly bytes: number; readonly offsetsRead: Set<number> } | null = null;
  usesHeap = false;
  usesAddresses = false;
  /** Whether it writes through a pointer that may lead into any buffer. */
  writesAnywhere = false;

  inTable(bytes: number): number {
    const start = this.tableBytes;
    this.tableBytes += roundUp(bytes, 16);
    return start;
  }

  inFrame(bytes: number, isZeroed = false): number {
    const start = this.frameBytes;
    this.frameBytes += roundUp(bytes, 16);
    check(
      this.frameBytes <= Limit.WorkgroupBytes,
      `a workgroup's variables and matrices need more than ${Limit.WorkgroupBytes} bytes`,
    );
    const last = this.zeroed.at(-1);
    if (isZeroed && last?.[1] === start) last[1] = this.frameBytes;
    else if (isZeroed && bytes > 0) this.zeroed.push([start, this.frameBytes]);
    return start;
  }
}
