import type { Note, Reporter } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import { oldestTargetWith, type Version } from '../../../spirv/target.js';
import { Features, type FunctionDefinition, type Variable } from '../../semantics/program.js';
import type { Constant, Expression, Spec } from '../../semantics/tree.js';
import { TypeTable } from '../../semantics/type-table.js';
import type { Type } from '../../semantics/types.js';
import type { Call, Declaration, Fork } from '../syntax/ast.js';
import type { Builtin } from './builtin.js';
import type { Demand } from './demands.js';
import type { Filters } from './directives.js';
import type { UserFunction } from './functions.js';
import type { Global } from './globals.js';
import type { DeferredError } from './pipeline-errors.js';
import type { Ports } from './ports.js';
import { BAD, type Value } from './values.js';

export interface WgslOptions {
  readonly version: Version;
  readonly entryPoint: string | undefined;
  readonly clampIndices: boolean;
  readonly keepUncalled: boolean;
  /** The source is a string that was given to WebGPU, so whatever a browser refuses is an error. */
  readonly isForWebGpu?: boolean;
}

export const enum Stage {
  Vertex = 1,
  Fragment = 2,
  Compute = 4,
  Any = Vertex | Fragment | Compute,
}

export const STAGE_NAMES: Readonly<Record<number, string>> = {
  [Stage.Vertex]: 'vertex',
  [Stage.Fragment]: 'fragment',
  [Stage.Compute]: 'compute',
};

/** What a function or an initialiser does with the rest of the module. */
export class Usage {
  /** Variables and overrides of the module. */
  readonly globals = new Set<Global>();
  /** Module variables and pointer parameters. */
  readonly reads = new Set<Declaration>();
  readonly writes = new Set<Declaration>();
  /** For each stage that cannot run it, the first reason. */
  readonly barred = new Map<Stage, { what: string; span: Span }>();
  readonly deferredErrors: DeferredError[] = [];
}

/** The state of checking one module. */
export class Context {
  readonly types = new TypeTable();
  readonly features = new Features();
  readonly enabled = new Set<string>();
  readonly required = new Set<string>();
  readonly names = new Map<string, Declaration>();
  readonly globals = new Map<Declaration, Global>();
  readonly functions: UserFunction[] = [];
  /** The copies of functions that have no body yet, and where their pointers point. */
  readonly pending = new Map<FunctionDefinition, { owner: UserFunction; places: readonly (Expression | null)[] }>();
  /** The inputs or outputs that the members of a struct stand for. */
  readonly ports = new Map<Type, Ports>();
  /** How many parts a struct has, to the bottom, with at most 16 elements of each array. */
  readonly partCounts = new Map<Type, number>();
  /** What `frexp`, `modf` and `atomicCompareExchangeWeak` return. */
  readonly resultStructs = new Map<string, Type>();
  /** The latest concrete form of each abstract composite, so that a table is converted once and not at each use. */
  readonly conversions = new Map<Constant, Constant>();
  /** Of each declaration of the module, after those of all that it uses. */
  readonly deferredErrors = new Map<Declaration, readonly DeferredError[]>();
  /** The constant that stands for each size that SPIR-V cannot work out from the overrides. */
  readonly computedSizes = new Map<Expression, Spec>();
  /** The calls of builtins that matter to uniformity. */
  readonly demands = new Map<Call, Demand>();
  filters: Filters = new Map();
  usage = new Usage();
  /** Null at module scope. */
  function: UserFunction | null = null;
  /** The innermost statement whose paths meet again. */
  fork: Fork | null = null;
  /** Inside the side of `&&` or `||` that a constant has cut off. */
  isSkipped = false;
  /** What must hold of the overrides for the current expression to be evaluated. */
  guard: Expression | null = null;
  /** Overrides stand for their defaults. */
  usesDefaults = false;
  /** The groups in which some call needs uniform control flow. */
  uniformGroups = 0;
  usesStorageBarrier = false;
  /** If the module prints: where each entry point puts the id of its invocation. */
  printingId: Variable | null = null;

  constructor(
    readonly reporter: Reporter,
    readonly options: WgslOptions,
    /** By name. They are made when first asked for. */
    readonly builtins: () => ReadonlyMap<string, Builtin>,
  ) {}

  error(span: Span, message: string, notes?: readonly Note[]): Value {
    this.reporter.error(span, message, notes);
    return BAD;
  }

  /** A fault in working out a constant. What is never evaluated has none, and stands as `otherwise`. */
  evaluationError(span: Span, message: string, otherwise: Value): Value {
    return this.isSkipped || this.usesDefaults ? otherwise : this.error(span, message);
  }

  requireExtension(name: string, span: Span, what: string): void {
    if (!this.enabled.has(name)) this.error(span, `${what} needs 'enable ${name};'`);
  }

  requireTarget(version: Version, span: Span, what: string): void {
    if (this.options.version < version)
      this.error(span, `${what} needs the target ${oldestTargetWith(version)} or a later one`);
  }

  onlyIn(stages: Stage, span: Span, what: string): void {
    const { barred } = this.usage;
    for (let stage = Stage.Vertex; stage <= Stage.Compute; stage <<= 1)
      if (!(stages & stage) && !barred.has(stage)) barred.set(stage, { what, span });
  }

  noteRead(root: Declaration): void {
    this.usage.reads.add(root);
  }

  noteWrite(root: Declaration): void {
    this.usage.writes.add(root);
    if (!root.uses) this.fork?.written.add(root);
  }
}
