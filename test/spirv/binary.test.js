import { expect, test } from 'vitest';
import { SpvkitError } from '../../src/index.ts';
import { decodeModule, encodeModule } from '../../src/spirv/binary.ts';
import { build, shader } from '../support/shaders.js';

const { words } = build(shader('o[0] = o[1] + 2;'));

test('decoding loses nothing, even of an unknown instruction', () => {
  const extended = Uint32Array.of(...words, (3 << 16) | 0xfff0, 7, 0xffffffff);
  expect(encodeModule(decodeModule(extended))).toEqual(extended);
});

test('either byte order is read', () => {
  const swapped = new Uint32Array(Buffer.from(words.slice().buffer).swap32().buffer);
  expect(encodeModule(decodeModule(swapped))).toEqual(words);
});

test.each([
  [Uint32Array.of(1, 2, 3), 'word 0: this is not SPIR-V'],
  [words.slice(0, 3), 'word 3: the module ends inside its header'],
  [words.with(3, 0xffffffff), 'word 3: the id bound is 4294967295'],
  [words.with(5, 17), 'word 5: an instruction has a word count of 0'],
  [words.slice(0, 6), 'word 5: the module ends inside an instruction'],
])('a damaged binary is refused at its word (%#)', (damaged, message) => {
  expect(() => decodeModule(damaged)).toThrow(SpvkitError);
  expect(() => decodeModule(damaged)).toThrow(message);
});
