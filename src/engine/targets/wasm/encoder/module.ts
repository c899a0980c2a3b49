import { ValueType, Wasm } from './opcodes.js';
import { Writer } from './writer.js';

/** It takes 32-bit integers and returns nothing. */
export interface WasmFunction {
  readonly parameters: number;
  readonly locals: readonly ValueType[];
  readonly code: Uint8Array;
  readonly exportedAs?: string;
}

/** A mutable global, with the words of its first value: one for an `i32`, four for a `v128`, none for zero. */
export interface WasmGlobal {
  readonly type: ValueType;
  readonly words: readonly number[];
}

export interface WasmModule {
  /** Of the memory that it imports as `host.memory`. */
  readonly isShared: boolean;
  readonly mostPages: number;
  /** Functions of `host`, with their counts of parameters. They are numbered before the module's own. */
  readonly imports: Readonly<Record<string, number>>;
  readonly globals: readonly WasmGlobal[];
  readonly functions: readonly WasmFunction[];
}

const enum Section {
  Type = 1,
  Import = 2,
  Function = 3,
  Global = 6,
  Export = 7,
  Code = 10,
}

const MAGIC = 0x6d736100;
const FUNCTION_TYPE = 0x60;
const I32 = 0x7f;
const [FUNCTION, MEMORY] = [0, 2];
const [BOUNDED, BOUNDED_AND_SHARED] = [1, 3];

const ascii = (name: string): number[] => Array.from(name, (letter) => letter.charCodeAt(0));

function bodyOf({ locals, code }: WasmFunction): Uint8Array {
  const body = new Writer().unsigned(locals.length);
  for (const type of locals) body.byte(1).byte(type);
  return body.append(code).op(Wasm.End).bytes;
}

export function encodeWasm({ isShared, mostPages, imports, globals, functions }: WasmModule): Uint8Array<ArrayBuffer> {
  const module = new Writer().word(MAGIC).word(1);
  const section = <Item>(id: Section, items: readonly Item[], write: (out: Writer, item: Item) => void): void => {
    const content = new Writer().unsigned(items.length);
    for (const item of items) write(content, item);
    module.byte(id).sized(content.bytes);
  };
  const imported = Object.keys(imports);
  const signatures = [...Object.values(imports), ...functions.map(({ parameters }) => parameters)];
  section(Section.Type, signatures, (out, count) => out.byte(FUNCTION_TYPE).sized(new Array(count).fill(I32)).byte(0));
  section(Section.Import, ['memory', ...imported], (out, name) => {
    out.sized(ascii('host')).sized(ascii(name));
    if (name !== 'memory') out.append([FUNCTION, imported.indexOf(name)]);
    else out.append([MEMORY, isShared ? BOUNDED_AND_SHARED : BOUNDED, 1]).unsigned(mostPages);
  });
  section(Section.Function, functions, (out, item) => out.unsigned(imported.length + functions.indexOf(item)));
  section(Section.Global, globals, (out, { type, words }) => {
    out.byte(type).byte(1);
    if (type === ValueType.I32) out.i32(words[0] ?? 0);
    else if (type === ValueType.I64) out.i64(0n);
    else {
      const [constant, count] =
        type === ValueType.V128
          ? [Wasm.V128Const, 4]
          : type === ValueType.F32
            ? [Wasm.F32Const, 1]
            : [Wasm.F64Const, 2];
      out.op(constant);
      for (let i = 0; i < count; i++) out.word(words[i] ?? 0);
    }
    out.op(Wasm.End);
  });
  const exported = functions.filter(({ exportedAs }) => exportedAs);
  section(Section.Export, exported, (out, item) =>
    out.sized(ascii(item.exportedAs ?? '')).append([FUNCTION, imported.length + functions.indexOf(item)]),
  );
  section(Section.Code, functions, (out, item) => out.sized(bodyOf(item)));
  return module.bytes;
}
