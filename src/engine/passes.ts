// The passes that take a kernel from what one invocation does to what a processor does.
import type { Builder } from './ir/builder.js';
import { Form } from './ir/codes.js';
import type { Region, Statement } from './ir/nodes.js';
import { prune } from './ir/prune.js';
import { fuseHalfLoads, keepingHalfBits, onlyMovesHalves } from './legalise/halves.js';
import { type Arrangement, Legaliser } from './legalise/legaliser.js';
import type { Machine } from './legalise/machine.js';
import { findGrowths } from './legalise/prefetch.js';
import { unclampAddresses } from './vectorise/clamps.js';
import { analyseDivergence } from './vectorise/divergence.js';
import { predicate } from './vectorise/predicate.js';
import { spillValues } from './vectorise/spill.js';
import { splitAtSyncs } from './vectorise/split.js';

/** Called with the kernel as each pass leaves it. */
export type PassObserver = (pass: string, statements: readonly Statement[], form: Form, lanes: number) => void;

/** `arrange` is told how many bytes each group of lanes keeps in the frame, and finds room for them. */
export function runPasses(
  kernel: Builder,
  target: Machine,
  arrange: (recordBytes: number) => Arrangement,
  observe?: PassObserver,
): Region {
  const { root, prologue, grid } = kernel;
  const after = (pass: string, form: Form, { body }: Region = root): void =>
    observe?.(pass, [...prologue, ...body], form, grid.lanes);
  after('lower', Form.Invocation);
  analyseDivergence(root, grid);
  after('divergence', Form.Invocation);
  const growths = target.prefetches ? findGrowths(root) : new Map();
  const hopes = unclampAddresses(root, grid);
  after('unclamp', Form.Invocation);
  predicate(kernel);
  after('predicate', Form.Workgroup);
  prune(root, kernel.reportsOn);
  const machine = onlyMovesHalves(root) ? keepingHalfBits(target) : target;
  if (machine.loadsHalves) fuseHalfLoads(root);
  after('prune', Form.Workgroup);
  splitAtSyncs(root, grid);
  after('split', Form.Workgroup);
  const recordBytes = spillValues(root, grid);
  after('spill', Form.Workgroup);
  const legal = new Legaliser(root, arrange(recordBytes), machine, growths, hopes).run();
  prune(legal);
  after('legalise', Form.Machine, legal);
  return legal;
}
