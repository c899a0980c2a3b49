import { expect } from 'vitest';
import { compile, formatDiagnostics, toWgsl } from '../../src/index.ts';
import { tintsError } from './dawn.js';

export function moduleOf(source, options) {
  const { spirv, diagnostics } = compile(source, options);
  expect(spirv, formatDiagnostics(diagnostics)).toBeDefined();
  return spirv;
}

/** The result of `toWgsl`, whose text our compiler accepts, as must Tint if it is here. `spirv` is that text's module. */
export async function translated(spirv, options) {
  const result = toWgsl(spirv, options);
  expect(result.wgsl, formatDiagnostics(result.diagnostics)).toBeDefined();
  expect(await tintsError(result.wgsl)).toBeUndefined();
  return { ...result, spirv: moduleOf(result.wgsl, { language: 'wgsl' }) };
}

export const converted = (source, compileOptions, options) => translated(moduleOf(source, compileOptions), options);
