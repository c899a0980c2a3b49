// Runs one invocation of a simple kernel, so that a test can check values and not only instructions.
import { Decoration, FPEncoding, GlslStd, Op, StorageClass } from '../../src/spirv/generated/enums.ts';
import { BOOLEAN, calculate, FLOATS, integerFormat, reinterpret, wrap } from './arithmetic.js';
import { build, shader } from './shaders.js';

const RUNTIME_LENGTH = 32;
/** What memory holds before it is written. */
const JUNK = 85;
const IGNORED = [Op.Label, Op.LoopMerge, Op.SelectionMerge, Op.Line, Op.NoLine, Op.ControlBarrier];
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const INTEGER_MATH = { UMin: Math.min, SMin: Math.min, UMax: Math.max, SMax: Math.max, UClamp: clamp, SClamp: clamp };

const partAt = (value, path) => path.reduce((part, index) => part[index], value);
const replaced = (whole, [index, ...rest], part) =>
  index === undefined ? part : whole.with(index, replaced(whole[index], rest, part));

class Interpreter {
  values = new Map();

  constructor(module) {
    this.module = module;
    this.places = new Map(module.instructions.map(({ result }, index) => [result, index]));
  }

  value(id) {
    if (!this.values.has(id)) this.values.set(id, this.compute(this.module.definitions.get(id)));
    return this.values.get(id);
  }

  format(type) {
    const { opcode, operands } = this.module.definitions.get(type);
    if (opcode === Op.TypeInt) return integerFormat(operands[0], operands[1] === 1);
    if (opcode === Op.TypeFloat) return FLOATS[FPEncoding[operands[1]] ?? operands[0]];
    return opcode === Op.TypeBool ? BOOLEAN : this.format(operands[0]);
  }

  formatOf(id) {
    return this.format(this.module.definitions.get(id).type);
  }

  zero(type, bits = 0) {
    const { opcode, operands } = this.module.definitions.get(type);
    if (opcode === Op.TypeStruct) return operands.map((member) => this.zero(member, bits));
    if (opcode <= Op.TypeFloat) return wrap(this.format(type), bits);
    const length =
      opcode === Op.TypeRuntimeArray ? RUNTIME_LENGTH : opcode === Op.TypeArray ? this.value(operands[1]) : operands[1];
    return new Array(length).fill(this.zero(operands[0], bits));
  }

  compute({ opcode, type, operands }) {
    const at = (index) => this.value(operands[index]);
    const from = (index) => operands.slice(index).map((id) => this.value(id));
    const declared = this.module.definitions.get(type);
    // biome-ignore format: a table
    switch (opcode) {
      case Op.ConstantTrue: case Op.SpecConstantTrue: return 1;
      case Op.ConstantFalse: case Op.SpecConstantFalse: return 0;
      case Op.Constant: case Op.SpecConstant: return wrap(this.format(type), BigInt(operands[0]) | (BigInt(operands[1] ?? 0) << 32n));
      case Op.ConstantNull: case Op.Undef: return this.zero(type);
      case Op.SpecConstantOp: return this.compute({ opcode: operands[0], type, operands: operands.slice(1) });
      case Op.ConstantComposite: case Op.SpecConstantComposite: case Op.CompositeConstruct:
        return declared.opcode === Op.TypeVector ? from(0).flat() : from(0);
      case Op.Variable: return { cell: { content: operands[1] ? at(1) : this.zero(declared.operands[1], operands[0] === StorageClass.Input ? 0 : JUNK) }, path: [] };
      case Op.AccessChain: return { cell: at(0).cell, path: [...at(0).path, ...from(1)] };
      case Op.Load: return partAt(at(0).cell.content, at(0).path);
      case Op.Store: at(0).cell.content = replaced(at(0).cell.content, at(0).path, at(1)); return undefined;
      case Op.CopyObject: case Op.CopyLogical: return at(0);
      case Op.CompositeExtract: return partAt(at(0), operands.slice(1));
      case Op.CompositeInsert: return replaced(at(1), operands.slice(2), at(0));
      case Op.VectorExtractDynamic: return at(0)[at(1)];
      case Op.VectorShuffle: return operands.slice(2).map((index) => [...at(0), ...at(1)][index]);
      case Op.Select: return Array.isArray(at(0)) ? at(0).map((holds, i) => at(holds ? 1 : 2)[i]) : at(at(0) ? 1 : 2);
      case Op.Any: return Number(at(0).some(Boolean));
      case Op.All: return Number(at(0).every(Boolean));
      case Op.VectorInsertDynamic: return at(0).with(at(2), at(1));
      case Op.ArrayLength: return RUNTIME_LENGTH;
      case Op.ExtInst: return INTEGER_MATH[GlslStd[operands[1]]](...from(2));
      case Op.FunctionCall: return this.call(operands[0], from(1));
      case Op.Bitcast: {
        const parts = reinterpret(this.formatOf(operands[0]), this.format(type), [at(0)].flat());
        return declared.opcode === Op.TypeVector ? parts : parts[0];
      }
    }
    const one = (x, y) => calculate(Op[opcode], this.format(type), this.formatOf(operands[0]), x, y);
    const [left, right] = from(0);
    return Array.isArray(left) ? left.map((x, i) => one(x, right?.[i])) : one(left, right);
  }

  call(id, args) {
    let block = 0;
    let previous = 0;
    // The phis of a block all read before any is written.
    let replacedByPhis;
    for (let at = this.places.get(id) + 1; ; at++) {
      const instruction = this.module.instructions[at];
      const { opcode, result, operands } = instruction;
      const jump = (label) => {
        at = this.places.get(label) - 1;
      };
      const pairWith = (side, key, first) =>
        operands.findIndex((word, i) => i >= first && i % 2 === side && word === key);
      if (opcode === Op.Label) [previous, block, replacedByPhis] = [block, result, new Map()];
      if (opcode === Op.Return) return undefined;
      if (opcode === Op.ReturnValue) return this.value(operands[0]);
      if (opcode === Op.Branch) jump(operands[0]);
      else if (opcode === Op.BranchConditional) jump(operands[this.value(operands[0]) ? 1 : 2]);
      else if (opcode === Op.Switch) jump(operands[Math.max(pairWith(0, this.value(operands[0]) >>> 0, 2), 0) + 1]);
      else if (opcode === Op.Phi) {
        const source = operands[pairWith(1, previous, 0) - 1];
        const value = replacedByPhis.get(source) ?? this.value(source);
        replacedByPhis.set(result, this.values.get(result));
        this.values.set(result, value);
      } else if (opcode === Op.FunctionParameter) this.values.set(result, args.shift());
      else if (!IGNORED.includes(opcode)) this.values.set(result, this.compute(instruction));
    }
  }
}

/** The words at binding 0 after the module has run. They start as `input`, and then zeros. */
export function run(module, input = []) {
  const interpreter = new Interpreter(module);
  const isBuffer = ({ operands }) => [StorageClass.StorageBuffer, StorageClass.Uniform].includes(operands[0]);
  const isOutput = ({ result }) =>
    module.all('Decorate').some(({ operands }) => operands.join() === `${result},${Decoration.Binding},0`);
  const { cell } = interpreter.value(module.all('Variable').filter(isBuffer).find(isOutput).result);
  cell.content = [cell.content[0].map((_, i) => input[i] ?? 0)];
  interpreter.call(module.all('EntryPoint')[0].operands[1], []);
  return cell.content[0];
}

/** The first `count` words of `o` after `body` has run. */
export const results = (count, body, { input, options, ...parts } = {}) =>
  run(build(shader(body, parts), options), input).slice(0, count);
