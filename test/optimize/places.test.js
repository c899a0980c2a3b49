import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { decodeModule } from '../../src/spirv/binary.ts';
import { Op } from '../../src/spirv/generated/enums.ts';
import { loadUnit } from '../../src/spirv/optimize/ir/load.ts';
import { optimizeUnit } from '../../src/spirv/optimize/pipeline.ts';
import { noteOrigins, Place } from '../../src/spirv/place.ts';

// `put` has two calls and `outer` one, so the inliner works both from the inside and from the outside.
const SOURCE = `#version 450
layout(binding = 0) buffer B { uint data[]; };
void put(uint i) { data[i] = i; }
void twice(uint i) {
  put(i);
  put(i + 1); }
void outer() { twice(2); }
void main() {
  twice(0);
  outer();
}`;

function storesOf(module) {
  const unit = loadUnit(module);
  optimizeUnit(unit);
  return unit.routines[0].blocks.flatMap(({ body }) => body).filter(({ opcode }) => opcode === Op.Store);
}

function chainOf(place) {
  const chain = [];
  for (let at = place; at; at = at.caller) chain.push(at);
  return chain;
}

test('an inlined instruction has its line, and then the line of each call that led there', () => {
  const stores = storesOf(decodeModule(compile(SOURCE, { debug: true }).spirv));
  expect(stores.map(({ place }) => chainOf(place).map(({ line }) => line.operands[1]))).toEqual([
    [3, 5, 9],
    [3, 6, 9],
    [3, 5, 7, 10],
    [3, 6, 7, 10],
  ]);
});

test('origins lead back to the store and the calls in a module without lines', () => {
  const module = decodeModule(compile(SOURCE).spirv);
  const opcodes = module.instructions.map(({ opcode }) => opcode);
  noteOrigins(module);
  const chain = chainOf(storesOf(module)[3].place);
  expect(chain.map(({ origin }) => opcodes[origin])).toEqual([Op.Store, ...Array(3).fill(Op.FunctionCall)]);
});

test('without lines or origins, no place is made', () => {
  expect(storesOf(decodeModule(compile(SOURCE).spirv)).map(({ place }) => place)).toEqual([null, null, null, null]);
});

test('a long chain of calls costs no stack', () => {
  let place = new Place(null, 1);
  for (let call = 2; call <= 50_000; call++) place = place.inlinedAt(new Place(null, call));
  expect([place.origin, place.caller.origin, place.caller.caller.origin]).toEqual([1, 2, 3]);
});
