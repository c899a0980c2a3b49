import { expect, test } from 'vitest';
import { choose, DOUBLE, hosts, run, settled, soon, texts, type, usePlayground, visit } from './visitor.js';

usePlayground();

const valuesOf = (page) => page.locator('.fields input').evaluateAll((inputs) => inputs.map(({ value }) => value));

async function enter(page, key, text) {
  await page.fill(`[name="${key}"]`, text);
  await page.keyboard.press('Enter');
  await settled(page);
}

test("a kernel typed over an example has default inputs, and an undo brings the example's back", async () => {
  const page = await visit();
  const presets = await valuesOf(page);
  await type(page, DOUBLE);
  expect(await valuesOf(page)).toEqual(['256', 'random:16x16']);
  await enter(page, 'binding 0.0', '1 2 3 4');
  expect(await texts(page, '#plot td')).toEqual(['0', '2', '4', '6', '8']);
  await page.press('#editor .cm-content', 'ControlOrMeta+z');
  await settled(page);
  expect(await valuesOf(page)).toEqual(presets);
});

test('an edited example keeps its inputs until its buffers are others', async () => {
  const page = await visit();
  await choose(page, 'Softmax with subgroups');
  await page.press('#editor .cm-content', 'ControlOrMeta+End');
  await page.keyboard.insertText('// A note');
  await settled(page);
  expect(await page.inputValue('[name=groups]')).toBe('24');
  await page.keyboard.press('ControlOrMeta+Home');
  while (
    !(await page.evaluate(() => getSelection().anchorNode.parentElement.closest('.cm-line').textContent)).startsWith(
      '#version',
    )
  )
    await page.keyboard.press('ArrowDown');
  await page.keyboard.press('End');
  await page.keyboard.insertText('\n#define values mine');
  await run(page);
  expect(await page.inputValue('[name="binding 0.0"]')).toBe('random:16x16');
  expect(await page.textContent('.chooser')).toBe('mine16 × 16 of f32');
});

test('New is blank, and offers a kernel that runs', async () => {
  const page = await visit();
  await page.click('#new');
  await settled(page);
  expect([await page.isVisible('.cm-placeholder'), await page.textContent('#problems')]).toEqual([true, '']);
  await page.click('#advice button');
  await run(page);
  expect(await page.textContent('#verdict')).toMatch(/no findings/);
});

test('a wrong input is marked until it is edited', async () => {
  const page = await visit();
  await enter(page, 'groups', '0');
  expect(await page.textContent('#verdict')).toMatch(/^Did not run/);
  expect(await page.getAttribute('[aria-invalid=true]', 'name')).toBe('groups');
  expect(await texts(page, '.fault:visible')).toEqual(['Must be at least 1 each way, or nothing would run.']);
  await page.fill('[name=groups]', '4 2');
  expect(await page.locator('[aria-invalid=true], .fault:visible').count()).toBe(0);
  await page.click('text=Use defaults');
  expect(await page.inputValue('[name=groups]')).toBe('8');
  await page.click('text=Undo');
  expect(await page.inputValue('[name=groups]')).toBe('4 2');
});

test.each([
  ['WGSL', '@compute @workgroup_size(1) fn main() {}'],
  ['Fragment', '#version 460\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = gl_FragCoord; }'],
])('text that needs the setting %s is pointed to it', async (name, source) => {
  const page = await visit();
  await type(page, source);
  await page.click(`#advice button:text-is("Switch to ${name}")`);
  await soon(page, '#status').toMatch(/^Compiled/);
  expect(await page.isVisible('#advice')).toBe(false);
});

test('a file that does not compile shows nothing of the last kernel', async () => {
  const page = await visit();
  await page.setInputFiles('#file', {
    name: 'a.comp',
    mimeType: 'text/plain',
    buffer: Buffer.from('#version 460\noops'),
  });
  await soon(page, '#status').toMatch(/error/);
  expect(await page.locator('.field:visible, #plot:visible').count()).toBe(0);
  expect(await page.textContent('#panel-spirv .cm-content')).toBe('');
});

test('at 320 pixels every choice of every menu can be read, and the page does not scroll sideways', async () => {
  const page = await visit(hosts.plain.url, { viewport: { width: 320, height: 640 } });
  const clipped = await page.locator('select:visible').evaluateAll((menus) => {
    const pen = document.createElement('canvas').getContext('2d');
    return menus.flatMap((menu) =>
      [...menu.options].flatMap(({ text, index }) => {
        menu.selectedIndex = index;
        const { fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(menu);
        pen.font = `${fontSize} ${fontFamily}`;
        const room = menu.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
        return pen.measureText(text).width > room + 1 ? [text] : [];
      }),
    );
  });
  expect(clipped).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
});
