import type { Span } from '../../../base/source.js';
import type { FunctionDefinition } from '../../semantics/program.js';
import type { Expression } from '../../semantics/tree.js';
import type { Type } from '../../semantics/types.js';
import { type Lexicon, WordMap } from '../preprocess/lexicon.js';
import type { Intrinsic } from './intrinsics.js';

/** An identifier where it is written. */
export interface Name extends Span {
  readonly text: string;
  readonly word: number;
}

export interface UserFunction {
  readonly definition: FunctionDefinition;
  /** Set if a call is one instruction, as `spirv_instruction` has it. */
  readonly intrinsic: Intrinsic | null;
}

/** What the shader has declared a name to be: exactly one of a value, a type or some functions. */
export class Binding {
  depth = 0;
  outer: Binding | null = null;

  constructor(
    readonly name: Name,
    readonly value: Expression | null,
    readonly type: Type | null,
    readonly functions: UserFunction[] | null,
  ) {}
}

/** Nested scopes. A word holds its innermost binding, so a look-up is one read. */
export class Scopes {
  private readonly bindings: WordMap<Binding>;
  private readonly declared: Binding[] = [];
  depth = 0;

  constructor(readonly lexicon: Lexicon) {
    this.bindings = new WordMap(lexicon);
  }

  find(word: number): Binding | null {
    return this.bindings.get(word);
  }

  /** The binding that a new one of this word would clash with. */
  findHere(word: number): Binding | null {
    const binding = this.bindings.get(word);
    return binding !== null && binding.depth === this.depth ? binding : null;
  }

  add(binding: Binding): void {
    binding.depth = this.depth;
    binding.outer = this.bindings.get(binding.name.word);
    this.bindings.set(binding.name.word, binding);
    this.declared.push(binding);
  }

  enter(): void {
    this.depth++;
  }

  /** Leaves scopes until `depth` are open. */
  leave(depth = this.depth - 1): void {
    const { declared } = this;
    while (declared.length > 0 && declared[declared.length - 1].depth > depth) {
      const binding = declared.pop() as Binding;
      this.bindings.set(binding.name.word, binding.outer);
    }
    this.depth = depth;
  }

  /** Innermost first. */
  *visibleNames(): Iterable<string> {
    for (let i = this.declared.length - 1; i >= 0; i--) yield this.declared[i].name.text;
  }
}
