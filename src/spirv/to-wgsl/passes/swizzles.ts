// Compilers write `color.rgb = value` as a store for each component, and WGSL cannot assign to a swizzle. This joins those
// stores into `color = vec4f(value, color.w)`. Memory that other invocations can see is left alone, since that would write
// a component that the shader does not.
import { construct, isSame, swizzle } from '../tree/expressions.js';
import { Action, type Block, type Expression, Form, type Procedure, Space } from '../tree/nodes.js';
import { assign } from '../tree/statements.js';
import { Shape } from '../tree/types.js';

interface Component {
  readonly vector: Expression;
  readonly index: number;
}

function componentOf(expression: Expression | null): Component | null {
  if (expression?.form !== Form.Member || expression.text.length !== 1) return null;
  const [vector] = expression.operands;
  return vector.type.shape === Shape.Vector ? { vector, index: 'xyzw'.indexOf(expression.text) } : null;
}

/** What `let c = from.x; to.y = c;` copies, if those statements are at this place. */
function copyAt(block: Block, at: number): { from: Component; to: Component } | null {
  const [extraction, store] = [block[at], block[at + 1]];
  if (extraction?.action !== Action.Let || store?.action !== Action.Assign || store.value !== extraction.target)
    return null;
  const [from, to] = [componentOf(extraction.value), componentOf(store.target)];
  const space = store.target?.root?.space;
  return from?.vector.variable?.isMutable === false && to && (space === Space.Local || space === Space.Private)
    ? { from, to }
    : null;
}

function vectorFrom(whole: Expression, components: readonly Component[]): Expression {
  const runs: [Expression, number[]][] = [];
  for (const { vector, index } of components) {
    const last = runs.at(-1);
    if (last && isSame(last[0], vector)) last[1].push(index);
    else runs.push([vector, [index]]);
  }
  const parts = runs.map(([vector, indices]) => swizzle(vector, indices));
  return parts.length === 1 ? parts[0] : construct(whole.type, parts);
}

function joinIn(block: Block): Block {
  const written: Block = [];
  for (let at = 0; at < block.length; ) {
    const first = copyAt(block, at);
    const continues = (next: typeof first): boolean =>
      first !== null &&
      next !== null &&
      isSame(next.to.vector, first.to.vector) &&
      isSame(next.from.vector, first.from.vector);
    if (!first || !continues(copyAt(block, at + 2))) {
      block[at].blocks = block[at].blocks.map(joinIn);
      written.push(block[at++]);
      continue;
    }
    const { vector } = first.to;
    const components = Array.from({ length: vector.type.count }, (_, index): Component => ({ vector, index }));
    for (let copy: typeof first | null = first; copy && continues(copy); copy = copyAt(block, at)) {
      components[copy.to.index] = copy.from;
      // Its `let` may have other uses.
      written.push(block[at]);
      at += 2;
    }
    written.push(assign(vector, vectorFrom(vector, components)));
  }
  return written;
}

export function joinComponentStores(procedure: Procedure): void {
  procedure.body = joinIn(procedure.body);
}
