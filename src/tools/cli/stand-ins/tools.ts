// What few runs of a stand-in need. It is loaded only then.
import { withDebugInfo } from '../../../compiler/debug-info/index.js';
import { preprocessGlsl } from '../../../compiler/glsl/preprocess-only.js';
import { reporting } from '../../../compiler/steps/translate.js';
import type { CompileResult, Diagnostic } from '../../../index.js';
import { combineSamplers } from '../../../spirv/combine-samplers.js';
import { compileRequest, type Request, type Shader, settingsFor } from './request.js';
import type * as Self from './tools.js';

export { assemble } from '../../../spirv/text/assemble.js';
export { disassemble } from '../../../spirv/text/disassemble.js';
export { validate } from '../../../spirv/validate/index.js';

export type Tools = typeof Self;

export function compile(shader: Shader, request: Request): CompileResult {
  return compileRequest(shader, request, { withDebugInfo, combineSamplers });
}

export function preprocess(shader: Shader, request: Request): { result?: string; diagnostics: Diagnostic[] } {
  const settings = settingsFor(shader, request);
  return reporting(shader.fileName, (sources, reporter) => preprocessGlsl(shader, settings, sources, reporter));
}
