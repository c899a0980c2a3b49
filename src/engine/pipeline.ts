// From SPIR-V to WebAssembly: specialise, optimise, lower, vectorise, encode.
import { chooseEntryPoint } from '../job/signature.js';
import { decodeModule } from '../spirv/binary.js';
import type { SpecValues } from '../spirv/constants.js';
import { Decorations } from '../spirv/decorations.js';
import { isSpecConstant } from '../spirv/definitions.js';
import { Op } from '../spirv/generated/enums.js';
import type { Module } from '../spirv/module.js';
import { requireValid } from '../spirv/optimize/index.js';
import { loadUnit } from '../spirv/optimize/ir/load.js';
import { storeUnit } from '../spirv/optimize/ir/store.js';
import { reduceDebugInfo } from '../spirv/optimize/passes/debug.js';
import { specialise } from '../spirv/optimize/passes/specialise.js';
import { optimizeUnit } from '../spirv/optimize/pipeline.js';
import { noteOrigins } from '../spirv/place.js';
import { watcherFor } from './check/probes/index.js';
import { type CheckOptions, Probes } from './check/probes/probes.js';
import type { Checks } from './check/run/checker.js';
import { encodeKernel } from './codegen/index.js';
import { lowerKernel, type Source, startLowering } from './lower/index.js';
import type { Plan } from './lower/plan.js';
import { FRAME_MARGIN } from './memory-map.js';
import { canShareMemory } from './runtime/heap.js';
import type { Target } from './targets/target.js';
import { vectorise } from './vectorise/index.js';

/** Everything beside the module that a kernel's code depends on. */
export interface Variant {
  readonly entryPoint: string | undefined;
  readonly spec: SpecValues;
  readonly subgroupSize: number;
  readonly isInterruptible: boolean;
  readonly target: Target;
  readonly isReversed: boolean;
  /** Whether the kernel counts on robust access, so that straying from a binding is no fault. */
  readonly isRobust: boolean;
  readonly check: Omit<CheckOptions, 'isRobust'> | undefined;
}

export interface Translation {
  readonly code: Uint8Array<ArrayBuffer>;
  readonly plan: Plan;
  readonly entryPoint: string;
  readonly invocations: number;
  readonly checks: Checks | undefined;
}

/** Unrolling turns indices into constants, and so local arrays into registers. Much more only slows V8's compiler. */
const UNROLLING = { asked: 2048, unasked: 384 };

function prepare(spirv: Uint32Array, { entryPoint, spec, check: checking }: Variant): Source {
  const original = decodeModule(spirv);
  requireValid(original, 'vulkan1.4', 'the module is invalid');
  const entry = chooseEntryPoint(original, entryPoint);
  const isKept = ({ opcode, operands }: Module['instructions'][number]): boolean =>
    opcode === Op.EntryPoint
      ? operands === entry.instruction.operands
      : (opcode !== Op.ExecutionMode && opcode !== Op.ExecutionModeId) || operands[0] === entry.function;
  if (checking) noteOrigins(original);
  let module = reduceDebugInfo({ ...original, instructions: original.instructions.filter(isKept) });
  if (Object.keys(spec).length > 0 || module.instructions.some(({ opcode }) => isSpecConstant(opcode))) {
    const unit = loadUnit(module);
    specialise(unit, spec, true);
    module = storeUnit(unit);
  }
  const decorations = new Decorations(module);
  const unit = loadUnit(module);
  unit.unrolling = UNROLLING;
  optimizeUnit(unit);
  return { unit, entry, decorations };
}

export function translateKernel(spirv: Uint32Array, variant: Variant): Translation {
  const source = prepare(spirv, variant);
  const l = startLowering(source, variant.subgroupSize);
  const probes = variant.check && new Probes(l, { ...variant.check, isRobust: variant.isRobust });
  if (probes) l.watcher = watcherFor(probes);
  lowerKernel(l, source.entry);
  const checks = probes?.finish();
  const { b, plan, workgroup } = l;
  const { grid } = b;
  const { statements, recordBytes } = vectorise(b);
  const records = { offset: plan.inFrame((recordBytes * grid.padded) / grid.lanes), bytes: recordBytes };
  plan.inFrame(FRAME_MARGIN);
  const code = encodeKernel(statements, {
    ...variant,
    isShared: canShareMemory(),
    grid,
    records,
    zeroed: plan.zeroed,
    mailbox: checks?.mailbox ?? 0,
  });
  return { code, plan, entryPoint: source.entry.name, invocations: workgroup.invocations, checks };
}
