import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { disassemble, validate } from '../src/index.ts';
import load from '../src/tools/webgpu-glslang.ts';

const SOURCE = '#version 450\nvoid main() {}\n';

test('it can be awaited, and gives SPIR-V 1.0 by default', async () => {
  const spirv = (await load()).compileGLSL(SOURCE, 'fragment');
  expect(validate(spirv, { targetEnv: 'vulkan1.0' })).toEqual([]);
  expect(disassemble(spirv)).toMatch(/Version: 1.0.*OpEntryPoint Fragment/s);
});

test('it can be required, and used at once', () => {
  const result = createRequire(import.meta.url)('spvkit/glslang')().compileGLSLZeroCopy(SOURCE, 'compute', true, '1.2');
  expect(disassemble(result.data)).toMatch(/Version: 1.2.*void main/s);
  result.free();
});

test('a mistake throws, with its diagnostics', () => {
  expect(() => load().compileGLSL(`${SOURCE}int x = y;`, 'vertex')).toThrow(
    expect.objectContaining({
      message: expect.stringMatching(/^GLSL compilation failed\n.*:3:9: error: /),
      diagnostics: [expect.objectContaining({ line: 3 })],
    }),
  );
  expect(() => load().compileGLSL(SOURCE)).toThrow('shader_stage');
  expect(() => load().compileGLSL(SOURCE, 'vertex', false, '2.0')).toThrow('spirv_version');
});
