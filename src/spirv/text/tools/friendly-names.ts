import { type Definitions, floatFormat, idTable } from '../../definitions.js';
import { BuiltIn, Decoration, Op, OperandKind } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import { readString } from '../../literals.js';
import type { Id, Instruction, Module } from '../../module.js';
import { formatLiteral } from '../numbers.js';

const INTEGER_NAMES: Readonly<Record<number, string>> = { 8: 'char', 16: 'short', 32: 'int', 64: 'long' };

const FLOAT_NAMES: Readonly<Record<string, string>> = {
  f16: 'half',
  f32: 'float',
  f64: 'double',
  bf16: 'bfloat16',
  mxint8: 'mxint8',
  ue8m0: 'fp8e8m0',
  e4m3: 'fp8e4m3',
  e5m2: 'fp8e5m2',
  e2m3: 'fp6e2m3',
  e3m2: 'fp6e3m2',
  e2m1: 'fp4e2m1',
};

/** Types nest, and so would their names: past this length a type goes by its number. */
const LONGEST_TYPE_NAME = 2048;

/** GLSL's names for the builtins that it had in 2016, and the grammar's for OpenCL's. */
function builtInName(builtIn: BuiltIn): string | undefined {
  const name = enumerantName(OperandKind.BuiltIn, builtIn);
  if (builtIn <= BuiltIn.LocalInvocationIndex)
    return `gl_${name.replace(/Id$/, 'ID').replace('Workgroup', 'WorkGroup')}`;
  if (builtIn <= BuiltIn.SubgroupLocalInvocationId) return name;
  if (builtIn <= BuiltIn.InstanceIndex || builtIn === BuiltIn.BaseInstance) return `gl_${name}`;
  return builtIn >= BuiltIn.SubgroupEqMask && builtIn <= BuiltIn.SubgroupLtMask ? `${name}KHR` : undefined;
}

function sanitized(name: string): string {
  if (/^\w+$/.test(name)) return name;
  return name.replace(/\W/gu, (character) => '_'.repeat(new TextEncoder().encode(character).length)) || '_';
}

/** The names that spirv-dis gives to ids: from `OpName`, from builtins, and from what a type or a constant is. */
export class FriendlyNames {
  private readonly names: (string | undefined)[];
  /** For each name that is taken, the first suffix that may be free. */
  private readonly taken = new Map<string, number>();
  /** Ids that go by their number. They are many, so they are kept out of `taken`. */
  private readonly isNumbered: (boolean | undefined)[];
  private hasNumericNames = false;

  constructor(
    module: Module,
    private readonly definitions: Definitions,
  ) {
    this.names = idTable(module);
    this.isNumbered = idTable(module);
    for (const instruction of module.instructions) this.visit(instruction);
  }

  of(id: Id): string {
    return this.names[id] ?? `${id}`;
  }

  private visit(instruction: Instruction): void {
    const { opcode, result, operands } = instruction;
    if (opcode === Op.Name) this.give(operands[0], readString(operands, 1));
    else if (opcode === Op.Decorate && operands[1] === Decoration.BuiltIn)
      this.give(operands[0], builtInName(operands[2]));
    if (result === 0 || this.names[result] !== undefined) return;
    const description = this.describe(instruction);
    if (description !== undefined && description.length <= LONGEST_TYPE_NAME) this.give(result, description);
    else if (this.hasNumericNames && this.taken.has(`${result}`)) this.give(result, `${result}`);
    else this.isNumbered[result] = true;
  }

  private give(id: Id, suggestion: string | undefined): void {
    if (suggestion === undefined || this.names[id] !== undefined || this.isNumbered[id]) return;
    const stem = sanitized(suggestion);
    const isNumeric = stem.charCodeAt(0) <= 0x39 && /^[1-9]\d*$/.test(stem);
    this.hasNumericNames ||= isNumeric;
    let name = stem;
    let suffix = this.taken.get(stem) ?? (isNumeric && this.isNumbered[Number(stem)] ? 0 : undefined);
    if (suffix !== undefined) {
      do name = `${stem}_${suffix++}`;
      while (this.taken.has(name));
      this.taken.set(stem, suffix);
    }
    this.taken.set(name, 0);
    this.names[id] = name;
  }

  private describe(instruction: Instruction): string | undefined {
    const { opcode, result, operands } = instruction;
    const first = operands[0];
    const second = operands[1];
    // biome-ignore format: a table
    switch (opcode) {
      case Op.TypeVoid: return 'void';
      case Op.TypeBool: return 'bool';
      case Op.TypeInt:
        return INTEGER_NAMES[first] ? `${second ? '' : 'u'}${INTEGER_NAMES[first]}` : `${second ? 'i' : 'u'}${first}`;
      case Op.TypeFloat: return FLOAT_NAMES[floatFormat(instruction)?.name ?? ''] ?? `fp${first}`;
      case Op.TypeVector: return `v${second}${this.of(first)}`;
      case Op.TypeMatrix: return `mat${second}${this.of(first)}`;
      case Op.TypeArray: return `_arr_${this.of(first)}_${this.of(second)}`;
      case Op.TypeRuntimeArray: return `_runtimearr_${this.of(first)}`;
      case Op.TypeNodePayloadArrayAMDX: return `_payloadarr_${this.of(first)}`;
      case Op.TypePointer: return `_ptr_${enumerantName(OperandKind.StorageClass, first)}_${this.of(second)}`;
      case Op.TypeUntypedPointerKHR: return `_ptr_${enumerantName(OperandKind.StorageClass, first)}`;
      case Op.TypeStruct: return `_struct_${result}`;
      case Op.TypeOpaque: return `Opaque_${readString(operands, 0)}`;
      case Op.TypePipe: return `Pipe${enumerantName(OperandKind.AccessQualifier, first)}`;
      case Op.TypeEvent: return 'Event';
      case Op.TypeDeviceEvent: return 'DeviceEvent';
      case Op.TypeReserveId: return 'ReserveId';
      case Op.TypeQueue: return 'Queue';
      case Op.TypePipeStorage: return 'PipeStorage';
      case Op.TypeNamedBarrier: return 'NamedBarrier';
      case Op.ConstantTrue: return 'true';
      case Op.ConstantFalse: return 'false';
      case Op.Constant: return this.describeConstant(instruction);
      default: return undefined;
    }
  }

  private describeConstant(constant: Instruction): string | undefined {
    const type = this.definitions.literalType(constant);
    if (!type || constant.operands.length * 32 < type.operands[0]) return undefined;
    return `${this.of(constant.type)}_${formatLiteral(type, constant.operands, 0).replaceAll('-', 'n')}`;
  }
}
