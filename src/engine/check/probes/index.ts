// Decides which probes each instruction gets.

import { Op, StorageClass } from '../../../spirv/generated/enums.js';
import { opcodeName } from '../../../spirv/grammar-names.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';
import type { Data, Pointer } from '../../lower/pointer.js';
import type { Watcher } from '../../lower/watcher.js';
import { AccessKind } from '../run/sites.js';
import { namedAfter, withPath } from './access-paths.js';
import { afterAtomic, afterLoad, beforeStore, probeAccess } from './accesses.js';
import { probeAlignment, requireMultiple } from './alignment.js';
import { probeComponent, probeMatrixClamp, probeTensor } from './bounds.js';
import { clampOf, isMatrixClamp } from './clamps.js';
import { markFootprint } from './footprint.js';
import { watchLoop } from './loops.js';
import { probeInput, probeInputs, probeMixing, probeResult } from './numbers.js';
import type { Probes } from './probes.js';
import { screenBarrier, startScreen } from './screen/index.js';
import {
  ACCUMULATION,
  finishCooperation,
  probeAtomic,
  probeBarrier,
  probeCooperation,
  probeFence,
} from './synchronisation.js';
import { markChosen, probeBranch } from './undefined/choices.js';
import { markResult, markShuffled } from './undefined/sources.js';
import { requireInputs } from './undefined/uses.js';
import { probeUniformity } from './uniformity.js';

const COOPERATES = /^OpCooperativeMatrix(Load|Store|MulAdd|Reduce|Transpose|PerElement)|CoopMatQCOM$/;
const CHAINS = /^Op(Untyped)?(InBounds)?(Ptr)?AccessChain/;

function followChain(
  l: Lowering,
  operands: readonly number[],
  [, isUntyped, , hasElement]: RegExpExecArray,
  result: Pointer,
): Pointer {
  const [base, ...indices] = operands.slice(isUntyped ? 1 : 0);
  const whole = isUntyped ? l.unit.types.get(operands[0]) : l.typeOf(base).element;
  return withPath(l, result, l.pointer(base), whole, indices.slice(hasElement ? 1 : 0));
}

function before(p: Probes, node: Node): void {
  const { opcode } = node;
  const name = opcodeName(opcode);
  const isBarrier = name.startsWith('OpControlBarrier');
  if (isBarrier && p.detectsRaces) probeBarrier(p, node);
  else if (isBarrier && p.screensRaces) screenBarrier(p, node);
  else if (opcode === Op.MemoryBarrier && p.detectsRaces) probeFence(p, node);
  else if (COOPERATES.test(name)) probeCooperation(p, node);
  requireInputs(p, node, name);
  probeAlignment(p, node);
  probeUniformity(p, node);
  if (p.options.checksNumbers) probeInputs(p, node);
}

function after(p: Probes, node: Node, result: Data | undefined): Data | undefined {
  const name = opcodeName(node.opcode);
  if (p.detectsRaces) finishCooperation(p);
  const chain = CHAINS.exec(name);
  if (chain) return followChain(p.l, node.operands, chain, result as Pointer);
  const type = p.l.unit.types.get(node.type);
  if (node.opcode === Op.Load && type.storage === StorageClass.PhysicalStorageBuffer)
    return namedAfter(p.l, result as Pointer, p.l.pointer(node.operands[0]), type.element);
  if (name.startsWith('OpAtomic')) {
    probeAtomic(p, node, result);
    return afterAtomic(p, node, result);
  }
  if (!result) return undefined;
  if (node.opcode === Op.VectorExtractDynamic || node.opcode === Op.VectorInsertDynamic)
    return probeComponent(p, node, result);
  if (isMatrixClamp(node)) return probeMatrixClamp(p, node, result as Value);
  if (p.options.checksNumbers) probeResult(p, node, result);
  const clamp = node.opcode === Op.Select && clampOf(p.l, node.result);
  return clamp ? p.l.get(clamp.result) : markResult(p, node, result);
}

export function watcherFor(p: Probes): Watcher {
  const { b } = p.l;
  return {
    needsEachNumber: !p.isScreen,
    start() {
      if (p.screensRaces) startScreen(p);
      if (p.isScreen) return;
      p.listen(b.eq(b.invocation, 0), [], (run) => run.startGroup());
      b.sync(b.grid.padded);
    },
    loop: (header) => (p.options.followsLoops ? watchLoop(p, header) : undefined),
    before: (node) => before(p, node),
    after: (node, result) => after(p, node, result),
    loaded: (touch, value) => afterLoad(p, touch, value),
    storing: (touch, bits) => beforeStore(p, touch, bits),
    shuffled: (values, lane) => markShuffled(p, values, lane),
    branching: (block, value) => probeBranch(p, block, value),
    passing: (phi, from, value) => markChosen(p, phi, from, value),
    updating: (touch) => markFootprint(p, { ...touch, kind: AccessKind.AtomicWrite, atomicity: ACCUMULATION }),
    accumulated: (touch) => probeAccess(p, { ...touch, kind: AccessKind.AtomicWrite, atomicity: ACCUMULATION }),
    mixing: () => p.options.checksNumbers && probeMixing(p),
    aligned: (pointer, what, bytes, alignment) => requireMultiple(p, pointer, what, bytes, alignment),
    weighed: (value) => p.options.checksNumbers && probeInput(p, value),
    inTensor: (pointer, coordinates, sizes, read) => probeTensor(p, pointer, coordinates, sizes, read),
  };
}
