import { Capability, Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import type { Variable } from '../semantics/program.js';
import type { Known } from '../semantics/tree.js';
import { Access, innermost, Trait, type Type, TypeKind } from '../semantics/types.js';
import { annotate } from './annotations.js';
import type { Emitter } from './emitter.js';
import { Heaps } from './heaps.js';
import { accessDecorations } from './types.js';

/** Declares each variable when it is first used, so that an unused one asks nothing of the device. */
export class Variables {
  /** Those that an entry point must list if it uses them. */
  private readonly listed = new Set<Id>();
  private readonly tables = new Map<Id, Id>();
  readonly heaps: Heaps;

  constructor(private readonly emitter: Emitter) {
    this.heaps = new Heaps(emitter);
  }

  pointer(variable: Variable): Id {
    if (variable.id) return variable.id;
    const id =
      variable.storage === StorageClass.Function
        ? this.temporary(variable.type, variable.access)
        : this.global(variable);
    this.emitter.name(id, variable.name);
    variable.id = id;
    if (variable.decorations) annotate(this.emitter, id, variable.decorations);
    return id;
  }

  /** What an entry point lists, given the variables that it reaches, or null for all. */
  interfaceOf(variables: readonly Variable[] | null): Id[] {
    if (!variables) return [...this.listed];
    return [...variables.map((variable) => this.pointer(variable)), ...this.tables.values()].filter((id) =>
      this.listed.has(id),
    );
  }

  temporary(type: Type, access = Access.None): Id {
    const { emitter } = this;
    emitter.computesWith |= type.traits;
    const id = emitter.local(emitter.types.pointer(StorageClass.Function, emitter.types.id(type)), [
      StorageClass.Function,
    ]);
    this.markAliasing(id, type, access, true);
    return id;
  }

  /** A variable that holds a constant, for indexing it at run time without a copy at each use. */
  table(constant: Known): Id {
    const value = this.emitter.constants.id(constant);
    let id = this.tables.get(value);
    if (!id) {
      id = this.declare(StorageClass.Private, this.emitter.types.id(constant.type), value);
      this.tables.set(value, id);
    }
    return id;
  }

  /** Whatever holds a device address must say whether others may point to the same memory. */
  markAliasing(id: Id, type: Type, access: Access, isPointer: boolean): void {
    if (innermost(type).kind !== TypeKind.Reference) return;
    const [restricted, aliased] = isPointer
      ? [Decoration.RestrictPointer, Decoration.AliasedPointer]
      : [Decoration.Restrict, Decoration.Aliased];
    this.emitter.decorate(id, access & Access.Restrict ? restricted : aliased);
  }

  /** Notes a global, which an entry point has to list if the target or its class calls for that. */
  list(id: Id, storage: StorageClass): void {
    if (this.emitter.version >= Version.V1_4 || storage === StorageClass.Input || storage === StorageClass.Output)
      this.listed.add(id);
  }

  private typeOf({ type, storage }: Variable): Id {
    const { emitter } = this;
    const isPort = storage === StorageClass.Input || storage === StorageClass.Output;
    if (innermost(type).block?.packing) return emitter.types.buffer(type, storage);
    const stored = isPort ? type.traits & (Trait.Float16 | Trait.Int16) : Trait.None;
    if (stored) emitter.require(Capability.StorageInputOutput16);
    emitter.types.stored |= stored;
    emitter.computesWith |= type.traits & ~stored;
    return emitter.types.id(type);
  }

  private global(variable: Variable): Id {
    const { emitter } = this;
    const { type, storage, binding, builtIn, needs, initializer, access } = variable;
    const typeId = this.typeOf(variable);
    let initial = 0;
    // Shared memory takes no other initialiser, even for a scalar.
    if (initializer)
      initial =
        storage === StorageClass.Workgroup
          ? emitter.global(Op.ConstantNull, typeId, [])
          : emitter.constants.id(initializer);
    const id = this.declare(emitter.storageClass(storage), typeId, initial);
    if (builtIn !== null) emitter.decorate(id, Decoration.BuiltIn, builtIn);
    if (builtIn !== null && access & Access.Volatile && !emitter.features.vulkanMemoryModel)
      emitter.decorate(id, Decoration.Volatile);
    if (needs) emitter.need(needs);
    this.markAliasing(id, type, access, true);
    if (binding && !binding.inHeap) {
      emitter.decorate(id, Decoration.DescriptorSet, binding.set);
      emitter.decorate(id, Decoration.Binding, binding.binding);
      if (type.isRuntimeSized) emitter.require(Capability.RuntimeDescriptorArray);
      if (storage !== StorageClass.Uniform) {
        for (const decoration of accessDecorations(access, emitter.features.vulkanMemoryModel))
          emitter.decorate(id, decoration);
      }
    }
    return id;
  }

  private declare(storage: StorageClass, type: Id, initializer: Id): Id {
    const { emitter } = this;
    const id = emitter.global(
      Op.Variable,
      emitter.types.pointer(storage, type),
      initializer ? [storage, initializer] : [storage],
    );
    this.list(id, storage);
    return id;
  }
}
