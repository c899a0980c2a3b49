import { expect, test } from 'vitest';
import { compile } from '../../dist/index.js';
import { variantOf } from '../../src/engine/kernel.js';
import { ProgramCache } from '../../src/engine/runtime/cache.js';
import { RipeningProgram } from '../../src/engine/runtime/ripening.js';

const SOURCE = `#version 460
layout(binding = 0) buffer Data { uint values[]; };
void main() { for (uint i = 0; i < 5; i++) values[i] *= values[i + 8]; }`;

test('a draft keeps its loops, and gives way to full code once it has run for long enough', () => {
  const hasLoop = [];
  const onIr = (pass, text) => pass === 'lower' && hasLoop.push(/\bloop\b/.test(text));
  const { spirv } = compile(SOURCE, { stage: 'compute' });
  const code = new RipeningProgram(spirv, variantOf({ backend: 'wasm', onIr }));
  const cache = new ProgramCache();
  const draft = code.current(cache);
  draft.spentMs = draft.compileMs;
  expect(code.current(cache)).toBe(draft);
  draft.spentMs = Infinity;
  const full = code.current(cache);
  full.spentMs = Infinity;
  expect(code.current(cache)).toBe(full);
  expect(hasLoop).toEqual([true, false]);
});

test('a checked kernel is never a draft', () => {
  const { spirv } = compile(SOURCE, { stage: 'compute' });
  const code = new RipeningProgram(spirv, variantOf({ backend: 'wasm', check: true }));
  expect(code.current(new ProgramCache()).variant.isDraft).toBe(false);
});
