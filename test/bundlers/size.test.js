import { expect, test } from 'vitest';
import { bundleOf, gzippedBytes } from '../../scripts/bundle-sizes.mjs';
import * as library from '../../src/index.js';

test('the whole library bundles for a browser, with nothing of Node or Vulkan', async () => {
  expect(await bundleOf(...Object.keys(library))).not.toMatch(/["']node:|\bBuffer\.|koffi/);
});

test('compile alone is under 205 KB', async () => {
  expect(gzippedBytes(await bundleOf('compile'))).toBeLessThan(205_000);
});

test('GLSL to WGSL is under 260 KB', async () => {
  expect(gzippedBytes(await bundleOf('compile', 'toWgsl'))).toBeLessThan(260_000);
});

test('compile alone takes both languages, and brings no other tool', async () => {
  const code = await bundleOf('compile');
  expect(code).not.toMatch(/WebAssembly|no SPIR-V listing/);
  const { compile } = await import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`);
  for (const [fileName, source] of [
    ['a.comp', '#version 460\nlayout(local_size_x = 2) in;\nvoid main() {}'],
    ['a.wgsl', '@compute @workgroup_size(2) fn main() {}'],
  ])
    expect(compile(source, { fileName }).spirv).toEqual(library.compile(source, { fileName }).spirv);
});

test('a small export leaves every table behind', async () => {
  expect((await bundleOf('formatDiagnostics', 'SpvkitError')).length).toBeLessThan(4000);
});
