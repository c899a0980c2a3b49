// What a command encoder and a pass have in common. A command that breaks a rule is not reported at once: it makes its
// encoder invalid, and `finish` reports that.
import type { Device } from '../core/device.js';
import { Fault, fail, faultOf } from '../core/errors.js';
import { required } from '../core/idl.js';
import { DeviceObject, type Resource } from '../core/object.js';
import type { Step } from '../core/timeline.js';

/** What has been encoded. A pass adds to the recording of its encoder. */
export class Recording {
  readonly steps: Step[] = [];
  /** Each must be available when the commands are submitted, and is kept alive until then. */
  readonly resources = new Set<Resource>();

  add(step: Step, ...resources: Resource[]): void {
    this.steps.push(step);
    for (const resource of resources) this.resources.add(resource);
  }
}

export abstract class Encoder extends DeviceObject implements GPUDebugCommandsMixin {
  /** It is locked while it has a pass that has not ended. */
  state: 'open' | 'locked' | 'ended' = 'open';
  #debugGroups = 0;

  constructor(
    device: Device,
    noun: string,
    descriptor: GPUObjectDescriptorBase | undefined,
    protected recording: Recording,
  ) {
    super(device, noun, descriptor);
  }

  /** Says whether a command can be encoded now. */
  protected isOpenFor(call: string): boolean {
    if (this.state === 'ended') this.device.report(call, new Fault(`${this.title} has already ended`));
    if (this.state === 'locked') this.invalidate(call, new Fault('a pass is still open; call its end() first'));
    return this.state === 'open';
  }

  invalidate(call: string, { message }: Fault): void {
    this.fault ??= new Fault(`in ${call}, ${message}`);
  }

  /** `command` checks its rules, and then adds to the recording. */
  protected encode(call: string, command: () => void): undefined {
    if (!this.isOpenFor(call) || this.fault) return;
    const fault = faultOf(command);
    if (fault) this.invalidate(call, fault);
  }

  /** Why it cannot end well, if it cannot. */
  protected get faultAtEnd(): Fault | undefined {
    if (this.fault || this.#debugGroups === 0) return this.fault;
    return new Fault('a pushDebugGroup has no popDebugGroup');
  }

  pushDebugGroup(groupLabel: string): undefined {
    required(groupLabel, 'groupLabel');
    this.encode('pushDebugGroup', () => this.#debugGroups++);
  }

  popDebugGroup(): undefined {
    this.encode('popDebugGroup', () => {
      if (this.#debugGroups-- === 0) fail('no debug group is open');
    });
  }

  insertDebugMarker(markerLabel: string): undefined {
    required(markerLabel, 'markerLabel');
    this.isOpenFor('insertDebugMarker');
  }
}
