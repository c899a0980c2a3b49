// A slow and plain race detector. It follows the definitions in the Vulkan specification's appendix "Memory Model", one
// function for each, on the whole list of a run's events. Where docs/memory-model.md departs from the appendix, a
// comment says "Departure".
import { commonScope, DEVICE, INVOCATION, SUBGROUP, WORKGROUP } from './kernels.js';

const COHERENCE = { subgroupcoherent: SUBGROUP, workgroupcoherent: WORKGROUP, coherent: DEVICE };

const distance = (a, b) => commonScope(a.agent, b.agent);
const programOrdered = (a, b) => distance(a, b) === INVOCATION && a.at < b.at;
const programOrderedOrSame = (a, b) => a === b || programOrdered(a, b);
const inEachOthersScope = (a, b) => distance(a, b) <= Math.min(a.scope, b.scope);
const mutuallyOrdered = (a, b) =>
  a !== b && a.isAtomic && b.isAtomic && a.location === b.location && inEachOthersScope(a, b);
const isPlainWrite = ({ op }) => op === 'write';

/** Whether `read` reads the value of `head`, or of an operation in the release sequence that it heads. */
function readsFromSequence(read, head) {
  let write = read.readsFrom;
  while (write && write !== head) write = write.readsFrom;
  return write === head;
}

/** Everything that can be reached from an event in one or more steps. */
function closure(events, isStep) {
  const steps = new Map();
  const reached = new Map();
  const stepsFrom = (a) => {
    if (!steps.has(a))
      steps.set(
        a,
        events.filter((b) => isStep(a, b)),
      );
    return steps.get(a);
  };
  return (a, b) => {
    if (!reached.has(a)) {
      const all = new Set(stepsFrom(a));
      for (const event of all) for (const next of stepsFrom(event)) all.add(next);
      reached.set(a, all);
    }
    return reached.get(a).has(b);
  };
}

/** Gives the availability and visibility operations of barriers and atomics their places in program order. */
function withImplicitOperations(events) {
  const implicit = (op, { agent, scope, classes }) => [{ op, agent, scope, covers: classes, classes: [] }];
  const all = events.flatMap((event) => [
    ...(event.available ? implicit('available', event) : []),
    event,
    ...(event.visible ? implicit('visible', event) : []),
  ]);
  for (const [at, event] of all.entries()) event.at = at;
  return all;
}

/** Departure: in the GLSL450 model, an acquire fence acquires again from each barrier up to the workgroup's next. */
function withRepeatedFences(events) {
  return events.flatMap((event, at) => {
    if (event.op !== 'barrier' && event.op !== 'wait') return event;
    const own = events.slice(0, at).filter((other) => distance(other, event) === INVOCATION);
    const last = own.findLastIndex(({ op, execution }) => op !== 'arrive' && execution === WORKGROUP);
    const fences = own.slice(last + 1).filter(({ op, acquires }) => op === 'fence' && acquires);
    return [event, ...fences.map((fence) => ({ ...fence, releases: false, isRepeat: true }))];
  });
}

class Model {
  constructor(events, isVulkan) {
    this.isVulkan = isVulkan;
    this.events = withImplicitOperations(isVulkan ? events : withRepeatedFences(events));
    this.atomics = this.events.filter(({ isAtomic }) => isAtomic);
    this.arrivals = this.events.filter(({ op }) => op === 'barrier' || op === 'arrive');
    this.waits = this.events.filter(({ op }) => op === 'barrier' || op === 'wait');
    this.followsByBarriers = closure(
      this.events,
      (a, b) => programOrdered(a, b) || (a.op === 'barrier' && this.meet(a, b)),
    );
    this.runsBefore = closure(
      this.events,
      (a, b) => programOrdered(a, b) || this.meet(a, b) || this.synchronizesWith(a, b),
    );
    this.interThread = {
      Shared: closure(this.events, (a, b) => this.isInterThreadStep('Shared', a, b)),
      Buffer: closure(this.events, (a, b) => this.isInterThreadStep('Buffer', a, b)),
    };
  }

  /** Whether two events are the arrival and the wait of one dynamic instance of a control barrier. */
  meet(c, d) {
    if (!c.execution || distance(c, d) > c.execution) return false;
    if (c.op === 'barrier') return c.line === d.line;
    return c.op === 'arrive' && d.op === 'wait' && d.line === this.waits.find(({ line }) => line > c.line).line;
  }

  synchronizesWith(a, b) {
    if (!a.releases || !b.acquires || !inEachOthersScope(a, b)) return false;
    return this.synchronizesByBarrier(a, b) || (!b.isRepeat && this.synchronizesByAtomics(a, b));
  }

  synchronizesByBarrier(a, b) {
    if (a.isAtomic || b.isAtomic) return false;
    const waits = this.waits.filter((d) => programOrderedOrSame(d, b));
    return this.arrivals.some((c) => programOrderedOrSame(a, c) && waits.some((d) => this.meet(c, d)));
  }

  synchronizesByAtomics(a, b) {
    const isNamedBy = (fence, atomic) => fence.classes.includes(atomic.word.storage);
    const writes = a.isAtomic ? [a] : this.atomics.filter((x) => x.writes && isNamedBy(a, x));
    const reads = b.isAtomic ? [b] : this.atomics.filter((y) => y.reads && isNamedBy(b, y));
    return writes.some((x) =>
      reads.some((y) => {
        if (!mutuallyOrdered(x, y) || !readsFromSequence(y, x)) return false;
        // Departure: in the GLSL450 model, barriers may lie between device-wide fences and their atomics.
        const isDeviceWide = x.word.storage !== 'Shared' && [a, b, x, y].every(({ scope }) => scope === DEVICE);
        const precedes = !this.isVulkan && isDeviceWide ? this.followsByBarriers : programOrdered;
        return (a === x || precedes(a, x)) && (y === b || precedes(y, b));
      }),
    );
  }

  /** A set of several storage classes orders no more than each does alone, so one is enough. */
  isInterThreadStep(storage, a, b) {
    const names = (event) => event.classes?.includes(storage);
    const concerns = (event) => event.word?.storage === storage || event.covers?.includes(storage) || names(event);
    if (programOrdered(a, b)) return (concerns(a) && b.releases && names(b)) || (a.acquires && names(a) && concerns(b));
    return names(a) && names(b) && this.synchronizesWith(a, b);
  }

  happensBefore(storage, a, b) {
    return programOrdered(a, b) || this.interThread[storage](a, b);
  }

  isPrivate({ isAtomic, word, qualifier }) {
    return this.isVulkan && !isAtomic && word.storage === 'Buffer' && qualifier === '';
  }

  /** The scope of the availability or visibility operation that an access makes for itself. */
  ownScope({ isAtomic, scope, word, qualifier }) {
    if (isAtomic) return scope;
    if (word.storage === 'Shared') return WORKGROUP;
    // Departure: the GLSL450 model needs no `coherent` within a workgroup.
    return COHERENCE[qualifier] ?? (this.isVulkan ? INVOCATION : WORKGROUP);
  }

  /** The far ends of all availability chains from a write, or of all visibility chains to a read, with their scopes. */
  chainEnds(access, op) {
    const { storage } = access.word;
    const operations = this.events.filter((event) => event.op === op && event.covers.includes(storage));
    const ends = new Map([[access, this.ownScope(access)]]);
    for (const [end, scope] of ends)
      for (const next of operations) {
        const [first, second] = op === 'available' ? [end, next] : [next, end];
        if (next.scope > scope && distance(end, next) <= scope && this.happensBefore(storage, first, second))
          ends.set(next, next.scope);
      }
    return [...ends];
  }

  locationOrdered(x, y) {
    const { storage } = x.word;
    if (!this.happensBefore(storage, x, y)) return false;
    if (distance(x, y) === INVOCATION) return true;
    if (this.isPrivate(x) || this.isPrivate(y)) return false;
    if (!x.writes) return true;
    const arrivals = y.reads ? this.chainEnds(y, 'visible') : [[y, DEVICE]];
    return this.chainEnds(x, 'available').some(([available, reach]) =>
      arrivals.some(
        ([visible, source]) =>
          Math.min(reach, source) >= distance(x, y) && this.happensBefore(storage, available, visible),
      ),
    );
  }

  /** For two accesses to one location, of which `x` ran first. `between` has the others that ran between them. */
  verdict(x, y, between) {
    if (!(x.writes || y.writes) || mutuallyOrdered(x, y) || this.locationOrdered(x, y)) return undefined;
    // Departure: writes of the same value do not race.
    if (isPlainWrite(x) && isPlainWrite(y) && x.value === y.value) return undefined;
    // Departure: what has been overwritten needs no availability or visibility.
    const isOverwritten = between.some((z) => isPlainWrite(z) && this.locationOrdered(x, z));
    if (isOverwritten && this.happensBefore(x.word.storage, x, y)) return undefined;
    return !x.writes && this.runsBefore(x, y) ? 'warning' : 'error';
  }
}

/** Every pair of accesses that race, as `{ first, second, severity }`. */
export function racesIn(events, isVulkan) {
  const model = new Model(events, isVulkan);
  const races = [];
  for (const location of new Set(events.flatMap((event) => event.location ?? []))) {
    const accesses = events.filter((event) => event.location === location);
    for (const [j, second] of accesses.entries())
      for (const [i, first] of accesses.slice(0, j).entries()) {
        const severity = model.verdict(first, second, accesses.slice(i + 1, j));
        if (severity) races.push({ first, second, severity });
      }
  }
  return races;
}
