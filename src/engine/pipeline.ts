// From SPIR-V to a target's code: specialise, optimise, lower, run the passes, encode.
import type { KernelOptions } from '../job/options.js';
import { chooseEntryPoint } from '../job/signature.js';
import { decodeModule } from '../spirv/binary.js';
import type { SpecValues } from '../spirv/constants.js';
import { Decorations } from '../spirv/decorations.js';
import { isSpecConstant } from '../spirv/definitions.js';
import { Op } from '../spirv/generated/enums.js';
import type { Instruction, Module } from '../spirv/module.js';
import { requireValid } from '../spirv/optimize/index.js';
import { loadUnit } from '../spirv/optimize/ir/load.js';
import { storeUnit } from '../spirv/optimize/ir/store.js';
import { reduceDebugInfo } from '../spirv/optimize/passes/debug.js';
import { specialise } from '../spirv/optimize/passes/specialise.js';
import { optimizeUnit } from '../spirv/optimize/pipeline.js';
import { noteOrigins } from '../spirv/place.js';
import { readWgslNotes } from '../spirv/wgsl-notes.js';
import { pinClamps } from './check/probes/clamps.js';
import { watcherFor } from './check/probes/index.js';
import { type CheckOptions, Probes } from './check/probes/probes.js';
import { phasesOf } from './check/probes/screen/phases.js';
import { poisonUnsetValues } from './check/probes/undefined/poison.js';
import type { Checks } from './check/run/checker.js';
import { Stage } from './check/stage.js';
import { layOutShadows } from './check/undefined/frame-shadow.js';
import { propagateUndefined } from './check/undefined/propagate.js';
import type { BoundStates } from './image-states.js';
import { CoverageMarks } from './inspect/coverage.js';
import type { Markers } from './inspect/markers.js';
import { type Event, markForTracing } from './inspect/trace-marks.js';
import { Tracer, type Tracing } from './inspect/tracer.js';
import { printIr } from './ir/printer.js';
import { verifyIr } from './ir/verifier.js';
import type { Arrangement } from './legalise/legaliser.js';
import { lowerKernel, type Source, startLowering } from './lower/index.js';
import type { Plan } from './lower/plan.js';
import { Frame } from './memory-map.js';
import { type PassObserver, runPasses } from './passes.js';
import type { Robust } from './robustness.js';
import { joinShortCircuits } from './short-circuits.js';
import type { Loaded, Target } from './targets/target.js';

/** Everything beside the module that a kernel's code depends on. */
export interface Variant {
  readonly entryPoint: string | undefined;
  readonly spec: SpecValues;
  readonly subgroupSize: number;
  readonly isInterruptible: boolean;
  readonly target: Target;
  readonly isReversed: boolean;
  readonly robustness: Robust;
  readonly check: CheckOptions | undefined;
  /** Whether the target is the user's choice, and must not be changed for a faster one. */
  readonly isTargetChosen: boolean;
  /** Whether it notes the points of coverage that it reaches. */
  readonly isCovered: boolean;
  readonly onIr: KernelOptions['onIr'];
  readonly states?: BoundStates;
  /** Whether a job can say which id its first workgroup has. */
  readonly hasBaseGroup?: boolean;
  /** Whether its loops stay rolled, so that it compiles sooner to slower code, which has the same results. */
  readonly isDraft?: boolean;
  /** Whether the host has already validated the module, or has just compiled it. */
  readonly isKnownValid?: boolean;
}

/** An optimised module, with the markers that were put in it first. */
export interface Prepared extends Source {
  readonly coverage: CoverageMarks | undefined;
  readonly steps: Markers<Event> | undefined;
}

export interface Translation {
  /** A kernel whose code depends on the images of a dispatch has none yet. It has the source to make that from. */
  readonly loaded?: Loaded;
  readonly source?: Prepared;
  readonly tracing: Tracing | undefined;
  readonly plan: Plan;
  readonly entryPoint: string;
  readonly invocations: number;
  readonly checks: Checks | undefined;
}

/** Unrolling turns indices into constants, and so local arrays into registers. Much more only slows V8's compiler. */
const UNROLLING = { asked: 2048, unasked: 384 };

const awaitsValues = (module: Module): boolean =>
  module.instructions.some(({ opcode }) => isSpecConstant(opcode)) || Boolean(readWgslNotes(module)?.steps.length);

/** The tests set `SPVKIT_VERIFY_IR`, and so can whoever hunts a fault in a pass. */
const verifies = (): boolean => Boolean(globalThis.process?.env?.SPVKIT_VERIFY_IR);

function prepare(spirv: Uint32Array, variant: Variant): Prepared {
  const { entryPoint, spec, check: checking, isCovered, isDraft, isKnownValid } = variant;
  const original = decodeModule(spirv);
  if (!isKnownValid || verifies()) requireValid(original, 'vulkan1.4', 'the module is invalid');
  const entry = chooseEntryPoint(original, entryPoint);
  const isKept = ({ opcode, operands }: Instruction): boolean =>
    opcode === Op.EntryPoint
      ? operands === entry.instruction.operands
      : (opcode !== Op.ExecutionMode && opcode !== Op.ExecutionModeId) || operands[0] === entry.function;
  if (checking) noteOrigins(original);
  let module = reduceDebugInfo({ ...original, instructions: original.instructions.filter(isKept) });
  if (Object.keys(spec).length > 0 || awaitsValues(module)) {
    const unit = loadUnit(module);
    specialise(unit, spec, true);
    module = storeUnit(unit);
  }
  const decorations = new Decorations(module);
  const unit = loadUnit(module);
  const coverage = isCovered ? new CoverageMarks(unit) : undefined;
  const steps = checking?.tracesSteps ? markForTracing(unit, entry.function) : undefined;
  // A trace is of one workgroup, which takes less time to run than to compile.
  unit.unrolling = steps || isDraft ? { asked: 0, unasked: 0 } : UNROLLING;
  if (checking) {
    poisonUnsetValues(unit, entry.function);
    pinClamps(unit);
  }
  optimizeUnit(unit);
  joinShortCircuits(unit);
  return { unit, entry, decorations, coverage, steps };
}

function observerFor({ onIr }: Variant): PassObserver | undefined {
  if (!onIr && !verifies()) return undefined;
  return (pass, statements, form, lanes) => {
    onIr?.(pass, printIr(statements, lanes));
    verifyIr(statements, form, lanes);
  };
}

/** Kernels that report have one number of lanes everywhere, so that their findings come in the same order. */
const CHECKED_LANES = 8;

export function translateKernel(
  spirv: Uint32Array,
  variant: Variant,
  source: Prepared = prepare(spirv, variant),
): Translation {
  const { target, subgroupSize, robustness, isReversed, isInterruptible, check } = variant;
  const lanesFor = check && check.stage !== Stage.Screen ? () => CHECKED_LANES : target.lanesFor;
  const l = startLowering(source, { subgroupSize, robustness, lanesFor, hasBaseGroup: variant.hasBaseGroup });
  l.states = variant.states;
  const probes = check && new Probes(l, check);
  if (probes) l.watcher = watcherFor(probes);
  source.coverage?.attachTo(l);
  const tracer = probes && source.steps && new Tracer(probes, source.steps);
  lowerKernel(l, source.entry);
  const shadowDistance = probes ? propagateUndefined(l.b, probes.isScreen ? undefined : () => layOutShadows(l)) : 0;
  const tracing = tracer?.finish(shadowDistance);
  const checks = probes?.finish(l.memo(phasesOf).bufferGranule);
  const { b, plan, workgroup } = l;
  const facts = { plan, entryPoint: source.entry.name, invocations: workgroup.invocations, checks, tracing };
  if (plan.needsStates && !variant.states) return { ...facts, source };
  const { grid } = b;
  const arrange = (bytes: number): Arrangement => {
    const records = { offset: plan.inFrame((bytes * grid.padded) / grid.lanes), bytes };
    plan.inFrame(Frame.Margin);
    const mailbox = probes?.isScreen ? undefined : checks?.mailbox;
    return { grid, records, zeroed: plan.zeroed, mailbox, isReversed, isInterruptible };
  };
  const loaded = target.compile(runPasses(b, target.machine, arrange, observerFor(variant)), grid.lanes);
  return { ...facts, loaded };
}
