// Explicit layout: which memory must have it and by which rules, and which must not.
import { isVariable } from '../../definitions.js';
import { Capability, Decoration, Op, StorageClass } from '../../generated/enums.js';
import { Layouts, Packing } from '../../layout.js';
import { Placement } from '../../placement.js';
import { Version } from '../../target.js';
import { NO_TYPE, type Type } from '../../types.js';
import { isBlock } from '../queries.js';
import type { Validator } from '../validator.js';

const PACKING_NAMES = ['scalar', 'std430', 'std140'];

const MEMBER_LAYOUT = [Decoration.Offset, Decoration.MatrixStride, Decoration.RowMajor, Decoration.ColMajor];

class LayoutCheck {
  private readonly placement: Placement;
  private readonly complete = new Set<Type>();
  private readonly decorated = new Map<Type, boolean>();

  constructor(private readonly v: Validator) {
    const layouts = new Layouts(v.decorations, (id) => v.definitions.integer(id));
    this.placement = new Placement(layouts, v.options.relaxBlockLayout === true || v.target !== 'vulkan1.0');
  }

  /** The current instruction puts a type in some memory, or reads it from there. */
  visit(type: Type, storage: StorageClass | undefined): void {
    const { v } = this;
    if (type === NO_TYPE || storage === undefined || (type.depth === 0 && !type.isPointer)) return;
    const packing = this.packingOf(type, storage);
    if (packing !== undefined) this.checkLaidOut(isBlock(v, type.innermost) ? type.innermost : type, packing);
    else if (v.isVulkan && !this.mayHaveLayout(storage) && this.hasLayout(type))
      v.fail(`${v.name(type.id)} has offsets or strides, which ${v.storageName(storage)} memory cannot have`);
  }

  private packingOf(type: Type, storage: StorageClass): Packing | undefined {
    const { v } = this;
    const { scalarBlockLayout, workgroupScalarBlockLayout, uniformBufferStandardLayout } = v.options;
    const usual = scalarBlockLayout ? Packing.Scalar : Packing.Base;
    switch (storage) {
      case StorageClass.Uniform:
        return scalarBlockLayout || uniformBufferStandardLayout || this.isOldStorageBuffer(type)
          ? usual
          : Packing.Extended;
      case StorageClass.StorageBuffer:
      case StorageClass.PhysicalStorageBuffer:
      case StorageClass.PushConstant:
      case StorageClass.ShaderRecordBufferKHR:
        return usual;
      case StorageClass.UniformConstant:
        return isVariable(v.opcode) ? undefined : usual;
      case StorageClass.Workgroup:
        return isBlock(v, type) || !isVariable(v.opcode)
          ? workgroupScalarBlockLayout
            ? Packing.Scalar
            : Packing.Base
          : undefined;
      default:
        return undefined;
    }
  }

  private isOldStorageBuffer(type: Type): boolean {
    return this.v.decorations.has(type.innermost.id, Decoration.BufferBlock);
  }

  private mayHaveLayout(storage: StorageClass): boolean {
    const { v } = this;
    if (storage === StorageClass.Function || storage === StorageClass.Private) return v.version <= Version.V1_4;
    return storage !== StorageClass.UniformConstant && storage !== StorageClass.Workgroup;
  }

  private hasLayout(type: Type): boolean {
    const { decorations } = this.v;
    const { id } = type;
    if (type.isArray) return decorations.has(id, Decoration.ArrayStride) || this.hasLayout(type.element);
    if (type.opcode !== Op.TypeStruct) return false;
    if (!this.decorated.has(type)) {
      const hasOwn = isBlock(this.v, type) || MEMBER_LAYOUT.some((kind) => decorations.onAnyMember(id, kind));
      this.decorated.set(type, hasOwn || type.members.some((member) => this.hasLayout(member)));
    }
    return this.decorated.get(type) === true;
  }

  private checkLaidOut(type: Type, packing: Packing): void {
    const { v } = this;
    this.checkComplete(type);
    const fault = v.isVulkan && !v.options.skipBlockLayout && this.placement.faultIn(type, packing);
    if (fault) v.failAt(fault.type.instruction, `${fault.message}, in ${PACKING_NAMES[packing]} layout`);
  }

  private checkComplete(type: Type): void {
    const { v } = this;
    if (this.complete.has(type)) return;
    this.complete.add(type);
    const has = (kind: Decoration, member?: number): boolean => v.decorations.has(type.id, kind, member);
    const lack = (what: string): never => v.failAt(type.instruction, `this type is laid out explicitly, so ${what}`);
    if (type.isArray) {
      if (!has(Decoration.ArrayStride) && !has(Decoration.ArrayStrideIdEXT) && !isBlock(v, type.innermost))
        lack('it needs an ArrayStride');
      this.checkComplete(type.element);
    }
    for (const [i, member] of type.members.entries()) {
      if (!has(Decoration.Offset, i) && !has(Decoration.OffsetIdEXT, i)) lack(`its member ${i} needs an Offset`);
      if (member.innermost.opcode === Op.TypeMatrix) {
        if (!has(Decoration.MatrixStride, i)) lack(`its member ${i} needs a MatrixStride`);
        if (!has(Decoration.RowMajor, i) && !has(Decoration.ColMajor, i))
          lack(`its member ${i} needs RowMajor or ColMajor`);
      }
      this.checkComplete(member);
    }
  }
}

function checkBlockDecoration(v: Validator, data: Type, storage: StorageClass): void {
  const { id, opcode } = data.innermost;
  if (opcode !== Op.TypeStruct) return;
  const [hasBlock, hasBufferBlock] = [Decoration.Block, Decoration.BufferBlock].map((kind) =>
    v.decorations.has(id, kind),
  );
  if (storage === StorageClass.Workgroup && hasBlock)
    v.need(Capability.WorkgroupMemoryExplicitLayoutKHR, 'a block in workgroup memory');
  const needsBlock =
    storage === StorageClass.StorageBuffer ||
    storage === StorageClass.PushConstant ||
    (storage === StorageClass.Uniform && !hasBufferBlock);
  if (v.isVulkan && needsBlock && !hasBlock)
    v.fail(`a struct in ${v.storageName(storage)} memory must be decorated Block`, v.result.id);
}

/** Blocks in workgroup memory all start at the same address. */
function checkSharedBlocks(v: Validator): void {
  for (const entry of v.outline.entryPoints) {
    const shared = entry.interface.filter(
      (id) => v.types.of(id).storage === StorageClass.Workgroup && v.types.of(id).element !== NO_TYPE,
    );
    const blocks = shared.filter((id) => isBlock(v, v.types.of(id).element));
    v.apply(entry.instruction, () => {
      if (blocks.length > 0 && blocks.length < shared.length)
        v.fail('if one workgroup variable is a block, all must be');
      const unmarked = blocks.find((id) => !v.decorations.has(id, Decoration.Aliased));
      if (blocks.length > 1 && unmarked)
        v.fail('blocks in workgroup memory overlap, so each must be Aliased', unmarked);
    });
  }
}

export function checkBlockLayouts(v: Validator): void {
  if (!v.isShader) return;
  const check = new LayoutCheck(v);
  const visitUntyped = (type: Type, pointer: Type): void => {
    if (pointer.opcode === Op.TypeUntypedPointerKHR) check.visit(type, pointer.storage);
  };
  v.walk(() => {
    const { opcode, operands, result } = v;
    switch (opcode) {
      case Op.Variable:
      case Op.UntypedVariableKHR: {
        const data = opcode === Op.Variable ? result.element : v.types.get(operands[1] ?? 0);
        checkBlockDecoration(v, data, operands[0]);
        return v.enforceIf(operands[0] !== StorageClass.ShaderRecordBufferKHR, () => check.visit(data, operands[0]));
      }
      case Op.TypePointer:
        return operands[0] === StorageClass.PhysicalStorageBuffer && check.visit(v.types.get(operands[1]), operands[0]);
      case Op.BufferPointerEXT:
        return check.visit(result.element, result.storage);
      case Op.Load:
        return visitUntyped(result, v.type(0));
      case Op.Store:
        return visitUntyped(v.type(1), v.type(0));
      case Op.UntypedAccessChainKHR:
      case Op.UntypedInBoundsAccessChainKHR:
      case Op.UntypedPtrAccessChainKHR:
      case Op.UntypedInBoundsPtrAccessChainKHR:
      case Op.UntypedArrayLengthKHR:
        return visitUntyped(v.types.get(operands[0]), v.type(1));
      default:
        return undefined;
    }
  });
  if (v.has(Capability.WorkgroupMemoryExplicitLayoutKHR)) checkSharedBlocks(v);
}
