import type { SourceMap } from '../../base/source.js';
import { StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import type { Features } from '../semantics/program.js';
import type { Needs } from '../semantics/tree.js';
import { Trait } from '../semantics/types.js';
import { Builder } from './builder.js';
import { Constants } from './constants.js';
import { Types } from './types.js';
import { Variables } from './variables.js';

/** Where `break` or `continue` goes. */
export interface JumpTarget {
  readonly label: Id;
  isReached: boolean;
}

/** The state of turning one program into one module. */
export class Emitter extends Builder {
  readonly types = new Types(this);
  readonly constants = new Constants(this);
  readonly variables = new Variables(this);
  /** The narrow types that the module does more with than load, store and convert. */
  computesWith = Trait.None;
  /** The values that may differ between invocations where a descriptor index usually does not. */
  readonly nonUniform = new Set<Id>();
  /** A module has only one constant that is the built-in `WorkgroupSize`. */
  hasSizeBuiltIn = false;
  /** How many parts of structs and arrays have been loaded or stored one by one. */
  copiedParts = 0;
  breakTarget: JumpTarget | null = null;
  continueTarget: JumpTarget | null = null;
  /** Whether storage buffers are written the old way, as `BufferBlock` structs in the `Uniform` class. */
  readonly usesBufferBlocks: boolean;

  constructor(
    version: Version,
    readonly features: Features,
    /** Null unless the module is to carry its source. */
    readonly debugSources: SourceMap | null,
    readonly givesPlaces: boolean,
  ) {
    super(version);
    const needsClass =
      features.storageBufferClass || features.vulkanMemoryModel || features.deviceAddresses || features.descriptorHeap;
    this.usesBufferBlocks = version < Version.V1_3 && !needsClass;
  }

  storageClass(storage: StorageClass): StorageClass {
    return storage === StorageClass.StorageBuffer && this.usesBufferBlocks ? StorageClass.Uniform : storage;
  }

  need({ capabilities = [], extensions = [] }: Needs): void {
    for (const capability of capabilities) this.require(capability);
    for (const extension of extensions) this.requirements.extensions.add(extension);
  }
}
