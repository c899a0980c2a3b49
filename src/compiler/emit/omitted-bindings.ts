import { Decoration, ExecutionModel, Op } from '../../spirv/generated/enums.js';
import type { Module } from '../../spirv/module.js';
import { noteOf } from '../../spirv/omitted-bindings.js';
import type { Program, Variable } from '../semantics/program.js';
import { innermost, TypeKind } from '../semantics/types.js';

function namesOf({ name, type }: Variable): string[] {
  const block = innermost(type);
  const inner = block.kind === TypeKind.Struct ? [block, ...block.members] : [];
  return [...new Set([name, ...inner.map((each) => each.name)])].filter((each) => /^[^ ]+$/.test(each));
}

/** Notes the declared bindings that a finished module lacks. Only a kernel is ever given bindings by name. */
export function noteOmittedBindings(module: Module, { entryPoints, resources = [] }: Program): Module {
  if (!entryPoints.some(({ model }) => model === ExecutionModel.GLCompute)) return module;
  const { instructions } = module;
  const emitted = resources.flatMap(({ id, binding }) =>
    id !== 0 && binding && !binding.inHeap ? binding.binding : [],
  );
  // The optimiser removes more, and renumbers ids. So a number that has lost any variable has all of its own noted.
  for (const { opcode, operands } of instructions) {
    if (opcode === Op.Function) break;
    const index = opcode === Op.Decorate && operands[1] === Decoration.Binding ? emitted.indexOf(operands[2]) : -1;
    if (index >= 0) emitted.splice(index, 1);
  }
  const notes = resources.flatMap((variable) => {
    const { id, binding } = variable;
    if (!binding || binding.inHeap || binding.binding < 0 || (id !== 0 && !emitted.includes(binding.binding)))
      return [];
    return noteOf({ set: binding.set, binding: binding.binding, names: namesOf(variable) });
  });
  if (notes.length === 0) return module;
  const at = instructions.findLastIndex(({ opcode }) => opcode === Op.Source || opcode === Op.SourceContinued) + 1;
  return { ...module, instructions: instructions.slice(0, at).concat(notes, instructions.slice(at)) };
}
