// What the objects of one device share: its capabilities, its error scopes, its memory and its timeline.
import { printableLines } from '../../../base/format.js';
import type { FindingLog } from '../../findings.js';
import type { CoverageReport } from '../coverage/report.js';
import { ERROR_CLASSES, type Fault, fail, faultOf, GPUDeviceLostInfo, type GPUError } from './errors.js';
import { type Feature, type GPUSupportedFeatures, needsFeature } from './features.js';
import { describeLimit, type LimitName, type SupportedLimits } from './limits.js';
import { Memory } from './memory.js';
import type { Settings } from './settings.js';
import { type Step, Timeline } from './timeline.js';
import { WeakCollection } from './weak-collection.js';

/** What the devices of one `GPU` share. */
export interface Host {
  readonly settings: Settings;
  readonly findings: FindingLog;
  readonly coverage: CoverageReport | undefined;
  /** For each submit of a checked program that has not ended, a promise of its end. */
  readonly unfinished: Set<Promise<unknown>>;
}

export interface ErrorScope {
  readonly filter: GPUErrorFilter;
  error: GPUError | null;
}

export class Device {
  readonly memory = new Memory();
  readonly timeline = new Timeline((failure) => this.crash(failure));
  readonly errorScopes: ErrorScope[] = [];
  /** The buffers that are mapped, or about to be. Programs often forget a buffer once they have read it. */
  readonly mapped = new WeakCollection<{ unmap(): void }>();
  readonly lost: Promise<GPUDeviceLostInfo>;
  loss: GPUDeviceLostInfo | undefined;
  private readonly stopper = new AbortController();
  /** It is aborted when the device is lost. */
  readonly signal: AbortSignal = this.stopper.signal;
  private announceLoss!: (info: GPUDeviceLostInfo) => void;

  constructor(
    readonly host: Host,
    readonly features: GPUSupportedFeatures,
    readonly limits: SupportedLimits,
    private readonly onUncaptured: (error: GPUError) => void,
  ) {
    this.lost = new Promise((resolve) => {
      this.announceLoss = resolve;
    });
  }

  /** `call` says where the fault was found. A lost device reports nothing. */
  report(call: string, { message, filter }: Fault): void {
    if (this.loss) return;
    const error = new ERROR_CLASSES[filter](`${call}: ${message}`);
    const scope = this.errorScopes.findLast((each) => each.filter === filter);
    if (scope) scope.error ??= error;
    else this.onUncaptured(error);
  }

  /** Runs the rules of a call, reports the first that is broken, and says whether all held. */
  validate(call: string, rules: () => void): boolean {
    const fault = faultOf(rules);
    if (fault) this.report(call, fault);
    return !fault;
  }

  checkLimit(name: LimitName, value: number, what: string): void {
    if (value <= this.limits[name]) return;
    fail(`${what} is ${value}, but ${describeLimit(this.host.settings.profile, this.limits, name, value)}`);
  }

  checkFeature(feature: Feature, what: string): void {
    if (!this.features.has(feature)) fail(needsFeature(what, feature));
  }

  /** Adds work to the timeline, which is dropped if the device is lost before its turn. */
  enqueue(work: Step): void {
    this.timeline.add(() => this.loss === undefined && work());
  }

  warn(text: string): void {
    if (!this.host.settings.isQuiet) console.error(printableLines(`spvkit: ${text}`));
  }

  private lose(reason: GPUDeviceLostReason, message: string): void {
    if (this.loss) return;
    this.loss = new GPUDeviceLostInfo(reason, message);
    this.stopper.abort();
    this.announceLoss(this.loss);
  }

  destroy(): void {
    this.lose('destroyed', 'the device has been destroyed');
    for (const buffer of this.mapped.members) buffer.unmap();
    // A dispatch that is still running holds on to its own buffers.
    this.memory.freeAll();
  }

  /** Work that the engine cannot do leaves the resources in no known state, so the device is lost, as a GPU would be. */
  private crash(failure: unknown): void {
    if (this.loss) return;
    const message = failure instanceof Error ? failure.message : String(failure);
    this.warn(`the device is lost: ${message}`);
    this.lose('unknown', message);
  }
}
