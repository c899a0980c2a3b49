// Variables in the memories that extensions bring, such as ray payloads. A record describes each memory.

import { Decoration, type StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { Packing } from '../../semantics/layout.js';
import { addDecoration, Variable } from '../../semantics/program.js';
import { Address, type Expression } from '../../semantics/tree.js';
import { Access, Trait, type Type } from '../../semantics/types.js';
import { type BlockDeclaration, bindBlock, defineMembers, typeOfBlock } from './blocks.js';
import type { BuiltinCall } from './builtin-call.js';
import type { Context } from './context.js';
import { qualify } from './precision.js';
import { checkSite, type Qualifiers, Site } from './qualifiers.js';
import type { Name } from './scopes.js';
import { Stages } from './stages.js';
import { quoted } from './type-names.js';

/** The sets of variables that calls choose from by location. */
export type LocationSpace = 'payload' | 'callable data' | 'hit object attribute';

export interface Memory {
  readonly storageClass: StorageClass;
  readonly writableIn?: Stages;
  readonly space?: LocationSpace;
  /** What a shader can have only one of. */
  readonly single?: string;
  /** Takes the place of the usual check of what the variable can hold. */
  readonly check?: (context: Context, variable: Variable, qualifiers: Qualifiers, name: Name) => void;
}

export class SpecialVariables {
  /** The last of each class. */
  readonly byClass = new Map<StorageClass, Variable>();
  /** By space and location. */
  readonly located = new Map<string, Variable>();
}

function locate(context: Context, variable: Variable, qualifiers: Qualifiers, { space, check }: Memory): void {
  const item = qualifiers.layoutItem('location');
  if (!item) return;
  const { located } = context.stateOf(SpecialVariables);
  if (!space && !check) context.error(item, `'${variable.name}' cannot have a location`);
  else if (located.has(`${space} ${item.value}`))
    context.error(item, `another ${space} has the location ${item.value}`);
  if (space) located.set(`${space} ${item.value}`, variable);
  // Only the instructions of NVIDIA's extension find the variable by its number.
  if (
    !space ||
    (qualifiers.words.some(({ text }) => text.endsWith('NV')) && !context.dialect.allows(['GL_EXT_ray_tracing']))
  )
    addDecoration(variable, Decoration.Location, item.value);
}

export function declareSpecial(
  context: Context,
  qualifiers: Qualifiers,
  type: Type,
  name: Name,
  text: string,
): Variable {
  const memory = qualifiers.memory as Memory;
  const { storageClass, writableIn = Stages.All, single, check } = memory;
  const variable = new Variable(text, type, storageClass, name.start);
  checkSite(context, qualifiers, Site.Special);
  qualify(context, variable, qualifiers, type, name);
  variable.access = qualifiers.access | (writableIn & context.stage.bit ? Access.None : Access.ReadOnly);
  if (single) context.requireSingle(single, name);
  if (check) check(context, variable, qualifiers, name);
  else if (type.traits & (Trait.Opaque | Trait.Cooperative | Trait.SubByte | Trait.LongVector))
    context.error(name, `this kind of variable cannot hold ${quoted(type)}`);
  locate(context, variable, qualifiers, memory);
  context.stateOf(SpecialVariables).byClass.set(storageClass, variable);
  // A call may name it by no more than a number.
  if (memory.space) context.keptVariables.push(variable);
  return variable;
}

/** The address of the variable whose location is the argument at `index`. */
export function variableAt(call: BuiltinCall, index: number, space: LocationSpace): Expression {
  const location = call.constant(index);
  if (location === null) return call.fail(index, `the location of the ${space} must be a constant`);
  const variable = call.context.stateOf(SpecialVariables).located.get(`${space} ${location}`);
  if (variable) return new Address(variable.reference);
  call.fail(index, `no ${space} is declared with 'layout(location = ${location})'`);
  return POISON;
}

export function declareSpecialBlock(context: Context, declaration: BlockDeclaration): void {
  const { qualifiers, name, members, instance } = declaration;
  const block = context.types.struct(name.text);
  defineMembers(context, block, members, Site.StructMember, name);
  block.block = { packing: Packing.None, isStorage: false, addressAlignment: 0 };
  const type = typeOfBlock(context, block, instance);
  bindBlock(context, declareSpecial(context, qualifiers, type, name, instance?.name.text ?? ''), declaration);
}
