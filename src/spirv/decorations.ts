import { check } from '../base/checks.js';
import { Limit } from '../base/limits.js';
import { idTable } from './definitions.js';
import { type BuiltIn, Decoration, Op } from './generated/enums.js';
import type { Id, Instruction, Module } from './module.js';

/** The `member` of a decoration that is on an id itself. */
export const WHOLE = -1;

/** One decoration on one target, whether it was given directly or through a group. */
export interface Applied {
  readonly kind: Decoration;
  readonly target: Id;
  readonly member: number;
  readonly parameters: readonly number[];
  readonly instruction: Instruction;
}

const NONE: readonly Applied[] = [];

/** Counts what groups would apply, before any of it is made. */
function checkGroups({ instructions }: Module): void {
  if (!instructions.some(({ opcode }) => opcode === Op.GroupDecorate || opcode === Op.GroupMemberDecorate)) return;
  const counts = new Map<Id, number>();
  const add = (id: Id, count: number): unknown => counts.set(id, (counts.get(id) ?? 0) + count);
  let total = 0;
  for (const { opcode, operands } of instructions) {
    if (opcode === Op.Decorate || opcode === Op.DecorateId || opcode === Op.DecorateString) add(operands[0], 1);
    if (opcode !== Op.GroupDecorate && opcode !== Op.GroupMemberDecorate) continue;
    const count = counts.get(operands[0]) ?? 0;
    total += count * (opcode === Op.GroupDecorate ? operands.length - 1 : operands.length >> 1);
    check(total <= Limit.GroupDecorations, `groups apply more than ${Limit.GroupDecorations} decorations`);
    if (opcode === Op.GroupDecorate) for (const target of operands.slice(1)) add(target, count);
  }
}

export class Decorations {
  readonly all: Applied[] = [];
  private readonly onIds: (Applied[] | undefined)[];
  private readonly onMembers: (Map<number, Applied[]> | undefined)[];

  constructor(module: Module) {
    checkGroups(module);
    this.onIds = idTable(module);
    this.onMembers = [];
    for (const instruction of module.instructions) {
      const { opcode, operands } = instruction;
      switch (opcode) {
        case Op.Decorate:
        case Op.DecorateId:
        case Op.DecorateString:
          this.add({
            kind: operands[1],
            target: operands[0],
            member: WHOLE,
            parameters: operands.slice(2),
            instruction,
          });
          break;
        case Op.MemberDecorate:
        case Op.MemberDecorateString:
        case Op.MemberDecorateIdEXT:
          this.add({
            kind: operands[2],
            target: operands[0],
            member: operands[1],
            parameters: operands.slice(3),
            instruction,
          });
          break;
        case Op.GroupDecorate:
          for (const target of operands.slice(1)) this.addGroup(operands[0], target, WHOLE);
          break;
        case Op.GroupMemberDecorate:
          for (let i = 1; i + 1 < operands.length; i += 2) this.addGroup(operands[0], operands[i], operands[i + 1]);
      }
    }
  }

  on(id: Id, member: number = WHOLE): readonly Applied[] {
    return (member === WHOLE ? this.onIds[id] : this.onMembers[id]?.get(member)) ?? NONE;
  }

  find(id: Id, kind: Decoration, member: number = WHOLE): Applied | undefined {
    const list = this.on(id, member);
    for (let i = 0; i < list.length; i++) if (list[i].kind === kind) return list[i];
    return undefined;
  }

  has(id: Id, kind: Decoration, member: number = WHOLE): boolean {
    return this.find(id, kind, member) !== undefined;
  }

  /** The first parameter. */
  value(id: Id, kind: Decoration, member: number = WHOLE): number | undefined {
    return this.find(id, kind, member)?.parameters[0];
  }

  /** The first id that is a built-in. */
  builtIn(builtIn: BuiltIn): Id | undefined {
    return this.all.find(({ kind, parameters }) => kind === Decoration.BuiltIn && parameters[0] === builtIn)?.target;
  }

  onAnyMember(id: Id, kind: Decoration): boolean {
    for (const member of this.onMembers[id]?.keys() ?? []) if (this.has(id, kind, member)) return true;
    return false;
  }

  private addGroup(group: Id, target: Id, member: number): void {
    if (target === group) return;
    for (const applied of this.on(group)) this.add({ ...applied, target, member });
  }

  private add(applied: Applied): void {
    const { target, member } = applied;
    this.all.push(applied);
    const list = this.on(target, member) as Applied[];
    if (list !== NONE) list.push(applied);
    else if (member === WHOLE) this.onIds[target] = [applied];
    else this.onMembers[target] = (this.onMembers[target] ?? new Map()).set(member, [applied]);
  }
}
