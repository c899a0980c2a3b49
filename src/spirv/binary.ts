import { SpvkitError } from '../base/error.js';
import { Limit } from '../base/limits.js';
import { Op } from './generated/enums.js';
import { instructionEntry } from './grammar.js';
import { opcodeName } from './grammar-names.js';
import { Instruction, type Module } from './module.js';

export const MAGIC = 0x07230203;
export const MAX_INSTRUCTION_WORDS = 0xffff;
const HEADER_WORDS = 5;

/** The commonest instructions whose operands are ids and short masks. */
const hasOnlySmallWords = (opcode: Op): boolean =>
  (opcode >= Op.TypeArray && opcode <= Op.TypeStruct) ||
  opcode === Op.TypePointer ||
  opcode === Op.ConstantComposite ||
  (opcode >= Op.Function && opcode <= Op.ArrayLength) ||
  (opcode >= Op.CompositeConstruct && opcode <= Op.BranchConditional) ||
  opcode === Op.ExtInst;

export function encodeModule(module: Module): Uint32Array {
  const { instructions } = module;
  let length = HEADER_WORDS;
  for (let i = 0; i < instructions.length; i++) length += instructions[i].wordCount;
  const words = new Uint32Array(length);
  words.set([MAGIC, module.version, module.generator, module.bound, module.schema]);
  let at = HEADER_WORDS;
  for (let i = 0; i < instructions.length; i++) {
    const { opcode, type, result, operands } = instructions[i];
    const start = at++;
    if (type !== 0) words[at++] = type;
    if (result !== 0) words[at++] = result;
    // After one array with a large literal, V8 would convert every array that the loop reads to doubles.
    if (hasOnlySmallWords(opcode)) for (let j = 0; j < operands.length; j++) words[at + j] = operands[j];
    else words.set(operands, at);
    at += operands.length;
    if (at - start > MAX_INSTRUCTION_WORDS) {
      throw new SpvkitError(`an instruction needs ${at - start} words, but SPIR-V allows ${MAX_INSTRUCTION_WORDS}`);
    }
    words[start] = ((at - start) << 16) | opcode;
  }
  return words;
}

function swapBytes(word: number): number {
  return ((word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24)) >>> 0;
}

function fail(offset: number, message: string): never {
  throw new SpvkitError(`word ${offset}: ${message}`);
}

function takeId(words: Uint32Array, start: number, at: number, what: string): number {
  const isThere = at < start + (words[start] >>> 16);
  if (isThere && words[at] !== 0) return words[at];
  const name = opcodeName(words[start] & 0xffff);
  return isThere
    ? fail(at, `the ${what} of ${name} is 0, which is not an id`)
    : fail(start, `${name} ends before its ${what}`);
}

function decodeInstruction(words: Uint32Array, start: number, end: number): Instruction {
  const opcode = words[start] & 0xffff;
  const entry = instructionEntry(opcode);
  let at = start + 1;
  const type = entry?.hasType ? takeId(words, start, at++, 'result type') : 0;
  const result = entry?.hasResult ? takeId(words, start, at++, 'result') : 0;
  const operands = new Array<number>(end - at);
  // After one large literal, V8 would make doubles of all the arrays from here, and so of every id. This keeps it from that.
  if (at < end) (operands as unknown[])[0] = null;
  for (let i = 0; at < end; i++) operands[i] = words[at++];
  return new Instruction(opcode, type, result, operands);
}

/** Where each instruction starts in the binary form. */
export function wordOffsets({ instructions }: Module): number[] {
  let end = HEADER_WORDS;
  return instructions.map(({ wordCount }) => {
    end += wordCount;
    return end - wordCount;
  });
}

/** Says where in the binary form an instruction's words do not fit the grammar. */
export function errorAt(module: Module, instruction: Instruction, message: string): SpvkitError {
  return new SpvkitError(`word ${wordOffsets(module)[module.instructions.indexOf(instruction)]}: ${message}`);
}

export const hasMagic = (words: Uint32Array): boolean => words[0] === MAGIC || words[0] === swapBytes(MAGIC);

/** Reads a module in either byte order. */
export function decodeModule(input: Uint32Array): Module {
  const words = input[0] === swapBytes(MAGIC) ? input.map(swapBytes) : input;
  if (words[0] !== MAGIC) fail(0, 'this is not SPIR-V: the magic number is missing');
  if (words.length < HEADER_WORDS) fail(words.length, 'the module ends inside its header');
  const [, version, generator, bound, schema] = words;
  if (bound > Limit.IdBound) fail(3, `the id bound is ${bound}, over the limit of ${Limit.IdBound}`);
  const instructions: Instruction[] = [];
  for (let start = HEADER_WORDS, end = 0; start < words.length; start = end) {
    end = start + (words[start] >>> 16);
    if (end === start) fail(start, 'an instruction has a word count of 0');
    if (end > words.length) fail(start, 'the module ends inside an instruction');
    instructions.push(decodeInstruction(words, start, end));
  }
  return { version, generator, bound, schema, instructions };
}
