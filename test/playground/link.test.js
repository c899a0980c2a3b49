import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fragmentOf, MOST_LINK_CHARACTERS, MOST_STATE_BYTES, sessionOf } from '../../playground/src/state/link.js';
import { BLANK } from '../../playground/src/state/session.js';
import { execute } from '../../playground/src/work/execute.js';
import { FRAGMENT, SESSION } from './link-version-1.js';

const linkTo = (content) => `#v1.${deflateSync(content).toString('base64url')}`;

test('a stored link of version 1 opens, and its inputs mean what they did', async () => {
  const session = await sessionOf(FRAGMENT);
  expect(session).toMatchObject(SESSION);
  expect([...(await execute(session)).results[0].numbers]).toEqual([10, 20, 30, 40]);
});

test('any text comes back from a link', () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), async (source) => {
      const session = { ...BLANK, source, inputs: { [`push ${source}`]: source } };
      expect(await sessionOf(await fragmentOf(session))).toEqual(session);
    }),
    { numRuns: 40 },
  ));

test('settings that a link lacks have their defaults, and unknown ones are dropped', async () => {
  expect(await sessionOf(linkTo('{"source":"a","later":1}'))).toEqual({ ...BLANK, source: 'a' });
});

test.each([
  ['cut short', FRAGMENT.slice(0, -9), /damaged/],
  ['with a changed letter', FRAGMENT.replace(/(?<=^.{60})./, (letter) => (letter === 'A' ? 'B' : 'A')), /damaged/],
  ['that is no base64', '#v1.%%%', /damaged/],
  ['that is no JSON', linkTo('{'), /damaged/],
  ['without a version', '#top', /does not start/],
  ['of a later version', FRAGMENT.replace('v1', 'v2'), /version 2/],
  ['without a shader', linkTo('null'), /no shader/],
  ['with a wrong choice', linkTo('{"source":"","subgroupSize":5}'), /'subgroupSize'/],
  ['with a wrong input', linkTo('{"source":"","inputs":{"groups":4}}'), /'inputs'/],
  ['that is too long', `#v1.${'A'.repeat(MOST_LINK_CHARACTERS)}`, /too large/],
])('a link %s is refused', (_, fragment, cause) => expect(sessionOf(fragment)).rejects.toThrow(cause));

test('a link that swells is refused at the limit, before its end is read', async () => {
  const cutShort = linkTo(Buffer.alloc(8 * MOST_STATE_BYTES, ' ')).slice(0, -8);
  await expect(sessionOf(cutShort)).rejects.toThrow(/too large/);
});

test('no link is made that could not be opened', () =>
  expect(fragmentOf({ ...BLANK, source: ' '.repeat(MOST_STATE_BYTES) })).rejects.toThrow(/too large/));
