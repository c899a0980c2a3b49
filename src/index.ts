export type { Diagnostic, Excerpt, Severity } from './base/diagnostics.js';
export { SpvkitError } from './base/error.js';
export { type FormatOptions, formatDiagnostics } from './base/format.js';
export { type CompileResult, compile } from './compile.js';
export type { IncludedFile, IncludeResolver } from './glsl/index.js';
export type { CompileOptions, Language, Stage } from './options.js';
export type { Environment, TargetEnv } from './spirv/target.js';
export { type AssembleOptions, type AssembleResult, assemble } from './text/assemble.js';
export { type Dialect, type DisassembleOptions, disassemble } from './text/disassemble.js';
