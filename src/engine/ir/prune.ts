import { Code, has, Trait } from './codes.js';
import { isRegion, isValue, type Region, type Value, walk } from './nodes.js';

const LIVE = -1;

function sweep(region: Region): void {
  region.body = region.body.filter((statement) => {
    if (isRegion(statement)) sweep(statement);
    return !isValue(statement) || (statement.target ?? statement).mark === LIVE;
  });
}

/** Drops the values and variables that no effect and no branch depends on. A report in `reportsOn` goes with its value. */
export function prune(root: Region, reportsOn: ReadonlyMap<Value, readonly Value[]> = new Map()): void {
  const optional = new Set([...reportsOn.values()].flat());
  const sources = new Map<Value, Value[]>();
  const pending: Value[] = [];
  const need = (value: Value): void => {
    if (value.mark === LIVE) return;
    value.mark = LIVE;
    pending.push(value);
  };
  walk(root.body, (statement) => {
    if (statement.mask) need(statement.mask);
    if (!isValue(statement)) statement.args.forEach(need);
    else if (statement.target) {
      const list = sources.get(statement.target);
      if (list) list.push(statement.args[0]);
      else sources.set(statement.target, [statement.args[0]]);
    } else if (has(statement.code, Trait.Effect) && !optional.has(statement)) need(statement);
  });
  for (let value = pending.pop(); value; value = pending.pop()) {
    (value.code === Code.Variable ? sources.get(value) : value.args)?.forEach(need);
    if (optional.size > 0) reportsOn.get(value)?.forEach(need);
  }
  sweep(root);
}
