import { Op } from '../../generated/enums.js';
import { Instruction, type Module } from '../../module.js';
import type { Node, Routine } from './node.js';
import type { Unit } from './unit.js';

const lineOf = ({ place }: Node): Instruction | null => place?.line ?? null;

/** Lays instructions out in order, with the lines, names and decorations that they carry. */
class Writer {
  readonly code: Instruction[] = [];
  readonly names: Node[] = [];
  readonly decorations: Node[] = [];
  private line: Instruction | null = null;

  constructor(private readonly unit: Unit) {}

  /** `line` is for a node that no `OpLine` may come before. */
  add(node: Node, line: Instruction | null = lineOf(node)): void {
    const { unit } = this;
    // What a pass has made, and has no line of its own, goes with the code before it.
    if (line && line !== this.line && `${line.operands}` !== `${this.line?.operands}`) {
      this.code.push(unit.effect(Op.Line, line.operands.slice()));
      this.line = line;
    }
    this.code.push(node);
    for (let i = 0; i < node.notes.length; i++) {
      const note = unit.copy(node.notes[i], 0);
      note.operands[0] = node.result;
      (note.opcode === Op.Name || note.opcode === Op.MemberName ? this.names : this.decorations).push(note);
    }
  }

  addRoutine({ header, parameters, variables, blocks }: Routine): void {
    this.add(header);
    for (const node of parameters) this.add(node, null);
    for (const { label, phis, body, merge, terminator } of blocks) {
      this.code.push(new Instruction(Op.Label, 0, label, []));
      this.line = null;
      if (label === blocks[0].label) for (const node of variables) this.add(node);
      for (const node of phis) this.add(node, null);
      for (const node of body) this.add(node);
      if (merge) this.add(merge, lineOf(merge) ?? lineOf(terminator));
      this.add(terminator, merge ? null : lineOf(terminator));
    }
    this.code.push(new Instruction(Op.FunctionEnd, 0, 0, []));
    this.line = null;
  }
}

export function storeUnit(unit: Unit): Module {
  const writer = new Writer(unit);
  const isProcess = ({ opcode }: Node): boolean => opcode === Op.ModuleProcessed;
  for (const node of unit.preamble) if (!isProcess(node)) writer.add(node);
  const preamble = writer.code.splice(0);
  for (const node of unit.globals) writer.add(node);
  for (const routine of unit.routines) writer.addRoutine(routine);
  for (const node of unit.trailer) writer.add(node);
  const instructions = preamble.concat(writer.names, unit.preamble.filter(isProcess), writer.decorations, writer.code);
  return { ...unit.module, bound: unit.newId(), instructions };
}
