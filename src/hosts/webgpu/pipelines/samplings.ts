// Finds which textures an entry point reads through which samplers. Either can reach its use as a parameter, so each
// function has a summary in terms of variables and its own parameters, which a call then restates in its arguments.
import { Op } from '../../../spirv/generated/enums.js';
import type { Id, Instruction, Module } from '../../../spirv/module.js';
import { Names } from '../../../spirv/names.js';

/** The names of two variables. */
export type Sampling = readonly [texture: string, sampler: string];

type Pair = readonly [texture: Id, sampler: Id];

function bodiesOf({ instructions }: Module): Map<Id, Instruction[]> {
  const bodies = new Map<Id, Instruction[]>();
  let body: Instruction[] = [];
  for (const instruction of instructions) {
    if (instruction.opcode === Op.Function) {
      body = [];
      bodies.set(instruction.result, body);
    }
    body.push(instruction);
  }
  return bodies;
}

export function samplingsOf(module: Module): Sampling[] {
  if (!module.instructions.some(({ opcode }) => opcode === Op.SampledImage)) return [];
  const bodies = bodiesOf(module);
  /** Where each value was loaded or copied from. */
  const origins = new Map<Id, Id>();
  const originOf = (id: Id): Id => origins.get(id) ?? id;
  const summaries = new Map<Id, Pair[]>();

  function pairsOfCall([callee, ...values]: readonly Id[]): Pair[] {
    const parameters = (bodies.get(callee) ?? []).filter(({ opcode }) => opcode === Op.FunctionParameter);
    const restated = (id: Id): Id => originOf(values[parameters.findIndex(({ result }) => result === id)] ?? id);
    return summaryOf(callee).map(([texture, sampler]) => [restated(texture), restated(sampler)]);
  }

  function summaryOf(id: Id): Pair[] {
    const known = summaries.get(id);
    if (known) return known;
    const pairs: Pair[] = [];
    for (const { opcode, result, operands } of bodies.get(id) ?? []) {
      if (opcode === Op.Load || opcode === Op.CopyObject) origins.set(result, originOf(operands[0]));
      else if (opcode === Op.SampledImage) pairs.push([originOf(operands[0]), originOf(operands[1])]);
      else if (opcode === Op.FunctionCall) pairs.push(...pairsOfCall(operands));
    }
    const distinct = [...new Map(pairs.map((pair) => [pair.join(), pair])).values()];
    summaries.set(id, distinct);
    return distinct;
  }

  const names = new Names(module);
  const entry = module.instructions.find(({ opcode }) => opcode === Op.EntryPoint) as Instruction;
  return summaryOf(entry.operands[1]).map(([texture, sampler]) => [names.of(texture), names.of(sampler)]);
}
