import { readFileSync } from 'node:fs';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { GALLERY } from '../../playground/src/state/gallery.js';
import { compile, disassemble, validate } from '../../src/index.js';
import { FRAGMENT } from '../playground/link-version-1.js';
import { choose, DOUBLE, hosts, run, settled, soon, sourceOf, texts, type, usePlayground, visit } from './visitor.js';

usePlayground();

test.each(['plain', 'isolated'])('each gallery example compiles and runs on the %s host', async (host) => {
  const page = await visit(hosts[host].url);
  expect(await page.evaluate('crossOriginIsolated')).toBe(host === 'isolated');
  await soon(page, '#verdict').toMatch(/^Ran in .* no findings/);
  for (const { title, hasBug, session } of GALLERY) {
    const spins = session.checkSeconds === 1;
    await choose(page, title);
    if (hasBug) await run(page);
    expect(await page.textContent('#status'), title).toMatch(/^Compiled/);
    expect(await page.textContent('#verdict'), title).toMatch(spins ? /^Ran out of time.* 1 error/ : /^Ran in/);
    expect((await page.locator('.line-faulty').count()) > 0, title).toBe(hasBug);
    expect(await page.isVisible('#plot :is(canvas, table)'), title).toBe(!spins);
  }
});

test('warnings stand apart from errors, with their calls, and silenced findings are counted', async () => {
  const page = await visit();
  await type(
    page,
    `#version 460
layout(binding = 0) buffer Values { float values[]; };
float peek(int i) { return values[i]; }
void main() {
  values[0] = mix(1.0, peek(-1), values[1] > 1e9);
  values[values.length()] = 2.0; // spvkit-ignore bounds
}`,
  );
  await run(page);
  expect(await page.textContent('#verdict')).toMatch(/ · 1 warning · 1 silenced$/);
  expect(await texts(page, '#findings .place')).toEqual(['line 3', 'line 5']);
  expect([await texts(page, '.line-faulty'), (await texts(page, '.line-doubtful')).length]).toEqual([[], 1]);
  await page.getByLabel('Warnings are errors').check();
  await run(page);
  expect(await page.textContent('#verdict')).toMatch(/ · 1 error · 1 silenced$/);
});

test('a typo is underlined as it is typed, until it is mended', async () => {
  const page = await visit();
  await type(page, DOUBLE.replace('  values', '  valeus'));
  expect(await texts(page, '.cm-lintRange-error')).toEqual(['valeus']);
  expect(await page.textContent('#problems')).toMatch(/'values'.*line 4/);
  await type(page, DOUBLE);
  expect(await texts(page, '.cm-lintRange-error, #problems li')).toEqual([]);
});

test.each(['spirv-tools', 'glslang'])('a pasted one-line listing of %s opens and runs', async (dialect) => {
  const page = await visit();
  const line = disassemble(compile(DOUBLE).spirv, { dialect }).replace(/\s+/g, ' ');
  await page.locator('#editor .cm-content').evaluate((editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, line);
  await soon(page, '#status').toMatch(/^Assembled and validated/);
  expect(await sourceOf(page)).toMatch(/^\s*(Op)?Capability Shader$/m);
  await page.click('#tab-run');
  await page.fill('[name=groups]', '3');
  await page.fill('[name="binding 0.0"]', '1, 2, 3');
  await run(page);
  await page.check('[value=table]');
  expect(await texts(page, '#plot td')).toEqual(['0', '2', '4', '6']);
});

test('a dropped module opens, and can be downloaded optimised', async () => {
  const page = await visit();
  await page.locator('#editor .cm-content').evaluate(
    (editor, words) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint32Array(words)], 'double.spv'));
      editor.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [...compile(DOUBLE).spirv],
  );
  await soon(page, '#status').toMatch(/^Assembled/);
  await page.getByLabel('Optimise').check();
  await settled(page);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download' }).click(),
  ]);
  expect(validate(new Uint32Array(new Uint8Array(readFileSync(await download.path())).buffer))).toEqual([]);
});

test('a line lights its instructions, and an instruction its line', async () => {
  const page = await visit();
  await type(page, DOUBLE);
  await page.click('#tab-spirv');
  await page.hover('#editor .cm-line:has-text("2.0")');
  await soon(page, '#panel-spirv .line-lit').toMatch(/OpFMul/);
  await page.hover('#editor .cm-line:has-text("#version")');
  await soon(page, '#panel-spirv .line-lit').toBe('');
  await page.hover('#panel-spirv .cm-line:has-text("OpFMul")');
  await soon(page, '#editor .line-lit').toMatch(/\*= 2.0/);
});

test('the reflection draws a layout, and names what a device needs', async () => {
  const page = await visit();
  await page.click('#tab-reflection');
  expect(await texts(page, '.chip')).toContain('shaderFloat8');
  await type(page, DOUBLE.replace('float values[]', 'float first; vec2 second; float values[]'));
  const columns = await page.locator('.piece').evaluateAll((pieces) => pieces.map(({ style }) => style.gridColumn));
  expect(columns.slice(0, 3)).toEqual(['1 / 5', '9 / 17', '1 / 5']);
});

test('a race shows both lines', async () => {
  const page = await visit();
  await choose(page, 'A sum that is sometimes right');
  await run(page);
  expect(await texts(page, '.line-faulty .cm-lintRange-error')).toEqual(['partial[lane + span]', 'partial[lane]']);
  expect(await texts(page, '#findings .place')).toEqual(['line 18', 'line 19']);
});

test('a link restores the state in another browser', async () => {
  const stateOf = async (page) => [
    await sourceOf(page),
    await page
      .locator('main :is(input, select, [role=tab])')
      .evaluateAll((controls) => controls.map(({ value, checked, ariaSelected }) => [value, checked, ariaSelected])),
  ];
  const page = await visit(hosts.plain.url + FRAGMENT);
  await soon(page, '#editor .cm-line').toMatch(/Größe/);
  await page.fill('[name="spec 0"]', '3');
  await page.getByLabel('Subgroup size').selectOption('64');
  await page.click('#tab-reflection');
  await page.click('#share');
  await expect.poll(() => page.url()).toMatch(/#v1\./);
  const other = await visit(page.url());
  await expect.poll(() => stateOf(other)).toEqual(await stateOf(page));
  await run(other);
  expect(await texts(other, '#plot td')).toEqual(['0', '3', '6', '9', '12']);
});

test('a damaged link gets a message, and no link loses what is in the editor', async () => {
  const page = await visit();
  await type(page, DOUBLE);
  for (const load of [() => page.goto(hosts.plain.url + FRAGMENT.slice(0, -20)), () => page.reload()]) {
    await load();
    await soon(page, '#notices').toMatch(/damaged/);
    expect(await sourceOf(page)).toBe(DOUBLE);
  }
  await page.goto(hosts.plain.url + FRAGMENT);
  await page.getByText('Undo').click();
  expect(await sourceOf(page)).toBe(DOUBLE);
});

test.each(['plain', 'isolated'])('an endless kernel is stopped on the %s host', async (host) => {
  const page = await visit(hosts[host].url);
  await type(page, DOUBLE.replace('  values', '  while (values[0] == values[0] || true) values'));
  await page.getByLabel('Check for bugs').uncheck();
  await page.dblclick('#run');
  // The compiler answers while the kernel spins.
  await page.locator('#editor .cm-content').press('?');
  await soon(page, '#status').toMatch(/error/);
  expect(await page.textContent('#run')).toBe('Stop');
  await page.click('#run');
  expect(await page.textContent('#verdict')).toBe('Stopped.');
  await expect.poll(() => page.workers().length).toBe(1);
  await type(page, DOUBLE);
  await run(page);
  expect(await page.textContent('#verdict')).toMatch(/^Ran in/);
});

test('names and messages stay text', async () => {
  const page = await visit();
  const markup = '<b id=made>x</b>';
  const listing = disassemble(compile(DOUBLE).spirv).replace(/"(values|Values|main)"/g, `"${markup}"`);
  await page.setInputFiles('#file', { name: 'a.spvasm', mimeType: 'text/plain', buffer: Buffer.from(listing) });
  await soon(page, '#panel-reflection').toContain(markup);
  await run(page);
  expect(await page.textContent('.chooser')).toContain(markup);
  await page.check('[value=glsl]');
  await type(page, `#version 460\n#error ${markup}`);
  expect(await page.textContent('#problems')).toContain('made');
  expect(await page.locator('#made').count()).toBe(0);
});

test('the keyboard leaves the editor, and moves between the tabs', async () => {
  const page = await visit();
  await page.focus('#editor .cm-content');
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  expect(await page.evaluate('document.activeElement.id')).toBe('tab-spirv');
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await soon(page, '#panel-spirv .cm-content').toMatch(/Module Version/);
});

test('it fits a phone, follows a dark system, and can be made light', async () => {
  const page = await visit(hosts.plain.url, { viewport: { width: 320, height: 720 }, colorScheme: 'dark' });
  for (const tab of ['spirv', 'reflection', 'run']) {
    await page.click(`#tab-${tab}`);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  }
  const redOfGround = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await redOfGround()).toBeLessThan(50);
  await page.click('#theme');
  expect(await redOfGround()).toBeGreaterThan(200);
});

test('npm run playground serves it from the sources', async () => {
  const server = await createServer({ root: 'playground', logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => server.close());
  const page = await visit((await server.listen()).resolvedUrls.local[0]);
  expect(await page.textContent('#verdict')).toMatch(/^Ran in/);
});
