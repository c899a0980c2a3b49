import { Code, isRegion, isValue, type Region, type Value, walk } from '../ir/nodes.js';

const LIVE = -1;

function sweep(region: Region): void {
  region.body = region.body.filter((statement) => {
    if (isRegion(statement)) sweep(statement);
    return !isValue(statement) || (statement.target ?? statement).mark === LIVE;
  });
}

/** Drops the values and variables that no store and no branch depends on. */
export function prune(root: Region, reportsOn: ReadonlyMap<Value, readonly Value[]>): void {
  const optional = new Set([...reportsOn.values()].flat());
  const sources = new Map<Value, Value[]>();
  const pending: Value[] = [];
  const need = (value: Value): void => {
    if (value.mark === LIVE) return;
    value.mark = LIVE;
    pending.push(value);
  };
  walk(root.body, (statement) => {
    if (statement.guard) need(statement.guard);
    if (!isValue(statement)) statement.args.forEach(need);
    else if (statement.target) {
      const list = sources.get(statement.target);
      if (list) list.push(statement.args[0]);
      else sources.set(statement.target, [statement.args[0]]);
    } else if (statement.code >= Code.Store && !optional.has(statement)) need(statement);
  });
  for (let value = pending.pop(); value; value = pending.pop()) {
    (value.code === Code.Variable ? sources.get(value) : value.args)?.forEach(need);
    if (optional.size > 0) reportsOn.get(value)?.forEach(need);
  }
  sweep(root);
}
