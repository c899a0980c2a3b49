import { compile, formatDiagnostics, run } from '../../src/index.ts';
import { shader } from './shaders.js';

/** Runs one workgroup of a shader that `shader` makes, and gives the first `count` words of `o`. */
export async function wordsFrom(body, count, { globals, extensions, size = 1, bindings, ...options } = {}) {
  const spirv = moduleOf(shader(body, { globals: `layout(local_size_x = ${size}) in;\n${globals ?? ''}`, extensions }));
  const o = new Uint32Array(count);
  await run(spirv, { groups: [1, 1, 1], bindings: { o, ...bindings }, ...options });
  return [...o];
}

/** The words of a shader that must compile. */
export function moduleOf(source, options) {
  const { spirv, diagnostics } = compile(source, options);
  if (!spirv) throw new Error(formatDiagnostics(diagnostics));
  return spirv;
}
