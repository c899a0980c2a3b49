// Probes for accesses that leave their buffer, variable, array, vector or tensor.
import { counted } from '../../../base/words.js';
import { Op } from '../../../spirv/generated/enums.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { sizeOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { type Extent, type Pointer, Space } from '../../lower/pointer.js';
import type { Checker } from '../run/checker.js';
import { AccessKind } from '../run/sites.js';
import { type AccessEvent, nameElement } from './access-event.js';
import { ElementName, isSubscript, pathOf } from './access-paths.js';
import type { Probes } from './probes.js';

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
export function probeBounds(p: Probes, { pointer, guard, kind, condition, value }: AccessEvent): void {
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
