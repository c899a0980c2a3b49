// Which samplers a kernel uses with which images, and how.
//
// In the engine, a sampler compares where the instruction has a reference, and never filters integers. Vulkan fixes both
// when the sampler is made. So each sampling instruction is followed back, through loads and calls, to its variables.
import { check } from '../base/checks.js';
import type { ImageView } from '../job/images/images.js';
import type { Sampler } from '../job/images/samplers.js';
import { keyOf } from '../job/resources.js';
import { basePointerOf } from '../spirv/definitions.js';
import { Decoration, ExecutionModel, Op } from '../spirv/generated/enums.js';
import { opcodeName } from '../spirv/grammar-names.js';
import type { Id, Instruction } from '../spirv/module.js';
import type { AnalysedModule } from '../spirv/reflect/analysed-module.js';
import type { DeviceSampler } from './types.js';

/** `image` and `sampler` are the keys of bindings, and are the same for a combined one. */
export interface Sampling {
  readonly image: string;
  readonly sampler: string;
  readonly compares: boolean;
  /** A gather does not. */
  readonly filters: boolean;
}

type Half = 'image' | 'sampler';

class Tracer {
  /** What each function's parameter is given. */
  private readonly argumentsOf = new Map<Id, Id[]>();

  constructor(
    private readonly analysed: AnalysedModule,
    reached: readonly Instruction[],
  ) {
    for (const { operands } of reached.filter(({ opcode }) => opcode === Op.FunctionCall))
      for (const [i, { result }] of analysed.functions.get(operands[0])?.parameters.entries() ?? []) {
        const given = this.argumentsOf.get(result) ?? [];
        this.argumentsOf.set(result, given);
        given.push(operands[i + 1]);
      }
  }

  /** The bindings that one half of a sampled image may come from. */
  keysOf(sampledImage: Id, half: Half): string[] {
    const { definitions, decorations } = this.analysed;
    const reached = new Set([sampledImage]);
    for (const id of reached) {
      const definition = definitions.get(id);
      for (const source of definition ? this.sourcesOf(definition, half) : []) reached.add(source);
    }
    return [...reached].flatMap((id) => {
      const binding = decorations.value(id, Decoration.Binding);
      return binding === undefined ? [] : keyOf({ set: decorations.value(id, Decoration.DescriptorSet) ?? 0, binding });
    });
  }

  private sourcesOf(instruction: Instruction, half: Half): readonly Id[] {
    const { opcode, result, operands } = instruction;
    // biome-ignore format: a table
    switch (opcode) {
      case Op.SampledImage: return [operands[half === 'image' ? 0 : 1]];
      case Op.Load: case Op.Image: return [operands[0]];
      case Op.FunctionParameter: return this.argumentsOf.get(result) ?? [];
      default: return [basePointerOf(instruction)];
    }
  }
}

export function samplingsOf(analysed: AnalysedModule, entryPoint: string): Sampling[] {
  const reached = analysed.reachedIn(ExecutionModel.GLCompute, entryPoint);
  const tracer = new Tracer(analysed, reached);
  return reached.flatMap(({ opcode, operands }) => {
    const name = opcodeName(opcode);
    if (!/^OpImage(Sparse)?(Sample|(Dref)?Gather)/.test(name)) return [];
    const [compares, filters] = [name.includes('Dref'), name.includes('Sample')];
    return tracer
      .keysOf(operands[0], 'image')
      .flatMap((image) =>
        tracer.keysOf(operands[0], 'sampler').map((sampler) => ({ image, sampler, compares, filters })),
      );
  });
}

/** One use of a sampler in a job. */
export interface Use extends Pick<Sampling, 'compares' | 'filters'> {
  readonly view: ImageView;
}

const NEAREST = { magFilter: 'nearest', minFilter: 'nearest', mipmapFilter: 'nearest' } as const;

/** The Vulkan sampler that does what the engine does with `sampler`, in all of its uses. */
export function deviceSampler(sampler: Sampler, uses: readonly Use[], title: string): DeviceSampler {
  const compares = uses.some((use) => use.compares);
  check(
    uses.every((use) => use.compares === compares),
    `${title} is used both with and without a depth reference, but on a Vulkan device a sampler has one of these uses`,
  );
  const isForIntegers = uses.length > 0 && uses.every(({ view }) => view.format.kind !== 'float');
  const filtered = uses.filter(({ filters }) => filters).map(({ view }) => view.format);
  const isFiltering = filtered.some(({ kind }) => kind === 'float');
  return {
    ...sampler,
    ...(!isFiltering && { ...NEAREST, reduction: 'weighted-average' }),
    title,
    compares,
    isForIntegers,
    filtered,
    views: uses.map(({ view }) => view),
  };
}
