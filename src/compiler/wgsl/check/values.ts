import type { StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { type Constant, type Expression, Kind } from '../../semantics/tree.js';
import type { Type } from '../../semantics/types.js';
import type { Declaration } from '../syntax/ast.js';
import type { Mode } from './types.js';

/** When an expression gets its value. */
export const enum Phase {
  Const,
  Override,
  Runtime,
}

/** What a reference or a pointer knows of its memory. */
export interface View {
  /** A variable or a pointer parameter. */
  readonly root: Declaration;
  readonly space: StorageClass;
  readonly mode: Mode;
}

/**
 * A checked expression. A reference has a view and the type that is stored. A pointer has a view and a pointer type.
 * For both, `code` is the place.
 */
export class Value {
  constructor(
    readonly type: Type,
    readonly code: Expression,
    readonly phase: Phase,
    readonly view: View | null,
  ) {}

  /** Of a const-expression. */
  get constant(): Constant {
    return this.code as Constant;
  }

  get isConst(): boolean {
    return this.phase === Phase.Const;
  }
}

/** Stands in for an expression that has been reported. */
export const BAD = new Value(POISON.type, POISON, Phase.Const, null);

export const inPhase = (code: Expression, phase: Phase): Value => new Value(code.type, code, phase, null);
export const runtime = (code: Expression): Value => inPhase(code, Phase.Runtime);

export function latestPhase(values: readonly Value[]): Phase {
  let phase = Phase.Const;
  for (let i = 0; i < values.length; i++) phase = Math.max(phase, values[i].phase);
  return phase;
}

/** Whether the code is a constant, whatever the language calls the expression. */
export const isFolded = (code: Expression): code is Constant => code.kind === Kind.Constant;
