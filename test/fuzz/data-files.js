// The files that `spvkit run` reads beside a shader, as targets for the fuzzer.
import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import { F16, F32, I64, U8 } from '../../src/base/numeric/formats.ts';
import { readSuppressions } from '../../src/engine/check/run/suppressions.ts';
import { compile, reflect } from '../../src/index.ts';
import { contentsByValue } from '../../src/job/buffers/by-value.ts';
import { Contents, rowOf } from '../../src/job/buffers/contents.ts';
import { parseJson } from '../../src/tools/cli/run/formats/json.ts';
import { formatNpy, readNpy } from '../../src/tools/cli/run/formats/npy.ts';
import { formatNpz, readNpz } from '../../src/tools/cli/run/formats/npz.ts';
import { formatPng, readPng } from '../../src/tools/cli/run/formats/png.ts';
import { parseTable } from '../../src/tools/cli/run/formats/table.ts';
import { mutateArray, mutateText } from './mutations.js';
import { orRefusal } from './refusals.js';

const TABLES = [
  'x,y,z\r\n1,2.5,-3\r\n4e2,inf,nan\r\n',
  '\ufeff"mass";"größe"\n1,5;2\n\n-0,25;1000\n',
  ',0,1\n0,1,2\n1,3,4\n',
  '# a title\n1\t2\t3\n4\t5\t6\n',
  '1 2 3\n0x10 -5\n',
];
const DOCUMENTS = [
  '[[1, 2.5], [NaN, -Infinity]]',
  '{"count": 2, "items": [{"at": [1, 2], "id": 18446744073709551615}, {"id": "7", "at": [3, 4]}]}',
];
const SUPPRESSIONS = ['race common.glsl:12 # known\r\n* lib/*.glsl\n\nbounds reduce*()\n'];

const BLOCKS = `#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Item { vec2 at; uint64_t id; };
layout(binding = 0) buffer Floats { float floats[]; };
layout(binding = 1) buffer Bytes { i8vec2 pairs[]; };
layout(binding = 2) buffer Items { uint count; Item items[]; };
void main() { floats[count] = float(pairs[0].x); }`;
const blockTypes = () => reflect(compile(BLOCKS, { fileName: 'blocks.comp' }).spirv).bindings.map(({ type }) => type);

const arrays = () => [F32, F16, I64, U8].map((format) => Contents.ofScalars(rowOf(format), 6, [2, 3]));
const latin1 = (bytes) => Buffer.from(bytes).toString('latin1');

const damagedText = (samples) => (random) => mutateText(random, random.pick(samples), random.pick(samples));
const damagedBytes = (files) => (random) =>
  random.below(2)
    ? mutateArray(random, new Uint8Array(random.pick(files)))
    : new Uint8Array(Buffer.from(damagedText(files.map(latin1))(random), 'latin1'));

/** Values that can be read must also fill a buffer of each type, or be refused. */
function valuesTarget(samples, parse) {
  const types = blockTypes();
  return {
    make: damagedText(samples),
    async check(text) {
      for (const [i, type] of types.entries()) {
        const values = await orRefusal(() => parse(text, type, i));
        if (!values) continue;
        for (let at = 0; at < values.count; at++) assert.notEqual(values.at(at), undefined);
        await orRefusal(() => contentsByValue(type, values));
      }
    },
  };
}

function arrayTarget(files, read) {
  return {
    make: damagedBytes(files),
    async check(bytes) {
      const array = await orRefusal(() => read(bytes));
      if (!array) return;
      const expected = array.shape.reduce((size, length) => size * length, array.format.width / 8);
      assert.equal(array.bytes.length, expected);
    },
  };
}

/** Damage would rarely get past a chunk's checksum. */
function withChecksums(file) {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  for (let at = 8; at + 12 <= file.length; ) {
    const end = at + 8 + view.getUint32(at);
    if (end + 4 > file.length) break;
    view.setUint32(end, crc32(file.subarray(at + 4, end)));
    at = end + 4;
  }
  return file;
}

function pngTarget() {
  const files = [Uint8Array, Uint16Array].map((Type) =>
    formatPng({ width: 3, height: 2, values: Type.from({ length: 24 }, (_, i) => 37 * i) }),
  );
  return {
    make: (random) => withChecksums(mutateArray(random, new Uint8Array(random.pick(files)))),
    async check(bytes) {
      const pixels = await orRefusal(() => readPng(bytes, 'sample.png'));
      if (pixels) assert.equal(pixels.values.length, 4 * pixels.width * pixels.height);
    },
  };
}

function suppressionsTarget() {
  const position = { fileName: 'lib/common.glsl', line: 12, functionName: 'reduce' };
  return {
    make: damagedText(SUPPRESSIONS),
    async check(text) {
      const rules = await orRefusal(() => readSuppressions(text));
      for (const silences of rules ?? []) assert.equal(typeof silences('race', position), 'boolean');
    },
  };
}

export const DATA_TARGETS = {
  npy: () => arrayTarget(arrays().map(formatNpy), (bytes) => readNpy(bytes, 'sample.npy', undefined)),
  npz: () =>
    arrayTarget(
      arrays().map((array) => formatNpz(array, 'values')),
      (bytes) => readNpz(bytes, 'sample.npz', undefined, { givenName: 'values' }),
    ),
  tables: () => valuesTarget(TABLES, (text, _, i) => parseTable(text, 'sample', ',\t '[i])),
  json: () => valuesTarget(DOCUMENTS, (text, type) => parseJson(text, 'sample.json', type)),
  png: pngTarget,
  suppressions: suppressionsTarget,
};
