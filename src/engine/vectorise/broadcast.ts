import { Code, isValue, type Region, Repr, type Value, walk } from '../ir/nodes.js';

/** A uniform float that only vector arithmetic uses is loaded straight into all lanes, which costs no shuffle. */
export function broadcastLoads(root: Region, lanes: number): void {
  const candidates = new Set<Value>();
  walk(root.body, (statement) => {
    const isVector = isValue(statement) && statement.code <= Code.Mul && statement.reach < lanes;
    if (!isVector) for (const arg of statement.args) candidates.delete(arg);
    if (statement.code === Code.Load && (statement as Value).repr === Repr.F32) candidates.add(statement as Value);
  });
  for (const load of candidates) load.reach = 1;
}
