import { expect, test } from 'vitest';
import { compile, reflect, run, validate } from '../../src/index.ts';

const SOURCE = 'override n = 2u; fn twice(x: u32) -> u32 { return n * x; }';

test.each([{}, { optimize: true }, { keepUncalled: true }, { debugInfo: true }])(
  'a module with no entry point is a library, with %o',
  async (options) => {
    const { spirv, diagnostics } = compile(SOURCE, { language: 'wgsl', ...options });
    expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('no entry point') }]);
    expect(validate(spirv, { targetEnv: 'spv1.6' })).toEqual([]);
    expect(reflect(spirv).entryPoints).toEqual([]);
    await expect(run(spirv, { groups: [1, 1, 1] })).rejects.toThrow('has no entry point');
  },
);

test('an entry point that is asked for must be there', () => {
  const { spirv, diagnostics } = compile(SOURCE, { language: 'wgsl', entryPoint: 'twice' });
  expect([spirv, diagnostics[0].message]).toEqual([undefined, "the shader has no entry point 'twice'"]);
});
