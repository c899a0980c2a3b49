import type { Builder } from '../ir/builder.js';
import type { Statement } from '../ir/nodes.js';
import { broadcastLoads } from './broadcast.js';
import { pinInvariants } from './pin.js';
import { predicate } from './predicate.js';
import { prune } from './prune.js';
import { loadRows } from './rows.js';
import { analyseShapes } from './shapes.js';
import { spillValues } from './spill.js';
import { splitAtSyncs } from './split.js';

export interface Vectorised {
  readonly statements: readonly Statement[];
  /** What each group of lanes keeps in memory. */
  readonly recordBytes: number;
}

/** Turns what one invocation does into what a workgroup does. */
export function vectorise(kernel: Builder): Vectorised {
  const { root, prologue, grid } = kernel;
  analyseShapes(root, grid);
  predicate(kernel);
  loadRows(root, grid);
  for (const value of prologue) value.width = grid.padded;
  root.body = [...prologue, ...root.body];
  prune(root, kernel.reportsOn);
  splitAtSyncs(root, grid);
  const recordBytes = spillValues(root, grid);
  broadcastLoads(root, grid.lanes);
  pinInvariants(root);
  return { statements: root.body, recordBytes };
}
