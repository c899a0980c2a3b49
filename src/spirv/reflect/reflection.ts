// What `reflect` returns. It is plain data, and a number that only a device or a dispatch can tell is null.
import type { Provision } from '../vulkan.js';
import type { WebGpuLayouts } from './webgpu-layouts.js';

export interface Reflection {
  /** Of SPIR-V, such as `1.6`. */
  version: string;
  capabilities: string[];
  extensions: string[];
  entryPoints: EntryPointInfo[];
  bindings: Binding[];
  /** Those that a kernel's source declares and the module leaves out, if there are any. A host need not supply them. */
  omittedBindings?: { set: number; binding: number; names: readonly string[] }[];
  pushConstants: Variable[];
  specConstants: SpecConstant[];
  cooperativeMatrices: CooperativeMatrix[];
  matrixProducts: MatrixProduct[];
  cooperativeVectors: CooperativeVector[];
  tensors: Tensor[];
  heaps: Heap[];
  vulkan: DeviceNeeds;
  /** Absent if the module has a stage or a resource that WebGPU lacks. */
  webgpu?: WebGpuLayouts;
}

export interface TypeInfo {
  /** Such as `f16`, `vec4<f32>`, `array<u32, 8>`, or the name of a struct. */
  name: string;
  /** In bytes, with a runtime array counted as empty. */
  size: number;
  /** Of the scalar, in a scalar, a vector or a matrix. */
  format?: string;
  /** Of components, columns or elements. */
  count?: number | null;
  /** Of an array. */
  stride?: number | null;
  /** Of an array; a column of a matrix. */
  element?: TypeInfo;
  members?: Member[];
}

export interface Member {
  name: string;
  offset: number | null;
  type: TypeInfo;
  matrixStride?: number;
  rowMajor?: boolean;
}

export interface Variable {
  /** The variable's name, or else its block's. */
  name: string;
  type: TypeInfo;
  /** The names of the entry points that reach it. */
  usedBy: string[];
}

export type BindingKind =
  | 'uniform-buffer'
  | 'storage-buffer'
  | 'sampler'
  | 'combined-image-sampler'
  | 'sampled-image'
  | 'storage-image'
  | 'uniform-texel-buffer'
  | 'storage-texel-buffer'
  | 'input-attachment'
  | 'acceleration-structure'
  | 'tensor';

export interface ImageInfo {
  dimension: '1d' | '2d' | '3d' | 'cube' | 'buffer';
  arrayed: boolean;
  multisampled: boolean;
  depth: boolean;
  /** Of the numbers that a shader reads or writes, such as `f32`. */
  component: string;
  /** SPIR-V's name, such as `Rgba8`, if the shader declares one. */
  format?: string;
}

/** `type` is that of one descriptor. */
export interface Binding extends Variable {
  set: number;
  binding: number;
  kind: BindingKind;
  /** Of descriptors. */
  count: number | null;
  access: 'read' | 'write' | 'read-write';
  /** Of an image or a texel buffer. */
  image?: ImageInfo;
}

export interface StageVariable {
  name: string;
  type: TypeInfo;
  location?: number;
  component?: number;
  builtIn?: string;
}

export interface EntryPointInfo {
  name: string;
  stage: string;
  workgroupSize?: (number | null)[];
  sharedBytes: number;
  /** A block whose members are built-ins or have locations is listed by its members. */
  inputs: StageVariable[];
  outputs: StageVariable[];
}

/** A value that a JSON number cannot hold exactly is a string. */
export type SpecValue = number | boolean | string;

export interface SpecConstant {
  id: number;
  name: string;
  format: string;
  default: SpecValue;
  value: SpecValue;
  /** Of a WGSL override that is used and has no initialiser. `default` is then only a placeholder. */
  required?: boolean;
  /** Of a WGSL override that is derived from others: the id of the boolean that a host sets along with it. */
  givenId?: number;
}

export interface CooperativeMatrix {
  format: string;
  scope: string | null;
  rows: number | null;
  columns: number | null;
  use: string | null;
}

/** A multiplication, in the terms of `VkCooperativeMatrixPropertiesKHR`. */
export interface MatrixProduct {
  m: number | null;
  n: number | null;
  k: number | null;
  a: string;
  b: string;
  c: string;
  result: string;
  saturating: boolean;
  scope: string | null;
}

export interface CooperativeVector {
  format: string;
  count: number | null;
}

export interface Tensor {
  format: string;
  rank: number | null;
  shape: (number | null)[] | null;
}

export interface Heap {
  kind: 'resource' | 'sampler';
  name: string;
  /** What is read from it. */
  descriptors: BindingKind[];
}

/** One thing that the module asks of a device. */
export interface Need {
  /** A capability, a SPIR-V extension, or something that the module does. */
  reason: string;
  /** Empty if Vulkan does not have it. */
  anyOf: Provision[];
  /** Present if only a pipeline with this stage has the need. */
  stage?: string;
}

/** The first four are one choice that meets every need, on the oldest Vulkan that can. */
export interface DeviceNeeds {
  version: string;
  extensions: string[];
  features: string[];
  properties: string[];
  needs: Need[];
}
