// Random kernels that pass data between invocations. Each tells a few stories, in which a word goes from hand to hand
// by barriers, fences and atomics. Every part of a story is usually right, so that most kernels are near the line
// between sound and racy.

export const [INVOCATION, SUBGROUP, WORKGROUP, DEVICE] = [0, 1, 2, 3];
export const SUBGROUP_SIZE = 4;
export const WORDS = 4;

const CLASSES = ['Shared', 'Buffer', 'Image'];
const SCOPES = [SUBGROUP, WORKGROUP, DEVICE];

export const subgroupOf = (index) => Math.floor(index / SUBGROUP_SIZE);

/** The least scope that holds two invocations, each a `group` and an `index`. */
export function commonScope(a, b) {
  if (a.group !== b.group) return DEVICE;
  if (a.index === b.index) return INVOCATION;
  return subgroupOf(a.index) === subgroupOf(b.index) ? SUBGROUP : WORKGROUP;
}

const RELAXED = { classes: [] };
const EVERYONE = {};

class Storyteller {
  constructor(random) {
    this.random = random;
    this.isVulkan = this.chance(50);
    this.size = random.pick([1, 2, 4, 6, 8, 8, 8]);
    this.groups = random.pick([1, 1, 2, 2, 3]);
    this.carelessness = random.pick([0, 4, 10, 25]);
  }

  chance(percent) {
    return this.random.below(100) < percent;
  }

  get slips() {
    return this.chance(this.carelessness);
  }

  scope(least) {
    return this.random.pick(this.slips ? SCOPES : SCOPES.filter((scope) => scope >= least));
  }

  word(storage) {
    return { storage, index: this.random.below(WORDS) };
  }

  /** An invocation, or sometimes some that include it. */
  around({ group, index }, percent) {
    if (!this.chance(percent)) return { group, index };
    return this.random.pick([{ group }, { group, subgroup: subgroupOf(index) }, { index }, EVERYONE]);
  }

  semantics(needed, { releases = false, acquires = false }) {
    const classes = CLASSES.filter((name) => (needed.includes(name) ? !this.slips : this.chance(25)));
    if (classes.length === 0 || !(releases || acquires)) return RELAXED;
    const shares = () => this.isVulkan && this.chance(this.sharesByFence ? 95 : 20);
    return { classes, releases, acquires, available: releases && shares(), visible: acquires && shares() };
  }

  fence(who, scope, needed, side) {
    const semantics = this.semantics(needed, this.chance(50) ? { releases: true, acquires: true } : { [side]: true });
    return semantics === RELAXED || this.slips ? [] : [{ op: 'fence', who, scope: this.scope(scope), ...semantics }];
  }

  qualifier(storage, reach) {
    if (storage === 'Shared') return '';
    if (!this.isVulkan) return (reach === DEVICE ? this.slips : this.chance(50)) ? '' : 'coherent';
    const all = ['', 'nonprivate', 'subgroupcoherent', 'workgroupcoherent', 'coherent'];
    return this.random.pick(this.slips ? all : all.slice(this.sharesByFence ? 1 : reach + 1));
  }

  access(word, actor, reach) {
    const { random } = this;
    const op = random.pick(['write', 'write', 'write', 'read', 'read', 'read', 'add', 'store', 'load']);
    const common = { op, word, who: this.around(actor, 12), value: random.pick([1, 1, 2]) };
    if (op === 'write' || op === 'read') return { ...common, qualifier: this.qualifier(word.storage, reach) };
    return { ...common, scope: this.scope(reach), ...RELAXED };
  }

  byBarrier(from, to, storage) {
    const scope = Math.max(SUBGROUP, commonScope(from, to));
    const execution = Math.min(WORKGROUP, this.scope(scope));
    const who = execution === SUBGROUP && this.chance(25) ? { except: this.random.below(this.size) } : EVERYONE;
    const [releases, acquires] = [this.chance(70), this.chance(70)];
    const half = (op, sides) => {
      const semantics = this.semantics(this.chance(90) ? [storage] : [], sides);
      return { op, who, execution, scope: this.scope(scope), ...semantics };
    };
    const middle =
      who === EVERYONE && this.chance(15)
        ? [half('arrive', { releases }), half('wait', { acquires })]
        : [half('barrier', { releases, acquires })];
    const before = releases && this.chance(80) ? [] : this.fence(this.around(from, 60), scope, [storage], 'releases');
    const after = acquires && this.chance(80) ? [] : this.fence(this.around(to, 60), scope, [storage], 'acquires');
    return this.chance(15) ? [...before, ...after, ...middle] : [...before, ...middle, ...after];
  }

  /** The invocation that makes an atomic for an actor, and the barrier between them if it is another. */
  deputy(actor) {
    if (this.chance(85)) return [actor, []];
    const barrier = { op: 'barrier', who: EVERYONE, execution: WORKGROUP, scope: WORKGROUP, ...RELAXED };
    return [{ ...actor, index: this.random.below(this.size) }, [barrier]];
  }

  byAtomics(from, to, storage) {
    const { random } = this;
    const scope = commonScope(from, to);
    const word = this.word(scope === DEVICE || this.chance(50) ? 'Buffer' : 'Shared');
    const atomic = (op, who, sides) => {
      const both = op === 'add' && this.chance(20) ? { releases: true, acquires: true } : sides;
      return { op, word, who, value: 1, scope: this.scope(scope), ...this.semantics([storage], both) };
    };
    const [releases, acquires] = [this.chance(50), this.chance(50)];
    const [[sender, gathering], [receiver, spreading]] = [this.deputy(from), this.deputy(to)];
    const needed = [storage, word.storage];
    return [
      ...(releases ? [] : this.fence(this.around(from, 30), scope, needed, 'releases')),
      ...gathering,
      atomic(random.pick(['add', 'store']), sender, { releases }),
      ...(this.chance(25) ? [atomic(this.slips ? 'store' : 'add', this.around(to, 50), {})] : []),
      atomic(random.pick(['add', 'load']), receiver, { acquires }),
      ...spreading,
      ...(acquires ? [] : this.fence(this.around(to, 30), scope, needed, 'acquires')),
    ];
  }

  /** An atomic can only carry a word to an invocation that the engine runs later. */
  handOver(from, to, storage) {
    if (commonScope(from, to) === INVOCATION || this.slips) return [];
    const canUseAtomics = subgroupOf(to.index) >= subgroupOf(from.index);
    const usesAtomics = from.group !== to.group || (canUseAtomics && this.chance(35));
    return usesAtomics ? this.byAtomics(from, to, storage) : this.byBarrier(from, to, storage);
  }

  story() {
    const { random } = this;
    const word = this.word(random.pick(['Shared', 'Buffer', 'Buffer']));
    this.sharesByFence = this.chance(40);
    const groups = Array.from({ length: 2 + random.below(3) }, () => random.below(this.groups)).sort();
    const actors = groups.map((group) => ({
      group: word.storage === 'Shared' ? groups[0] : group,
      index: random.below(this.size),
    }));
    const reach = Math.max(SUBGROUP, ...actors.map((actor) => commonScope(actors[0], actor)));
    return actors.flatMap((actor, i) => {
      const next = actors[i + 1];
      const count = i === 0 || !next ? 1 : random.pick([0, 1, 1, 2]);
      const accesses = Array.from({ length: count }, () => this.access(word, actor, reach));
      return next ? [...accesses, ...this.handOver(actor, next, word.storage)] : accesses;
    });
  }

  /** Two stories in one. The halves of a split barrier stay together, but for accesses between them. */
  interleave(first, second) {
    const merged = [];
    while (first.length + second.length > 0) {
      const [from, other] =
        second.length === 0 || (first.length > 0 && this.chance(50)) ? [first, second] : [second, first];
      merged.push(from.shift());
      if (merged.at(-1).op !== 'arrive') continue;
      if (other[0]?.word) merged.push(other.shift());
      merged.push(from.shift());
    }
    return merged;
  }
}

export function randomRacyKernel(random) {
  const teller = new Storyteller(random);
  const { isVulkan, size, groups } = teller;
  const statements = teller.interleave(teller.story(), teller.chance(50) ? teller.story() : []);
  return { isVulkan, size, groups, statements };
}
