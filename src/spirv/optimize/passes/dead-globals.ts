import { isConstant, isVariable } from '../../definitions.js';
import { Decoration, Op, StorageClass } from '../../generated/enums.js';
import { stringEnd } from '../../literals.js';
import type { Id } from '../../module.js';
import { declaresType } from '../../types.js';
import { Liveness } from '../ir/liveness.js';
import type { Node } from '../ir/node.js';
import type { Unit } from '../ir/unit.js';

/** Variables of other classes are matched with another stage's, so they stay even when they are unused. */
const OPTIONAL_CLASSES: readonly StorageClass[] = [
  StorageClass.UniformConstant,
  StorageClass.Uniform,
  StorageClass.StorageBuffer,
  StorageClass.PushConstant,
  StorageClass.Private,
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
  const liveness = new Liveness(unit);
  const { keep, isLive } = liveness;
  for (const node of [...unit.preamble, ...unit.globals, ...unit.trailer]) {
    if (node.opcode === Op.EntryPoint) keep(unit.node(node.operands[1]));
    else if (!isOptional(node) || (unit.preservesBindings && node.decoration(Decoration.Binding))) keep(node);
  }
  for (const { header } of unit.routines) if (header.decoration(Decoration.LinkageAttributes)) keep(header);
  liveness.spread(({ opcode, type, result, notes, place }) => {
    if (type !== 0) keep(unit.node(type));
    if (place?.line) keep(unit.node(place.line.operands[0]));
    for (const note of notes) for (let i = 1; i < note.ids.length; i++) keep(unit.find(note.operands[note.ids[i]]));
    if (opcode === Op.Function) unit.routine(result).forEachNode(keep);
  });
  const isUsed = (id: Id): boolean => isLive(unit.node(id));
  unit.preamble = unit.preamble.filter((node) => isLive(node) || node.opcode === Op.EntryPoint);
  unit.globals = unit.globals.filter((node) =>
    node.opcode === Op.TypeForwardPointer ? isUsed(node.operands[0]) : isLive(node),
  );
  unit.routines = unit.routines.filter(({ id }) => isUsed(id));
  pruneInterfaces(unit, isUsed);
}
