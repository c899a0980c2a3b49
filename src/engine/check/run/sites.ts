import type { Memory, ScopeLevel } from './barrier-order.js';
import type { Checker } from './checker.js';
import type { Spot } from './findings.js';

export const enum AccessKind {
  Write,
  AtomicWrite,
  Read,
  AtomicRead,
  Count,
}

/** A place in the kernel that touches one number. */
export interface AccessSite extends Spot {
  readonly id: number;
  readonly kind: AccessKind;
  readonly memory: Memory;
  readonly bytes: number;
  /** Of an atomic. Any other access is safe only from its own invocation. */
  readonly scope: ScopeLevel;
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

export const writes = ({ kind }: AccessSite): boolean => kind <= AccessKind.AtomicWrite;
export const isAtomic = ({ kind }: AccessSite): boolean =>
  kind === AccessKind.AtomicWrite || kind === AccessKind.AtomicRead;
