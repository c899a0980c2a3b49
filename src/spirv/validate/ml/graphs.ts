// SPV_ARM_graph. The order of a graph's parts is in `module/sections.ts`.
import { counted } from '../../../base/words.js';
import { Capability, Op, StorageClass } from '../../generated/enums.js';
import { readString, stringEnd } from '../../literals.js';
import { NO_TYPE, type Type } from '../../types.js';
import { INT32, ofOpcode, signature } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

function portsOf(v: Validator, graph: Type): { inputs: Type[]; outputs: Type[] } {
  const [count, ...ids] = graph.instruction.operands;
  const types = ids.map((id) => v.types.get(id));
  return { inputs: types.slice(0, count), outputs: types.slice(count) };
}

function checkType(v: Validator): void {
  if (v.operands.length - 1 <= v.operands[0]) v.fail('a graph needs a type for each input and at least one output');
  for (let i = 1; i < v.operands.length; i++) {
    const type = v.typeOperand(i);
    if ((type.isArray ? type.element : type).opcode !== Op.TypeTensorARM)
      v.reject(i, 'must be a tensor or an array of tensors');
  }
}

function checkConstant(v: Validator): void {
  v.wantResult(ofOpcode('a tensor', Op.TypeTensorARM));
  if (!v.claim(`graph constant ${v.operands[0]}`)) v.fail(`another graph constant has the number ${v.operands[0]}`);
}

function checkEntryPoint(v: Validator): void {
  if (v.definition(0).opcode !== Op.GraphARM) v.reject(0, 'is not a graph');
  if (!v.claim(`graph named ${readString(v.operands, 1)}`)) v.fail('another graph entry point has this name');
  const { inputs, outputs } = portsOf(v, v.type(0));
  const ports = [...inputs, ...outputs];
  const first = stringEnd(v.operands, 1);
  if (v.operands.length - first !== ports.length)
    v.fail(`the graph needs ${counted(ports.length, 'variable')}: one for each input and output`);
  for (const [i, port] of ports.entries()) {
    if (v.definition(first + i).opcode !== Op.Variable) v.reject(first + i, 'is not a variable');
    if (v.wantStorage(first + i, [StorageClass.UniformConstant]).element !== port)
      v.reject(first + i, `must hold a ${v.name(port.id)}`);
  }
}

/** The type of the input or output that the operands from `at` on select. `taken` has the elements set so far. */
function selectPort(
  v: Validator,
  at: number,
  ports: readonly Type[],
  taken: Map<number, Set<number | undefined>>,
): Type {
  const [index, element] = v.operands
    .slice(at)
    .map((_, i) => (v.isVulkan ? v.wantConstant(at + i, INT32) : v.want(at + i, INT32) && v.integer(at + i)));
  if (index === undefined) return NO_TYPE;
  const port = ports[index] ?? v.reject(at, `is past the ${ports.length} that the graph has`);
  const isElement = v.operands.length > at + 1;
  if (isElement && !port.isArray) v.reject(at + 1, 'selects an element of what is not an array');
  if (element !== undefined && port.count >= 0 && element >= port.count)
    v.reject(at + 1, `is past the end of ${v.name(port.id)}`);
  const elements = taken.get(index) ?? new Set();
  if (elements.has(element) || elements.has(undefined) || (!isElement && elements.size > 0))
    v.reject(at, 'is already in use');
  if (!isElement || element !== undefined) taken.set(index, elements.add(element));
  return isElement ? port.element : port;
}

export function checkGraphs(v: Validator): void {
  if (!v.has(Capability.GraphARM)) return;
  let ports = portsOf(v, NO_TYPE);
  let taken = [new Map(), new Map()];
  v.walk(() => {
    if (v.opcode === Op.GraphARM) [ports, taken] = [portsOf(v, v.result), [new Map(), new Map()]];
    const isInput = v.opcode === Op.GraphInputARM;
    if (!isInput && v.opcode !== Op.GraphSetOutputARM) return;
    const type = isInput ? selectPort(v, 0, ports.inputs, taken[0]) : selectPort(v, 1, ports.outputs, taken[1]);
    if (type !== NO_TYPE) isInput ? v.wantResultType(type) : v.wantType(0, type);
  });
  if (!v.module.instructions.some(({ opcode }) => opcode === Op.GraphEntryPointARM))
    v.diagnostics.add('error', null, 'the module has no graph entry point');
}

export const graphRules = (): RuleTable => [
  [checkType, Op.TypeGraphARM],
  [checkConstant, Op.GraphConstantARM],
  [checkEntryPoint, Op.GraphEntryPointARM],
  [signature(ofOpcode('a graph type', Op.TypeGraphARM)), Op.GraphARM],
];
