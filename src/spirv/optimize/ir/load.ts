import { Decorations, WHOLE } from '../../decorations.js';
import { isVariable } from '../../definitions.js';
import { endsBlock } from '../../functions.js';
import { Decoration, Op } from '../../generated/enums.js';
import type { Instruction, Module } from '../../module.js';
import { Place } from '../../place.js';
import type { Block, Node, Routine } from './node.js';
import { Unit } from './unit.js';

const enum Section {
  Preamble,
  Note,
  Code,
}

function sectionOf(opcode: Op): Section {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Capability: case Op.Extension: case Op.ExtInstImport: case Op.MemoryModel:
    case Op.SamplerImageAddressingModeNV: case Op.EntryPoint: case Op.ExecutionMode: case Op.ExecutionModeId:
    case Op.String: case Op.Source: case Op.SourceContinued: case Op.SourceExtension: case Op.ModuleProcessed:
      return Section.Preamble;
    case Op.Name: case Op.MemberName: case Op.Decorate: case Op.DecorateId: case Op.DecorateString:
    case Op.MemberDecorate: case Op.MemberDecorateString: case Op.MemberDecorateIdEXT: case Op.DecorationGroup:
    case Op.GroupDecorate: case Op.GroupMemberDecorate:
      return Section.Note;
    default:
      return Section.Code;
  }
}

const ON_MEMBER: Readonly<Record<number, Op>> = {
  [Op.Decorate]: Op.MemberDecorate,
  [Op.DecorateString]: Op.MemberDecorateString,
  [Op.DecorateId]: Op.MemberDecorateIdEXT,
};

/** Gives each node its names and decorations. Those of a group go to each of its targets. */
function attachNotes(unit: Unit, notes: Instruction[]): void {
  const attach = (opcode: Op, operands: number[]): void =>
    unit.find(operands[0])?.addNote(unit.effect(opcode, operands));
  for (const { opcode, operands } of notes)
    if (opcode === Op.Name || opcode === Op.MemberName) attach(opcode, operands);
  for (const { kind, target, member, parameters, instruction } of new Decorations({
    ...unit.module,
    instructions: notes,
  }).all) {
    const { opcode } = instruction;
    if (kind === Decoration.Volatile || kind === Decoration.Coherent) unit.hasVolatileMemory = true;
    if (member === WHOLE) attach(opcode, [target, kind, ...parameters]);
    else attach(ON_MEMBER[opcode] ?? opcode, [target, member, kind, ...parameters]);
  }
}

function addToBlock(routine: Routine, block: Block, node: Node): void {
  const { opcode } = node;
  if (opcode === Op.Phi) block.phis.push(node);
  else if (opcode === Op.LoopMerge || opcode === Op.SelectionMerge) block.merge = node;
  else if (isVariable(opcode)) routine.variables.push(node);
  else if (endsBlock(opcode)) block.terminator = node;
  else if (opcode !== Op.Nop) block.body.push(node);
}

/** Takes a valid module, whose operands it then owns. A node keeps its instruction's place, and gains its `OpLine`. */
export function loadUnit(module: Module): Unit {
  const unit = new Unit(module);
  const notes: Instruction[] = [];
  const globals: Node[] = [];
  let routine: Routine | null = null;
  let block: Block | null = null;
  /** What the last `OpLine` says, while it applies. */
  let stated: Place | null = null;
  let isPastGlobals = false;
  for (const instruction of module.instructions) {
    const { opcode, type, result, operands } = instruction;
    const section = routine ? Section.Code : sectionOf(opcode);
    if (section === Section.Note) notes.push(instruction);
    else if (opcode === Op.Line || opcode === Op.NoLine) stated = opcode === Op.Line ? new Place(instruction) : null;
    else if (opcode === Op.FunctionEnd) routine = block = stated = null;
    else if (opcode === Op.Label && routine) {
      block = unit.newBlock(routine.header, result);
      routine.blocks.push(block);
    } else {
      const node = unit.make(opcode, type, result, operands, instruction.place?.onLine(stated?.line ?? null) ?? stated);
      isPastGlobals ||= opcode === Op.Function || opcode === Op.GraphARM || opcode === Op.GraphEntryPointARM;
      if (opcode === Op.Function) routine = unit.addRoutine(node);
      else if (!routine)
        (section === Section.Preamble ? unit.preamble : isPastGlobals ? unit.trailer : globals).push(node);
      else if (opcode === Op.FunctionParameter) routine.parameters.push(node);
      else if (opcode === Op.Undef) globals.push(node);
      else if (block) addToBlock(routine, block, node);
      if (endsBlock(opcode)) stated = null;
    }
  }
  attachNotes(unit, notes);
  unit.types.addAll(globals);
  for (const node of globals) unit.pool.add(node);
  return unit;
}
