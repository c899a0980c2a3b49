// What a SPIR-V pointer is while a function is read: a way to load, to store, and to reach a part. No code is written
// for it until it is used.
import { refuse } from '../../reflect/webgpu/resources.js';
import { addressOf, binary, bitcast, builtin, construct, literal, partOf } from '../tree/expressions.js';
import type { Block, Expression } from '../tree/nodes.js';
import { Action, Statement } from '../tree/nodes.js';
import { assign, bind, breakIf, local, loop } from '../tree/statements.js';
import { I32, Shape, VOID, type WgslType } from '../tree/types.js';
import { type Layout, Storing } from './layouts.js';

/** An index that is used twice must be a name or a constant, and so must a value that is stored. */
export interface Reference {
  part(index: Expression): Reference;
  load(block: Block): Expression;
  store(block: Block, value: Expression): void;
}

/** Longer arrays are copied by a loop. */
const MOST_UNROLLED = 4;
const isLong = ({ shape, count }: WgslType): boolean => shape === Shape.Array && count > MOST_UNROLLED;

function forEachIndex(block: Block, type: WgslType, visit: (block: Block, index: Expression) => void): void {
  if (!isLong(type)) {
    for (let i = 0; i < type.count; i++) visit(block, literal(I32, i));
    return;
  }
  const index = local(I32, 'i');
  const body = [breakIf(binary('>=', index, literal(I32, type.count)))];
  visit(body, index);
  block.push(assign(index, literal(I32, 0)), loop(body, [assign(index, binary('+', index, literal(I32, 1)))]));
}

/** Makes a composite from its parts. */
export function gather(
  block: Block,
  type: WgslType,
  part: (block: Block, index: Expression) => Expression,
): Expression {
  if (!isLong(type))
    return construct(
      type,
      Array.from({ length: type.count }, (_, i) => bind(block, part(block, literal(I32, i)))),
    );
  const whole = local(type);
  forEachIndex(block, type, (inner, index) => inner.push(assign(partOf(whole, index), part(inner, index))));
  return whole;
}

export function reachablePart(whole: Expression, index: Expression | number): Expression {
  if (whole.type.shape === Shape.Opaque)
    refuse("WGSL has no way to reach a subgroup matrix's components; store the matrix, and read that");
  return partOf(whole, index);
}

/** Memory that holds the same type as a value does. */
export class PlainMemory implements Reference {
  constructor(readonly expression: Expression) {}

  part(index: Expression): Reference {
    return new PlainMemory(reachablePart(this.expression, index));
  }

  load(): Expression {
    return this.expression;
  }

  store(block: Block, value: Expression): void {
    block.push(assign(this.expression, value));
  }
}

export class AtomicMemory implements Reference {
  readonly pointer: Expression;
  /** The integer that is stored. A float is kept as its bits. */
  readonly integer: WgslType;

  constructor(
    expression: Expression,
    readonly value: WgslType,
  ) {
    this.pointer = addressOf(expression);
    this.integer = expression.type.element;
  }

  part(): Reference {
    return this;
  }

  load(): Expression {
    return bitcast(builtin('atomicLoad', this.integer, [this.pointer]), this.value);
  }

  store(block: Block, value: Expression): void {
    block.push(
      new Statement(Action.Evaluate, null, builtin('atomicStore', VOID, [this.pointer, bitcast(value, this.integer)])),
    );
  }
}

/** Memory that can only be loaded and stored a part at a time. */
export abstract class Scattered implements Reference {
  constructor(private readonly type: WgslType) {}

  abstract part(index: Expression): Reference;

  load(block: Block): Expression {
    return gather(block, this.type, (inner, index) => this.part(index).load(inner));
  }

  store(block: Block, value: Expression): void {
    forEachIndex(block, this.type, (inner, index) => this.part(index).store(inner, partOf(value, index)));
  }
}

class ConvertedMemory extends Scattered {
  constructor(
    readonly expression: Expression,
    private readonly layout: Layout,
  ) {
    super(layout.value);
  }

  part(index: Expression): Reference {
    const { storing, parts, fields } = this.layout;
    const member = index.number as number;
    if (storing === Storing.Members) return memoryAt(partOf(this.expression, fields[member]), parts[member]);
    const element = partOf(this.expression, index);
    return memoryAt(storing === Storing.PaddedElements ? partOf(element, 0) : element, parts[0]);
  }
}

/** One component of each row. */
class Column extends Scattered {
  constructor(
    type: WgslType,
    private readonly rows: Reference,
    private readonly index: Expression,
  ) {
    super(type);
  }

  part(row: Expression): Reference {
    return this.rows.part(row).part(this.index);
  }
}

class RowMajorMatrix implements Reference {
  private readonly rows: Reference;

  constructor(
    expression: Expression,
    private readonly layout: Layout,
  ) {
    this.rows = memoryAt(expression, layout.parts[0]);
  }

  part(index: Expression): Reference {
    return new Column(this.layout.value.element, this.rows, index);
  }

  load(block: Block): Expression {
    return builtin('transpose', this.layout.value, [this.rows.load(block)]);
  }

  store(block: Block, value: Expression): void {
    this.rows.store(block, bind(block, builtin('transpose', this.layout.parts[0].value, [value])));
  }
}

export function memoryAt(expression: Expression, layout: Layout): Reference {
  // biome-ignore format: a table
  switch (layout.storing) {
    case Storing.Plain: return new PlainMemory(expression);
    case Storing.Atomic: return new AtomicMemory(expression, layout.value);
    case Storing.Transposed: return new RowMajorMatrix(expression, layout);
    default: return new ConvertedMemory(expression, layout);
  }
}

/** The memory itself, in whatever type it is stored. */
export function expressionOf(reference: Reference): Expression {
  if (reference instanceof PlainMemory || reference instanceof ConvertedMemory) return reference.expression;
  return refuse('WGSL cannot take the address of this', true);
}
