// The words of the Vulkan memory model, as the race detector uses them.

/** A storage class, as memory semantics name it. Each is ordered apart from the others. */
export const enum Memory {
  Shared,
  Buffer,
  /** Tensors too. */
  Image,
  /** No memory, but the order in which invocations run. Every barrier, release and acquire has it. */
  Execution,
  Count,
}

/** A scope, or the least scope that holds two invocations. A dispatch has one queue family, which counts as the device. */
export const enum ScopeLevel {
  Invocation,
  Subgroup,
  Workgroup,
  Device,
  Count,
}

/** Memory semantics and their scope. Each mask has a bit for a `Memory`. */
export interface Semantics {
  readonly scope: ScopeLevel;
  readonly releases: number;
  readonly acquires: number;
  readonly makesAvailable: number;
  readonly makesVisible: number;
}

export const has = (mask: number, memory: Memory): boolean => (mask & (1 << memory)) !== 0;

export const relaxed = (scope: ScopeLevel): Semantics => ({
  scope,
  releases: 0,
  acquires: 0,
  makesAvailable: 0,
  makesVisible: 0,
});

/** How far an access shares its data. */
export interface Sharing {
  /** No barrier and no atomic orders a private access with those of other invocations. */
  readonly isPrivate: boolean;
  /** The scope in which a write makes itself available, or from which a read makes writes visible. */
  readonly coherence: ScopeLevel;
}

/** A cooperative matrix's load or store, whose elements the device shares out among the invocations of a scope. */
export interface Cooperation {
  readonly scope: ScopeLevel;
  /** Matrices for which it is the same are shared out alike. */
  readonly arrangement: string;
}

/** What the model asks about an instruction that touches memory. */
export interface Access extends Sharing {
  readonly id: number;
  readonly memory: Memory;
  readonly bytes: number;
  readonly reads: boolean;
  readonly writes: boolean;
  /** Its scope is then its `coherence`. */
  readonly isAtomic: boolean;
  readonly cooperation: Cooperation | null;
}

/** The scope that holds all who can reach a memory. */
export const widestScope = (memory: Memory): ScopeLevel =>
  memory === Memory.Shared ? ScopeLevel.Workgroup : ScopeLevel.Device;

/** What the detector knows of a kernel before it runs. */
export interface Program<Site extends Access = Access> {
  /** By their ids. */
  readonly sites: readonly Site[];
  /** As against the GLSL450 model. */
  readonly hasVulkanModel: boolean;
}
