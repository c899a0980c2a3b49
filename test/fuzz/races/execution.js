// Runs a random kernel in the order in which the engine does, and lists what happens.
import { SUBGROUP_SIZE, subgroupOf, WORKGROUP } from './kernels.js';

const takesPart = ({ group, index }, who) =>
  group === (who.group ?? group) &&
  index === (who.index ?? index) &&
  subgroupOf(index) === (who.subgroup ?? subgroupOf(index)) &&
  index !== who.except;

/** Between the workgroup's barriers, one subgroup runs after another, and its invocations keep in step. */
function* schedule({ size, groups, statements }) {
  const stretches = [[]];
  for (const [line, statement] of statements.entries()) {
    const isMeeting = statement.execution === WORKGROUP && statement.op !== 'arrive';
    if (isMeeting) stretches.push([line], []);
    else stretches.at(-1).push(line);
  }
  for (let group = 0; group < groups; group++)
    for (const stretch of stretches)
      for (let first = 0; first < size; first += SUBGROUP_SIZE)
        for (const line of stretch)
          for (let index = first; index < Math.min(size, first + SUBGROUP_SIZE); index++)
            yield [line, { group, index }];
}

/** An event is a statement with its `line` and `agent`. One that reads has the write that it `readsFrom`. */
export function execute(kernel) {
  const { size, groups, statements } = kernel;
  const events = [];
  const lastWrites = new Map();
  const results = new Uint32Array(size * groups);
  for (const [line, agent] of schedule(kernel)) {
    const statement = statements[line];
    if (!takesPart(agent, statement.who)) continue;
    const event = { ...statement, line, agent };
    events.push(event);
    const { op, word, value } = statement;
    if (!word) continue;
    event.location = `${word.storage} ${word.index} ${word.storage === 'Shared' ? agent.group : ''}`;
    event.reads = op === 'read' || op === 'load' || op === 'add';
    event.writes = op === 'write' || op === 'store' || op === 'add';
    event.isAtomic = op !== 'read' && op !== 'write';
    event.readsFrom = event.reads ? lastWrites.get(event.location) : undefined;
    const found = event.readsFrom?.stored ?? 0;
    const id = agent.group * size + agent.index;
    if (event.reads) results[id] = 3 * results[id] + found;
    event.stored = found + value;
    if (event.writes) lastWrites.set(event.location, event);
  }
  return { events, results };
}
