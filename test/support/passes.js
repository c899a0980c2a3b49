import { expect } from 'vitest';
import { disassemble, formatDiagnostics, validate } from '../../src/index.ts';
import { decodeModule, encodeModule } from '../../src/spirv/binary.ts';
import { analyseFlow } from '../../src/spirv/optimize/ir/flow.ts';
import { loadUnit } from '../../src/spirv/optimize/ir/load.ts';
import { storeUnit } from '../../src/spirv/optimize/ir/store.ts';
import { optimizeModule } from '../../src/spirv/optimize/pipeline.ts';
import { Inspector } from './inspector.js';
import { assembled, listing, withBuffer } from './modules.js';

function expectValid(words, step) {
  const errors = validate(words, { scalarBlockLayout: true }).filter(({ severity }) => severity === 'error');
  expect(formatDiagnostics(errors), `after ${step}`).toBe('');
  return words;
}

/** Runs the whole pipeline, with the validator after every pass. */
export function optimised(words) {
  const observe = (unit, step) => expectValid(encodeModule(storeUnit(unit)), step);
  return new Inspector(expectValid(encodeModule(optimizeModule(decodeModule(words), observe)), 'all passes'));
}

/** `%x`, `%n` and `%c` are a float, an integer and a condition that cannot be known. `%first` is a float to store to. */
const INPUTS = '%x = OpLoad %f32 %first %n = OpBitcast %u32 %x %c = OpIsNan %bool %x';

function textOf(words) {
  const text = disassemble(words, { header: false, indent: false });
  const code = text.slice(
    text.indexOf('\n', text.indexOf('OpIsNan')),
    text.indexOf('OpFunctionEnd', text.indexOf('OpIsNan')),
  );
  // Labels and new values have no names, so they go by their order.
  const numbers = [...new Set(code.match(/%\d+\b/g))];
  return code
    .replace(/%\d+\b/g, (id) => `%${numbers.indexOf(id) + 1}`)
    .replace(/\s+/g, ' ')
    .replace(/ OpReturn $/, '')
    .trim();
}

/** The text of `main` after one pass, from its inputs on. Values keep their names. */
export function afterPass(pass, body, { locals = '', globals = '', ...parts } = {}) {
  const types = '%toLocal = OpTypePointer Function %f32 %f2 = OpConstant %f32 2';
  const text = listing(withBuffer({ ...parts, globals: `${types} ${globals}`, body: `${INPUTS} ${body}` }));
  const names = [...text.matchAll(/%(\w+) = Op(?!Label|ExtInstImport)/g)].map(
    ([id, name]) => `OpName ${id.split(' ')[0]} "${name}"`,
  );
  const whole = text.replace('%start = OpLabel', `$& ${locals}`).replace('OpDecorate', `${names.join(' ')} $&`);
  const unit = loadUnit(decodeModule(expectValid(assembled(whole), 'assembling')));
  for (const routine of unit.routines) analyseFlow(unit, routine);
  pass(unit, unit.routines[0]);
  return textOf(expectValid(encodeModule(storeUnit(unit)), pass.name));
}
