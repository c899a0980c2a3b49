// A module as text for a C compiler.
import { check } from '../../base/checks.js';

/** Lines of `perLine` words, with commas between all of them. */
export function hexWords(words: Uint32Array, perLine: number, indent = ''): string {
  const lines: string[] = [];
  for (let i = 0; i < words.length; i += perLine) {
    const line = Array.from(words.subarray(i, i + perLine), (word) => `0x${word.toString(16).padStart(8, '0')}`);
    lines.push(indent + line.join(','));
  }
  return lines.join(',\n');
}

export function checkVariableName(name: string): string {
  check(/^[A-Za-z_]\w*$/.test(name), `'${name}' is not the name of a C variable`);
  return name;
}

/** `blur.comp` gives `blur_comp_spv`. */
export const variableNameFor = (name: string): string => `${name.replace(/\W/g, '_').replace(/^\d/, 'shader_$&')}_spv`;

export function cHeader(words: Uint32Array, variable: string): string {
  return (
    `#pragma once\n#include <stdint.h>\n\nstatic const uint32_t ${variable}[] = {\n` +
    `${hexWords(words, 8, '  ')}\n};\n`
  );
}
