// Monomorphisation of functions that take storage images.
//
// A GLSL parameter cannot name an image's format, but in SPIR-V the format is part of the type, and an argument must
// have exactly its parameter's type. So such a function is treated as generic, and is copied for each list of formats
// that it is called with. The copies are filled in at the end of the shader, since a call may come before the body.

import { Op, StorageClass } from '../../../spirv/generated/enums.js';
import { FunctionDefinition, Variable } from '../../semantics/program.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { innermost, Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';

interface Instance {
  readonly generic: FunctionDefinition;
  readonly types: readonly Type[];
  readonly definition: FunctionDefinition;
}

/** The copies of one compile. */
class Instances {
  readonly all: Instance[] = [];

  constructor(context: Context) {
    // Filling one may add others, which the loop then reaches.
    context.atLink(() => {
      for (const instance of this.all) new Copier(context, instance).fill();
    });
  }
}

/** The function to call with these arguments. A copy gets its body at the end, when the original has one. */
export function calleeFor(
  context: Context,
  callee: FunctionDefinition,
  args: readonly Expression[],
): FunctionDefinition {
  const declared = callee.parameters.map(({ variable }) => variable.type);
  const types = declared.map((type, i) => (innermost(type).kind === TypeKind.Image ? args[i].type : type));
  const areSame = (others: readonly Type[]): boolean => others.every((type, i) => type === types[i]);
  if (areSame(declared)) return callee;
  const instances = context.stateOf(Instances).all;
  const generic = instances.find(({ definition }) => definition === callee)?.generic ?? callee;
  const known = instances.find((instance) => instance.generic === generic && areSame(instance.types));
  if (known) return known.definition;
  const definition = new FunctionDefinition(callee.name, callee.result, callee.parameters, callee.at);
  instances.push({ generic, types, definition });
  context.functions.push(definition);
  return definition;
}

type Fields = Record<string, unknown>;

/** Statements, cases and the expressions that are not constants belong to one function. All else is shared. */
function isOwned(value: unknown): value is Fields {
  if (typeof value !== 'object' || value === null) return false;
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  const { kind, isSpec, traits } = value as Fields;
  return kind !== undefined && isSpec === undefined && traits === undefined;
}

class Copier {
  private readonly copies = new Map<unknown, unknown>();

  constructor(
    private readonly context: Context,
    private readonly instance: Instance,
  ) {}

  fill(): void {
    const { generic, types, definition } = this.instance;
    const parameters = generic.parameters.map((parameter, i) => ({
      ...parameter,
      variable: this.variable(parameter.variable, types[i]),
    }));
    const { callees } = definition;
    Object.assign(definition, generic, { parameters, callees });
    definition.body = this.copy(generic.body);
  }

  private variable(original: Variable, type: Type): Variable {
    const copy = new Variable(original.name, type, original.storage, original.at);
    this.copies.set(original, Object.assign(copy, original, { type, reference: copy.reference }));
    return copy;
  }

  private copy<Value>(value: Value): Value {
    if (this.copies.has(value)) return this.copies.get(value) as Value;
    if (Array.isArray(value)) return value.map((each) => this.copy(each)) as Value;
    if (value instanceof Variable)
      return value.storage === StorageClass.Function ? (this.variable(value, value.type) as Value) : value;
    if (!isOwned(value)) return value;
    const copy = Object.create(Object.getPrototypeOf(value));
    for (const key in value) copy[key] = this.copy(value[key]);
    if (Object.getPrototypeOf(value) !== Object.prototype) Object.assign(copy, this.changesTo(copy));
    this.copies.set(value, copy);
    return copy;
  }

  /** What follows for a node from the new types of its operands. */
  private changesTo(node: Expression): { type: Type } | { callee: FunctionDefinition } | null {
    if (node.kind === Kind.FunctionName) this.mention(node.definition, node.definition);
    if (node.kind === Kind.Call)
      return { callee: this.mention(node.callee, calleeFor(this.context, node.callee, node.operands)) };
    if (!(node.type.traits & Trait.Opaque)) return null;
    if (node.kind === Kind.Reference) return { type: node.variable.type };
    if (node.kind === Kind.Index) return { type: node.base.type.element };
    return node.kind === Kind.Operation && node.opcode === Op.CopyObject ? { type: node.operands[0].type } : null;
  }

  private mention(original: FunctionDefinition, callee: FunctionDefinition): FunctionDefinition {
    const { generic, definition } = this.instance;
    definition.callees.set(callee, generic.callees.get(original) ?? generic.at);
    return callee;
  }
}
