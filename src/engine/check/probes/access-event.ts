import { Op } from '../../../spirv/generated/enums.js';
import { opcodeName } from '../../../spirv/grammar-names.js';
import type { Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import type { Pointer } from '../../lower/pointer.js';
import type { NumberAccess } from '../../lower/watcher.js';
import type { Semantics } from '../races/model.js';
import type { AccessKind } from '../run/sites.js';
import { ElementName } from './access-paths.js';

/** What an atomic does beside touching memory. */
export interface Atomicity {
  readonly semantics: Semantics;
  readonly reads: boolean;
}

export interface AccessEvent extends NumberAccess {
  readonly kind: AccessKind;
  /** Where it happens, if not always. */
  readonly condition?: Value;
  /** What a plain access loads or stores. */
  readonly value?: Value;
  readonly atomicity?: Atomicity;
}

export const nameElement = (l: Lowering, pointer: Pointer): ElementName =>
  new ElementName(l, pointer, opcodeName(l.node?.opcode ?? Op.Nop).startsWith('OpCooperative'));
