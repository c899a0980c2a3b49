// What `toWgsl` takes and gives.
import type { Diagnostic } from '../../base/diagnostics.js';
import { BOOLEAN, FUNCTION, type OptionTable, RECORD, STRING } from '../../base/option-table.js';
import type { SpecValues } from '../constants.js';
import { BINDING_OPTIONS, type BindingOptions, type WebGpuLayouts } from '../reflect/webgpu-layouts.js';
import type { validate } from '../validate/index.js';

export interface ToWgslOptions extends BindingOptions {
  /** The one to convert. By default they all are. */
  entryPoint?: string;
  /** Negate the Y of a vertex shader's position, for one that was written for Vulkan's clip space. */
  flipY?: boolean;
  /** Specialisation constants to fix, by id or by name. The others become overrides. */
  spec?: SpecValues;
  /** Checks the module first. Node does so anyway; a page must pass `validate` for a module that it cannot trust. */
  validate?: typeof validate;
}

export const TO_WGSL_OPTIONS: OptionTable<ToWgslOptions> = {
  ...BINDING_OPTIONS,
  entryPoint: STRING,
  flipY: BOOLEAN,
  spec: RECORD,
  validate: FUNCTION,
};

export interface WgslEntryPoint {
  /** As in the module, unless WGSL does not allow that name. */
  name: string;
  stage: 'vertex' | 'fragment' | 'compute';
}

export type WebGpuFeature =
  | 'shader-f16'
  | 'subgroups'
  | 'clip-distances'
  | 'dual-source-blending'
  | 'primitive-index'
  | 'bgra8unorm-storage'
  | 'texture-formats-tier1'
  | 'texture-formats-tier2'
  | 'chromium-experimental-subgroup-matrix';

export interface Translation {
  wgsl: string;
  entryPoints: WgslEntryPoint[];
  layouts: WebGpuLayouts;
  /** For `requestDevice`. */
  features: WebGpuFeature[];
}

/** It has a translation exactly when no diagnostic is an error. */
export type ToWgslResult = (Translation | { [Name in keyof Translation]?: undefined }) & { diagnostics: Diagnostic[] };
