import type { Id } from '../../spirv/module.js';
import type { Block, Node } from '../../spirv/optimize/ir/node.js';
import type { Value } from '../ir/nodes.js';
import type { Data, Pointer } from './pointer.js';

/** One number's load or store. */
export interface NumberAccess {
  readonly pointer: Pointer;
  /** Whether it is inside its buffer or variable. */
  readonly guard: Value;
  readonly bytes: number;
}

export interface LoopWatcher {
  /** At the top of the loop's body. */
  round(): void;
  /** All of the loop has been lowered. */
  end(): void;
}

/** Hears of what is lowered, so that a checked run can add its probes to the code of a plain one. */
export interface Watcher {
  /** Whether it needs every number to pass through an access of its own, where one operation could do many. */
  readonly needsEachNumber: boolean;
  /** At the top of the kernel. */
  start(): void;
  /** Just before a loop of the module. */
  loop(header: Block): LoopWatcher | undefined;
  before(node: Node): void;
  /** Gives the result, with what the watcher wants to know of it later. */
  after(node: Node, result: Data | undefined): Data | undefined;
  /** These give the value to go on with, which has the same bits. */
  loaded(touch: NumberAccess, value: Value): Value;
  storing(touch: NumberAccess, bits: Value): Value;
  /** What an invocation has taken from another lane of its subgroup. */
  shuffled(values: readonly Value[], lane: Value): Value[];
  /** The condition or the selector of the branch that ends a block. */
  branching(block: Block, value: Value): void;
  /** What a phi gets from a block. */
  passing(phi: Node, from: Block, value: Data): Data;
  /** An atomic is about to be tried in a loop, in which the kernel may be stopped. */
  updating(touch: NumberAccess): void;
  /** An atomic addition that is part of a larger instruction. */
  accumulated(touch: NumberAccess): void;
  /** The instruction being lowered draws each number of its result from many of its inputs. */
  mixing(): void;
  /** Vulkan wants `bytes`, which is `what` of an access through this pointer, to be a multiple of the alignment. */
  aligned(pointer: Id, what: string, bytes: Value, alignment: number): void;
  /** An input that an instruction has fetched from memory. */
  weighed(value: Value): void;
  /** The coordinates of an access that is undefined outside a tensor's sizes. A read gives its value, to go on with. */
  inTensor<Read extends Value | undefined>(
    pointer: Pointer,
    coordinates: readonly Value[],
    sizes: readonly Value[],
    read: Read,
  ): Read;
}
