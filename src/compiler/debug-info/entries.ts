// Instructions of NonSemantic.Shader.DebugInfo.100, held as a graph until there is a module to put them in.
import { extendedSet } from '../../spirv/extended.js';
import { Op } from '../../spirv/generated/enums.js';
import { pushBytes, pushString } from '../../spirv/literals.js';
import { type Id, Instruction, type Module } from '../../spirv/module.js';

export type DebugOp =
  | 'InfoNone'
  | 'CompilationUnit'
  | 'Source'
  | 'SourceContinued'
  | 'EntryPoint'
  | 'Expression'
  | 'TypeBasic'
  | 'TypePointer'
  | 'TypeArray'
  | 'TypeVector'
  | 'TypeMatrix'
  | 'TypeFunction'
  | 'TypeComposite'
  | 'TypeMember'
  | 'GlobalVariable'
  | 'LocalVariable'
  | 'Function'
  | 'LexicalBlock'
  | 'InlinedAt'
  | 'FunctionDefinition'
  | 'Scope'
  | 'Line'
  | 'Declare'
  | 'Value';

export const enum DebugFlag {
  None = 0,
  Public = 3,
  Local = 1 << 2,
  Definition = 1 << 3,
  UnknownLayout = 1 << 17,
}

/** Stands for `OpTypeVoid`. */
export const VOID = Symbol('void');

/** Numbers and booleans become constants, and text a string. */
export type Operand = Entry | number | boolean | string | Uint8Array | typeof VOID | { readonly id: Id };

export class Entry {
  constructor(
    readonly op: DebugOp,
    readonly operands: readonly Operand[] = [],
  ) {}
}

const SET = 'NonSemantic.Shader.DebugInfo.100';

/** Gives entries, and the constants and strings that they need, their instructions in one module. */
export class EntryWriter {
  readonly imports: Instruction[] = [];
  readonly strings: Instruction[] = [];
  /** These go after the module's own globals. */
  readonly globals: Instruction[] = [];
  private readonly ids = new Map<Operand, Id>();
  private readonly declared = new Map<string, Id>();
  private readonly numbers = extendedSet(SET)?.compilerNames.values;
  private readonly set: Id;

  constructor(private readonly module: Module) {
    this.set = module.bound++;
    this.imports.push(new Instruction(Op.ExtInstImport, 0, this.set, pushString([], SET)));
    for (const { opcode, type, result, operands } of module.instructions)
      if (opcode === Op.TypeVoid || opcode === Op.TypeBool || opcode === Op.TypeInt || opcode === Op.Constant)
        this.declared.set(`${opcode} ${type} ${operands}`, result);
  }

  /** One for a function's body. What it refers to is declared. */
  instruction(op: DebugOp, operands: readonly Operand[]): Instruction {
    const words = [this.set, this.numbers?.get(`Debug${op}`) as number].concat(operands.map((each) => this.id(each)));
    return new Instruction(Op.ExtInst, this.id(VOID), this.module.bound++, words);
  }

  id(operand: Operand): Id {
    if (typeof operand === 'object' && 'id' in operand) return operand.id;
    const id = this.ids.get(operand) ?? this.define(operand);
    this.ids.set(operand, id);
    return id;
  }

  private define(operand: Exclude<Operand, { id: Id }>): Id {
    if (operand === VOID) return this.declare(Op.TypeVoid, 0, []);
    if (typeof operand === 'number') return this.declare(Op.Constant, this.declare(Op.TypeInt, 0, [32, 0]), [operand]);
    if (typeof operand === 'boolean')
      return this.declare(operand ? Op.ConstantTrue : Op.ConstantFalse, this.declare(Op.TypeBool, 0, []), []);
    if (operand instanceof Entry) return add(this.globals, this.instruction(operand.op, operand.operands));
    const words = typeof operand === 'string' ? pushString([], operand) : pushBytes([], operand);
    return add(this.strings, new Instruction(Op.String, 0, this.module.bound++, words));
  }

  private declare(opcode: Op, type: Id, operands: number[]): Id {
    const key = `${opcode} ${type} ${operands}`;
    const id =
      this.declared.get(key) ?? add(this.globals, new Instruction(opcode, type, this.module.bound++, operands));
    this.declared.set(key, id);
    return id;
  }
}

function add(section: Instruction[], instruction: Instruction): Id {
  section.push(instruction);
  return instruction.result;
}
