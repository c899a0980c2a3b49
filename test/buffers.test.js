import { expect, test } from 'vitest';
import { decodeFloat, encodeFloat } from '../src/base/numeric/float.ts';
import { BF16, F16, F32, formatNamed } from '../src/base/numeric/formats.ts';
import { rowOf } from '../src/job/buffers/contents.ts';
import { parseGroups, parseList } from '../src/job/buffers/literals.ts';
import { loadSource } from '../src/job/buffers/sources.ts';
import { shortestText, textOf } from '../src/job/buffers/values.ts';

function stored(format, list) {
  const texts = [];
  const target = { key: '0.0', title: 'v', givenName: 'v', type: rowOf(formatNamed(format)) };
  loadSource(list, target, { seed: 1 }).forEachScalar((value, part) => texts.push(textOf(part, value, true)));
  return texts.join(' ');
}

test.each(['1,2,-3', '1 2 -3', ' 1,\t2, \u22123, ', '[1, 2, -3]', '[[1 2]\n [-3]]', '1; 2; -3', '1,2\r\n-3'])(
  '%j is a list',
  (text) => expect(parseList(text)).toEqual([1, 2, -3]),
);

test.each(['', '1,,2', 'in.npy', '1 2.npy', 'info'])('%j is no list', (text) =>
  expect(parseList(text)).toBeUndefined(),
);

test.each(['1,5 2,5', '1,5;2'])('%j has two readings', (text) =>
  expect(() => parseList(text)).toThrow('decimal commas'),
);

test('a list can hold what is not finite, and the sign of zero', () => {
  expect(parseList('inf -Inf +INFINITY NaN -0 True')).toEqual([Infinity, -Infinity, Infinity, Number.NaN, -0, true]);
});

test('workgroups may be parted by spaces', () => expect(parseGroups('8 4')).toEqual([8, 4, 1]));

test.each([
  ['u64', '18446744073709551615 0xffffffffffffffff 1e3', '18446744073709551615 18446744073709551615 1000'],
  ['i8', '-128 127.0 true -0', '-128 127 1 0'],
  ['f16', '0.1 -1e9 false', '0.0999755859375 -Infinity 0'],
  ['e4m3', '450 nan', '448 NaN'],
])('%s holds %s', (format, list, expected) => expect(stored(format, list)).toBe(expected));

test.each([
  ['u8', '256'],
  ['u32', '-1'],
  ['i32', '2147483648'],
  ['i32', '1.5'],
  ['i32', 'NaN'],
  ['i64', '9223372036854775808'],
  ['u64', 'Infinity'],
  ['e4m3', '500'],
  ['e4m3', 'Infinity'],
  ['e2m1', 'NaN'],
])('%s cannot hold %s', (format, value) => {
  expect(() => stored(format, `0,${value}`)).toThrow(`v: value 1 has type ${format}, which cannot hold ${value}`);
});

test('a float is shown with its shortest digits', () => {
  expect([F32, F16, BF16].map((format) => shortestText(format, 0.01))).toEqual(['0.01', '0.01', '0.01']);
  expect(shortestText(F16, 65504)).toBe('65504');
  const codes = Array.from({ length: 0x7c00 }, (_, bits) => bits);
  expect(codes.filter((bits) => encodeFloat(F16, Number(shortestText(F16, decodeFloat(F16, bits)))) !== bits)).toEqual(
    [],
  );
});
