import { type MatrixLayout, NO_MATRIX } from '../../spirv/layout.js';
import type { Node } from '../../spirv/optimize/ir/node.js';
import type { Type } from '../../spirv/types.js';
import type { Value } from '../ir/nodes.js';
import type { Robust } from '../robustness.js';

export const enum Space {
  /** The buffer with the number `buffer`. */
  Buffer,
  /** A range of the frame, for the whole workgroup. */
  Shared,
  /** A range of the table. */
  Push,

  // In the rest a type is a row of words, each scalar as it is held in a register.
  /** A range of the frame, where the words of all invocations are interleaved. */
  Local,
  /** A range of the table. */
  Constant,
  /** The buffer numbers of the span that is at `start` in the table. */
  Descriptors,
  /** The built-in whose words are `values`. */
  Input,
}

/** What a pointer cannot leave. */
export interface Extent {
  readonly space: Space;
  readonly start: number;
  readonly size: number;
  readonly buffer?: Value;
  readonly values?: readonly Value[];
  /** Whether nothing writes to a buffer while the kernel runs. */
  readonly isFixed?: boolean;
  /** Whether it holds nothing but f16, and each as an f32. Sizes and offsets still count two bytes for each. */
  readonly isWidened?: boolean;
  /** The variable that it is, where that is known. */
  readonly variable?: Node;
  /** Only a checked run keeps it. */
  readonly path?: AccessPath;
  /** In an image, a pointer stays within one texel. */
  readonly texel?: TexelAccess;
}

export interface Coordinate {
  readonly index: Value;
  readonly size: Value;
  /** The axes and the layer have none. */
  readonly noun?: 'level' | 'sample';
}

export interface TexelAccess {
  /** Where the image's descriptor is, if that is known. */
  readonly source: Pointer | undefined;
  readonly coordinates: readonly Coordinate[];
  readonly isInside: Value;
  /** Whether every device ignores the access if it is outside. */
  readonly isDropped: boolean;
  /** The kind of robustness that covers it. */
  readonly coveredBy: Robust;
}

export interface Subscript {
  readonly index: Value;
  /** Undefined for a runtime array. */
  readonly length: number | undefined;
  readonly stride: number;
  /** Where WGSL's clamp has moved the index, if it has one. */
  readonly clamped?: Value;
}

/** The names and indices of the access chains that led to a pointer, and where they ended. */
export interface AccessPath {
  readonly steps: readonly (string | Subscript)[];
  readonly type: Type | undefined;
  readonly end: Pointer;
}

export type Term = readonly [index: Value, stride: number];

/** The indices stay apart until an access, where each may turn out to need no check. */
export class Pointer {
  constructor(
    readonly extent: Extent,
    readonly offset = 0,
    readonly terms: readonly Term[] = [],
    readonly matrix: MatrixLayout = NO_MATRIX,
  ) {}

  get isInWords(): boolean {
    return this.extent.space >= Space.Local;
  }

  plus(bytes: number, matrix: MatrixLayout = this.matrix): Pointer {
    return new Pointer(this.extent, this.offset + bytes, this.terms, matrix);
  }

  /** The index is unsigned. */
  indexed(index: Value, stride: number): Pointer {
    if (index.isConstant || stride === 0) return this.plus(index.most * stride);
    return new Pointer(this.extent, this.offset, [...this.terms, [index, stride]], this.matrix);
  }
}

/**
 * What a SPIR-V id stands for: a scalar, the parts of a composite, or a pointer. A large composite is stored, and
 * stands as a pointer to words that do not change.
 */
export type Data = Value | Pointer | readonly Data[];
