// Probes for accesses that leave their buffer, variable, array, vector, tensor or image.

import { counted } from '../../../base/words.js';
import { Op } from '../../../spirv/generated/enums.js';
import type { Node } from '../../../spirv/optimize/ir/node.js';
import type { Value } from '../../ir/nodes.js';
import { isRobustAccess, sizeOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { type Data, type Extent, Pointer, Space, type TexelAccess } from '../../lower/pointer.js';
import { Robust } from '../../robustness.js';
import type { Checker } from '../run/checker.js';
import type { Spot } from '../run/findings.js';
import { AccessKind } from '../run/sites.js';
import { type AccessEvent, nameElement } from './access-event.js';
import { ElementName, isSubscript, pathOf } from './access-paths.js';
import { unclamped, unclampedTexel } from './clamps.js';
import type { Probes } from './probes.js';
import { undefinedIf } from './undefined/tracking.js';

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

interface Stray {
  readonly spot: Spot;
  readonly condition: Value;
  readonly args: readonly Value[];
  readonly describe: (run: Checker, who: string) => string;
  /** Whether it changes no result on any device. */
  readonly isHarmless?: boolean;
}

/** A plain read is only a warning, and its value is undefined. So it becomes an error if that value matters. */
function probeStray<Read extends Value | undefined>(p: Probes, stray: Stray, read: Read): Read {
  const { spot, condition, args, describe, isHarmless } = stray;
  const isRead = read !== undefined;
  const report = (run: Checker, invocation: number): void => {
    const entry = run.report('bounds', spot, invocation, (who) => describe(run, who));
    if ((isRead || isHarmless) && !entry.use) entry.severity = 'warning';
  };
  if (!read || !p.isScreen) p.add(condition, args, report, read);
  return (read && undefinedIf(p, condition, read, { kind: 'bounds', spot })) as Read;
}

function strayTexel(p: Probes, { pointer, kind }: AccessEvent, texel: TexelAccess): Stray {
  const { coordinates, isInside, isDropped } = texel;
  const name = nameElement(p.l, new Pointer({ ...pointer.extent, texel }));
  const isWrite = kind <= AccessKind.AtomicWrite;
  const nouns = coordinates.map(({ noun }) => noun);
  const element = name.reader(nouns.length);
  const firstIndex = name.indices.length;
  const why = (run: Checker): string => {
    const sizes = nouns.map((_, i) => run.word(i));
    const lacking = nouns.findIndex((noun, i) => noun && run.word(firstIndex + i) >>> 0 >= sizes[i]);
    if (lacking >= 0 && sizes[lacking] > 0) return `the image has ${counted(sizes[lacking], nouns[lacking] as string)}`;
    if (sizes[0] === 0) return 'no image is there';
    return `the ${nouns.includes('level') ? 'level' : 'image'} is ${sizes.filter((_, i) => !nouns[i]).join(' x ')}`;
  };
  return {
    spot: p.spot({ name: name.root, isWrite }),
    condition: p.l.b.not(isInside),
    args: [...coordinates.map(({ size }) => size), ...name.indices],
    describe: (run, who) => `${faultOf(isWrite)} '${element(run)}' by ${who}: ${why(run)}`,
    isHarmless: isDropped,
  };
}

/** An index past an inner array's end is a fault too, though it stays inside the variable. So is one that was clamped. */
export function probeBounds<Read extends Value | undefined>(p: Probes, event: AccessEvent, read: Read): Read {
  const { l } = p;
  const { b } = l;
  const { pointer, guard, kind, condition = b.bool(true) } = event;
  const { extent } = pointer;
  if (!hasBounds(l, extent) || isRobustAccess(l, extent)) return read;
  if (extent.texel) return probeStray(p, strayTexel(p, event, unclampedTexel(l, extent.texel)), read);
  const subscripts = pathOf(l, pointer).steps.filter(isSubscript);
  const tests = subscripts.map(({ index, length, clamped }) =>
    length === undefined ? (clamped ? b.eq(index, clamped) : b.bool(true)) : b.ltU(index, length),
  );
  // Even an unchecked kernel notes a failed guard on a buffer, unless the load may have been moved.
  const isNoted = p.isScreen && extent.space === Space.Buffer && !extent.isFixed;
  const isInside = tests.reduce(b.and, isNoted ? b.bool(true) : guard);
  if (isInside.is(1)) return read;
  const name = nameElement(l, pointer);
  const isWrite = kind <= AccessKind.AtomicWrite;
  const element = name.reader(1);
  const [lengths, isBuffer] = [subscripts.map(({ length }) => length), extent.space === Space.Buffer];
  const describe = (run: Checker, who: string): string =>
    `${faultOf(isWrite)} '${element(run)}' by ${who}: ${whyOutside(run, 1, lengths, isBuffer)}`;
  const spot = p.spot({ name: name.root, isWrite });
  const args = [sizeOf(l, extent), ...name.indices];
  return probeStray(p, { spot, condition: b.and(b.not(isInside), condition), args, describe }, read);
}

export function probeTensor<Read extends Value | undefined>(
  p: Probes,
  pointer: Pointer,
  coordinates: readonly Value[],
  sizes: readonly Value[],
  read: Read,
): Read {
  const { b } = p.l;
  const { root } = new ElementName(p.l, pointer, false);
  const rank = sizes.length;
  const fault = faultOf(!read);
  const list = (run: Checker, first: number): number[] => Array.from({ length: rank }, (_, i) => run.word(first + i));
  const describe = (run: Checker, who: string): string =>
    `${fault} '${root}' at (${list(run, 0).join(', ')}) by ${who}: the tensor is ${list(run, rank).join(' x ')}`;
  const condition = b.not(coordinates.map((x, i) => b.ltU(x, sizes[i])).reduce(b.and));
  return probeStray(p, { spot: p.spot({ name: root }), condition, args: [...coordinates, ...sizes], describe }, read);
}

/** Gives the offset to which WGSL has moved a matrix. Using it is the error. */
export function probeMatrixClamp(p: Probes, { operands: [fits, offset] }: Node, moved: Value): Value {
  const { l } = p;
  if (l.robustness & Robust.Matrices) return moved;
  const describe = (run: Checker, who: string): string =>
    `out-of-bounds matrix at offset ${run.word(0) >>> 0} in ${who}: it runs past the end of its array`;
  return probeStray(p, { spot: p.spot(), condition: l.b.not(l.value(fits)), args: [l.value(offset)], describe }, moved);
}

/** A vector that is a value, and not in memory, can be overrun too. */
export function probeComponent(p: Probes, { opcode, operands }: Node, result: Data): Data {
  const { l } = p;
  const isWrite = opcode === Op.VectorInsertDynamic;
  const index = unclamped(l, operands[isWrite ? 2 : 1]);
  const length = l.typeParts.count(l.typeOf(operands[0]));
  const describe = (run: Checker, who: string): string =>
    `${faultOf(isWrite)} component ${run.word(0)} of a vector by ${who}: the length is ${length}`;
  const stray = { spot: p.spot(), condition: l.b.not(l.b.ltU(index, length)), args: [index], describe };
  return probeStray(p, stray, isWrite ? undefined : (result as Value)) ?? result;
}
