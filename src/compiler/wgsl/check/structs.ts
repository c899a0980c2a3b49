import { Limit } from '../../../base/limits.js';
import { ERROR, Member, Trait, type Type, TypeKind } from '../../semantics/types.js';
import { type Declaration, DeclKind, type Name } from '../syntax/ast.js';
import { reportRedeclaration } from '../syntax/scopes.js';
import { ATTRIBUTES_OF, type Attributes, numberIn, readAttributes } from './attributes.js';
import type { Context } from './context.js';
import { checkLocations, readPort } from './ports.js';
import { checkLimits, checkType } from './type-names.js';
import { isPlain, nameOf, wgslLayout } from './types.js';

/** Longer arrays are copied by a loop. */
const LONGEST_UNROLLED = 16;

function partCount(context: Context, type: Type): number {
  if (type.kind !== TypeKind.Array) return context.partCounts.get(type) ?? 1;
  return (type.length > LONGEST_UNROLLED ? 1 : type.length) * partCount(context, type.element);
}

function place(context: Context, member: Member, { align, size }: Attributes): void {
  const { type } = member;
  const natural = wgslLayout(type);
  member.align = numberIn(context, align, 1) ?? 1;
  member.size = numberIn(context, size, natural.size) ?? 0;
  if (align && member.align & (member.align - 1)) context.error(align, 'an alignment must be a power of two');
  else if (align && member.align < natural.alignment)
    context.error(align, `'${nameOf(type)}' must be aligned to at least ${natural.alignment} bytes`);
  if (size && type.traits & Trait.Unsized) context.error(size, 'an array without a length cannot have a size');
}

function checkMemberType(context: Context, name: Name, isLast: boolean): Type {
  const type = checkType(context, name);
  if (!isPlain(type) || type.traits & Trait.SpecSized)
    return context.error(name, `a struct cannot hold '${nameOf(type)}'`).type;
  if (type.traits & Trait.Unsized && !(isLast && type.isRuntimeSized))
    return context.error(name, 'an array without a length must be the last member of an outermost struct').type;
  return type;
}

export function checkStruct(context: Context, declaration: Declaration): Type {
  const { parts } = declaration;
  if (parts.length === 0 || parts.length > Limit.StructMembers)
    return context.error(declaration, `a struct must have from 1 to ${Limit.StructMembers} members`).type;
  const struct = context.types.struct(declaration.name);
  const seen = new Map<string, Declaration>();
  const checked = parts.map((part, i) => {
    if (seen.has(part.name)) reportRedeclaration(context.reporter, part, seen.get(part.name) as Declaration);
    seen.set(part.name, part);
    const member = new Member(part.name, checkMemberType(context, part.type as Name, i === parts.length - 1));
    const attributes = readAttributes(context, part.attributes, ATTRIBUTES_OF[DeclKind.Member], 'a member');
    if (member.type !== ERROR) place(context, member, attributes);
    struct.leastAlignment = Math.max(struct.leastAlignment, member.align);
    return { member, port: readPort(context, attributes, member.type, part) };
  });
  struct.define(checked.map(({ member }) => member));
  if (struct.traits & Trait.Error) return ERROR;
  const ports = checked.map(({ port }) => port);
  if (!checkLocations(context, ports)) return ERROR;
  context.ports.set(struct, ports);
  const count = struct.members.reduce((sum, { type }) => sum + partCount(context, type), 0);
  if (count > Limit.CopiedParts)
    return context.error(declaration, `this struct has more than ${Limit.CopiedParts} parts in all`).type;
  context.partCounts.set(struct, count);
  return checkLimits(context, struct, declaration);
}
