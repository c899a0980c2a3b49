import type { Note, Reporter } from '../../../base/diagnostics.js';
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { ExecutionMode } from '../../../spirv/generated/enums.js';
import { oldestTargetWith, type Version } from '../../../spirv/target.js';
import { POISON } from '../../semantics/constants.js';
import { Packing } from '../../semantics/layout.js';
import { Features, FunctionDefinition, type Statement, type Variable } from '../../semantics/program.js';
import type { ScopeObserver } from '../../semantics/scope-observer.js';
import { type Expression, Kind, type Spec } from '../../semantics/tree.js';
import { TypeTable } from '../../semantics/type-table.js';
import { type Type, TypeKind, VOID } from '../../semantics/types.js';
import { type Lexicon, WordMap } from '../preprocess/lexicon.js';
import type { Token } from '../preprocess/tokens.js';
import { Dialect } from './dialect.js';
import { Modes } from './modes.js';
import type { Storage } from './qualifiers.js';
import { Meaning, type Predeclared, type ValueRecord } from './records.js';
import type { Registry } from './registry.js';
import { Binding, type Name, Scopes } from './scopes.js';
import { describeStages, type StageRecord, Stages, stageNamed } from './stages.js';
import { Workgroup } from './workgroup.js';

// Words that are reserved even where their extension is off.
const RESERVED_EARLY = /^(?:double|dvec.)$/;
const RESERVED_IN_ES = /^(?:double|dvec.|dmat.*|sample|patch|noperspective)$/;

/** An expression with its place in the source. */
export interface Operand extends Span {
  readonly value: Expression;
}

export interface CheckOptions {
  readonly version: Version;
  readonly stage: string;
  /** Whether an input or an output may lack a location. */
  readonly autoMap: boolean;
  /** Whether a resource may lack a binding. */
  readonly autoBind: boolean;
  /** Whether the caller chooses the missing bindings. Until then they are negative. */
  readonly leavesBindings?: boolean;
  /** Follows glslang even where it skips a rounding that the source asks for, or rounds towards zero. */
  readonly foldsAsGlslang?: boolean;
  readonly observer?: ScopeObserver;
  readonly keepUncalled: boolean;
}

/** What a block gets where it does not say. */
export interface BlockDefaults {
  packing: Packing;
  rowMajor: boolean;
}

/** Everything that is known about the shader up to the point that the parser has reached. */
export class Context {
  readonly types = new TypeTable();
  readonly features = new Features();
  readonly stage: StageRecord;
  readonly dialect: Dialect;
  readonly scopes: Scopes;
  readonly workgroup = new Workgroup(this);
  readonly functions: FunctionDefinition[] = [];
  /** Stands for the initialisers of globals, which run at the start of `main`. */
  readonly startUp = new FunctionDefinition('', VOID, [], 0);
  readonly startUpStatements: Statement[] = [];
  currentFunction = this.startUp;
  readonly specConstants: Spec[] = [];
  readonly specIds = new Map<number, Span>();
  readonly resources: Variable[] = [];
  readonly uniformDefaults: BlockDefaults = { packing: Packing.Std140, rowMajor: false };
  readonly sharedDefaults: BlockDefaults = { packing: Packing.Std430, rowMajor: false };
  readonly bufferDefaults: BlockDefaults = { packing: Packing.Std430, rowMajor: false };
  /** By word. */
  readonly blockNames = new Map<number, { readonly name: Name; readonly storage: Storage }[]>();
  /** Buffer references that are declared but not yet defined. */
  readonly forwardReferences = new Map<Type, Span>();
  readonly modes = new Modes(this);
  /** The variables that are in the module even if nothing uses them. */
  readonly keptVariables: Variable[] = [];
  /** The things of which a shader can have only one, each with its place. */
  private readonly singles = new Map<string, Span>();
  /** Calls that end the invocation, until they turn out to be statements of their own. */
  readonly strayTerminators = new Map<Expression, Span>();
  /** The first tangled operation of each function, by the function's position, which its copies share. */
  readonly tangles = new Map<number, { readonly what: string; readonly span: Span }>();
  /** Checks that have to wait for the end of the shader. */
  readonly linkSteps: (() => void)[] = [];
  /** How many selections and loops are around the statement being read. */
  branchDepth = 0;
  /** Whether the current function has had a `return` so far. */
  hasReturned = false;
  /** The first shared variable that is not in a block. */
  looseShared: Span | null = null;
  usesPrecise = false;
  /** Counts assignments and calls, so that a caller can tell whether some text had any. */
  sideEffects = 0;
  private splitParts = 0;
  private readonly meanings: WordMap<Predeclared | false>;
  private readonly values = new Map<ValueRecord, Expression>();
  private readonly states = new Map<unknown, unknown>();

  constructor(
    readonly reporter: Reporter,
    readonly registry: Registry,
    lexicon: Lexicon,
    readonly options: CheckOptions,
  ) {
    this.stage = stageNamed(options.stage);
    this.dialect = new Dialect(registry, reporter, this.features, options.version);
    this.scopes = new Scopes(lexicon);
    this.meanings = new WordMap(lexicon);
  }

  /** Reports an error, and gives an expression that causes no more of them. */
  error(span: Span, message: string, notes?: readonly Note[]): Expression {
    this.reporter.error(span, message, notes);
    return POISON;
  }

  requireTarget(version: Version, span: Span, what: string): void {
    if (this.options.version < version)
      this.error(span, `${what} needs the target ${oldestTargetWith(version)} or later`);
  }

  /** Reports `what` unless the shader is of one of these stages, and says whether it is. */
  requireStage(stages: Stages, span: Span, what: string): boolean {
    if (stages & this.stage.bit) return true;
    this.error(span, `${what} is only for ${describeStages(stages)}, and this is ${this.stage.noun}`);
    return false;
  }

  /** Whether invocations come in groups of four that can take differences, as implicit levels of detail need. */
  get hasDerivatives(): boolean {
    return (
      this.stage.bit === Stages.Fragment ||
      this.modes.has(ExecutionMode.DerivativeGroupQuadsKHR) ||
      this.modes.has(ExecutionMode.DerivativeGroupLinearKHR)
    );
  }

  /** Keeps code that is not in `main`'s own straight line from calling something that every invocation must reach. */
  requireTopLevel(span: Span, what: string): void {
    if (this.currentFunction.name !== 'main') this.error(span, `${what} can only be in 'main'`);
    else if (this.branchDepth > 0) this.error(span, `${what} cannot be in a selection or a loop`);
    else if (this.hasReturned) this.error(span, `${what} cannot come after a 'return'`);
  }

  /** Reports the second of something. */
  requireSingle(what: string, span: Span): void {
    const first = this.singles.get(what);
    if (first) this.error(span, `a shader can have only one ${what}`, [{ message: 'the first is here', span: first }]);
    else this.singles.set(what, span);
  }

  /** What one part of the language keeps about the shader. It is made on first use, so other shaders go without. */
  stateOf<State>(Maker: new (context: Context) => State): State {
    if (!this.states.has(Maker)) this.states.set(Maker, new Maker(this));
    return this.states.get(Maker) as State;
  }

  /** Counts parts that each take instructions of their own, with which a short source could fill the memory. */
  countSplitParts(count: number, span: Span): void {
    this.splitParts += count;
    if (this.splitParts > Limit.SplitParts)
      this.reporter.fatal(
        span,
        `the shader works on matrices, structs and arrays of more than ${Limit.SplitParts} parts in all`,
      );
  }

  countColumns(type: Type, span: Span): void {
    if (type.kind === TypeKind.Matrix) this.countSplitParts(type.length, span);
  }

  atLink(step: () => void): void {
    this.linkSteps.push(step);
  }

  /** What the language makes of a word, whether or not its extension is on. */
  predeclared({ word, text }: Name | Token): Predeclared | null {
    let meaning = this.meanings.get(word);
    if (meaning === null) {
      meaning = this.registry.find(text) ?? false;
      this.meanings.set(word, meaning);
    }
    return meaning || null;
  }

  /** One node for all uses of a predeclared value, so that a builtin variable is declared once. */
  valueOf(entry: ValueRecord, span: Span): Expression {
    let value = this.values.get(entry);
    if (!value) {
      value = entry.create(this, span);
      if (value !== POISON && value.kind !== Kind.Member) this.values.set(entry, value);
    }
    // An array may have been given its length since.
    return value.kind === Kind.Reference ? value.variable.reference : value;
  }

  hasUsed(entry: ValueRecord): boolean {
    return this.values.has(entry);
  }

  /** Reports a name that a shader may not give to anything. */
  checkName(name: Name): void {
    const entry = this.predeclared(name);
    const isKeyword =
      entry !== null &&
      entry.meaning !== Meaning.Function &&
      entry.meaning !== Meaning.Value &&
      entry.meaning !== Meaning.Block &&
      (this.dialect.allows(entry.gate) || (this.dialect.isEs ? RESERVED_IN_ES : RESERVED_EARLY).test(name.text));
    if (isKeyword) this.error(name, `'${name.text}' is a reserved word`);
    else if (name.text.startsWith('gl_') && !this.dialect.allowsReservedNames)
      this.error(name, "names that start with 'gl_' are reserved");
  }

  reportClash(name: Name, earlier: Span): void {
    this.error(name, `'${name.text}' is already declared`, [
      { message: 'the earlier declaration is here', span: earlier },
    ]);
  }

  bind(binding: Binding): void {
    const { name } = binding;
    this.checkName(name);
    const earlier = this.scopes.findHere(name.word);
    const block = this.scopes.depth === 0 ? this.blockNames.get(name.word)?.[0] : undefined;
    if (earlier && earlier.value !== POISON) this.reportClash(name, earlier.name);
    else if (block) this.reportClash(name, block.name);
    this.scopes.add(binding);
    this.options.observer?.declare(this.scopes.depth, name.text, name.start, binding.value ?? binding.type);
  }

  bindValue(name: Name, value: Expression): void {
    this.bind(new Binding(name, value, null, null));
  }

  /** Keeps later uses of a name from being reported too. */
  poison(name: Name): void {
    if (this.predeclared(name)?.meaning === Meaning.Type) return;
    this.scopes.add(new Binding(name, POISON, null, null));
  }
}
