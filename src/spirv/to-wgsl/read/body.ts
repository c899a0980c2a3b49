import { type BuiltIn, ExecutionModel, Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Node } from '../../optimize/ir/node.js';
import type { Global } from '../../reflect/analysed-module.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import type { Type } from '../../types.js';
import { nameOf } from '../tree/expressions.js';
import { Action, type Block, type Expression, Statement, type Variable } from '../tree/nodes.js';
import { bind } from '../tree/statements.js';
import type { WgslType } from '../tree/types.js';
import type { Handle } from './globals.js';
import type { Reader } from './reader.js';
import { PlainMemory, type Reference } from './references.js';

/**
 * Writes the statements of an instruction, and gives its value if it has one. An integer of the other sign will do.
 * `type` is that of the result.
 */
export type Rule = (body: Body, node: Node, type: WgslType) => Expression | undefined;

/** An element of an array of bindings, or what is reached through one, whose index is not a constant. */
export interface Choice {
  readonly index: Expression;
  readonly count: number;
  /** While `use` runs, makes its id stand for what it would if the index were this. */
  choose(element: number, use: () => void): void;
}

export type RuleRows = readonly (readonly [Rule, ...number[]])[];

/**
 * A function while its instructions are read. Every value gets a `let`, and a later pass folds most of those away. So a
 * rule may use an operand as often as it likes, and in any order.
 */
export class Body {
  /** Where statements go. */
  block: Block = [];
  /** The instructions of the SPIR-V block that is being read. */
  neighbours: readonly Node[] = [];
  /** The insertions among them so far, each of which has a variable of its own. */
  readonly insertions = new Set<Id>();
  readonly values = new Map<Id, Expression>();
  readonly references = new Map<Id, Reference>();
  /** Makes each of the function's variables. */
  readonly unread = new Map<Id, () => Expression>();
  readonly handles = new Map<Id, Handle>();
  readonly choices = new Map<Id, Choice>();
  /** How many times the instruction at hand is being written, for all the elements that it might use. */
  copies = 1;
  /** The stage's inputs that it uses, or that its callees do. */
  readonly inputs = new Set<Variable>();
  /** How often each id is an operand. */
  readonly useCounts = new Map<Id, number>();
  /** The variables that only carry an argument to a call, and so need not exist. */
  readonly carriers = new Set<Id>();

  constructor(
    readonly reader: Reader,
    /** Those whose entry points reach it. */
    readonly stages: ReadonlySet<ExecutionModel>,
  ) {}

  /** The SPIR-V type of a value. */
  typeOf(id: Id): Type {
    return this.reader.analysed.types.get(this.reader.unit.node(id).type);
  }

  readonly value = (id: Id): Expression => this.values.get(id) ?? this.reader.constants.of(id);

  /** The value of an integer constant. */
  integer(id: Id): number | undefined {
    return this.reader.unit.definitions.integer(id);
  }

  reference(id: Id): Reference {
    const known = this.references.get(id);
    if (known) return known;
    const own = this.unread.get(id)?.();
    const reference = own ? new PlainMemory(own) : this.reader.globals.reference(this.single(id));
    const variable = reference instanceof PlainMemory ? reference.expression.variable : null;
    if (variable && this.reader.globals.interface.inputs.has(variable)) this.inputs.add(variable);
    this.references.set(id, reference);
    return reference;
  }

  handle(id: Id): Handle {
    return this.handles.get(id) ?? this.reader.globals.handle(this.single(id));
  }

  builtInInput(builtIn: BuiltIn): Expression {
    const variable = this.reader.globals.interface.builtInInput(builtIn);
    this.inputs.add(variable);
    return nameOf(variable);
  }

  bind(value: Expression): Expression {
    return bind(this.block, value);
  }

  /** For a call that gives nothing. */
  evaluate(call: Expression): undefined {
    this.block.push(new Statement(Action.Evaluate, null, call));
  }

  /** Collects the statements that `write` makes in a new block. */
  nested(write: () => void): Block {
    const [outer, inner]: Block[] = [this.block, []];
    this.block = inner;
    write();
    this.block = outer;
    return inner;
  }

  private single(id: Id): Global {
    const global = this.global(id);
    return this.reader.resources.lengthOf(global)
      ? refuse('WGSL cannot pass or copy a whole array of bindings', true)
      : global;
  }

  global(id: Id): Global {
    const { analysed, globals, resources, unit, types, progress } = this.reader;
    const global = analysed.globals.get(id);
    if (unit.node(id).opcode === Op.UntypedVariableKHR) refuse('WGSL has no untyped pointers and no descriptor heaps');
    if (!global) {
      // Reading its type refuses it for the best reason.
      types.of(this.typeOf(id));
      return refuse('WGSL cannot express this pointer', true);
    }
    if (!progress.firstUses.has(id)) progress.firstUses.set(id, progress.origin);
    if (this.stages.has(ExecutionModel.Vertex) && globals.isWritable(global))
      refuse(`'${resources.nameOf(global)}' is written, and WebGPU gives a vertex shader nothing that is writable`);
    return global;
  }
}
