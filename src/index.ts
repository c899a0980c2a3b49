export type { Diagnostic, Excerpt, Severity } from './base/diagnostics.js';
export { SpvkitError } from './base/error.js';
export { type FormatOptions, formatDiagnostics } from './base/format.js';
export { type CompareOptions, compare, decodeFloats, encodeFloats, type NarrowFloat } from './buffers/arrays.js';
export { compile } from './compile.js';
export type { DeviceInfo, FlexibleMatrixShape, MatrixShape } from './device/types.js';
export type { Finding, FindingKind } from './engine/check/run/findings.js';
export type { Kernel } from './engine/kernel.js';
export type { RunResult } from './engine/runtime/runtime.js';
export type { IncludedFile, IncludeResolver } from './glsl/index.js';
export type { EngineBuffer } from './job/buffer.js';
export type {
  Backend,
  DispatchOptions,
  KernelOptions,
  PushValue,
  Resource,
  RunOptions,
  TensorResource,
} from './job/options.js';
export { type OptimizeOptions, optimize } from './optimize/index.js';
export type { CompileOptions, Language, Stage } from './options.js';
export { type ReflectOptions, reflect } from './reflect/index.js';
export type * from './reflect/reflection.js';
export { createBuffer, createEngine, createKernel, type Engine, listDevices, run } from './run.js';
export type { SpecValues } from './spirv/constants.js';
export type { Environment, TargetEnv } from './spirv/target.js';
export type { Provision } from './spirv/vulkan.js';
export { type SweepOptions, sweep } from './sweep.js';
export { type AssembleOptions, type AssembleResult, assemble } from './text/assemble.js';
export type { Dialect } from './text/dialect.js';
export { type DisassembleOptions, disassemble } from './text/disassemble.js';
export type { CompileResult } from './translate.js';
export { type ValidateOptions, validate } from './validate/index.js';
