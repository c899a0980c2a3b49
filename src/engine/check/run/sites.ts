import type { Checker } from './checker.js';
import type { Spot } from './findings.js';
import type { Memory, Reach } from './order.js';

export const enum Act {
  Write,
  AtomicWrite,
  Read,
  AtomicRead,
  Count,
}

/** A place in the kernel that touches one number. */
export interface AccessSite extends Spot {
  readonly id: number;
  readonly act: Act;
  readonly memory: Memory;
  readonly bytes: number;
  /** Of an atomic. Any other access is safe only from its own invocation. */
  readonly scope: Reach;
  /** Whether what it reads must have been written in this workgroup. */
  readonly needsValue: boolean;
  /** The element that the running lane touches. */
  readonly element: (run: Checker) => string;
}

/** The first arguments of a site's probe. Only a plain write has the bits. */
export const enum Argument {
  Address,
  LowBits,
  HighBits,
}

export const writes = ({ act }: AccessSite): boolean => act <= Act.AtomicWrite;
export const isAtomic = ({ act }: AccessSite): boolean => act === Act.AtomicWrite || act === Act.AtomicRead;
