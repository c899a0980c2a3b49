export type { Diagnostic, Excerpt, Severity } from './base/diagnostics.js';
export { SpvkitError } from './base/error.js';
export { type FormatOptions, formatDiagnostics } from './base/format.js';
export { compile } from './compiler/compile.js';
export type { IncludedFile, IncludeResolver } from './compiler/glsl/index.js';
export type { CompileOptions, Language, Stage } from './compiler/options.js';
export type { CompileResult } from './compiler/steps/translate.js';
export type { DeviceInfo } from './device/types.js';
export type { Finding } from './engine/check/run/findings.js';
export type { FindingKind } from './engine/check/run/kinds.js';
export type { Trace, TracedData, TracedValue, TracedVariable, TraceStep } from './engine/inspect/trace.js';
export type { Kernel } from './engine/kernel.js';
export { TimeLimitError } from './engine/runtime/dispatch.js';
export type { RunResult } from './engine/runtime/runtime.js';
export type { EngineBuffer } from './job/buffer.js';
export { type CompareOptions, compare, decodeFloats, encodeFloats, type NarrowFloat } from './job/buffers/arrays.js';
export { type Coverage, createCoverage, type FileCoverage } from './job/coverage/coverage.js';
export type { FormatName } from './job/images/formats.js';
export type { ImageResource, ImageViewOptions } from './job/images/images.js';
export type { SamplerResource } from './job/images/samplers.js';
export type {
  Backend,
  DispatchOptions,
  KernelOptions,
  PushValue,
  Resource,
  RunOptions,
  TensorResource,
  TraceTarget,
} from './job/options.js';
export type { FlexibleMatrixShape, MatrixShape } from './job/profiles/matrices.js';
export type { ProfileFile } from './job/profiles/read.js';
export { createBuffer, createEngine, createKernel, type Engine, listDevices, run } from './run.js';
export type { SpecValues } from './spirv/constants.js';
export { type OptimizeOptions, optimize } from './spirv/optimize/index.js';
export { type ReflectOptions, reflect } from './spirv/reflect/index.js';
export type * from './spirv/reflect/reflection.js';
export { mergeLayouts } from './spirv/reflect/webgpu/merge.js';
export type {
  BindingOptions,
  LayoutEntry,
  VertexInput,
  WebGpuBinding,
  WebGpuLayouts,
} from './spirv/reflect/webgpu-layouts.js';
export type { Environment, TargetEnv } from './spirv/target.js';
export { type AssembleOptions, type AssembleResult, assemble } from './spirv/text/assemble.js';
export type { Dialect } from './spirv/text/dialect.js';
export { type DisassembleOptions, disassemble } from './spirv/text/disassemble.js';
export { toWgsl } from './spirv/to-wgsl/index.js';
export type { ToWgslOptions, ToWgslResult, WebGpuFeature, WgslEntryPoint } from './spirv/to-wgsl/options.js';
export { type ValidateOptions, validate } from './spirv/validate/index.js';
export type { Provision } from './spirv/vulkan.js';
export { type SweepOptions, sweep } from './sweep.js';
