import type { Access, Semantics } from '../races/model.js';
import type { Checker } from './checker.js';
import type { Spot } from './findings.js';

export const enum AccessKind {
  Write,
  AtomicWrite,
  Read,
  AtomicRead,
}

/** A place in the kernel that touches one number. */
export interface AccessSite extends Spot, Access {
  /** Of an atomic. */
  readonly semantics: Semantics | null;
  /** The element that the running lane touches. */
  readonly element: (run: Checker) => string;
}

/** The first arguments of a site's probe. Only a plain write has the bits. */
export const enum Argument {
  Address,
  LowBits,
  HighBits,
}
