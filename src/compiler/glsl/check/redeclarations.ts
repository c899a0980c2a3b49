// Declarations that say more about a name that has a meaning already.

import type { Span } from '../../../base/source.js';
import { Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import type { Variable } from '../../semantics/program.js';
import { addDecoration, hasDecoration } from '../../semantics/program.js';
import { type Constant, type Expression, Kind, rootOf } from '../../semantics/tree.js';
import type { Member } from '../../semantics/types.js';
import { innermost, type Type } from '../../semantics/types.js';
import type { Context, Operand } from './context.js';
import { undeclared } from './names.js';
import type { Qualifiers } from './qualifiers.js';
import { Meaning } from './records.js';
import { Binding, type Name } from './scopes.js';
import { Stages } from './stages.js';
import { declareSpecConstant } from './variables.js';

export interface Redeclaration {
  readonly qualifiers: Qualifiers;
  /** Null if there are only qualifiers and the name. */
  readonly type: Type | null;
  readonly name: Name;
  readonly initializer: Operand | null;
}

/** Says whether the name is that of a built-in which can be redeclared. */
export function redeclare(context: Context, declaration: Redeclaration): boolean {
  const { name, qualifiers } = declaration;
  const entry = name.text.startsWith('gl_') && context.scopes.depth === 0 ? context.predeclared(name) : null;
  // With `spirv_decorate`, a header is declaring a built-in for itself.
  if (entry?.meaning !== Meaning.Value || !entry.redeclare || qualifiers.word('spirv_decorate')) return false;
  context.dialect.require(entry.gate, name, `'${name.text}'`);
  entry.redeclare(context, declaration);
  return true;
}

/** `layout(constant_id = 1) gl_MaxDrawBuffers;` */
function specialise(context: Context, qualifiers: Qualifiers, name: Name, value: Constant): void {
  const spec = declareSpecConstant(context, qualifiers, name, value);
  if (spec.kind === Kind.Spec) context.specConstants.push(spec);
  context.scopes.add(new Binding(name, spec, null, null));
}

export function checkInvariant(context: Context, storage: StorageClass, span: Span): void {
  const { dialect, stage } = context;
  const allowsInputs = !dialect.isEs && dialect.version < 420 && stage.bit !== Stages.Vertex;
  if (storage !== StorageClass.Output && !(storage === StorageClass.Input && allowsInputs))
    context.error(span, "only an output can be 'invariant'");
}

export function makeInvariant(target: Variable | Member): void {
  if (!hasDecoration(target, Decoration.Invariant)) addDecoration(target, Decoration.Invariant);
}

function addQualifiers(context: Context, qualifiers: Qualifiers, name: Name, value: Expression | null): void {
  const stray = [...qualifiers.words, ...qualifiers.layout].find(
    ({ text }) => text !== 'invariant' && text !== 'precise',
  );
  const root = value && rootOf(value);
  if (stray || root?.kind !== Kind.Reference) {
    context.error(
      name,
      stray ? `'${stray.text}' cannot be added to '${name.text}'` : `'${name.text}' is not a variable`,
    );
    return;
  }
  const target = value?.kind === Kind.Member ? value.base.type.members[value.index] : root.variable;
  target.access |= qualifiers.access;
  if (!qualifiers.word('invariant')) return;
  if (context.scopes.depth > 0) context.error(name, "'invariant' can only be declared outside functions");
  checkInvariant(context, root.variable.storage, name);
  const { block, members } = innermost(target.type);
  for (const each of block ? members : [target]) makeInvariant(each);
}

/** `invariant a;`, `precise a;` and their like. */
export function requalify(context: Context, qualifiers: Qualifiers, name: Name): void {
  if (qualifiers.layout.length > 0 && redeclare(context, { qualifiers, type: null, name, initializer: null })) return;
  const binding = context.scopes.find(name.word);
  const entry = binding ? null : context.predeclared(name);
  const isBuiltIn = entry?.meaning === Meaning.Value;
  const value = isBuiltIn ? context.valueOf(entry, name) : binding ? binding.value : undeclared(context, name, 'name');
  if (value === POISON) return;
  if (isBuiltIn && value?.kind === Kind.Constant && context.scopes.depth === 0 && qualifiers.layoutItem('constant_id'))
    specialise(context, qualifiers, name, value);
  else addQualifiers(context, qualifiers, name, value);
}
