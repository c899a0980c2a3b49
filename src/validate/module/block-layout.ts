// Explicit layout: which memory must have it, which must not, and Vulkan's rules for offsets and strides.
import { isVariable } from '../../spirv/definitions.js';
import { Capability, Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import { Layouts, type MatrixLayout, NO_MATRIX, Packing, roundUp } from '../../spirv/layout.js';
import { Version } from '../../spirv/target.js';
import { NO_TYPE, type Type } from '../../spirv/types.js';
import { isBlock } from '../instructions/types.js';
import type { Validator } from '../validator.js';

const PACKING_NAMES = ['scalar', 'std430', 'std140'];

class LayoutCheck {
  private readonly layouts: Layouts;
  private readonly isRelaxed: boolean;
  /** Types share parts, and memory shares types, so each is checked once for each way that it is used. */
  private readonly done = new Set<string>();
  private readonly decorated = new Map<Type, boolean>();

  constructor(private readonly v: Validator) {
    this.layouts = new Layouts(v.decorations, (id) => v.definitions.integer(id));
    this.isRelaxed = v.options.relaxBlockLayout === true || (v.isVulkan && v.target !== 'vulkan1.0');
  }

  /** The current instruction puts a type in some memory, or reads it from there. */
  visit(type: Type, storage: StorageClass | undefined): void {
    const { v } = this;
    if (type === NO_TYPE || storage === undefined || (type.depth === 0 && !type.isPointer)) return;
    const packing = this.packingOf(type, storage);
    if (packing !== undefined)
      this.checkType(isBlock(v, type.innermost) ? type.innermost : type, packing, 0, NO_MATRIX);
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
      const hasOwn =
        isBlock(this.v, type) ||
        decorations.onAnyMember(id, Decoration.Offset) ||
        decorations.onAnyMember(id, Decoration.MatrixStride);
      this.decorated.set(type, hasOwn || type.members.some((member) => this.hasLayout(member)));
    }
    return this.decorated.get(type) === true;
  }

  /** A fault in the value of an offset or a stride. */
  private misplaced(type: Type, packing: Packing, message: string): void {
    const { v } = this;
    if (v.isVulkan && !v.options.skipBlockLayout)
      v.failAt(type.instruction, `${message}, in ${PACKING_NAMES[packing]} layout`);
  }

  /** `start` is the offset of the type in its block, modulo 16. */
  private checkType(type: Type, packing: Packing, start: number, matrix: MatrixLayout): void {
    const key = `${type.id} ${packing} ${start} ${matrix.stride} ${matrix.isRowMajor}`;
    if ((type.opcode !== Op.TypeStruct && !type.isArray) || this.done.has(key)) return;
    this.done.add(key);
    if (type.isArray) this.checkArray(type, packing, start, matrix);
    else this.checkStruct(type, packing, start);
  }

  private checkArray(array: Type, packing: Packing, start: number, matrix: MatrixLayout): void {
    const { v, layouts } = this;
    const isById = v.decorations.has(array.id, Decoration.ArrayStrideIdEXT);
    const stride = layouts.stride(array);
    if (stride === undefined && !isById && !isBlock(v, array.innermost))
      v.failAt(array.instruction, 'this array is laid out explicitly, so it needs an ArrayStride');
    if (stride !== undefined) {
      const [alignment, size] = [layouts.alignment(array, packing, matrix), layouts.size(array.element, matrix)];
      if (stride === 0) this.misplaced(array, packing, 'the stride cannot be 0');
      if (stride % alignment !== 0)
        this.misplaced(array, packing, `the stride of ${stride} must be a multiple of ${alignment}`);
      if (stride < size)
        this.misplaced(array, packing, `the stride of ${stride} is less than the ${size} bytes of an element`);
    }
    // Where a vector straddles depends on the element, and repeats after 16 of them.
    const count = array.innermost.opcode === Op.TypeStruct ? Math.min(layouts.count(array) ?? 1, 16) : 1;
    for (let i = 0; i < count; i++) this.checkType(array.element, packing, (start + i * (stride ?? 0)) % 16, matrix);
  }

  private checkStruct(struct: Type, packing: Packing, start: number): void {
    const { v, layouts } = this;
    const placed: { member: number; offset: number }[] = [];
    for (const [member, type] of struct.members.entries()) {
      const offset = layouts.offset(struct, member);
      const has = (kind: Decoration): boolean => v.decorations.has(struct.id, kind, member);
      const lack = (what: string): never =>
        v.failAt(struct.instruction, `this struct is laid out explicitly, so its member ${member} needs ${what}`);
      if (offset !== undefined) placed.push({ member, offset });
      else if (!has(Decoration.OffsetIdEXT)) lack('an Offset');
      if (type.innermost.opcode === Op.TypeMatrix) {
        if (!has(Decoration.MatrixStride)) lack('a MatrixStride');
        if (!has(Decoration.RowMajor) && !has(Decoration.ColMajor)) lack('RowMajor or ColMajor');
      }
      this.checkType(type, packing, (start + (offset ?? 0)) % 16, layouts.matrix(struct, member));
    }
    let free = 0;
    for (const { member, offset } of placed.sort((a, b) => a.offset - b.offset)) {
      if (offset < free)
        this.misplaced(struct, packing, `member ${member} is at ${offset}, but the one before it reaches to ${free}`);
      free = this.checkMember(struct, member, offset, packing, start);
    }
  }

  /** Returns the first offset that the next member can have. */
  private checkMember(struct: Type, member: number, offset: number, packing: Packing, start: number): number {
    const { layouts } = this;
    const type = struct.members[member];
    const matrix = layouts.matrix(struct, member);
    const size = layouts.size(type, matrix);
    const isLoose = type.isVector && this.isRelaxed && packing !== Packing.Scalar;
    const alignment = layouts.alignment(type, isLoose ? Packing.Scalar : packing, matrix);
    if (offset % alignment !== 0)
      this.misplaced(struct, packing, `member ${member} is at ${offset}, which must be a multiple of ${alignment}`);
    const within = (start + offset) % 16;
    if (isLoose && within !== 0 && within + size > 16)
      this.misplaced(struct, packing, `member ${member} is a vector at ${offset}, which straddles a multiple of 16`);
    if (matrix.stride !== undefined) {
      const { innermost } = type;
      const step = layouts.alignment(innermost, packing, matrix);
      const line = ((matrix.isRowMajor ? innermost.count : innermost.element.count) * innermost.width) / 8;
      if (matrix.stride % step !== 0 || matrix.stride < line)
        this.misplaced(
          struct,
          packing,
          `the matrix stride of member ${member} must be a multiple of ${step} and at least ${line}, not ${matrix.stride}`,
        );
    }
    const isPadded = packing !== Packing.Scalar && (type.isArray || type.opcode === Op.TypeStruct);
    return isPadded ? roundUp(offset + size, alignment) : offset + size;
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
    // biome-ignore format: a table
    switch (opcode) {
      case Op.Variable: case Op.UntypedVariableKHR: {
        const data = opcode === Op.Variable ? result.element : v.types.get(operands[1] ?? 0);
        checkBlockDecoration(v, data, operands[0]);
        return v.enforceIf(operands[0] !== StorageClass.ShaderRecordBufferKHR, () => check.visit(data, operands[0]));
      }
      case Op.TypePointer: return operands[0] === StorageClass.PhysicalStorageBuffer && check.visit(v.types.get(operands[1]), operands[0]);
      case Op.BufferPointerEXT: return check.visit(result.element, result.storage);
      case Op.Load: return visitUntyped(result, v.type(0));
      case Op.Store: return visitUntyped(v.type(1), v.type(0));
      case Op.UntypedAccessChainKHR: case Op.UntypedInBoundsAccessChainKHR: case Op.UntypedPtrAccessChainKHR:
      case Op.UntypedInBoundsPtrAccessChainKHR: case Op.UntypedArrayLengthKHR:
        return visitUntyped(v.types.get(operands[0]), v.type(1));
      default: return undefined;
    }
  });
  if (v.has(Capability.WorkgroupMemoryExplicitLayoutKHR)) checkSharedBlocks(v);
}
