import { withDebugInfo } from './debug-info/index.js';
import { readGlsl } from './glsl/index.js';
import type { CompileOptions } from './options.js';
import { compileWith } from './steps/compile-with.js';
import type { CompileResult, FrontEnds } from './steps/translate.js';
import { readWgsl } from './wgsl/index.js';

export const frontEnds: FrontEnds = (language) => (language === 'wgsl' ? readWgsl : readGlsl);

/** Compiles a shader to SPIR-V. A mistake in the shader is a diagnostic; only a wrong call throws. */
export function compile(source: string, options: CompileOptions = {}): CompileResult {
  const adapt = options?.debugInfo ? withDebugInfo : undefined;
  return compileWith(frontEnds, source, options, adapt);
}
