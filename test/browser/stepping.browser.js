import { expect, test } from 'vitest';
import { choose, run, settled, soon, texts, type, usePlayground, visit } from './visitor.js';

usePlayground();

const SOURCE = `#version 460
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { float o[]; };
shared float tile[8];
float twice(float x) {
  return 2 * x;
}
void main() {
  uint i = gl_LocalInvocationID.x;
  mat2 m;
  m[0] = vec2(1, i);
  tile[i] = twice(i);
  if (i == 7)
    tile[i] = 0;
  if (i > 99)
    return;
  o[i] = tile[i];
}`;

const recorded = (page) => page.waitForSelector('#stepper[aria-busy=false]');
const lineOf = async (page) => Number(await page.inputValue('#step-line'));
const variables = async (page) => {
  const rows = page.locator('#variables .named:has(> .value)');
  const pairs = await rows.evaluateAll((all) =>
    all.map((row) => ['.name', '.value'].map((part) => row.querySelector(part).textContent)),
  );
  return Object.fromEntries(pairs);
};

async function ran(options) {
  const page = await visit(undefined, options);
  await page.click('#new');
  await type(page, SOURCE);
  await page.click('#tab-run');
  await page.fill('[name=groups]', '1');
  await run(page);
  return page;
}

async function linesAfter(page, act, inputs) {
  const lines = [];
  for (const input of inputs) {
    await act(input);
    lines.push(await lineOf(page));
  }
  return lines;
}

test('a cell opens its writer, and the mouse steps through it', async () => {
  const page = await ran();
  const stored = () => page.evaluate(() => JSON.stringify({ ...localStorage }));
  const before = await stored();
  await page.locator('.values td + td').nth(3).click();
  await recorded(page);
  expect([await page.inputValue('#step-invocation'), await lineOf(page)]).toEqual(['3', 17]);
  expect(await texts(page, '#this-line .named > *')).toEqual(['o[3]', 'stored', '6']);
  expect(await texts(page, '#variables .cell')).toEqual(['1', 'undef', '3', 'undef']);
  expect(await page.locator('#shared .cell').nth(5).getAttribute('aria-label')).toBe('[5] = 10');
  expect(await texts(page, '.line-never-run')).toEqual(['    return;']);
  expect(await texts(page, '.line-run-by-others')).toEqual(['    tile[i] = 0;']);

  const number = (line) => page.locator('#editor .cm-gutterElement', { hasText: new RegExp(`^${line}$`) });
  await number(14).click();
  await soon(page, '#step-message').toBe('Only other invocations ran line 14.');
  await number(11).click();
  const click = (move) => page.click(`#step-${move}`);
  expect(await linesAfter(page, click, ['over', 'into', 'into'])).toEqual([12, 5, 6]);
  expect(await texts(page, '.line-stepped')).toEqual(['  return 2 * x;']);
  expect([await texts(page, '.call'), await variables(page)]).toEqual([['twice line 6', 'main line 12'], { x: '3' }]);
  await page.locator('.call').last().click();
  expect(await variables(page)).toEqual({ i: '3' });
  expect(await linesAfter(page, click, ['out', 'backInto', 'out', 'back', 'back'])).toEqual([12, 6, 12, 12, 11]);

  await page.getByRole('button', { name: 'i', exact: true }).click();
  await page.getByRole('option', { name: 'Invocation 7: 7' }).click();
  await expect.poll(() => variables(page)).toEqual({ i: '7' });
  expect([await lineOf(page), await texts(page, '.line-run-by-others')]).toEqual([11, []]);
  await page.click('#step-close');
  expect([await page.isVisible('.values'), await texts(page, '.line-never-run')]).toEqual([true, []]);
  expect(await stored()).toBe(before);
});

test('the keyboard does the same, and an edit keeps the place', async () => {
  const page = await ran();
  const press = (key) => page.keyboard.press(key);
  await page.focus('.values td[tabindex="0"]');
  for (const key of ['ArrowRight', 'ArrowRight', 'Enter']) await press(key);
  await recorded(page);
  const keys = [
    'Home',
    'ArrowDown',
    'F10',
    'ArrowDown',
    'ArrowRight',
    'F11',
    'Shift+F11',
    'ArrowLeft',
    'ArrowUp',
    'End',
  ];
  expect(await linesAfter(page, press, keys)).toEqual([8, 9, 11, 12, 5, 6, 12, 6, 5, 17]);
  const spoken = page.getByRole('slider', { name: 'Step' });
  expect(await spoken.getAttribute('aria-valuetext')).toMatch(/line 17: o\[i\] = tile\[i\];, o\[2\] = 4$/);
  await press('Escape');
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe('4');
  await press('Enter');
  await recorded(page);

  await page.fill('#step-invocation', '8');
  await press('Enter');
  await soon(page, '#step-message').toContain('from (0, 0, 0) to (7, 0, 0)');
  await page.fill('#step-line', '6');
  await press('Enter');
  expect(await variables(page)).toEqual({ x: '2' });

  await page.locator('#editor .cm-line').nth(8).click();
  await press('End');
  await page.keyboard.insertText(' i ^=');
  await settled(page);
  await soon(page, '#step-message').toMatch(/^The source has changed/);
  await page.keyboard.insertText(' 4;');
  await expect.poll(() => variables(page), { timeout: 60_000 }).toEqual({ x: '6' });
  await press('Control+F10');
  expect(await lineOf(page)).toBe(9);
  await run(page);
  expect(await page.isVisible('#stepper')).toBe(false);
});

test.each(['light', 'dark'])('a finding opens by touch at 320 px, in the %s theme', async (colorScheme) => {
  const page = await visit(undefined, { colorScheme, viewport: { width: 320, height: 568 }, hasTouch: true });
  await choose(page, 'A sum that starts anywhere');
  await run(page);
  await page.locator('#findings button').first().tap();
  await recorded(page);
  expect(await variables(page)).toMatchObject({ sum: 'undefined' });
  await page.tap('#step-back');
  expect(await lineOf(page)).toBe(12);
  for (const part of await page.locator('.line-stepped, .step-bar :is(button, input), #this-line h2').all()) {
    const { x, y, width, height } = await part.boundingBox();
    expect([x >= 0, y >= 0, x + width <= 320, y + height <= 568]).toEqual([true, true, true, true]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  await page.tap('#step-close');
  expect(await page.isVisible('#findings')).toBe(true);
});

test('a point of a heat map opens its writer, whose matrices are heat maps too', async () => {
  const page = await visit();
  await page.click('#plot canvas', { position: { x: 3, y: 3 } });
  await recorded(page);
  await soon(page, '#step-message').toContain('value 0 of c');
  expect(await page.getByRole('img', { name: /^Heat map of sum, from/ }).getAttribute('width')).toBe('16');
});
