// Shader modules. Programs make hundreds of pipelines and use few, so a pipeline is only checked when it is made, and is
// compiled at its first dispatch. What the checks need of a module is worked out once, however often it is given.
import { createHash } from 'node:crypto';
import { check } from '../../../base/checks.js';
import { type NumberFormat, NumberKind } from '../../../base/numeric/formats.js';
import { bytesOfFormat, loadScalar } from '../../../base/numeric/memory.js';
import { toNumber } from '../../../base/numeric/scalar.js';
import { didYouMean, listed } from '../../../base/words.js';
import { decodeModule } from '../../../spirv/binary.js';
import type { SpecValues } from '../../../spirv/constants.js';
import { Decorations } from '../../../spirv/decorations.js';
import { Definitions } from '../../../spirv/definitions.js';
import { type Capability, Decoration, ExecutionModel, OperandKind } from '../../../spirv/generated/enums.js';
import { enumerantName } from '../../../spirv/grammar-names.js';
import { requireValid } from '../../../spirv/optimize/index.js';
import { Outline } from '../../../spirv/outline.js';
import { Types } from '../../../spirv/types.js';
import { capabilityProvisions, type Provision } from '../../../spirv/vulkan.js';
import type { DeviceDescription } from '../description/index.js';
import type { VkSpecializationInfo } from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import type { Handlers } from './handlers.js';

interface Summary {
  readonly hash: string;
  readonly entryPoints: readonly string[];
  readonly capabilities: readonly Capability[];
  /** The formats of the specialisation constants that have each number. */
  readonly constants: ReadonlyMap<number, readonly NumberFormat[]>;
}

/** By the hash of a valid module. The processes of a test suite often give the same ones. */
const summaries = new Map<string, Summary>();

function summarise(spirv: Uint32Array, hash: string): Summary {
  const module = decodeModule(spirv);
  requireValid(module, 'vulkan1.4', 'the module is invalid');
  const { entryPoints, declaredCapabilities } = new Outline(module);
  const types = new Types(module, Definitions.of(module));
  const constants = new Map<number, NumberFormat[]>();
  for (const { kind, target, parameters } of new Decorations(module).all) {
    const format = kind === Decoration.SpecId && types.of(target).format;
    if (format) constants.set(parameters[0], [...(constants.get(parameters[0]) ?? []), format]);
  }
  return {
    hash,
    entryPoints: entryPoints.filter(({ model }) => model === ExecutionModel.GLCompute).map(({ name }) => name),
    capabilities: [...declaredCapabilities],
    constants,
  };
}

/** A property stands for its extension, since the engine itself refuses the few values that it lacks. */
function provides(description: DeviceDescription, { feature, version, extensions }: Provision): boolean {
  const isThere = version !== undefined || extensions.some((name) => description.extensions.includes(name));
  return isThere && (!feature || description.features.includes(feature.split('.')[1]));
}

/** Drivers forgive a size that is wrong, as with a C++ bool for a VkBool32. */
function valueIn(data: Uint8Array, format: NumberFormat): number | bigint {
  const bytes = new Uint8Array(bytesOfFormat(format));
  bytes.set(data.subarray(0, bytes.length));
  const value = loadScalar(new DataView(bytes.buffer), 0, format);
  return format.kind === NumberKind.Float ? toNumber(format, value) : value;
}

export class ShaderModule extends VulkanObject {
  readonly spirv: Uint32Array;
  private known: Summary | undefined;

  constructor(code: Uint8Array) {
    super();
    check(code.length % 4 === 0, `'codeSize' is ${code.length}, which is not a multiple of 4`);
    this.spirv = new Uint32Array(new Uint8Array(code).buffer);
  }

  private get summary(): Summary {
    if (this.known) return this.known;
    const hash = createHash('sha256').update(this.spirv).digest('base64');
    this.known = summaries.get(hash) ?? summarise(this.spirv, hash);
    summaries.set(hash, this.known);
    return this.known;
  }

  /** Equal for the same words, in any process. */
  get hash(): string {
    return this.summary.hash;
  }

  /** It also throws `SpvkitError` if the module is invalid. */
  checkEntryPoint(entryPoint: string): void {
    const { entryPoints } = this.summary;
    if (!entryPoints.includes(entryPoint))
      check(false, `the module has no compute entry point '${entryPoint}'${didYouMean(entryPoint, entryPoints)}`);
  }

  checkCapabilities(description: DeviceDescription): void {
    const missing = this.summary.capabilities
      .filter((capability) => !capabilityProvisions(capability).some((way) => provides(description, way)))
      .map((capability) => enumerantName(OperandKind.Capability, capability));
    if (missing.length > 0) check(false, `the module declares ${listed(missing)}, which the device lacks`);
  }

  /** Entries for constants that the module lacks are ignored, as Vulkan asks. */
  specValues(info: VkSpecializationInfo | undefined): SpecValues {
    if (!info) return {};
    const { pMapEntries, pData } = info;
    const values: Record<number, number | bigint | boolean> = {};
    for (const { constantID, offset, size } of pMapEntries) {
      const formats = this.summary.constants.get(constantID);
      if (!formats) continue;
      check(offset + size <= pData.length, `the specialisation constant ${constantID} lies outside its data`);
      const [value, ...others] = formats.map((format) => valueIn(pData.subarray(offset, offset + size), format));
      check(
        others.every((other) => Object.is(other, value)),
        `constants of different types share the number ${constantID}, and the device cannot give them different values`,
      );
      values[constantID] = value;
    }
    return values;
  }
}

export const shaderCommands: Handlers = {
  vkCreateShaderModule: ({ pCreateInfo, pShaderModule }) => pShaderModule.set(new ShaderModule(pCreateInfo.pCode)),
  vkDestroyShaderModule: ({ shaderModule }) => shaderModule?.destroy(),
};
