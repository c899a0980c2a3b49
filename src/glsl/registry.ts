import { atomics } from './builtins/atomics.js';
import { bits } from './builtins/bits.js';
import { computeStage } from './builtins/compute-stage.js';
import { keywords } from './builtins/keywords.js';
import { mathematics } from './builtins/mathematics.js';
import { arithmeticTypes } from './extensions/arithmetic-types.js';
import { bufferReferences } from './extensions/buffer-references.js';
import { cooperativeMatrices } from './extensions/cooperative-matrix.js';
import { cooperativeMatrices2 } from './extensions/cooperative-matrix2.js';
import { cooperativeVectors } from './extensions/cooperative-vector.js';
import { integerDotProduct } from './extensions/integer-dot-product.js';
import { memoryModel } from './extensions/memory-model.js';
import { miscellany } from './extensions/miscellany.js';
import { mlFloats } from './extensions/ml-floats.js';
import { subgroups } from './extensions/subgroups.js';
import { tensors } from './extensions/tensors.js';
import { type Extension, type Family, Meaning, type Predeclared } from './records.js';

export function families(): Family[] {
  return [
    keywords,
    mathematics,
    bits,
    atomics,
    computeStage,
    cooperativeMatrices,
    cooperativeMatrices2,
    cooperativeVectors,
    mlFloats,
    tensors,
    arithmeticTypes,
    memoryModel,
    subgroups,
    bufferReferences,
    integerDotProduct,
    miscellany,
  ].map((family) => family());
}

function merged(earlier: Predeclared | undefined, later: Predeclared): Predeclared {
  if (earlier?.meaning !== Meaning.Function || later.meaning !== Meaning.Function) return later;
  const gate = earlier.gate && later.gate && [...earlier.gate, ...later.gate];
  return { meaning: Meaning.Function, gate, builtins: [...earlier.builtins, ...later.builtins] };
}

/** Every predeclared name and every extension. */
export class Registry {
  readonly names = new Map<string, Predeclared>();
  readonly extensions = new Map<string, Extension>();
  /** The macros that every shader starts with. */
  readonly macros: string;

  constructor() {
    for (const { names, extensions } of families()) {
      for (const name in names) this.names.set(name, merged(this.names.get(name), names[name]));
      for (const name in extensions) this.extensions.set(name, extensions[name]);
    }
    this.macros = `#define VULKAN 100\n#define GL_COMPUTE_SHADER 1\n${Array.from(this.extensions.keys(), (name) => `#define ${name} 1\n`).join('')}`;
  }
}

let registry: Registry | null = null;

export function sharedRegistry(): Registry {
  registry ??= new Registry();
  return registry;
}
