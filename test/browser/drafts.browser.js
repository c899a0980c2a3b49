import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KEY, SHARED, STORED } from '../playground/draft-version-1.js';
import { FRAGMENT } from '../playground/link-version-1.js';
import {
  choose,
  DOUBLE,
  hosts,
  openTab,
  profile,
  run,
  settled,
  soon,
  sourceOf,
  texts,
  type,
  usePlayground,
  visit,
} from './visitor.js';

usePlayground();

const named = (title) => `// ${title}\n${DOUBLE}`;
const fileOf = (title) => ({ name: `${title}.comp`, mimeType: 'text/plain', buffer: Buffer.from(named(title)) });

async function titles(page) {
  await page.click('#show-drafts');
  const all = await texts(page, '.draft code');
  await page.keyboard.press('Escape');
  return all.sort();
}

async function append(page, text) {
  await page.focus('#editor .cm-content');
  await page.keyboard.press('ControlOrMeta+Home');
  await page.keyboard.press('End');
  await page.keyboard.type(text);
}

test('examples, files, links, New and typing over all leave the text in the drafts', async () => {
  const page = await visit();
  await type(page, named('typed'));
  await page.fill('[name="binding 0.0"]', '5 6 7');
  await choose(page, 'Replicated composites');
  await choose(page, 'Softmax with subgroups');
  await page.setInputFiles('#file', [fileOf('first'), fileOf('second')]);
  await soon(page, '#editor .cm-line').toMatch(/second/);
  await page.goto(hosts.plain.url + FRAGMENT);
  await soon(page, '#editor .cm-line').toMatch(/Größe/);
  await page.click('#new');
  await type(page, '// replaced');
  await type(page, '// last');
  await page.reload();
  expect(await titles(page)).toEqual(['Größe ✓', 'first', 'last', 'replaced', 'second', 'typed']);
  await page.click('#show-drafts');
  await page.click('.draft:has-text("typed")');
  await settled(page);
  expect([await sourceOf(page), await page.inputValue('[name="binding 0.0"]')]).toEqual([named('typed'), '5 6 7']);
});

test('two tabs that edit one draft each keep their own, through a reload', async () => {
  const context = await profile();
  const first = await openTab(context);
  await type(first, named('base'));
  const second = await openTab(context);
  await append(second, ' two');
  await append(first, ' one');
  for (const page of [first, second]) await page.reload();
  expect([await sourceOf(first), await sourceOf(second)]).toEqual([named('base one'), named('base two')]);
  await openTab(context, hosts.plain.url + FRAGMENT);
  await expect.poll(() => titles(first)).toEqual(['Größe ✓', 'base one', 'base two']);
});

test.each(['draft', 'link'])("the first release's %s opens and runs", async (kind) => {
  const localStorage = kind === 'draft' ? [{ name: KEY, value: STORED }] : [];
  const storageState = { cookies: [], origins: [{ origin: new URL(hosts.plain.url).origin, localStorage }] };
  const page = await visit(hosts.plain.url + (kind === 'link' ? SHARED : ''), { storageState });
  await expect.poll(() => sourceOf(page)).toBe(JSON.parse(STORED).source);
  await run(page);
  await page.check('[value=table]');
  expect(await texts(page, '#plot td')).toEqual(['0', '10.5', '20.5', '30.5']);
  expect(await page.getByLabel('Subgroup size').inputValue()).toBe('8');
});

test('a deleted draft can be had back', async () => {
  const page = await visit();
  await type(page, named('spare'));
  await page.click('#new');
  await page.click('#show-drafts');
  await page.click('#drafts button:text("Delete")');
  await page.click('#drafts button:text("Undo")');
  await page.reload();
  expect(await titles(page)).toEqual(['spare']);
});

const BAD_STORAGE = {
  full: () => {
    for (let size = 2 ** 23; size >= 1; size /= 2)
      try {
        localStorage.setItem(`filler ${size}`, 'x'.repeat(size));
      } catch {}
  },
  denied: () => {
    for (const name of ['localStorage', 'sessionStorage'])
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException('denied', 'SecurityError');
        },
      });
  },
};

test.each(['full', 'denied'])(
  'with storage %s, the page says so, keeps the text and asks before leaving',
  async (kind) => {
    const context = await profile();
    await context.addInitScript(BAD_STORAGE[kind]);
    const page = await openTab(context);
    await type(page, named('precious'));
    expect(await page.textContent('#notices')).toMatch(/not saved/);
    await choose(page, 'Replicated composites');
    await choose(page, 'Softmax with subgroups');
    expect(await page.textContent('#saved')).toBe('Not saved');
    await page.click('#show-drafts');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.click('#drafts button:text("Download")'),
    ]);
    expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
      'shader.comp',
      named('precious'),
    ]);
    const [question] = await Promise.all([
      page.waitForEvent('dialog'),
      page.evaluate('setTimeout(() => location.reload())'),
    ]);
    expect(question.type()).toBe('beforeunload');
    await question.dismiss();
    expect(await texts(page, '.draft code')).toEqual(['precious']);
  },
);
