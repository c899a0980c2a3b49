import { Definitions } from '../../definitions.js';
import { Op, SourceLanguage } from '../../generated/enums.js';
import { readString } from '../../literals.js';
import { Instruction, type Module } from '../../module.js';
import { DEBUG_INFO } from '../../source-lines.js';
import { holdsWgslNotes, readWgslNotes } from '../../wgsl-notes.js';

const DEBUG_OPCODES: ReadonlySet<Op> = new Set([
  Op.Source,
  Op.SourceContinued,
  Op.SourceExtension,
  Op.Name,
  Op.MemberName,
  Op.Line,
  Op.NoLine,
  Op.ModuleProcessed,
]);

/**
 * Strings go later, with whatever else is unused. WGSL's notes stay, with the names of the structs that they speak of.
 */
export function stripDebug(module: Module): Module {
  const padded = new Map(readWgslNotes(module)?.structSizes);
  const isKept = (instruction: Instruction): boolean =>
    !DEBUG_OPCODES.has(instruction.opcode) ||
    holdsWgslNotes(instruction) ||
    (padded.size > 0 && instruction.opcode === Op.Name && padded.has(readString(instruction.operands, 1)));
  return { ...module, instructions: module.instructions.filter(isKept) };
}

const importsDebugInfo = ({ opcode, operands }: Instruction): boolean =>
  opcode === Op.ExtInstImport && /^(NonSemantic\.Shader\.|OpenCL\.|)DebugInfo/.test(readString(operands, 0));

/**
 * The variables and scopes of a debug instruction set would not be true of optimised code. Its sources and lines become
 * the core ones.
 */
export function reduceDebugInfo(module: Module): Module {
  const sets = new Set(module.instructions.filter(importsDebugInfo).map(({ result }) => result));
  if (sets.size === 0) return module;
  const definitions = Definitions.of(module);
  const sources: Instruction[] = [];
  const addText = (id: number | undefined): void => {
    const words = definitions.get(id ?? 0)?.operands;
    if (words) sources.push(new Instruction(Op.SourceContinued, 0, 0, words.slice()));
  };
  const instructions = module.instructions.flatMap((instruction) => {
    const { opcode, operands } = instruction;
    if ((opcode !== Op.ExtInst && opcode !== Op.ExtInstWithForwardRefsKHR) || !sets.has(operands[0]))
      return instruction;
    const set = definitions.importedSet(operands[0]);
    const name = set?.family === DEBUG_INFO ? set.compilerNames.get(operands[1])?.[0] : undefined;
    if (name === 'DebugSource')
      sources.push(new Instruction(Op.Source, 0, 0, [SourceLanguage.Unknown, 0, operands[2], 0]));
    if (name === 'DebugSource' || name === 'DebugSourceContinued') addText(operands[name === 'DebugSource' ? 3 : 2]);
    const file = name === 'DebugLine' ? definitions.get(operands[2])?.operands[2] : undefined;
    const [line = 0, column = 0] = [definitions.integer(operands[3]), definitions.integer(operands[5])];
    return file ? new Instruction(Op.Line, 0, 0, [file, line, column]) : [];
  });
  const afterStrings =
    instructions.findLastIndex(({ opcode }) => [Op.String, Op.Source, Op.SourceContinued].includes(opcode)) + 1;
  return {
    ...module,
    instructions: instructions.slice(0, afterStrings).concat(sources, instructions.slice(afterStrings)),
  };
}
