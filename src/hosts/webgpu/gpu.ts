// `navigator.gpu`, and its adapters.
import { nextTurn } from '../../base/next-turn.js';
import { FEATURES } from '../../compiler/wgsl/check/directives.js';
import { FindingLog, type PipelineFinding } from '../findings.js';
import { GPUAdapterInfo } from './core/adapter-info.js';
import type { Host } from './core/device.js';
import { adapterFeatures, type GPUSupportedFeatures, WGSLLanguageFeatures } from './core/features.js';
import { choice, operationError } from './core/idl.js';
import { adapterLimits, type SupportedLimits } from './core/limits.js';
import { readFlags } from './core/settings.js';
import { CoverageReport } from './coverage/report.js';
import { GPUDevice } from './device.js';

export class GPUAdapter implements globalThis.GPUAdapter {
  declare readonly __brand: 'GPUAdapter';
  readonly features: GPUSupportedFeatures;
  readonly limits: SupportedLimits;
  readonly info: GPUAdapterInfo;
  readonly #host: Host;
  #isConsumed = false;

  constructor(host: Host, isFallback: boolean) {
    this.#host = host;
    this.features = adapterFeatures(host.settings);
    this.limits = adapterLimits(host.settings.profile);
    this.info = new GPUAdapterInfo(host.settings, isFallback);
  }

  async requestDevice(descriptor?: GPUDeviceDescriptor): Promise<globalThis.GPUDevice> {
    const info = new GPUAdapterInfo(this.#host.settings, this.info.isFallbackAdapter);
    const device = new GPUDevice(this.#host, info, descriptor ?? {});
    if (this.#isConsumed) throw operationError('an adapter makes only one device; call requestAdapter again');
    this.#isConsumed = true;
    // The memory of collected resources comes back only between tasks.
    await nextTurn();
    return device as globalThis.GPUDevice;
  }
}

export class GPU implements globalThis.GPU {
  declare readonly __brand: 'GPU';
  readonly wgslLanguageFeatures = new WGSLLanguageFeatures(FEATURES);
  readonly host: Host;

  constructor(flags: readonly string[]) {
    const settings = readFlags(flags);
    const findings = new FindingLog((text) => settings.isQuiet || console.error(text.trimEnd()));
    const coverage = settings.coveragePath === undefined ? undefined : new CoverageReport(settings.coveragePath);
    this.host = { settings, findings, coverage, unfinished: new Set() };
  }

  /** A program that asks for compatibility mode is given the core, as the specification allows. */
  async requestAdapter(options?: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
    const { featureLevel = 'core', powerPreference = 'low-power', forceFallbackAdapter } = options ?? {};
    choice(powerPreference, ['low-power', 'high-performance'], 'powerPreference');
    if (featureLevel !== 'core' && featureLevel !== 'compatibility') return null;
    return new GPUAdapter(this.host, Boolean(forceFallbackAdapter));
  }

  getPreferredCanvasFormat(): GPUTextureFormat {
    return 'rgba8unorm';
  }

  async takeFindings(): Promise<PipelineFinding[]> {
    await Promise.all(this.host.unfinished);
    return this.host.findings.take();
  }
}
