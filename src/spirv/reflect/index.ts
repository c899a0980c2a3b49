import { checkWords } from '../../base/checks.js';
import { checkAgainst, type OptionTable, RECORD } from '../../base/option-table.js';
import { decodeModule } from '../binary.js';
import type { SpecValues } from '../constants.js';
import { OperandKind } from '../generated/enums.js';
import { enumerantName } from '../grammar-names.js';
import { readOmittedBindings } from '../omitted-bindings.js';
import { versionName } from '../target.js';
import { AnalysedModule } from './analysed-module.js';
import { entryPointsOf } from './entry-points.js';
import { mlListsOf } from './ml.js';
import { deviceNeedsOf } from './needs/index.js';
import type { Reflection } from './reflection.js';
import { bindingsOf, heapsOf, pushConstantsOf, specConstantsOf } from './resources.js';
import { TypeDescriber } from './types.js';
import { webGpuLayoutsOf } from './webgpu/index.js';
import { BINDING_OPTIONS, type BindingOptions } from './webgpu-layouts.js';

export interface ReflectOptions extends BindingOptions {
  /** Values for specialisation constants, by id or by name. The others keep their defaults. */
  spec?: SpecValues;
}

const REFLECT_OPTIONS: OptionTable<ReflectOptions> = { ...BINDING_OPTIONS, spec: RECORD };

/** Describes a module's interface. It does not validate: only words that do not fit the grammar throw. */
export function reflect(spirv: Uint32Array, options: ReflectOptions = {}): Reflection {
  checkWords(spirv);
  checkAgainst(REFLECT_OPTIONS, options);
  const analysed = new AnalysedModule(decodeModule(spirv), options.spec ?? {});
  const describer = new TypeDescriber(analysed);
  const { outline, module } = analysed;
  const omittedBindings = readOmittedBindings(module);
  const webgpu = webGpuLayoutsOf(analysed, options);
  return {
    version: versionName(module.version),
    capabilities: [...outline.declaredCapabilities].map((capability) =>
      enumerantName(OperandKind.Capability, capability),
    ),
    extensions: [...outline.extensions],
    entryPoints: entryPointsOf(analysed, describer),
    bindings: bindingsOf(analysed, describer),
    ...(omittedBindings.length > 0 && { omittedBindings }),
    pushConstants: pushConstantsOf(analysed, describer),
    specConstants: specConstantsOf(analysed),
    ...mlListsOf(analysed),
    heaps: heapsOf(analysed),
    vulkan: deviceNeedsOf(analysed),
    ...(webgpu && { webgpu }),
  };
}
