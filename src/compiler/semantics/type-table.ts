import { Op } from '../../spirv/generated/enums.js';
import { defaultOf, uint } from './constants.js';
import { type Constant, Kind, type Known, type Operation, Spec, type SpecOperand } from './tree.js';
import type { TypeTemplate } from './types.js';
import { FIRST_COMPILE_TYPE_ID, Trait, Type, TypeKind, U32, vectorOf } from './types.js';

function keyOf(operand: SpecOperand): string {
  if (operand.kind === Kind.TypeName) return `t${operand.named.id}`;
  if (operand.kind === Kind.Spec) return `#${operand.serial}`;
  if (operand.kind === Kind.Word) return `${operand.value}`;
  return `${operand.type.id}:${operand.parts ? `(${operand.parts.map(keyOf)})` : operand.bits}`;
}

/** `4` and `4u` are the same size. */
const canonical = (size: Known): Known =>
  size.isSpec || size.type === U32 || size.type.traits & Trait.Bool ? size : uint(Number(size.bits));

function ownTraits(kind: TypeKind, parameters: readonly Known[]): Trait {
  if (kind === TypeKind.Array) return parameters[0].isSpec ? Trait.SpecSized : Trait.None;
  if (kind === TypeKind.Vector)
    return Trait.LongVector | (parameters[0].isSpec ? Trait.SpecSized | Trait.OpenVector : Trait.None);
  if (kind === TypeKind.Atomic) return Trait.Atomic;
  if (kind === TypeKind.Pointer) return Trait.Pointer;
  return kind >= TypeKind.Tensor ? Trait.Opaque : Trait.Cooperative;
}

/** The types and specialisation constants of one compile. They share a table since each is part of the other. */
export class TypeTable {
  private nextId = FIRST_COMPILE_TYPE_ID;
  private nextSerial = 0;
  private readonly types = new Map<string, Type>();
  private readonly specs = new Map<string, Spec>();

  array(element: Type, length: Known): Type {
    return this.parameterised(TypeKind.Array, element, [length]);
  }

  vector(component: Type, length: Known): Type {
    const count = length.isSpec ? 0 : Number(length.bits);
    return count >= 2 && count <= 4
      ? vectorOf(component, count)
      : this.parameterised(TypeKind.Vector, component, [length]);
  }

  /** Each is a type of its own, since its uses settle its length. */
  unsizedArray(element: Type): Type {
    return new Type(this.nextId++, TypeKind.Array, '').of(element, 0, Trait.Unsized);
  }

  runtimeArray(element: Type): Type {
    const key = `runtime ${element.id}`;
    const type = this.types.get(key) ?? this.unsizedArray(element);
    type.isRuntimeSized = true;
    this.types.set(key, type);
    return type;
  }

  struct(name: string): Type {
    return new Type(this.nextId++, TypeKind.Struct, name);
  }

  /** The block may still be empty, so that it can hold references to itself. */
  reference(block: Type): Type {
    const type = new Type(this.nextId++, TypeKind.Reference, block.name);
    type.element = block;
    type.traits = Trait.Reference;
    return type;
  }

  /** Those of one name are one type. */
  intrinsic(name: string, definition: Operation, traits: Trait): Type {
    const key = `intrinsic ${name}`;
    const type = this.types.get(key) ?? new Type(this.nextId++, TypeKind.Intrinsic, name);
    type.definition = definition;
    type.traits = traits;
    this.types.set(key, type);
    return type;
  }

  instance(template: TypeTemplate, element: Type, sizes: readonly Known[]): Type {
    return this.parameterised(template.kind, element, sizes, template);
  }

  /** Any type that its element and some sizes define. Tensor layouts, views and samplers have `VOID` elements. */
  parameterised(kind: TypeKind, element: Type, sizes: readonly Known[], template: TypeTemplate | null = null): Type {
    const parameters = sizes.map(canonical);
    let key = `${template?.name ?? kind} ${element.id}`;
    for (const parameter of parameters) key += parameter.isSpec ? ` #${parameter.serial}` : ` ${parameter.bits}`;
    let type = this.types.get(key);
    if (type) return type;
    const length = kind >= TypeKind.Image ? 1 : Number(defaultOf(parameters[0]).bits);
    type = new Type(this.nextId++, kind, '').of(element, length, ownTraits(kind, parameters));
    type.parameters = parameters;
    type.table = this;
    type.template = template;
    this.types.set(key, type);
    return type;
  }

  specConstant(name: string, specId: number, value: Constant): Spec {
    const spec = new Spec(value.type, Op.SpecConstant, [], value, this, this.nextSerial++);
    spec.name = name;
    spec.specId = specId;
    return spec;
  }

  specOperation(type: Type, opcode: Op, operands: readonly SpecOperand[], value: Constant): Spec {
    const key = `${opcode} ${type.id} ${operands.map(keyOf)}`;
    let spec = this.specs.get(key);
    if (!spec) {
      spec = new Spec(type, opcode, operands, value, this, this.nextSerial++);
      this.specs.set(key, spec);
    }
    return spec;
  }
}
