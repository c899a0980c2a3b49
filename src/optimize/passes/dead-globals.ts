import { isConstant, isVariable } from '../../spirv/definitions.js';
import { Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import { stringEnd } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import { declaresType } from '../../spirv/types.js';
import type { Node } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Variables of other classes are matched with another stage's, so they stay even when they are unused. */
// biome-ignore format: a table
const OPTIONAL_CLASSES: readonly StorageClass[] = [
  StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant, StorageClass.Private,
  StorageClass.Workgroup,
];

export function pruneInterfaces(unit: Unit, isKept: (variable: Id) => boolean): void {
  for (const node of unit.preamble) {
    if (node.opcode !== Op.EntryPoint) continue;
    const start = stringEnd(node.operands, 2);
    unit.rewrite(
      node,
      Op.EntryPoint,
      node.operands.filter((word, i) => i < start || isKept(word)),
    );
  }
}

function isOptional(node: Node): boolean {
  const { opcode, operands } = node;
  if (node.decoration(Decoration.LinkageAttributes)) return false;
  if (isVariable(opcode)) return OPTIONAL_CLASSES.includes(operands[0]);
  if (isConstant(opcode)) return !node.decoration(Decoration.SpecId) && !node.decoration(Decoration.BuiltIn);
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Undef: case Op.String: case Op.ExtInstImport: case Op.TypeForwardPointer: case Op.EntryPoint: return true;
    default: return declaresType(opcode);
  }
}

/** Removes the functions, variables, constants, types, strings and imports that nothing uses. */
export function removeDeadGlobals(unit: Unit): void {
  const walk = unit.newWalk();
  const routines = new Map(unit.routines.map((routine) => [routine.header, routine]));
  const pending: Node[] = [];
  const keep = (node: Node | undefined): void => {
    if (!node || node.mark === walk) return;
    node.mark = walk;
    pending.push(node);
  };
  for (const node of [...unit.preamble, ...unit.globals, ...unit.trailer]) {
    if (node.opcode === Op.EntryPoint) keep(unit.node(node.operands[1]));
    else if (!isOptional(node)) keep(node);
  }
  for (const header of routines.keys()) if (header.decoration(Decoration.LinkageAttributes)) keep(header);
  while (pending.length > 0) {
    const node = pending.pop() as Node;
    const { opcode, type, ids, operands, notes, line } = node;
    if (type !== 0) keep(unit.node(type));
    if (line) keep(unit.node(line.operands[0]));
    for (let i = 0; i < ids.length; i++) keep(unit.find(operands[ids[i]]));
    for (const note of notes) for (let i = 1; i < note.ids.length; i++) keep(unit.find(note.operands[note.ids[i]]));
    if (opcode === Op.Function) routines.get(node)?.forEachNode(keep);
  }
  const isUsed = (id: Id): boolean => unit.node(id).mark === walk;
  unit.preamble = unit.preamble.filter(({ opcode, mark }) => mark === walk || opcode === Op.EntryPoint);
  unit.globals = unit.globals.filter(({ opcode, operands, mark }) =>
    opcode === Op.TypeForwardPointer ? isUsed(operands[0]) : mark === walk,
  );
  unit.routines = unit.routines.filter(({ id }) => isUsed(id));
  pruneInterfaces(unit, isUsed);
}
