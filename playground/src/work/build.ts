// From the editor's text to a module whose instructions know their lines in the editor.
import { Reporter } from '../../../src/base/diagnostics.js';
import { SourceMap } from '../../../src/base/source.js';
import { assemble, type CompileResult, compile, type Diagnostic, validate } from '../../../src/index.js';
import { decodeModule, encodeModule, wordOffsets } from '../../../src/spirv/binary.js';
import { Op } from '../../../src/spirv/generated/enums.js';
import { pushString } from '../../../src/spirv/literals.js';
import { Instruction, type Module } from '../../../src/spirv/module.js';
import { GlslangReader } from '../../../src/spirv/text/glslang/reader.js';
import { findPreamble, type Preamble } from '../../../src/spirv/text/preamble.js';
import { ToolsReader } from '../../../src/spirv/text/tools/reader.js';
import type { Session } from '../state/session.js';

export const FILE_NAME = 'shader';

/** A module, and for each instruction its line in the editor, or 0. */
export interface Located {
  readonly module: Module;
  readonly lines: readonly number[];
}

/** The line on which each instruction starts, in a listing that assembles. */
function instructionLines(source: string): number[] {
  const sources = new SourceMap();
  const file = sources.addFile(FILE_NAME, source, null);
  const { dialect, start } = findPreamble(file.text) as Preamble;
  const [listing, reporter] = [{ text: file.text, base: file.base, start }, new Reporter(sources)];
  const lines: number[] = [];
  const note = (at: number): unknown => lines.push(file.locate(file.base + at).line);
  class Glslang extends GlslangReader {
    protected override readInstruction(): void {
      note(this.scanner.start);
      super.readInstruction();
    }
  }
  class Tools extends ToolsReader {
    protected override readInstruction(): void {
      note(this.scanner.start);
      super.readInstruction();
    }
  }
  (dialect === 'glslang' ? new Glslang(listing, reporter) : new Tools(listing, reporter, null)).readAll();
  return lines;
}

/** The validator's findings move from the module's words to the lines of the listing. */
export function assembleListing({ source, target }: Session): { located?: Located; diagnostics: Diagnostic[] } {
  const { spirv, diagnostics } = assemble(source, { fileName: FILE_NAME, preserveNumericIds: true });
  if (!spirv) return { diagnostics };
  const [module, lines] = [decodeModule(spirv), instructionLines(source)];
  const offsets = wordOffsets(module);
  const moved = ({ severity, message, wordOffset = 0, notes }: Diagnostic): Diagnostic => ({
    severity,
    message,
    line: lines[offsets.indexOf(wordOffset)],
    notes: notes?.map(moved),
  });
  const faults = validate(spirv, { targetEnv: target }).map(moved);
  return { located: { module, lines }, diagnostics: [...diagnostics, ...faults] };
}

const BEFORE_STRINGS: readonly Op[] = [
  Op.Capability,
  Op.Extension,
  Op.ExtInstImport,
  Op.MemoryModel,
  Op.SamplerImageAddressingModeNV,
  Op.EntryPoint,
  Op.ExecutionMode,
  Op.ExecutionModeId,
];
/** Nothing may come between one of these and the next instruction. */
const JOINED: readonly Op[] = [Op.SelectionMerge, Op.LoopMerge];

/** Puts the editor's lines in as a compiler would, so that they last through the optimiser and the engine. */
export function withLineMarkers({ module, lines }: Located): Uint32Array {
  const file = module.bound;
  let isInBlock = false;
  const instructions = module.instructions.flatMap((instruction, i) => {
    const { opcode } = instruction;
    if (opcode === Op.Line || opcode === Op.NoLine) return [];
    const isMarked =
      isInBlock &&
      opcode !== Op.Label &&
      opcode !== Op.FunctionEnd &&
      !JOINED.includes(module.instructions[i - 1].opcode);
    isInBlock = opcode === Op.Label || (isInBlock && opcode !== Op.FunctionEnd);
    return isMarked ? [new Instruction(Op.Line, 0, 0, [file, lines[i], 0]), instruction] : [instruction];
  });
  const at = instructions.findIndex(({ opcode }) => !BEFORE_STRINGS.includes(opcode));
  instructions.splice(at, 0, new Instruction(Op.String, 0, file, pushString([], FILE_NAME)));
  return encodeModule({ ...module, bound: file + 1, instructions });
}

const BEFORE_NAMES: readonly Op[] = [...BEFORE_STRINGS, Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension];

/** A trace shows the values that have names, so each result gets the one that the listing calls it by. */
export function withResultNames({ module, lines }: Located, source: string): Located {
  const { instructions } = module;
  const texts = source.split(/\r\n?|\n/);
  const named = new Set(instructions.flatMap(({ opcode, operands }) => (opcode === Op.Name ? operands[0] : [])));
  const names = instructions.flatMap(({ result, type }, i) => {
    if (type === 0 || named.has(result)) return [];
    const name = /^\s*(%\w+)\s*=/.exec(texts[lines[i] - 1])?.[1] ?? `%${result}`;
    return new Instruction(Op.Name, 0, 0, pushString([result], name));
  });
  const at = instructions.findIndex(({ opcode }) => !BEFORE_NAMES.includes(opcode));
  const inserted = <Item>(list: readonly Item[], items: Item[]): Item[] =>
    list.slice(0, at).concat(items, list.slice(at));
  return {
    module: { ...module, instructions: inserted(instructions, names) },
    lines: inserted(lines, Array(names.length).fill(0)),
  };
}

export function compileShader(session: Session, optimize: boolean, keepUncalled = false): CompileResult {
  const { source, stage, target } = session;
  const language = session.language === 'wgsl' ? 'wgsl' : 'glsl';
  const options = { fileName: FILE_NAME, targetEnv: target, debug: true, optimize, keepUncalled };
  // Places must be the editor's own, whatever a preprocessor has renumbered them to.
  return compile(source.replace(/^[ \t]*#[ \t]*line[ \t]+\d+[ \t]*("[^"\n]*"|\d+)?/gm, ''), {
    ...options,
    language,
    stage,
  });
}
