// A compiled kernel, which dispatches, a cache and a caller's object can all hold.
import type { Signature } from '../../job/signature.js';
import { reflect } from '../../spirv/reflect/index.js';
import type { Reflection } from '../../spirv/reflect/reflection.js';
import type { Checks } from '../check/run/checker.js';
import type { Plan } from '../lower/plan.js';
import { translateKernel, type Variant } from '../pipeline.js';
import { instantiate } from '../targets/instantiate.js';
import type { Executable, Instance, Loaded } from '../targets/target.js';

export class Program {
  readonly signature: Signature;
  readonly plan: Plan;
  readonly invocations: number;
  readonly checks: Checks | undefined;
  /** Settles once there is an `executable`. */
  readonly ready: Promise<void>;
  executable: Executable | undefined;
  /** Whether its last dispatch was over before a worker could have helped. */
  wasBrief = false;
  private readonly loaded: Loaded;
  private readonly idle: Instance[] = [];
  private holders = 1;

  /** It keeps `spirv`, which must not change. */
  constructor(
    readonly spirv: Uint32Array,
    readonly variant: Variant,
  ) {
    const { loaded, plan, entryPoint, invocations, checks } = translateKernel(spirv, variant);
    const { slots, push, usesHeap, writesAnywhere } = plan;
    let reflected: Reflection | undefined;
    const reflection = (): Reflection => (reflected ??= reflect(spirv, { spec: variant.spec }));
    this.signature = { entryPoint, slots, push, usesHeap, writesAnywhere, reflection };
    [this.plan, this.invocations, this.checks] = [plan, invocations, checks];
    this.loaded = loaded;
    const { executable } = loaded;
    if (!(executable instanceof Promise)) this.executable = executable;
    this.ready = Promise.resolve(executable).then((given) => {
      this.executable = given;
    });
    // Whoever needs the code hears of a failure. A call that was refused first must not leave it unhandled.
    this.ready.catch(() => {});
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
    if (--this.holders === 0) this.loaded.free();
  }
}
