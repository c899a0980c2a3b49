// Collects what the specialiser and reflection must know of a module, and SPIR-V cannot say.

import { encodeWgslNotes, type Override, type PipelineError, type WgslNotes } from '../../../spirv/wgsl-notes.js';
import type { EntryPoint } from '../../semantics/program.js';
import { Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import type { UserFunction } from '../check/functions.js';
import { Flavour, textureOf } from '../check/texture-types.js';
import { wgslLayout } from '../check/types.js';
import type { Declaration } from '../syntax/ast.js';
import { Steps } from './steps.js';

/** For each declaration, the names of the entry points that it is a part of. */
function usersOf(owners: readonly UserFunction[]): Map<Declaration, string[]> {
  const users = new Map<Declaration, string[]>();
  for (const { declaration: root } of owners) {
    const reached = new Set([root]);
    for (const declaration of reached) {
      users.set(declaration, [...(users.get(declaration) ?? []), root.name]);
      for (const name of declaration.uses ?? []) if (name.declaration) reached.add(name.declaration);
    }
  }
  return users;
}

/** The block that is wrapped around a buffer's type adds nothing. */
const sizeOf = (type: Type): number => wgslLayout(type.block ? type.members[0].type : type).size;

/** Where the last scalar of a type ends. */
function unpaddedSize(type: Type): number {
  const { size, stride, offsets } = wgslLayout(type);
  if (type.kind === TypeKind.Array) return size - stride + unpaddedSize(type.element);
  if (type.kind !== TypeKind.Struct) return size;
  return offsets[offsets.length - 1] + unpaddedSize(type.members[offsets.length - 1].type);
}

function paddedTypes(entryPoints: readonly EntryPoint[]): Type[] {
  const types = new Set<Type>();
  for (const { variables } of entryPoints) for (const { type } of variables ?? []) if (type.block) types.add(type);
  for (const type of types) {
    if (type.kind === TypeKind.Array) types.add(type.element);
    else if (type.kind === TypeKind.Struct) for (const member of type.members) types.add(member.type);
  }
  return [...types].filter((type) => !(type.traits & Trait.Unsized) && sizeOf(type) > unpaddedSize(type));
}

function overrideNotes(context: Context, owners: readonly UserFunction[]): Omit<WgslNotes, 'structSizes'> {
  const globals = [...context.globals.values()].filter(({ spec }) => spec);
  const hasWork = globals.length > 0 || [...context.deferredErrors.values()].some(({ length }) => length > 0);
  const users = usersOf(hasWork ? owners : []);
  const steps = new Steps(
    new Map(globals.flatMap(({ variable, startUp }) => (variable && startUp ? [[variable, startUp.value]] : []))),
  );
  const errors: PipelineError[] = [];
  for (const [declaration, deferred] of context.deferredErrors) {
    const entryPoints = users.get(declaration);
    if (!entryPoints) continue;
    for (const { span, message, condition } of deferred)
      errors.push({ step: steps.add(condition), message: `${context.reporter.lineOf(span)}: ${message}`, entryPoints });
  }
  const overrides = globals.flatMap(({ declaration, spec, isGiven }): Override | [] => {
    const { name, initializer } = declaration;
    const requiredBy = initializer ? undefined : users.get(declaration);
    return spec ? { id: spec.specId, name, givenId: isGiven?.specId, requiredBy } : [];
  });
  for (const [size, { specId, name }] of context.computedSizes)
    overrides.push({ id: specId, name, step: steps.add(size) });
  return { overrides, steps: steps.all, errors };
}

/** The source extensions that hold the notes. Most modules need none. */
export function notesOf(
  context: Context,
  owners: readonly UserFunction[],
  entryPoints: readonly EntryPoint[],
): string[] {
  const { overrides, steps, errors } = overrideNotes(context, owners);
  const padded = paddedTypes(entryPoints);
  const hasRules = overrides.some(({ givenId, requiredBy, step }) => (givenId ?? requiredBy ?? step) !== undefined);
  const external = [...context.globals.values()].flatMap(({ variable }) => {
    const { binding, type } = variable ?? {};
    const isExternal = type?.kind === TypeKind.Image && textureOf(type).flavour === Flavour.External;
    return isExternal && binding && !binding.inHeap ? [[binding.set, binding.binding] as const] : [];
  });
  if (!hasRules && errors.length + padded.length + external.length === 0) return [];
  const structSizes = padded
    .filter(({ kind }) => kind === TypeKind.Struct)
    .map((type) => [type.name, sizeOf(type)] as const);
  return encodeWgslNotes({
    overrides,
    steps,
    errors,
    structSizes,
    ...(external.length > 0 && { externalTextures: external }),
  });
}
