// A compiled kernel, which dispatches, a cache and a caller's object can all hold.

import type { Job } from '../../job/job.js';
import type { Signature } from '../../job/signature.js';
import { reflect } from '../../spirv/reflect/index.js';
import type { Reflection } from '../../spirv/reflect/reflection.js';
import type { Checks } from '../check/run/checker.js';
import { Stage } from '../check/stage.js';
import type { Tracing } from '../inspect/tracer.js';
import type { Plan } from '../lower/plan.js';
import { type Prepared, translateKernel, type Variant } from '../pipeline.js';
import { chooseTarget } from '../targets/choose.js';
import { instantiate } from '../targets/instantiate.js';
import type { Executable, Instance, Loaded } from '../targets/target.js';
import type { BoundImages } from './images.js';

/** How many sets of formats and samplers a kernel keeps code for. */
const MOST_SPECIALISED = 64;

export class Program {
  readonly signature: Signature;
  readonly plan: Plan;
  readonly invocations: number;
  readonly checks: Checks | undefined;
  readonly tracing: Tracing | undefined;
  /** Settles once there is an `executable`, or at once if that waits for the images of a dispatch. */
  readonly ready: Promise<void>;
  executable: Executable | undefined;
  /** Whether its last dispatch was over before a worker could have helped. */
  wasBrief = false;
  /** How long its dispatches have run, in all. */
  spentMs = 0;
  readonly compileMs: number;
  private readonly loaded: Loaded | undefined;
  private readonly source: Prepared | undefined;
  /** The most recently used is last. */
  private readonly specialised = new Map<string, Program>();
  private readonly idle: Instance[] = [];
  private readonly derived = new Map<string, Program>();
  private holders = 1;

  /** It keeps `spirv`, which must not change. */
  constructor(
    readonly spirv: Uint32Array,
    readonly variant: Variant,
    prepared?: Prepared,
  ) {
    const start = performance.now();
    const { loaded, source, plan, entryPoint, invocations, checks, tracing } = translateKernel(
      spirv,
      variant,
      prepared,
    );
    this.compileMs = performance.now() - start;
    const { slots, push, usesHeap, usesSamplerHeap, writesAnywhere } = plan;
    let reflected: Reflection | undefined;
    const reflection = (): Reflection => (reflected ??= reflect(spirv, { spec: variant.spec }));
    this.signature = { entryPoint, slots, push, usesHeap, usesSamplerHeap, writesAnywhere, reflection };
    [this.plan, this.invocations, this.checks, this.tracing] = [plan, invocations, checks, tracing];
    [this.loaded, this.source] = [loaded, source];
    const executable = loaded?.executable;
    if (!(executable instanceof Promise)) this.executable = executable;
    this.ready = Promise.resolve(executable).then((given) => {
      this.executable = given;
    });
    // Whoever needs the code hears of a failure. A call that was refused first must not leave it unhandled.
    this.ready.catch(() => {});
  }

  /** This kernel with code for these formats and samplers. */
  specialisedFor(bound: BoundImages | undefined): Program {
    const { specialised, source } = this;
    if (!source || !bound) return this;
    const { key, images, samplers } = bound;
    const program =
      specialised.get(key) ?? new Program(this.spirv, { ...this.variant, states: { images, samplers } }, source);
    specialised.delete(key);
    specialised.set(key, program);
    if (specialised.size > MOST_SPECIALISED) {
      const [[oldestKey, oldest]] = specialised;
      specialised.delete(oldestKey);
      oldest.release();
    }
    return program;
  }

  /** This kernel, compiled in another way. It lasts as long as this one. */
  derive(changes: Partial<Pick<Variant, 'check' | 'isCovered' | 'target' | 'isInterruptible'>>): Program {
    const { variant, derived } = this;
    const keyOf = ({ check, isCovered, target, isInterruptible }: Variant): string =>
      JSON.stringify([check, isCovered, target.name, isInterruptible]);
    const wanted = { ...variant, ...changes };
    const key = keyOf(wanted);
    if (key !== keyOf(variant) && !derived.has(key)) derived.set(key, new Program(this.spirv, wanted));
    return derived.get(key) ?? this;
  }

  /** This checked kernel at some stage of the ladder. */
  rung(stage: Stage, hasAliases: boolean, { timeoutMs, signal }: Job): Program {
    const { variant } = this;
    const check = variant.check as NonNullable<Variant['check']>;
    const followsLoops = stage >= Stage.Races && timeoutMs !== undefined;
    if (stage === check.stage && !hasAliases && !followsLoops) return this;
    // The race detector is called all the time, which costs less from WebAssembly. But that cannot pause for a signal.
    const target = stage >= Stage.Races && !variant.isTargetChosen && !signal ? chooseTarget('wasm') : variant.target;
    const isInterruptible = target.canPause || timeoutMs !== undefined || signal !== undefined;
    return this.derive({ target, isInterruptible, check: { ...check, stage, hasAliases, followsLoops } });
  }

  /** An instance serves one dispatch at a time, and is then given back for the next. */
  borrow(memory: WebAssembly.Memory): Instance {
    return this.idle.pop() ?? instantiate(this.executable as Executable, memory);
  }

  giveBack(instance: Instance): void {
    if (this.idle.length === 0) this.idle.push(instance);
  }

  hold(): this {
    this.holders++;
    return this;
  }

  release(): void {
    if (--this.holders > 0) return;
    this.loaded?.free();
    for (const program of [...this.derived.values(), ...this.specialised.values()]) program.release();
  }
}
