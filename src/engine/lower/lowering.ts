import { SpvkitError } from '../../base/error.js';
import { Limit } from '../../base/limits.js';
import type { Op } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import { readString } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import type { Node, Routine } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';
import type { Place } from '../../spirv/place.js';
import type { Type } from '../../spirv/types.js';
import type { BoundStates } from '../image-states.js';
import type { Builder } from '../ir/builder.js';
import { Repr, type Value } from '../ir/nodes.js';
import { signExtend } from '../math/bits.js';
import type { Floats } from '../math/floats.js';
import type { Robust } from '../robustness.js';
import { Plan } from './plan.js';
import { type Data, Pointer } from './pointer.js';
import type { TypeParts } from './type-parts.js';
import type { Watcher } from './watcher.js';
import type { Workgroup } from './workgroup.js';

/** An instruction as a rule sees it. An extended instruction has lost its set and number, and `OpSpecConstantOp` its opcode. */
export interface Site {
  readonly node: Node;
  readonly type: Type;
  readonly operands: readonly number[];
}

// biome-ignore lint/suspicious/noConfusingVoidType: an instruction without a result has a rule that returns nothing
export type Rule = (l: Lowering, site: Site) => Data | void;
export type Rules = Readonly<Record<number, Rule>>;

export interface LoweringSetup {
  readonly unit: Unit;
  readonly b: Builder;
  readonly floats: Floats;
  readonly typeParts: TypeParts;
  readonly workgroup: Workgroup;
  readonly localWidth: number;
  readonly robustness: Robust;
  readonly rules: Rules;
  /** Builds a function's body where the builder stands, and gives its result. */
  readonly inline: (l: Lowering, routine: Routine, args: readonly Data[]) => Data;
}

/** The state of turning one entry point into the kernel IR. */
export class Lowering {
  readonly unit: Unit;
  readonly b: Builder;
  readonly floats: Floats;
  readonly typeParts: TypeParts;
  readonly workgroup: Workgroup;
  /** How many invocations have their own words interleaved: a group of lanes, or all that share a matrix. */
  readonly localWidth: number;
  readonly robustness: Robust;
  readonly plan = new Plan();
  /** The instruction being lowered. */
  node: Node | null = null;
  /** All shared variables, which lie together so that a variable pointer can lead into any. */
  shared = { start: 0, size: 0 };
  watcher: Watcher | null = null;
  /** For the sets of instructions that the engine has itself put in the module. */
  readonly markerRules = new Map<Id, (number: number, operands: readonly Id[]) => void>();
  /** Of the images and samplers, once a dispatch has bound them. */
  states: BoundStates | undefined;
  /** Where each descriptor was loaded from. One that a branch or a selection has chosen is not here. */
  readonly descriptorSources = new Map<Value, Pointer>();
  private callDepth = 0;
  /** Of the call that the optimiser left and that is being inlined. */
  private callPlace: Place | null = null;
  private readonly data: (Data | undefined)[] = [];
  private blockMemos = new Map<string, unknown>();
  private readonly memos = new Map<unknown, unknown>();

  constructor(private readonly setup: LoweringSetup) {
    ({ unit: this.unit, b: this.b, floats: this.floats, typeParts: this.typeParts, workgroup: this.workgroup } = setup);
    ({ localWidth: this.localWidth, robustness: this.robustness } = setup);
  }

  /** What `make` gives, made once. */
  memo<Result>(make: (l: Lowering) => Result): Result {
    if (!this.memos.has(make)) this.memos.set(make, make(this));
    return this.memos.get(make) as Result;
  }

  /** What `make` gives, made once for the run of instructions that is being lowered. */
  inThisBlock<Result>(key: string, make: () => Result): Result {
    if (!this.blockMemos.has(key)) this.blockMemos.set(key, make());
    return this.blockMemos.get(key) as Result;
  }

  refuse(what: string): never {
    const [file, line] = this.node?.place?.line?.operands ?? [];
    const place = line ? `${readString(this.unit.node(file).operands, 0)}:${line}: ` : '';
    throw new SpvkitError(`${place}the engine cannot run ${what}`);
  }

  apply(opcode: Op, site: Site): Data | undefined {
    return (this.setup.rules[opcode] ?? this.refuse(opcodeName(opcode)))(this, site) as Data | undefined;
  }

  private compute(node: Node): Data | undefined {
    return this.apply(node.opcode, { node, type: this.unit.types.get(node.type), operands: node.operands });
  }

  /** Makes it the instruction being lowered, whose place the operations get. */
  visit(node: Node | null): void {
    this.node = node;
    this.b.place = node?.place?.inlinedAt(this.callPlace) ?? this.b.place;
  }

  lower(node: Node): void {
    this.visit(node);
    this.watcher?.before(node);
    const computed = this.compute(node);
    const data = this.watcher ? this.watcher.after(node, computed) : computed;
    if (data) this.data[node.result] = data;
  }

  lowerAll(body: readonly Node[]): void {
    const outer = this.blockMemos;
    this.blockMemos = new Map();
    for (const node of body) this.lower(node);
    this.blockMemos = outer;
  }

  call(routine: Id, args: readonly Data[]): Data {
    const { node, callPlace } = this;
    this.callPlace = this.b.place;
    if (this.callDepth++ > Limit.KernelCalls) this.refuse(`calls that nest more than ${Limit.KernelCalls} deep`);
    const result = this.setup.inline(this, this.unit.routine(routine), args);
    this.callDepth--;
    this.callPlace = callPlace;
    this.visit(node);
    return result;
  }

  set(id: Id, data: Data): void {
    this.data[id] = data;
  }

  /** Constants and the module's variables are lowered at their first use. */
  get(given: Id): Data {
    const id = this.unit.resolve(given);
    const known = this.data[id];
    if (known) return known;
    const { extent } = this.plan;
    const data = this.compute(this.unit.node(id)) as Data;
    // A constant that had to be built in the frame is good only where it was built.
    if (!(data instanceof Pointer) || extent === this.plan.extent) this.data[id] = data;
    return data;
  }

  typeOf(id: Id): Type {
    return this.unit.types.of(id);
  }

  value(id: Id): Value {
    return this.get(id) as Value;
  }

  pointer(id: Id): Pointer {
    return this.get(id) as Pointer;
  }

  /** An integer of any width as 32 bits. One that does not fit becomes all ones. */
  word(value: Value): Value {
    return value.repr === Repr.I64
      ? this.b.convert(value.isConstant && value.high === 0 ? value : this.b.minU(value, 0xffff_ffff), Repr.I32)
      : value;
  }

  /** An index, which SPIR-V reads as signed. */
  index(id: Id): Value {
    return this.word(signExtend(this.b, this.value(id), this.typeOf(id).width));
  }

  /** The value of an integer or boolean constant. */
  integer(id: Id): number {
    const value = this.value(id);
    return value.isConstant ? value.literal >>> 0 : this.refuse('a size or a mode that does not fold to a constant');
  }
}
