// V8 moves a pure operation down to its use, even into a loop. A pinned one stays where it is.
import { Code, isRegion, isValue, type Region, Repr, type Value } from '../ir/nodes.js';

/** Pins the values that are computed outside a loop and used inside it. */
export function pinInvariants(root: Region): void {
  const depths = new Map<Value, number>();
  const visit = ({ body }: Region, depth: number): void => {
    for (const statement of body) {
      for (const arg of statement.args) if ((depths.get(arg) ?? depth) < depth) arg.isPinned = true;
      if (isRegion(statement))
        visit(statement, depth + Number(statement.code === Code.Loop || statement.code === Code.ForEach));
      else if (isValue(statement) && statement.code < Code.LoadFixed && statement.repr !== Repr.Bool)
        depths.set(statement, depth);
    }
  };
  visit(root, 0);
}
