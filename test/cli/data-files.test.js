import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { formatNamed } from '../../src/base/numeric/formats.ts';
import { reflect } from '../../src/index.ts';
import { rowOf } from '../../src/job/buffers/contents.ts';
import { numbersOf } from '../../src/job/buffers/values.ts';
import { readContents } from '../../src/tools/cli/run/files.ts';
import { fileFor } from '../../src/tools/cli/run/results.ts';
import { bytesOf, npy, workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

const SCENE = reflect(
  moduleOf(`#version 460
    struct Point { vec2 at; int id; };
    layout(binding = 0) buffer Scene { uint count; Point points[]; };
    void main() { count = 1; }`),
).bindings[0].type;

/** `type` may be the name of a format. */
function load(source, content, type = 'f32') {
  const { folder } = workspace({ [source.split(':')[0]]: content });
  const target = { givenName: 'v', type: typeof type === 'string' ? rowOf(formatNamed(type)) : type };
  return readContents(join(folder, source), target);
}

const valuesIn = (...args) => [...numbersOf(load(...args))];
const saved = (name, contents) => Buffer.from(fileFor(name, { contents, givenName: 'v' }));

describe('a table', () => {
  test.each([
    ['a.csv', '1.5,2\n3,-4'],
    ['A.CSV', '\ufeffx,y\r\n1.5,2\r\n\r\n3,-4\r\n,\r\n'],
    ['a.csv', 'Größen; 2024 run\n\n"x, in m",y\r"1.5", 2,\r3,\u22124,\r'],
    ['a.csv', 'sep=;\nx;y\n1,5;2\n3;-4\n'],
    ['a.csv', '1.5;2\n3;-4'],
    ['a.csv', '"1,5",2\n3,-4'],
    ['a.csv', ',x,y\n0,1.5,2\n1,3,-4'],
    ['a.csv', ',0,1\n0,1.5,2\n1,3,-4'],
    ['a.tsv', 'first x\ty\n1,5\t2\n3\t-4'],
    ['a.txt', '# 2 rows\n  1.500e+00   2\n3 -4\n# the end'],
    ['a.txt', '1.5,\t2\n3,\t-4'],
  ])('%s: %j', (name, text) => {
    const contents = load(name, text);
    expect([contents.shape, ...numbersOf(contents)]).toEqual([[2, 2], 1.5, 2, 3, -4]);
  });

  test('keeps a first row that is data', () => {
    expect(valuesIn('a.csv', 'nan\n-inf\nTRUE')).toEqual([Number.NaN, -Infinity, 1]);
    expect(valuesIn('a.txt', '1 2 3\n4')).toEqual([1, 2, 3, 4]);
  });

  test.each([
    ['1,2\n\n3,x', /'x' in row 3, column 2 of .* is not a number/],
    ['1.5x\n2', /'1.5x' in row 1/],
    ['#N/A\n2', /'#N\/A' in row 1/],
    ['x,1\n2,3', /'x' in row 1/],
    ['1,,3', /row 1, column 2 of .* is empty/],
    ['x\n1\n""\n2', /one empty cell/],
    ['1,2\n3,', /2 columns in row 1, but 1 in row 2/],
    ['x,y\n1,\n3,', /2 columns in row 1, but 1 in row 2/],
    ['x\n1,5\n2,5', /decimal commas/],
    ['1\n2,5', /decimal commas/],
    ['12\n1 234', /1 column in row 1, but 2 in row 2/],
    ['"1,234",5', /thousands/],
    ['1.234;2,5', /has a point, among values with decimal commas/],
    ['1,"2\n3,4', /stray quote in row 1/],
    ['x,y\n', /no row of numbers/],
    ['x,y\n1,2\n3,256', /row 3, column 2 of .* has type u8, which cannot hold 256/],
    [Buffer.from('\ufeff1,2', 'utf16le'), /UTF-16/],
  ])('refuses %j', (text, message) => expect(() => load('a.csv', text, 'u8')).toThrow(message));
});

describe('JSON', () => {
  test('is nested lists, as Python writes them too', () => {
    const contents = load('a.json', '\ufeff[[1, NaN], [-Infinity, "2.5"], [true, 0.5000000000000000000]]');
    expect([contents.shape, ...numbersOf(contents)]).toEqual([[3, 2], 1, Number.NaN, -Infinity, 2.5, 1, 0.5]);
  });

  test('keeps every digit of an integer', () => {
    expect(load('a.json', '[9007199254740993]', 'i64').view.getBigInt64(0, true)).toBe(9007199254740993n);
  });

  test('places members by name, and is written as it is read', () => {
    const contents = load('a.json', '{"points": [{"id": 4, "at": [2, 3]}], "count": 1}', SCENE);
    expect([...numbersOf(contents)]).toEqual([1, 2, 3, 4]);
    expect(`${saved('b.json', contents)}`).toBe('{"count":1,"points":[{"at":[2,3],"id":4}]}\n');
  });

  test.each([
    ['[1, 2', /is not JSON/],
    ['[1, [null]]', /at \[1\]\[0\] in .* is null/],
    ['{"count": 1}', /have exactly the keys count, points/],
    ['{"count": 1, "points": [{"at": [1], "id": [2, 3]}]}', /1 values for 'at', which takes 2/],
    [`${'['.repeat(1000)}${']'.repeat(1000)}`, /nested more than 64 deep/],
  ])('refuses %#', (text, message) => expect(() => load('a.json', text, SCENE)).toThrow(message));
});

describe('a NumPy file', () => {
  const swapped = (data, swap) => Buffer.from(bytesOf(data))[swap]();

  test.each([
    ['<f8', Float64Array.of(1, 2), 'f16'],
    ['<f8', Float64Array.of(1, 2), 'u8'],
    ['<i8', BigInt64Array.of(1n, 2n), 'i32'],
    ['<i8', BigInt64Array.of(1n, 2n), 'f32'],
    ['>f4', swapped(Float32Array.of(1, 2), 'swap32'), 'f32'],
    ['>i2', swapped(Int16Array.of(1, 2), 'swap16'), 'u64'],
    ['>f8', swapped(Float64Array.of(1, 2), 'swap64'), 'f32'],
    ['<f1', Uint8Array.of(0x3c, 0x40), 'e4m3'],
    ['<V1', Uint8Array.of(0x38, 0x40), 'e5m2'],
    ['<V1', Uint8Array.of(0x38, 0x40), 'e4m3'],
    ['<V2', Uint16Array.of(0x3f80, 0x4000), 'f16'],
    ['<u2', Uint16Array.of(0x3f80, 0x4000), 'bf16'],
    ['|u1', Uint8Array.of(0x3c, 0x40), 'e5m2'],
  ])('of %s, case %#, holds 1 and 2', (dtype, data, format) => {
    expect(valuesIn('a.npy', npy(dtype, '2,', data), format)).toEqual([1, 2]);
  });

  test('of booleans gives a value for each', () => {
    expect(valuesIn('a.npy', npy('|b1', '4,', Uint8Array.of(1, 0, 1, 1)), 'u32')).toEqual([1, 0, 1, 1]);
  });

  test('in Fortran order is read by its indices', () => {
    const data = Float32Array.of(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
    expect(valuesIn('a.npy', npy('<f4', '2, 3, 2', data, 'True'))).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  });

  test.each([
    [npy('<i8', '1, 2', BigInt64Array.of(1n, 2n ** 31n)), /at \[0, 1\] in .* i32, which cannot hold 2147483648/],
    [npy('<f8', '1,', Float64Array.of(0.5)), /cannot hold 0.5/],
    [npy('<c8', '1,', Float64Array.of(0)), /not '<c8'/],
  ])('refuses %#', (file, message) => expect(() => load('a.npy', file, 'i32')).toThrow(message));

  test('in an archive is the only one, the one named, or the one with the name of the buffer', () => {
    const array = (value) => npy('<f8', '1,', Float64Array.of(value));
    const archive = zipSync({ 'u.npy': array(1), 'v.npy': array(2) });
    expect(valuesIn('a.npz', zipSync({ 'arr_0.npy': array(3) }))).toEqual([3]);
    expect([valuesIn('a.npz:u', archive), valuesIn('a.npz', archive)]).toEqual([[1], [2]]);
    expect(() => load('a.npz:w', archive)).toThrow("has no array 'w': choose u or v");
    expect(() => load('a.npz', archive.subarray(0, 100))).toThrow('is not a whole NumPy archive');
  });
});

describe.each(['csv', 'tsv', 'txt', 'json', 'npy', 'npz'])('a .%s file gives back', (ending) => {
  test.each([
    ['f32', '0.1,-0,inf\nnan,1e-45,3.4028235e38'],
    ['f16', '0.1,-0\n65504,6e-8'],
    ['f64', '0.1,1e21\n1e300,123456789012345680000'],
    ['u64', '18446744073709551615\n9007199254740993'],
  ])('the bits and the shape of %s', (format, text) => {
    const first = load('a.csv', text, format);
    const again = load(`b.${ending}`, saved(`b.${ending}`, first), format);
    expect([again.shape, Buffer.from(again.bytes)]).toEqual([first.shape, Buffer.from(first.bytes)]);
  });
});

test('the command reads one form and writes another', () => {
  const { run, read } = workspace({
    'k.comp': '#version 460\nlayout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] *= 2; }',
    'in.csv': 'x;y\n0,05;2\n3;4\n',
  });
  expect(run('run k.comp -b v=in.csv -o out.csv -o out.json'.split(' ')).stderr).toBe('');
  expect([`${read('out.csv')}`, `${read('out.json')}`]).toEqual(['0.1,2\n3,4\n', '[[0.1,2],[3,4]]\n']);
});
