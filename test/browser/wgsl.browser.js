import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { DOUBLE, soon, sourceOf, texts, type, usePlayground, visit } from './visitor.js';

usePlayground();

const SUM = `#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
  values[gl_LocalInvocationIndex] = subgroupAdd(values[gl_LocalInvocationIndex]);
}`;
const WIDE = DOUBLE.replace('float', 'double');
const LINES = '#panel-wgsl .cm-line';
const downloadButton = (page) => page.locator('#panel-wgsl').getByRole('button', { name: 'Download' });

async function openWgsl(source, options) {
  const page = await visit(undefined, options);
  await type(page, source);
  await page.click('#tab-wgsl');
  return page;
}

test.each([
  ['light', { width: 1280, height: 800 }],
  ['dark', { width: 375, height: 740 }],
])('the tab has the WGSL and what it needs, in the %s theme at %j', async (colorScheme, viewport) => {
  const page = await openWgsl(SUM, { colorScheme, viewport });
  await soon(page, LINES).toMatch(/@compute @workgroup_size\(8\)[\s\S]*subgroupAdd\(/);
  await soon(page, '#panel-wgsl .bar').toContain('Needs subgroups');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(viewport.width);

  const [download] = await Promise.all([page.waitForEvent('download'), downloadButton(page).click()]);
  const saved = readFileSync(await download.path(), 'utf8');
  expect([download.suggestedFilename(), saved]).toEqual(['shader.wgsl', (await texts(page, LINES)).join('\n')]);
  expect(compile(saved, { language: 'wgsl' }).diagnostics).toEqual([]);
});

test('a refusal leads to its line, and no earlier WGSL stays', async () => {
  const page = await openWgsl(DOUBLE);
  await soon(page, LINES).toContain('array<f32>');

  await type(page, WIDE);
  await soon(page, '#panel-wgsl .problem').toMatch(/WGSL has no 64-bit floats.*line 4/);
  expect([await page.isVisible('#panel-wgsl .code'), await downloadButton(page).isEnabled()]).toEqual([false, false]);
  await page.click('#panel-wgsl button.problem');
  await page.keyboard.press('End');
  await page.keyboard.insertText(' // here');
  expect(await sourceOf(page)).toContain('*= 2.0; // here');

  await type(page, `${DOUBLE} oops`);
  await expect.poll(() => page.getByText('The WGSL appears here').isVisible()).toBe(true);
  expect([await texts(page, '#panel-wgsl .problem'), await downloadButton(page).isEnabled()]).toEqual([[], false]);

  await type(page, DOUBLE);
  await soon(page, LINES).toContain('array<f32>');
});
