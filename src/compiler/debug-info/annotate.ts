// Turns what is left of a surveyed module's origins and names into debug instructions.
import { Definitions } from '../../spirv/definitions.js';
import { Op, StorageClass } from '../../spirv/generated/enums.js';
import { pushString, readString } from '../../spirv/literals.js';
import { type Id, Instruction, type Module } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import { DebugFlag, Entry, EntryWriter } from './entries.js';
import { type Description, FunctionWriter } from './function-writer.js';
import { type DebugSymbol, type Survey, TAG } from './survey.js';
import type { CompilationUnit } from './unit.js';

const EXTENSION = 'SPV_KHR_non_semantic_info';

/** Gives the instructions with their true names, and adds what each tagged id stands for to `symbols`. */
function untagged({ instructions }: Module, survey: Survey, symbols: Map<Id, DebugSymbol>): Instruction[] {
  return instructions.flatMap((instruction) => {
    const { opcode, operands } = instruction;
    const text = opcode === Op.Name ? readString(operands, 1) : '';
    if (!text.startsWith(TAG)) return instruction;
    const symbol = survey.symbols[Number(text.slice(TAG.length))];
    symbols.set(operands[0], symbol);
    return symbol.name === '' ? [] : new Instruction(Op.Name, 0, 0, pushString([operands[0]], symbol.name));
  });
}

function annotateFunctions(code: readonly Instruction[], description: Description): Instruction[] {
  const functions: FunctionWriter[] = [];
  let current: FunctionWriter | null = null;
  for (const instruction of code) {
    const { opcode, result } = instruction;
    const symbol = opcode === Op.Function ? description.symbols.get(result) : undefined;
    if (symbol?.kind === 'function') {
      current = new FunctionWriter(description, result, symbol.routine);
      functions.push(current);
    }
    current?.add(instruction);
  }
  return functions.flatMap((each) => each.code);
}

function describeGlobals(head: readonly Instruction[], { writer, symbols }: Description, unit: CompilationUnit): void {
  for (const text of unit.texts) writer.id(text);
  for (const { opcode, result, operands } of head) {
    const symbol = symbols.get(opcode === Op.EntryPoint ? operands[1] : result);
    if (symbol?.kind === 'function')
      writer.id(new Entry('EntryPoint', [symbol.routine.entry, unit.entry, 'spvkit', '']));
    if (symbol?.kind !== 'global') continue;
    const { name, type, location } = symbol;
    writer.id(
      new Entry('GlobalVariable', [name, type, ...location, unit.entry, name, { id: result }, DebugFlag.Definition]),
    );
  }
}

/** Puts what has been written into its sections. `head` is all that comes before the functions. */
function merged(head: readonly Instruction[], writer: EntryWriter, version: Version): Instruction[] {
  const hasExtension = head.some(
    ({ opcode, operands }) => opcode === Op.Extension && readString(operands, 0) === EXTENSION,
  );
  const afterCapabilities = head.findIndex(({ opcode }) => opcode !== Op.Capability);
  const atMemoryModel = head.findIndex(({ opcode }) => opcode === Op.MemoryModel);
  const atSource = head.findIndex(({ opcode }) => opcode === Op.Source);
  return [
    head.slice(0, afterCapabilities),
    hasExtension || version >= Version.V1_6 ? [] : [new Instruction(Op.Extension, 0, 0, pushString([], EXTENSION))],
    head.slice(afterCapabilities, atMemoryModel),
    writer.imports,
    head.slice(atMemoryModel, atSource),
    writer.strings,
    head.slice(atSource),
    writer.globals,
  ].flat();
}

export function annotate(module: Module, survey: Survey, isOptimised: boolean): Module {
  const symbols = new Map<Id, DebugSymbol>();
  const instructions = untagged(module, survey, symbols);
  const firstFunction = instructions.findIndex(({ opcode }) => opcode === Op.Function);
  const head = instructions.splice(0, firstFunction < 0 ? Infinity : firstFunction);
  const definitions = Definitions.of(module);
  const isPointer = (id: Id): boolean => {
    const type = definitions.get(definitions.get(id)?.type ?? 0);
    return type?.opcode === Op.TypePointer && type.operands[0] !== StorageClass.PhysicalStorageBuffer;
  };
  const writer = new EntryWriter(module);
  const description = {
    writer,
    marks: survey.marks,
    symbols,
    emptyExpression: new Entry('Expression'),
    isPointer,
    isOptimised,
  };
  describeGlobals(head, description, survey.unit);
  const code = annotateFunctions(instructions, description);
  return { ...module, instructions: merged(head, writer, module.version).concat(code) };
}
