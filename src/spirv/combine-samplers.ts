// Turns each texture into a combined image sampler, and removes the samplers.
import type { Reporter } from '../base/diagnostics.js';
import { NOWHERE } from '../base/source.js';
import { Definitions } from './definitions.js';
import { Decoration, Dim, Op } from './generated/enums.js';
import { stringEnd } from './literals.js';
import { type Id, Instruction, type Module } from './module.js';
import { type Type, Types } from './types.js';

const handleIn = (type: Type): Type => (type.isPointer ? type.element : type).innermost;

/** A texel buffer is read without a sampler, so it stays as it is. */
function isTexture({ opcode, instruction }: Type): boolean {
  const [, dim, , , , sampled] = instruction.operands;
  return opcode === Op.TypeImage && sampled === 1 && dim !== Dim.Buffer;
}

function removeSamplers(module: Module, types: Types): void {
  const isSampler = (id: Id): boolean =>
    handleIn(types.get(id)).opcode === Op.TypeSampler || handleIn(types.of(id)).opcode === Op.TypeSampler;
  module.instructions = module.instructions.filter((instruction) => {
    const { opcode, result, operands } = instruction;
    const from = opcode === Op.EntryPoint ? stringEnd(operands, 2) : 1;
    if (opcode === Op.EntryPoint || opcode === Op.FunctionCall || opcode === Op.TypeFunction)
      instruction.operands = operands.filter((id, i) => i < from || !isSampler(id));
    return !isSampler(opcode === Op.Name || opcode === Op.Decorate ? operands[0] : result);
  });
}

/** Gives each texture's type a combined type, just after it. */
function declareCombinedTypes(module: Module, types: Types): Map<Id, Id> {
  const combined = new Map(
    types.all.filter(({ opcode }) => opcode === Op.TypeSampledImage).map(({ element, id }) => [element.id, id]),
  );
  module.instructions = module.instructions.flatMap((instruction) => {
    const type = types.get(instruction.result);
    if (type.opcode === Op.TypeSampledImage && isTexture(type.element)) return [];
    if (!isTexture(type)) return instruction;
    const id = combined.get(type.id) ?? module.bound++;
    combined.set(type.id, id);
    return [instruction, new Instruction(Op.TypeSampledImage, 0, id, [type.id])];
  });
  return combined;
}

/** SPIR-V forbids two function types that are the same. */
function mergeFunctionTypes(module: Module): void {
  const firstWith = new Map<string, Id>();
  const merged = new Map<Id, Id>();
  module.instructions = module.instructions.filter(({ opcode, result, operands }) => {
    if (opcode === Op.Function) operands[1] = merged.get(operands[1]) ?? operands[1];
    if (opcode !== Op.TypeFunction) return true;
    const first = firstWith.get(`${operands}`) ?? result;
    firstWith.set(`${operands}`, first);
    merged.set(result, first);
    return first === result;
  });
}

const TYPES_OF_TYPES = [Op.TypePointer, Op.TypeArray, Op.TypeRuntimeArray, Op.TypeFunction];

const takesImage = (opcode: Op): boolean =>
  opcode === Op.ImageFetch ||
  opcode === Op.ImageSparseFetch ||
  opcode === Op.FragmentFetchAMD ||
  opcode === Op.FragmentMaskFetchAMD ||
  (opcode >= Op.ImageQuerySizeLod && opcode <= Op.ImageQuerySamples);

const needsItsSampler = ({ opcode, operands }: Instruction): boolean =>
  opcode === Op.Decorate &&
  (operands[1] === Decoration.BlockMatchTextureQCOM || operands[1] === Decoration.BlockMatchSamplerQCOM);

export function combineSamplers(module: Module, reporter: Reporter): void {
  if (module.instructions.some(needsItsSampler))
    reporter.fatal(NOWHERE, "combining textures with samplers is not supported in a shader with QCOM's block matching");
  const definitions = Definitions.of(module);
  const types = new Types(module, definitions);
  removeSamplers(module, types);
  const combined = declareCombinedTypes(module, types);
  const replaced = (type: Id): Id => (isTexture(types.get(type)) ? (combined.get(type) as Id) : type);
  /** The values that were textures, with the types that they had. */
  const textures = new Map<Id, Id>();
  module.instructions = module.instructions.flatMap((instruction) => {
    const { opcode, type, result, operands } = instruction;
    const image = textures.get(operands[0]);
    if (TYPES_OF_TYPES.includes(opcode)) {
      instruction.operands = operands.map((id, i) => (opcode === Op.TypePointer && i === 0 ? id : replaced(id)));
    } else if (opcode === Op.SampledImage) {
      // Some instructions want their operand straight from a load.
      const source = definitions.get(operands[0]);
      const [copy, from] = source?.opcode === Op.Load ? [Op.Load, source.operands] : [Op.CopyObject, [operands[0]]];
      return new Instruction(copy, image ? replaced(image) : type, result, [...from], instruction.place);
    } else if (image && takesImage(opcode)) {
      instruction.operands = [module.bound++, ...operands.slice(1)];
      return [new Instruction(Op.Image, image, instruction.operands[0], [operands[0]], instruction.place), instruction];
    } else if (opcode !== Op.Image && replaced(type) !== type) {
      textures.set(result, type);
      instruction.type = replaced(type);
    }
    return instruction;
  });
  mergeFunctionTypes(module);
}
