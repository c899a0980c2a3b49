import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { choose, run, settled, soon, usePlayground, visit } from './visitor.js';

usePlayground();

const file = (buffer) => ({ name: 'my photo.png', mimeType: 'image/png', buffer });
const PLAIN = file(PNG.sync.write({ width: 3, height: 2, data: Buffer.alloc(24, Buffer.of(10, 120, 250, 255)) }));
const shown = (page) =>
  page.$eval('#plot canvas', (canvas) => [
    canvas.width,
    canvas.height,
    ...canvas.getContext('2d').getImageData(0, 0, 1, 1).data,
  ]);

test.each([
  ['light', { width: 1280, height: 800 }],
  ['dark', { width: 375, height: 740 }],
])('a file goes in and a picture comes out, in the %s theme at %j', async (colorScheme, viewport) => {
  const page = await visit(undefined, { colorScheme, viewport });
  await choose(page, 'Edges of a picture');
  await soon(page, '.chooser small').toBe('240 × 360 of rgba8unorm');
  const chooser = page.locator('.image-field input[type=file]').first();
  await chooser.setInputFiles(file(Buffer.from('no picture')));
  await soon(page, 'body').toContain('Cannot use my photo.png: it is damaged');
  await chooser.setInputFiles(PLAIN);
  await expect.poll(() => page.inputValue('[name="binding 0.0"]')).toBe('my photo.png');
  await run(page);
  await expect.poll(() => shown(page)).toEqual([3, 2, 10, 120, 250, 255]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(viewport.width);

  await page.reload();
  await settled(page);
  await run(page);
  await soon(page, '.fault:not(:empty)').toMatch(/^Needs the file 'my photo.png'/);
});
