// Types are described as the module has them, so that their offsets are those in memory.
import { Decorations } from '../../spirv/decorations.js';
import { Definitions } from '../../spirv/definitions.js';
import { Op, SourceLanguage } from '../../spirv/generated/enums.js';
import { TYPE_NAMES } from '../../spirv/generated/tables.js';
import { Layouts } from '../../spirv/layout.js';
import { readString } from '../../spirv/literals.js';
import type { Id, Module } from '../../spirv/module.js';
import { Holds, Kind, type Type, Types } from '../../spirv/types.js';
import { DebugFlag, Entry, VOID } from './entries.js';
import type { CompilationUnit } from './unit.js';

const enum Encoding {
  Unspecified = 0,
  Boolean = 2,
  Float = 3,
  Signed = 4,
  Unsigned = 6,
}

const STRUCTURE = 1;
const LONGEST_VECTOR = 4;
const GLSL_NAMES: Readonly<Record<string, string>> = { f32: 'float', f64: 'double', i32: 'int', u32: 'uint' };
const GLSL_PREFIXES: Readonly<Record<string, string>> = { f: 'float', i: 'int', u: 'uint' };

const bitsOf = (bytes: number): number => Math.min(bytes * 8, 0xffff_ffff);

function encodingOf({ kind, holds, isSigned }: Type): Encoding {
  if (kind === Kind.Bool) return Encoding.Boolean;
  if (kind === Kind.Int) return isSigned ? Encoding.Signed : Encoding.Unsigned;
  // A debugger would take the bits for those of an IEEE float.
  return holds & Holds.EncodedFloat ? Encoding.Unspecified : Encoding.Float;
}

export class TypeEntries {
  private readonly definitions: Definitions;
  private readonly types: Types;
  private readonly layouts: Layouts;
  /** By id, or by id and member. */
  private readonly names = new Map<string, string>();
  private readonly entries = new Map<Type, Entry>();
  private readonly none = new Entry('InfoNone');

  constructor(
    module: Module,
    private readonly unit: CompilationUnit,
    private readonly positions: ReadonlyMap<string, number>,
  ) {
    const definitions = Definitions.of(module);
    this.definitions = definitions;
    this.types = new Types(module, definitions);
    this.layouts = new Layouts(new Decorations(module), (id) => definitions.integer(id));
    for (const { opcode, operands } of module.instructions) {
      const start = opcode === Op.Name ? 1 : opcode === Op.MemberName ? 2 : 0;
      if (start > 0) this.names.set(`${operands.slice(0, start)}`, readString(operands, start));
    }
  }

  /** Of an id, or of a struct's member. Empty if it has none. */
  nameOf(...key: [id: Id, member?: number]): string {
    return this.names.get(`${key}`) ?? '';
  }

  ofId(type: Id): Entry {
    return this.of(this.types.get(type));
  }

  ofFunction(id: Id): Entry {
    return this.ofId(this.definitions.get(id)?.operands[1] ?? 0);
  }

  /** A variable or an `out` parameter is a pointer in the module, and what it points to in the source. */
  private of(type: Type): Entry {
    if (type.holds & Holds.LogicalPointer && type.isPointer) return this.of(type.element);
    const entry = this.entries.get(type) ?? this.describe(type);
    this.entries.set(type, entry);
    return entry;
  }

  private describe(type: Type): Entry {
    const { opcode, element, storage = 0 } = type;
    const count = this.layouts.count(type) ?? 0;
    if (type.isScalar)
      return new Entry('TypeBasic', [this.scalarName(type), type.width || 32, encodingOf(type), DebugFlag.None]);
    if (opcode === Op.TypeVector && count <= LONGEST_VECTOR) return new Entry('TypeVector', [this.of(element), count]);
    if (type.isVector || type.isArray) return new Entry('TypeArray', [this.of(element), count]);
    if (opcode === Op.TypeMatrix) return new Entry('TypeMatrix', [this.of(element), count, true]);
    if (opcode === Op.TypePointer) return new Entry('TypePointer', [this.of(element), storage, DebugFlag.None]);
    if (opcode === Op.TypeStruct) return this.struct(type);
    if (opcode !== Op.TypeFunction) return this.opaque(TYPE_NAMES[opcode] ?? '');
    const result = element.opcode === Op.TypeVoid ? VOID : this.of(element);
    return new Entry('TypeFunction', [DebugFlag.Public, result, ...type.members.map((each) => this.of(each))]);
  }

  private scalarName({ format }: Type): string {
    const name = format?.name ?? '';
    if (this.unit.language === SourceLanguage.WGSL) return name;
    return GLSL_NAMES[name] ?? name.replace(/^([fiu])(\d+)$/, (_, kind, width) => `${GLSL_PREFIXES[kind]}${width}_t`);
  }

  private opaque(name: string): Entry {
    const { unit } = this;
    const header = [name, STRUCTURE, ...unit.locate(), unit.entry, `@${name}`];
    return new Entry('TypeComposite', [...header, this.none, DebugFlag.Public]);
  }

  private struct(type: Type): Entry {
    const { layouts, unit } = this;
    const name = this.nameOf(type.id);
    const location = unit.locate(this.positions.get(name));
    // Nothing may refer forward, so to the buffer references inside it the struct is opaque.
    this.entries.set(type, this.opaque(name));
    const flags = DebugFlag.Public | (layouts.offset(type, 0) === undefined ? DebugFlag.UnknownLayout : 0);
    let end = 0;
    const members = type.members.map((member, i) => {
      const offset = layouts.offset(type, i) ?? end;
      const size = layouts.size(member, layouts.matrix(type, i));
      end = Math.max(end, offset + size);
      const header = [this.nameOf(type.id, i), this.of(member), ...location];
      return new Entry('TypeMember', [...header, bitsOf(offset), bitsOf(size), flags]);
    });
    return new Entry('TypeComposite', [name, STRUCTURE, ...location, unit.entry, name, bitsOf(end), flags, ...members]);
  }
}
