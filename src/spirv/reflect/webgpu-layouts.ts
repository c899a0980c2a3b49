// A module's interface in WebGPU's own terms. It is plain data, which can be passed to WebGPU as it is.
import { BOOLEAN, type Kind, type OptionTable } from '../../base/option-table.js';
import type { StorageFormat } from '../wgsl-words.js';

export type ViewDimension = '1d' | '2d' | '2d-array' | 'cube' | 'cube-array' | '3d';
export type SampleType = 'float' | 'unfilterable-float' | 'depth' | 'sint' | 'uint';
export type StorageAccess = 'write-only' | 'read-only' | 'read-write';

/** Has exactly one of its members. */
export interface ResourceLayout {
  buffer?: { type: 'uniform' | 'storage' | 'read-only-storage' };
  sampler?: { type: 'filtering' | 'non-filtering' | 'comparison' };
  texture?: { sampleType: SampleType; viewDimension: ViewDimension; multisampled: boolean };
  storageTexture?: { access: StorageAccess; format: StorageFormat; viewDimension: ViewDimension };
  externalTexture?: Record<string, never>;
}

/** A `GPUBindGroupLayoutEntry`. */
export interface LayoutEntry extends ResourceLayout {
  binding: number;
  /** The flags of `GPUShaderStage`. */
  visibility: number;
}

/** The rule by which something that WebGPU lacks got its binding. */
export type BindingRule = 'combined-texture' | 'combined-sampler' | 'push-constants' | 'input-attachment';

export interface WebGpuBinding {
  /** As the source has it. Both halves of a combined sampler have its name. */
  name: string;
  group: number;
  binding: number;
  rule?: BindingRule;
  /** Its index in an array of bindings. The elements take bindings that follow one another. */
  element?: number;
}

export type VertexFormat =
  `${'float16' | 'float32' | 'sint32' | 'uint32'}${'' | 'x2' | 'x4'}` | `${'float32' | 'sint32' | 'uint32'}x3`;

/** With an `offset`, it is a `GPUVertexAttribute`. `format` is the one that the shader reads unconverted. */
export interface VertexInput {
  entryPoint: string;
  name: string;
  shaderLocation: number;
  format: VertexFormat;
}

export interface WebGpuLayouts {
  /** For `createBindGroupLayout`, one for each group up to the last that is used. */
  bindGroupLayouts: { entries: LayoutEntry[] }[];
  /** What goes at each of those entries. */
  bindings: WebGpuBinding[];
  vertexInputs: VertexInput[];
  /** For `createPipelineLayout`: the bytes of immediate data. */
  immediateSize: number;
}

/** Where the things go that WebGPU lacks. No default depends on the shader, so the stages of a pipeline agree. */
export interface BindingOptions {
  /** What is added to a combined sampler's binding to give that of its sampler. By default 100. */
  samplerOffset?: number;
  /** The group of those samplers. By default each is in the group of its texture. */
  samplerGroup?: number;
  /** The group of the uniform buffer that push constants become. By default 0. */
  pushGroup?: number;
  /** Its binding. By default 99. */
  pushBinding?: number;
  /** Make push constants immediate data, and not a uniform buffer. */
  immediates?: boolean;
}

/** Far past what any device offers. It bounds the list of groups. */
export const MOST_GROUPS = 256;

const below = (limit: number): Kind => ({
  wanted: `a whole number from 0 to ${limit - 1}`,
  accepts: (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) < limit,
});

export const BINDING_OPTIONS: OptionTable<BindingOptions> = {
  samplerOffset: /* @__PURE__ */ below(65_536),
  samplerGroup: /* @__PURE__ */ below(MOST_GROUPS),
  pushGroup: /* @__PURE__ */ below(MOST_GROUPS),
  pushBinding: /* @__PURE__ */ below(65_536),
  immediates: BOOLEAN,
};
