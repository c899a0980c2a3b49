import { run } from './interpreter.js';
import { build, refusal } from './shaders.js';

const WGSL = { language: 'wgsl' };

/** A compute shader with `body` in `main`, and a buffer of words called `o` to write results to. */
export const kernel = (body, globals = '') =>
  `${globals}\n@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n@compute @workgroup_size(1) fn main() {\n${body}\n}\n`;

export const buildWgsl = (source, options) => build(source, { ...WGSL, ...options });
export const refuseWgsl = (source, options) => refusal(source, { ...WGSL, ...options });

export const wgslResults = (count, body, { globals, input, options } = {}) =>
  run(buildWgsl(kernel(body, globals), options), input).slice(0, count);
