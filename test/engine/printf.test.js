import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { ARITHMETIC, build, shader } from '../support/shaders.js';

async function printed(body, size = 1, groups = 1) {
  const globals = `layout(local_size_x = ${size}) in;`;
  const { words } = build(shader(body, { globals, extensions: `${ARITHMETIC} EXT_debug_printf` }));
  return (await run(words, { groups: [groups, 1, 1], bindings: { '0.0': new Uint32Array(1) }, threads: 2 })).printed;
}

// biome-ignore format: a table
test.each([
  ['%d %i %u', '-5, 7, 4000000000u', '-5 7 4000000000'],
  ['%x %X %#x %o %#o', '255, 255, 255, 8, 8', 'ff FF 0xff 10 010'],
  ['%#x %#o', '0, 0', '0 0'],
  ['[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d]', '42, 42, -42, 42, 42, 7', '[   42] [42   ] [-0042] [+42] [ 42] [007]'],
  ['[%06.3d] [%+u] [%.0d]', '7, 7u, 0', '[   007] [7] []'],
  ['%lu %ld %lx', '18446744073709551615ul, -5l, 1ul << 40', '18446744073709551615 -5 10000000000'],
  ['%f %.2f %8.3f %.0f', '1.5, -0.126, 3.14159, 2.7', '1.500000 -0.13    3.142 3'],
  ['%.0f %.0f %.2f %.1e', '0.5, 2.5, 0.125, 1.25', '0 2 0.12 1.2e+00'],
  ['%e %E %g %g %g %g', '1234.5, 0.00012, 100000.0, 1e6, 0.0001, 0.0', '1.234500e+03 1.200000E-04 100000 1e+06 0.0001 0'],
  ['%a %a %.2a', '1.0, -0.375, 1.0', '0x1p+0 -0x1.8p-2 0x1.00p+0'],
  ['%.2e %g %.3g %08a', '9.999, 999999.5, 0.00001, 1.0', '1.00e+01 1e+06 1e-05 0x001p+0'],
  ['%a', '1023.9999999999999lf', '0x1.fffffffffffffp+9'],
  ['%f %F [%05f]', 'uintBitsToFloat(0x7f800000u), uintBitsToFloat(0x7fc00000u), uintBitsToFloat(0x7f800000u)', 'inf NAN [  inf]'],
  ['%v3d; %1.1v2f; %v2lu', 'ivec3(1, -2, 3), vec2(0.5, 1), u64vec2(1, 2)', '1, -2, 3; 0.5, 1.0; 1, 2'],
  ['%d %f %d 100%%', 'int8_t(-3), 1.5hf, true', '-3 1.500000 1 100%'],
])('%s', async (format, args, text) => expect(await printed(`debugPrintfEXT("${format}", ${args});`)).toEqual([text]));

test('only active invocations print, in the order of their ids', async () => {
  const body = 'uint i = gl_GlobalInvocationID.x; for (uint k = 0u; k < i % 3u; k++) debugPrintfEXT("%u.%u", i, k);';
  const wanted = Array.from({ length: 60 }, (_, i) => [`${i}.0`, `${i}.1`].slice(0, i % 3));
  expect(await printed(body, 20, 3)).toEqual(wanted.flat());
});
