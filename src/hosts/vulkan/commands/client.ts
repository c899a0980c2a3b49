// One process that has loaded the driver, and the shape of the functions that serve its commands.
import type { Verdict } from '../../../engine/check/run/findings.js';
import type { RunResult } from '../../../engine/runtime/runtime.js';
import type { Job } from '../../../job/job.js';
import type { DispatchOptions, KernelOptions } from '../../../job/options.js';
import type { Profile } from '../../../job/profiles/profile.js';
import type { DeviceDescription } from '../description/index.js';
import type { SharedMemory } from '../shared-memory.js';
import type { Handles } from '../wire/handles.js';
import { Device } from './device.js';
import type { Pipeline } from './pipelines.js';

export interface Dispatched {
  readonly pipeline: Pipeline;
  readonly job: Job;
  readonly memory: SharedMemory;
}

/** What all the processes of one run have in common. */
export interface Settings {
  readonly description: DeviceDescription;
  /** The GPU that the description was made from, which refuses the kernels that it could not run. */
  readonly profile?: Profile;
  /** A pipeline adds its own entry point, constants, subgroup size and robustness. */
  readonly options: KernelOptions & Pick<DispatchOptions, 'suppressions' | 'warningsAsErrors'>;
  /** Hears of a call that is wrong, or that asks for what the engine cannot do. */
  onError(message: string): void;
  onPipeline(pipeline: Pipeline): void;
  /** Of the barriers that are missing before one command. A transfer has no pipeline. */
  onHazards(pipeline: Pipeline | undefined, verdict: Verdict): void;
  /** Just before a kernel runs. Gives a function for its result. */
  onDispatch(dispatched: Dispatched): (result: RunResult) => void;
}

export class Client {
  readonly description: DeviceDescription;

  constructor(
    readonly settings: Settings,
    readonly handles: Handles,
    readonly memory: SharedMemory,
  ) {
    this.description = settings.description;
  }

  /** After a wrong call, nothing that the program waits for can be promised, so every wait is ended. */
  fail(command: string, { message }: Error): void {
    this.settings.onError(`${command}: ${message}`);
    for (const object of this.handles.all) if (object instanceof Device) object.lose();
  }

  /** Destroys whatever the process has left. */
  close(): void {
    for (const object of this.handles.all) object.destroy();
  }
}
