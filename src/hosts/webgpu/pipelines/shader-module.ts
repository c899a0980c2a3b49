import { type Diagnostic, isError } from '../../../base/diagnostics.js';
import { formatDiagnostics } from '../../../base/format.js';
import { SUBGROUP_MATRICES } from '../../../compiler/wgsl/check/directives.js';
import type { Device } from '../core/device.js';
import { fail } from '../core/errors.js';
import { type Feature, needsFeature } from '../core/features.js';
import { required } from '../core/idl.js';
import { DeviceObject } from '../core/object.js';
import { ModuleCoverage } from '../coverage/module-coverage.js';
import { type Shader, shaderFor } from './shaders.js';

/** An extension needs the feature with its own name, in hyphens, unless it is listed here with those that will do. */
const FEATURES_OF_EXTENSIONS: Readonly<Record<string, readonly Feature[]>> = {
  f16: ['shader-f16'],
  [SUBGROUP_MATRICES]: ['chromium-experimental-subgroup-matrix', 'subgroup-matrix'],
};

function missingFeatures({ features }: Device, { checked }: Shader): Diagnostic[] {
  return [...(checked?.interface.extensions ?? [])].flatMap((extension): Diagnostic | [] => {
    const anyOf = FEATURES_OF_EXTENSIONS[extension] ?? [extension.replaceAll('_', '-')];
    if (anyOf.some((feature) => features.has(feature))) return [];
    return { severity: 'error', message: needsFeature(`'enable ${extension};'`, anyOf[0]) };
  });
}

export class GPUCompilationMessage implements globalThis.GPUCompilationMessage {
  declare readonly __brand: 'GPUCompilationMessage';
  readonly message: string;
  readonly type: GPUCompilationMessageType;
  readonly lineNum: number;
  readonly linePos: number;
  readonly offset: number;
  readonly length: number;

  constructor({ severity, message, line = 0, column = 0, excerpt }: Diagnostic, lineStarts: readonly number[]) {
    this.message = message;
    this.type = severity === 'note' ? 'info' : severity;
    this.lineNum = line;
    this.linePos = column;
    this.offset = line > 0 ? lineStarts[line - 1] + column - 1 : 0;
    this.length = excerpt?.length ?? 0;
  }
}

export class GPUCompilationInfo implements globalThis.GPUCompilationInfo {
  declare readonly __brand: 'GPUCompilationInfo';
  readonly messages: readonly GPUCompilationMessage[];

  constructor(diagnostics: readonly Diagnostic[], code: string) {
    const breaks = diagnostics.length > 0 ? [...code.matchAll(/\r\n?|\n/g)] : [];
    const lineStarts = [0, ...breaks.map((found) => found.index + found[0].length)];
    const all = diagnostics.flatMap((diagnostic) => [diagnostic, ...(diagnostic.notes ?? [])]);
    this.messages = Object.freeze(all.map((diagnostic) => new GPUCompilationMessage(diagnostic, lineStarts)));
  }
}

export class GPUShaderModule extends DeviceObject implements globalThis.GPUShaderModule {
  declare readonly __brand: 'GPUShaderModule';
  readonly shader: Shader;
  readonly coverage: ModuleCoverage | undefined;
  readonly #code: string;
  readonly #diagnostics: readonly Diagnostic[];

  constructor(device: Device, descriptor: GPUShaderModuleDescriptor) {
    super(device, 'shader module', descriptor);
    this.#code = `${required(descriptor.code, 'code')}`;
    const { settings, coverage } = device.host;
    this.shader = shaderFor(this.#code, this.label || 'shader', Boolean(settings.kernel.check || coverage));
    this.#diagnostics = [...missingFeatures(device, this.shader), ...this.shader.diagnostics];
    this.initialise('createShaderModule', () => {
      const errors = this.#diagnostics.filter(isError);
      if (errors.length > 0) fail(`the WGSL has errors:\n${formatDiagnostics(errors).trimEnd()}`);
    });
    const hasKernels = !this.fault && this.shader.checked?.interface.computeEntryPoints.length;
    this.coverage = coverage && hasKernels ? new ModuleCoverage(coverage, this.label, this.#code) : undefined;
  }

  async getCompilationInfo(): Promise<GPUCompilationInfo> {
    return new GPUCompilationInfo(this.#diagnostics, this.#code);
  }
}
