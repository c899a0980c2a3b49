// Keeps the optimiser from folding undefined values away. It may take `OpUndef`, or a variable that nothing has set, for
// whatever value suits it. So before it runs, each of those becomes an `OpPoisonKHR` of its own, about which it assumes
// nothing, and which keeps a place in the source.
import { Op, StorageClass } from '../../../../spirv/generated/enums.js';
import { pushString } from '../../../../spirv/literals.js';
import type { Id } from '../../../../spirv/module.js';
import { isChain } from '../../../../spirv/optimize/ir/effects.js';
import { analyseFlow, dominatorsOf } from '../../../../spirv/optimize/ir/flow.js';
import { nameOf } from '../../../../spirv/optimize/ir/names.js';
import type { Block, Node, Routine } from '../../../../spirv/optimize/ir/node.js';
import type { Unit } from '../../../../spirv/optimize/ir/unit.js';
import { DECLARED_IN_LOOP } from '../../../../spirv/source-lines.js';
import { Holds, type Type } from '../../../../spirv/types.js';

interface Use {
  readonly node: Node;
  readonly block: Block;
}

/** A poison's name says where it came from, in the words of a finding's note. */
function poisonFor(unit: Unit, type: Type, { place }: Node, why: string): Node {
  const poison = unit.value(Op.PoisonKHR, type.id, [], place);
  poison.addNote(unit.effect(Op.Name, pushString([poison.result], why)));
  return poison;
}

const canBePoison = (unit: Unit, type: Type): boolean =>
  !(type.holds & (Holds.Opaque | Holds.LogicalPointer)) && unit.pool.canHold(type);

/** Each `OpUndef`, and each constant that has one among its parts. */
function findUndefs(unit: Unit): Set<Id> {
  const undefs = new Set<Id>();
  for (const { opcode, type, result, operands } of unit.globals) {
    const isUndefined =
      opcode === Op.ConstantComposite ? operands.some((part) => undefs.has(part)) : opcode === Op.Undef;
    if (isUndefined && canBePoison(unit, unit.types.get(type))) undefs.add(result);
  }
  return undefs;
}

function replaceUndefs(unit: Unit, block: Block, undefs: ReadonlySet<Id>): void {
  const replace = (user: Node, at: number, body: Node[]): void => {
    if (!undefs.has(user.operands[at])) return;
    const { opcode, type, operands } = unit.node(user.operands[at]);
    const why =
      user.opcode === Op.ReturnValue ? 'the function ends after this without a value' : 'this uses an undefined value';
    const made =
      opcode === Op.Undef
        ? poisonFor(unit, unit.types.get(type), user, why)
        : unit.value(Op.CompositeConstruct, type, [...operands], user.place);
    if (opcode !== Op.Undef) for (const part of made.ids) replace(made, part, body);
    user.operands[at] = made.result;
    body.push(made);
  };
  const body: Node[] = [];
  for (const node of block.body) {
    for (const at of node.ids) replace(node, at, body);
    body.push(node);
  }
  for (const at of block.terminator.ids) replace(block.terminator, at, body);
  block.body = body;
  for (const phi of block.phis)
    for (let at = 0; at < phi.operands.length; at += 2) replace(phi, at, unit.block(phi.operands[at + 1]).body);
}

const startsUnset = (unit: Unit, { opcode, type, operands }: Node, storage: StorageClass): boolean =>
  opcode === Op.Variable &&
  operands[0] === storage &&
  operands.length === 1 &&
  canBePoison(unit, unit.types.get(type).element);

/** For each variable, what uses it or a pointer into it, in the order of the code. */
function usesOf(variables: readonly Node[], routines: readonly Routine[]): Map<Id, Use[]> {
  const uses = new Map(variables.map(({ result }): [Id, Use[]] => [result, []]));
  for (const block of routines.flatMap(({ blocks }) => blocks))
    block.forEachNode((node) => {
      for (const at of node.ids) {
        const list = uses.get(node.operands[at]);
        if (list && isChain(node)) uses.set(node.result, list);
        else list?.push({ node, block });
      }
    });
  return uses;
}

function poisoning(unit: Unit, variable: Node, where: Node, why: string): Node[] {
  const poison = poisonFor(unit, unit.types.get(variable.type).element, where, why);
  return [poison, unit.effect(Op.Store, [variable.result, poison.result], where.place)];
}

/** A variable has no line of its own, so its first read stands for it. */
function poisoningAtStart(unit: Unit, variable: Node, uses: readonly Use[]): Node[] {
  const read = uses.find(({ node }) => node.opcode !== Op.Store);
  const name = nameOf(variable);
  const why = `${name ? `'${name}'` : 'a variable'} has no initialiser, and is first read here`;
  return read ? poisoning(unit, variable, read.node, why) : [];
}

/** Compilers pass an `out` parameter in a variable of its own, which they read straight after the call. */
function isOutArgument(variable: Node, [call, ...reads]: readonly Use[]): boolean {
  const isCopiedOut = ({ node, block }: Use): boolean => node.opcode === Op.Load && block === call.block;
  const isTemporary = ['', 'param'].includes(nameOf(variable));
  return isTemporary && call?.node.opcode === Op.FunctionCall && reads.length > 0 && reads.every(isCopiedOut);
}

function poisonLocals(unit: Unit, routine: Routine): void {
  const variables = routine.variables.filter((variable) => startsUnset(unit, variable, StorageClass.Function));
  const allUses = usesOf(variables, [routine]);
  const dominators = dominatorsOf(routine);
  const inserted = new Map<Node, Node[]>();
  const insertBefore = (node: Node, nodes: Node[]): [] => {
    inserted.set(node, [...(inserted.get(node) ?? []), ...nodes]);
    return [];
  };
  const atStart = variables.flatMap((variable) => {
    const all = allUses.get(variable.result) as Use[];
    const declaration = all.find(({ node }) => nameOf(node) === DECLARED_IN_LOOP);
    const uses = all.filter((use) => use !== declaration);
    const [first] = uses;
    const isSetFirst = first?.node.opcode === Op.Store && first.node.operands[0] === variable.result;
    if (isSetFirst && uses.every(({ block }) => dominators.dominates(first.block.index, block.index))) return [];
    if (isOutArgument(variable, uses))
      return insertBefore(
        first.node,
        poisoning(unit, variable, first.node, "this call leaves an 'out' parameter unset"),
      );
    const nodes = poisoningAtStart(unit, variable, uses);
    // A later case of a switch can see a variable without having passed its declaration.
    const isPassed =
      declaration && uses.every(({ block }) => dominators.dominates(declaration.block.index, block.index));
    return isPassed ? insertBefore(declaration.node, nodes) : nodes;
  });
  if (inserted.size > 0)
    for (const block of routine.blocks)
      block.body = block.body.flatMap((node) => [...(inserted.get(node) ?? []), node]);
  routine.blocks[0].body = atStart.concat(routine.blocks[0].body);
}

function poisonPrivates(unit: Unit, entry: Routine): void {
  const variables = unit.globals.filter((variable) => startsUnset(unit, variable, StorageClass.Private));
  const allUses = usesOf(variables, unit.routines);
  const [start] = entry.blocks;
  const beforeCalls = new Set<Node>();
  for (const node of start.body) {
    if (node.opcode === Op.FunctionCall) break;
    beforeCalls.add(node);
  }
  const nodes = variables.flatMap((variable) => {
    const uses = allUses.get(variable.result) as Use[];
    const first = uses.find(({ node }) => beforeCalls.has(node))?.node;
    const isSetFirst = first?.opcode === Op.Store && first.operands[0] === variable.result;
    return isSetFirst ? [] : poisoningAtStart(unit, variable, uses);
  });
  start.body = nodes.concat(start.body);
}

export function poisonUnsetValues(unit: Unit, entry: Id): void {
  const undefs = findUndefs(unit);
  for (const routine of unit.routines.filter(({ blocks }) => blocks.length > 0)) {
    routine.forEachNode(unit.resolveOperands);
    for (const block of routine.blocks) replaceUndefs(unit, block, undefs);
    analyseFlow(unit, routine);
    poisonLocals(unit, routine);
  }
  poisonPrivates(unit, unit.routine(entry));
}
