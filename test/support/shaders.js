import { expect } from 'vitest';
import { compile, formatDiagnostics, validate } from '../../src/index.ts';
import { Inspector } from './inspector.js';

export const ARITHMETIC = 'EXT_shader_explicit_arithmetic_types';
export const MATRICES = 'KHR_cooperative_matrix KHR_memory_scope_semantics';

/** A shader with `body` in `main`, and a buffer of words called `o` to write results to. */
export function shader(body, { globals = '', extensions = '' } = {}) {
  const lines = extensions
    .split(' ')
    .filter(Boolean)
    .map((name) => `#extension GL_${name} : require\n`);
  return `#version 460\n${lines.join('')}layout(binding = 0) buffer Out { uint o[]; };\n${globals}\nvoid main() {\n${body}\n}\n`;
}

/** Compiles a shader that must have no errors, to a module that must be valid. */
export function build(source, options) {
  const { spirv, diagnostics } = compile(source, options);
  if (!spirv) expect.fail(formatDiagnostics(diagnostics));
  expect(
    formatDiagnostics(
      validate(spirv, { targetEnv: options?.targetEnv, scalarBlockLayout: /scalar|std430/.test(source) }),
    ),
  ).toBe('');
  return new Inspector(spirv);
}

/** The errors of a shader that must have some. */
export function refusal(source, options) {
  const { spirv, diagnostics } = compile(source, options);
  expect(spirv).toBeUndefined();
  return diagnostics.filter(({ severity }) => severity === 'error');
}

export const messages = (source, options) => refusal(source, options).map(({ message }) => message);

export const floatBits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
