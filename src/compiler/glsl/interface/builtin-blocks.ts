// `gl_PerVertex` and its like, and their redeclaration.

import type { Span } from '../../../base/source.js';
import { type BuiltIn, Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { Packing } from '../../semantics/layout.js';
import { extract } from '../../semantics/operations.js';
import { type Annotation, addDecoration, hasDecoration, Variable } from '../../semantics/program.js';
import type { Expression, Needs } from '../../semantics/tree.js';
import { innermost, Member, Trait, type Type, TypeKind } from '../../semantics/types.js';
import { type BlockDeclaration, bindBlock } from '../check/blocks.js';
import type { Context } from '../check/context.js';
import { Storage } from '../check/qualifiers.js';
import { type Gate, Meaning, type Predeclared, type ValueRecord } from '../check/records.js';
import type { Redeclaration } from '../check/redeclarations.js';
import { makeInvariant } from '../check/redeclarations.js';
import type { Stages } from '../check/stages.js';
import { ArrayedIo, arrayedLengthOf } from './arrayed.js';
import { checkRedeclaration, type ForShader, forShader, redeclaredType } from './builtin-variables.js';
import { addIo, defineIoBlock, ioBlockVariable, storageOfIo } from './variables.js';

export interface BuiltInMember {
  readonly name: string;
  readonly type: ForShader<Type>;
  readonly builtIn: BuiltIn;
  /** Without this the block never has it. */
  readonly gate?: Gate;
  /** Whether the block has it, unless it is redeclared. */
  readonly isIn?: (context: Context) => boolean;
  readonly needs?: ForShader<Needs | null>;
  readonly decorations?: readonly Annotation[];
}

export interface BuiltInBlock {
  readonly name: string;
  /** Empty if the members are names of their own. */
  readonly instance: string;
  readonly storage: StorageClass;
  readonly stages: Stages;
  readonly members: readonly BuiltInMember[];
}

class BuiltInBlocks {
  readonly variables = new Map<BuiltInBlock, Variable>();
}

function memberFor(context: Context, row: BuiltInMember, type: Type, decorations: readonly Annotation[] = []): Member {
  const member = new Member(row.name, type);
  member.needs = forShader(context, row.needs ?? null);
  member.decorations = [[Decoration.BuiltIn, row.builtIn], ...(row.decorations ?? [])];
  for (const each of decorations) if (!hasDecoration(member, each[0] as Decoration)) addDecoration(member, ...each);
  return member;
}

function redefine(block: Type, members: readonly Member[]): void {
  block.traits = Trait.None;
  block.define(members);
}

function variableOf(context: Context, record: BuiltInBlock, span: Span): Variable {
  const { variables } = context.stateOf(BuiltInBlocks);
  const known = variables.get(record);
  if (known) return known;
  const rows = record.members.filter(
    ({ gate = null, isIn }) => context.dialect.allows(gate) && (isIn?.(context) ?? true),
  );
  const block = context.types
    .struct(record.name)
    .define(rows.map((row) => memberFor(context, row, forShader(context, row.type))));
  block.block = { packing: Packing.None, isStorage: false, addressAlignment: 0 };
  if (record.storage === StorageClass.Output && context.dialect.isAllInvariant) block.members.forEach(makeInvariant);
  const variable = new Variable(
    record.instance,
    record.instance ? context.types.unsizedArray(block) : block,
    record.storage,
    0,
  );
  const arrayedLength = arrayedLengthOf(context, variable);
  if (arrayedLength) context.stateOf(ArrayedIo).add(variable, arrayedLength, span);
  variables.set(record, variable);
  return variable;
}

/** The instance name of a block. */
export const blockInstance = (record: BuiltInBlock, gate: Gate = null): ValueRecord => ({
  meaning: Meaning.Value,
  gate,
  create: (context, span) =>
    context.requireStage(record.stages, span, `'${record.instance}'`)
      ? variableOf(context, record, span).reference
      : POISON,
});

function memberNamed(context: Context, record: BuiltInBlock, name: string, span: Span): Expression {
  if (!context.requireStage(record.stages, span, `'${name}'`)) return POISON;
  const { reference, type } = variableOf(context, record, span);
  const index = type.memberIndex(name);
  return index < 0
    ? context.error(span, `this shader's ${record.name} has no member '${name}'`)
    : extract(reference, index);
}

function redeclareMember(context: Context, record: BuiltInBlock, declaration: Redeclaration): void {
  const { qualifiers, name, type } = declaration;
  if (
    memberNamed(context, record, name.text, name) === POISON ||
    !checkRedeclaration(context, record.storage, declaration)
  )
    return;
  const block = variableOf(context, record, name).type;
  if (context.dialect.version > 140 && type?.kind !== TypeKind.Array)
    context.error(name, `'${name.text}' can only be redeclared inside '${record.name}'`);
  const replace = (member: Member): Member =>
    memberFor(
      context,
      record.members.find((row) => row.name === name.text) as BuiltInMember,
      redeclaredType(context, member.type, type ?? member.type, name.text, name),
      [...(member.decorations ?? []), ...(qualifiers.decorations ?? [])],
    );
  redefine(
    block,
    block.members.map((member) => (member.name === name.text ? replace(member) : member)),
  );
}

/** A member of a block without an instance name. */
export const blockMember = (record: BuiltInBlock, name: string, gate: Gate = null): ValueRecord => ({
  meaning: Meaning.Value,
  gate,
  create: (context, span) => memberNamed(context, record, name, span),
  redeclare: (context, declaration) => redeclareMember(context, record, declaration),
});

function whyNotRedeclared(
  context: Context,
  record: BuiltInBlock,
  { instance, qualifiers }: BlockDeclaration,
): string | null {
  if (context.stateOf(BuiltInBlocks).variables.has(record))
    return `'${record.name}' can be redeclared only once, and before it is used`;
  if (!instance && qualifiers.layoutItem('passthrough')) return null;
  if ((instance?.name.text ?? '') === record.instance) return null;
  return record.instance
    ? `this block must keep the name '${record.instance}'`
    : 'this block cannot have an instance name';
}

function redeclareBlock(context: Context, record: BuiltInBlock, declaration: BlockDeclaration): void {
  const { qualifiers, name, instance } = declaration;
  const reason = whyNotRedeclared(context, record, declaration);
  if (reason) {
    context.error(name, reason);
    return;
  }
  const block = context.types.struct(record.name);
  const declarations = defineIoBlock(context, block, declaration);
  for (const { name: own, qualifiers: ownQualifiers } of declarations) {
    const misplaced = ownQualifiers.layoutItem('location', 'component');
    if (misplaced) context.error(misplaced, `a built-in variable has no '${misplaced.text}'`);
    if (!record.members.some((row) => row.name === own.text))
      context.error(own, `'${record.name}' has no member '${own.text}'`);
  }
  // The members keep their built-in order, so that the blocks of two stages match.
  const members = record.members.flatMap((row) => {
    const index = block.members.findIndex((member) => member.name === row.name);
    if (index < 0 || !context.dialect.allows(row.gate ?? null)) return [];
    const { type, decorations, access } = block.members[index];
    const member = memberFor(
      context,
      row,
      redeclaredType(context, forShader(context, row.type), type, row.name, declarations[index].name),
      decorations ?? [],
    );
    member.access = access;
    return [member];
  });
  redefine(block, members);
  const variable = ioBlockVariable(context, block, declaration);
  if (innermost(variable.type) !== block) return;
  addIo(
    context,
    variable,
    qualifiers,
    declarations.filter((each) => block.memberIndex(each.name.text) >= 0),
    name,
  );
  if (instance || !record.instance) context.stateOf(BuiltInBlocks).variables.set(record, variable);
  else bindBlock(context, variable, declaration, true);
}

/** The name of some blocks, of which a stage has at most one for each direction. */
export function blockName(records: readonly BuiltInBlock[], gate: Gate = null): Predeclared {
  return {
    meaning: Meaning.Block,
    gate,
    redeclare(context, declaration) {
      const { qualifiers, name } = declaration;
      const isIo = qualifiers.storage === Storage.In || qualifiers.storage === Storage.Out;
      const record = records.find(
        ({ storage, stages }) => isIo && storage === storageOfIo(qualifiers) && stages & context.stage.bit,
      );
      if (record) redeclareBlock(context, record, declaration);
      else context.error(name, `${context.stage.noun} has no such '${name.text}'`);
    },
  };
}
