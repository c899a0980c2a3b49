import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Drafts } from '../../playground/src/state/drafts.js';
import { GALLERY } from '../../playground/src/state/gallery.js';
import { sessionOf } from '../../playground/src/state/link.js';
import { titleOf } from '../../playground/src/state/names.js';
import { BLANK } from '../../playground/src/state/session.js';
import { Shelf } from '../../playground/src/state/storage.js';
import { execute } from '../../playground/src/work/execute.js';
import { KEY, SHARED, STORED } from './draft-version-1.js';

/** The browser's `Storage`, with room for so many characters. */
function storageOf(entries = [], room = Number.POSITIVE_INFINITY) {
  const items = new Map(entries);
  return {
    get length() {
      return items.size;
    },
    key: (i) => [...items.keys()][i],
    getItem: (key) => items.get(key) ?? null,
    removeItem: (key) => items.delete(key),
    setItem(key, value) {
      if ([...new Map(items).set(key, value).values()].join('').length > room) throw new Error('quota exceeded');
      items.set(key, value);
    },
  };
}

const tabOn = (shared, own = storageOf()) => new Drafts(new Shelf(() => shared), new Shelf(() => own));
const text = (source) => ({ ...BLANK, source });
const sourcesIn = (drafts) =>
  drafts
    .list()
    .map(({ session }) => session.source)
    .sort();

test("the first release's draft and link open whole, and the draft outlasts what follows", async () => {
  const drafts = tabOn(storageOf([[KEY, STORED]]));
  const session = drafts.resume();
  expect(session).toMatchObject(JSON.parse(STORED));
  expect(await sessionOf(SHARED)).toEqual(session);
  expect([...(await execute(session)).results[0].numbers]).toEqual([10.5, 20.5, 30.5]);
  for (const each of [session, GALLERY[1].session, GALLERY[2].session]) drafts.close(each);
  expect(drafts.list().map((draft) => draft.session)).toEqual([session]);
});

test('edits make one draft, and an untouched example or an empty page none', () => {
  const drafts = tabOn(storageOf());
  for (const source of ['a', 'ab', 'abc']) drafts.save(text(source));
  for (const session of [text('abc'), GALLERY[0].session, text(' \n'), text('abc')]) drafts.close(session);
  expect(sourcesIn(drafts)).toEqual(['abc']);
  drafts.save({ ...GALLERY[0].session, inputs: { groups: '7' } });
  expect(drafts.list()).toHaveLength(2);
});

test('a reload finds what its own tab had, and a new tab what any had last', () => {
  const [shared, own] = [storageOf(), storageOf()];
  tabOn(shared, own).save(text('mine'));
  tabOn(shared).save(GALLERY[3].session);
  expect(tabOn(shared, own).resume()).toEqual(text('mine'));
  expect(tabOn(shared).resume()).toEqual(GALLERY[3].session);
});

test('whatever three tabs do, each text that is in an editor or was left behind is stored', () => {
  const step = fc.tuple(fc.nat(2), fc.constantFrom('type', 'example', 'join', 'empty'));
  const property = fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
    const shared = storageOf();
    const tabs = [0, 1, 2].map(() => ({ drafts: tabOn(shared), session: BLANK }));
    const left = [];
    for (const [n, [i, action]] of steps.entries()) {
      const tab = tabs[i];
      if (action !== 'type' && action !== 'empty') {
        tab.drafts.close(tab.session);
        if (action === 'example') left.push(tab.session.source);
      }
      const own = tab.session === GALLERY[0].session ? '' : tab.session.source;
      if (action === 'type') tab.session = text(`${own}${n};`);
      else if (action === 'join') tab.session = tab.drafts.list()[0]?.session ?? BLANK;
      else tab.session = action === 'example' ? GALLERY[0].session : BLANK;
      if (action === 'empty') tab.drafts.close(text(own));
      tab.drafts.save(tab.session);
      for (const { drafts, session } of tabs) drafts.reconcile(session);
      const stored = sourcesIn(tabOn(shared));
      const isTyped = (source) => /^\d/.test(source);
      for (const source of tabs.map(({ session }) => session.source).filter(isTyped)) expect(stored).toContain(source);
      // A draft that was left may have been opened again, and typed into.
      for (const source of left.filter(isTyped)) expect(stored.some((each) => each.startsWith(source))).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a tab that hears nothing of the other still does not write over it', () => {
  const shared = storageOf([[KEY, STORED]]);
  const tabs = [tabOn(shared), tabOn(shared)];
  for (const tab of tabs) tab.resume();
  for (const [i, tab] of tabs.entries()) tab.save(text(`tab ${i}`));
  expect(sourcesIn(tabs[0])).toEqual(['tab 0', 'tab 1']);
});

test('a full storage evicts nothing, and takes what it refused once there is room', () => {
  const shared = storageOf([], 3000);
  const drafts = tabOn(shared);
  const [first, second] = ['a', 'b'].map((letter) => letter.repeat(2000));
  drafts.close(text(first));
  drafts.close(text(second));
  expect([drafts.hasUnsaved, sourcesIn(drafts), sourcesIn(tabOn(shared))]).toEqual([true, [first, second], [first]]);
  const removed = drafts.remove(drafts.list().find(({ session }) => session.source === first));
  expect([drafts.hasUnsaved, sourcesIn(tabOn(shared))]).toEqual([false, [second]]);
  drafts.putBack(removed);
  expect([drafts.hasUnsaved, sourcesIn(drafts)]).toEqual([true, [first, second]]);
});

test('with storage denied, the drafts last as long as the page', () => {
  const denied = new Shelf(() => {
    throw new Error('denied');
  });
  const drafts = new Drafts(denied, denied);
  expect(drafts.resume()).toBeUndefined();
  for (const source of ['a', 'b', 'a']) drafts.close(text(source));
  expect([drafts.hasUnsaved, sourcesIn(drafts)]).toEqual([true, ['a', 'b']]);
});

test('a draft with an unknown setting keeps its text, and a damaged one is left alone', () => {
  const shared = storageOf([
    [KEY, '{"source":"cut sho'],
    [`${KEY}-1`, '{"source":"kept","view":"later"}'],
  ]);
  const drafts = tabOn(shared);
  expect(drafts.resume()).toEqual(text('kept'));
  drafts.save(text('kept, and more'));
  expect(shared.getItem(KEY)).toBe('{"source":"cut sho');
});

test.each([
  ['#version 460\n// Doubles\nvoid main() {}', 'Doubles'],
  ['#version 460\nvoid main() {\n  a[0] *= 2;\n}', 'a[0] *= 2;'],
  ['#version 460', '#version 460'],
])('the title of %j is %j', (source, title) => expect(titleOf(source)).toBe(title));
