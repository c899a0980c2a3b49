// Probes for loads, stores and atomics: whether they are in bounds, and what they race with.
import { counted } from '../../../base/words.js';
import { Op } from '../../../spirv/generated/enums.js';
import { opcodeName } from '../../../spirv/grammar-names.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import { isWide, Repr, type Value } from '../../ir/nodes.js';
import { entryWord, locationOf, sizeOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { type Extent, type Pointer, Space } from '../../lower/pointer.js';
import { initialiserOf } from '../../lower/variables.js';
import type { NumberAccess } from '../../lower/watcher.js';
import { splitWords } from '../../math/bits.js';
import { Entry } from '../../memory-map.js';
import { Memory, ScopeLevel } from '../run/barrier-order.js';
import { byLane, type Checker, type Probe } from '../run/checker.js';
import type { Semantics } from '../run/releases.js';
import { AccessKind, type AccessSite, Argument } from '../run/sites.js';
import { ElementName, isSubscript, pathOf } from './access-paths.js';
import type { Probes } from './probes.js';

/** What an atomic does beside touching memory. */
export interface Atomicity {
  readonly semantics: Semantics;
  readonly reads: boolean;
  /** An exchange reads, but is also how a value is first set. */
  readonly needsValue: boolean;
}

interface Event extends NumberAccess {
  readonly kind: AccessKind;
  /** Where it happens, if not always. */
  readonly condition?: Value;
  /** What a plain access loads or stores. */
  readonly value?: Value;
  readonly atomicity?: Atomicity;
}

const nameElement = (l: Lowering, pointer: Pointer): ElementName =>
  new ElementName(l, pointer, opcodeName(l.node?.opcode ?? Op.Nop).startsWith('OpCooperative'));

/** Robust access covers descriptors, and not addresses. */
function isForgiven({ options }: Probes, { space, variable }: Extent): boolean {
  return options.isRobust && space === Space.Buffer && variable !== undefined;
}

/** The engine's own temporaries have no variable. Descriptors and tensors are judged by the access that follows. */
function hasBounds({ node }: Lowering, { space, variable }: Extent): boolean {
  if (space === Space.Descriptors || node?.opcode === Op.TensorReadARM || node?.opcode === Op.TensorWriteARM)
    return false;
  return variable !== undefined || space === Space.Buffer || space === Space.Shared;
}

const faultOf = (isWrite: boolean): string => `out-of-bounds ${isWrite ? 'write to' : 'read of'}`;

function whyOutside(run: Checker, first: number, lengths: readonly (number | undefined)[], isBuffer: boolean): string {
  const length = lengths.find((most, i) => most !== undefined && run.word(first + i) >>> 0 >= most);
  if (length !== undefined) return `the length is ${length}`;
  if (!isBuffer) return 'it runs past the end of the variable';
  return run.word(0) === 0 ? 'no buffer is there' : `the buffer has ${counted(run.word(0), 'byte')}`;
}

/** An index past an inner array's end is a fault too, though it stays inside the variable. */
function probeBounds(p: Probes, { pointer, guard, kind, condition, value }: Event): void {
  const { l } = p;
  const { b } = l;
  const { extent } = pointer;
  if (!hasBounds(l, extent) || isForgiven(p, extent)) return;
  const subscripts = pathOf(l, pointer).steps.filter(isSubscript);
  const isInside = subscripts.reduce(
    (all, { index, length }) => (length === undefined ? all : b.and(all, b.ltU(index, length))),
    guard,
  );
  if (isInside.is(1)) return;
  const name = nameElement(l, pointer);
  const isWrite = kind <= AccessKind.AtomicWrite;
  const [spot, element] = [p.spot({ name: name.root, isWrite }), name.reader(1)];
  const [lengths, isBuffer] = [subscripts.map(({ length }) => length), extent.space === Space.Buffer];
  p.add(
    b.and(b.not(isInside), condition ?? b.bool(true)),
    [sizeOf(l, extent), ...name.indices],
    (run, invocation) =>
      run.report(
        'bounds',
        spot,
        invocation,
        (who) => `${faultOf(isWrite)} '${element(run)}' by ${who}: ${whyOutside(run, 1, lengths, isBuffer)}`,
      ),
    kind === AccessKind.Read ? value : undefined,
  );
}

function bitsOf({ b }: Lowering, value: Value): Value[] {
  return isWide(value.repr) ? splitWords(b, value) : [b.bitcast(value, Repr.I32)];
}

function raceProbe(site: AccessSite, atomicity: Atomicity | undefined): Probe {
  const plain: Probe = (run, first, mask) => run.races[site.memory].access(site, first, mask);
  if (!atomicity) return plain;
  const { semantics, reads } = atomicity;
  const ordering = byLane((run, invocation) => {
    const { lane, releases } = run;
    const address = run.word(Argument.Address);
    if (reads) releases.read(site.memory, address, invocation, semantics);
    plain(run, invocation - lane, 1 << lane);
    if (site.kind === AccessKind.AtomicWrite) releases.write(site.memory, address, invocation, semantics, reads);
  });
  return (run, first, mask) => (run.releases.ignores(site.memory, semantics) ? plain : ordering)(run, first, mask);
}

function probeRaces(p: Probes, { pointer, guard, bytes, kind, condition, value, atomicity }: Event): void {
  const { l } = p;
  const { b } = l;
  const { space, buffer, variable } = pointer.extent;
  if (space !== Space.Shared && space !== Space.Buffer) return;
  const isShared = space === Space.Shared;
  if (!isShared) p.ownership.note({ pointer, guard, bytes });
  const isWatched = isShared ? guard : b.and(guard, b.ne(entryWord(l, buffer as Value, Entry.CanRace), 0));
  const args = [locationOf(l, pointer, guard).address, ...(kind === AccessKind.Write ? bitsOf(l, value as Value) : [])];
  const name = nameElement(l, pointer);
  // No spread here: it would give each site a shape of its own, and the hot loop reads them all.
  const site = p.site((id) => ({
    origin: p.spot().origin,
    name: name.root,
    isWrite: kind === AccessKind.Write,
    id,
    kind,
    memory: isShared ? Memory.Shared : Memory.Buffer,
    bytes,
    scope: atomicity?.semantics.scope ?? ScopeLevel.Invocation,
    needsValue:
      isShared && (atomicity?.needsValue ?? kind === AccessKind.Read) && !(variable && initialiserOf(variable)),
    element: name.reader(args.length),
  }));
  p.addWide(
    b.and(isWatched, condition ?? b.bool(true)),
    [...args, ...name.indices],
    raceProbe(site, atomicity),
    kind === AccessKind.Read ? value : undefined,
  );
}

export function probeAccess(p: Probes, event: Event): void {
  probeBounds(p, event);
  probeRaces(p, event);
}

export function probeTensor(
  p: Probes,
  pointer: Pointer,
  coordinates: readonly Value[],
  sizes: readonly Value[],
  isWrite: boolean,
): void {
  const { b } = p.l;
  if (isForgiven(p, pointer.extent)) return;
  const { root } = new ElementName(p.l, pointer, false);
  const spot = p.spot({ name: root });
  const rank = sizes.length;
  const list = (run: Checker, first: number): number[] => Array.from({ length: rank }, (_, i) => run.word(first + i));
  p.add(
    b.not(coordinates.map((x, i) => b.ltU(x, sizes[i])).reduce(b.and)),
    [...coordinates, ...sizes],
    (run, invocation) =>
      run.report(
        'bounds',
        spot,
        invocation,
        (who) =>
          `${faultOf(isWrite)} '${root}' at (${list(run, 0).join(', ')}) by ${who}: the tensor is ${list(run, rank).join(' x ')}`,
      ),
  );
}

/** A vector that is a value, and not in memory, can be overrun too. */
export function probeComponent(p: Probes, { opcode, operands }: Node): void {
  const { l } = p;
  const isWrite = opcode === Op.VectorInsertDynamic;
  const [index, length, spot] = [
    l.index(operands[isWrite ? 2 : 1]),
    l.typeParts.count(l.typeOf(operands[0])),
    p.spot(),
  ];
  p.add(l.b.not(l.b.ltU(index, length)), [index], (run, invocation) =>
    run.report(
      'bounds',
      spot,
      invocation,
      (who) => `${faultOf(isWrite)} component ${run.word(0)} of a vector by ${who}: the length is ${length}`,
    ),
  );
}
