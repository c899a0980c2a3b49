export type { Diagnostic, Excerpt, Severity } from './base/diagnostics.js';
export { SpvkitError } from './base/error.js';
export { type FormatOptions, formatDiagnostics } from './base/format.js';
export { type CompileResult, compile } from './compile.js';
export type { IncludedFile, IncludeResolver } from './glsl/index.js';
export type { CompileOptions, Language, Stage } from './options.js';
export type { TargetEnv } from './spirv/target.js';
