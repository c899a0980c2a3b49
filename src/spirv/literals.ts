import type { Scalar } from '../base/numeric/formats.js';

/** Appends UTF-8 bytes as a literal string: packed into words, and ended by a zero byte. */
export function pushBytes(words: number[], bytes: Uint8Array): number[] {
  for (let i = 0; i <= bytes.length; i += 4) {
    const at = (offset: number): number => (i + offset < bytes.length ? bytes[i + offset] : 0);
    words.push((at(0) | (at(1) << 8) | (at(2) << 16) | (at(3) << 24)) >>> 0);
  }
  return words;
}

export function pushString(words: number[], text: string): number[] {
  // Nearly every string is an ASCII name, for which a call to the encoder costs more than the packing.
  const start = words.length;
  let word = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0x7f) {
      words.length = start;
      return pushBytes(words, new TextEncoder().encode(text));
    }
    word |= code << ((i & 3) * 8);
    if ((i & 3) === 3) {
      words.push(word);
      word = 0;
    }
  }
  words.push(word);
  return words;
}

const hasZeroByte = (word: number): boolean => ((word - 0x01010101) & ~word & 0x80808080) !== 0;

/** The index after the literal string that starts at `start`. */
export function stringEnd(words: readonly number[], start: number): number {
  let at = start;
  while (at < words.length && !hasZeroByte(words[at])) at++;
  return at + 1;
}

const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

export function readString(words: readonly number[], start: number): string {
  let text = '';
  for (let at = start; at < words.length; at++) {
    const word = words[at];
    if ((word & 0x80808080) !== 0) return decodeString(words, start);
    for (let shift = 0; shift < 32; shift += 8) {
      const code = (word >>> shift) & 0xff;
      if (code === 0) return text;
      text += String.fromCharCode(code);
    }
  }
  return text;
}

function decodeString(words: readonly number[], start: number): string {
  const bytes = new Uint8Array(Uint32Array.from(words.slice(start, stringEnd(words, start))).buffer);
  return decoder.decode(bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes);
}

/** A number as literal words, lowest first. Narrow signed integers are sign-extended, as SPIR-V asks. */
export function scalarWords(value: Scalar): number[] {
  if (typeof value === 'number') return [value >>> 0];
  return [Number(BigInt.asUintN(32, value)), Number(BigInt.asUintN(32, value >> 32n))];
}
