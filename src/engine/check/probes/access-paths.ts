// How the source would name what a pointer leads to.

import { Op } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import { nameOf } from '../../../spirv/optimize/ir/names.js';
import type { Type } from '../../../spirv/types.js';
import type { Value } from '../../ir/nodes.js';
import { offsetOf } from '../../lower/access.js';
import type { Lowering } from '../../lower/lowering.js';
import { type AccessPath, type Coordinate, Pointer, Space, type Subscript } from '../../lower/pointer.js';
import { heldBy } from '../../lower/variables.js';
import type { Checker } from '../run/checker.js';
import { clampOf, unclamped } from './clamps.js';

/** A pointer that no access chain has made is to a whole variable, or to what a buffer reference names. */
export function pathOf(l: Lowering, { extent }: Pointer, pointee?: Type): AccessPath {
  const { path, variable, space } = extent;
  if (path) return path;
  if (extent.texel) {
    const { source } = extent.texel;
    return { steps: source ? pathOf(l, source).steps : ['image'], type: undefined, end: new Pointer(extent) };
  }
  const type = variable ? heldBy(l, variable) : pointee;
  const name = nameOf(variable ?? l.unit.find(pointee?.id ?? 0));
  const isAnonymousBlock = variable && type?.opcode === Op.TypeStruct && nameOf(l.unit.find(type.id), 0) !== '';
  const standIn = variable ? `%${variable.result}` : space === Space.Shared ? 'shared memory' : 'reference';
  return { steps: name || !isAnonymousBlock ? [name || standIn] : [], type, end: new Pointer(extent) };
}

/** The word that starts an access in the source. */
export const rootName = (l: Lowering, pointer: Pointer): string | undefined =>
  pathOf(l, pointer).steps.find((step): step is string => !isSubscript(step));

function tagged(pointer: Pointer, steps: AccessPath['steps'], type: Type): Pointer {
  const { extent, offset, terms, matrix } = pointer;
  return new Pointer({ ...extent, path: { steps, type, end: pointer } }, offset, terms, matrix);
}

/** A reference goes by the name of the place that it was loaded from. That load has answered for its own indices. */
export function namedAfter(l: Lowering, reference: Pointer, place: Pointer, pointee: Type): Pointer {
  const steps = pathOf(l, place).steps.map((step) =>
    isSubscript(step) ? { ...step, length: undefined, clamped: undefined } : step,
  );
  return tagged(reference, steps, pointee);
}

/** The result of an access chain, which remembers the way to it. */
export function withPath(l: Lowering, result: Pointer, base: Pointer, whole: Type, indices: readonly Id[]): Pointer {
  const steps = [...pathOf(l, base, whole).steps];
  let type = whole;
  for (const id of indices) {
    const index = l.index(id);
    if (type.opcode === Op.TypeStruct) steps.push(nameOf(l.unit.find(type.id), index.literal) || `${index.literal}`);
    else {
      const length = type.opcode === Op.TypeRuntimeArray ? undefined : l.typeParts.count(type);
      const stride = l.typeParts.stride(type, result.isInWords);
      steps.push({ index: unclamped(l, id), length, stride, clamped: clampOf(l, id) && index });
    }
    type = type.part(index.literal);
  }
  // WGSL wraps a buffer in a block whose one member has the variable's name.
  return tagged(result, steps[0] === steps[1] && whole.count === 1 ? steps.slice(1) : steps, type);
}

export const isSubscript = (step: string | Subscript): step is Subscript => typeof step !== 'string';

/** The element that an access touches. Its indices are arguments of a probe. */
export class ElementName {
  private readonly steps: (string | Subscript)[];
  private readonly coordinates: readonly Coordinate[];

  /** A matrix or a vector that `spills` goes on past the element that its pointer names. */
  constructor(l: Lowering, pointer: Pointer, spills: boolean) {
    const { b } = l;
    const { steps, type, end } = pathOf(l, pointer);
    const last = steps.at(-1) ?? '';
    const elementsOn = (stride: number): Value => b.divU(b.sub(offsetOf(l, pointer), offsetOf(l, end)), stride);
    this.steps = [...steps];
    this.coordinates = pointer.extent.texel?.coordinates ?? [];
    if (type?.isArray && type.element.opcode !== Op.TypeTensorARM) {
      const stride = l.typeParts.stride(type, pointer.isInWords);
      this.steps.push({ index: elementsOn(stride), length: undefined, stride });
    } else if (spills && isSubscript(last))
      this.steps[steps.length - 1] = { ...last, index: b.add(last.index, elementsOn(last.stride)) };
  }

  /** The word that starts the access in the source. */
  get root(): string | undefined {
    return this.steps.find((step): step is string => !isSubscript(step));
  }

  get indices(): Value[] {
    return [...this.steps.filter(isSubscript), ...this.coordinates].map(({ index }) => index);
  }

  /** `first` is the argument that holds the first index. The result keeps nothing of the compilation alive. */
  reader(first: number): (run: Checker) => string {
    const names = this.steps.map((step) => (isSubscript(step) ? null : step));
    const nouns = this.coordinates.map(({ noun }) => (noun ? `${noun} ` : ''));
    return readerOf(names, nouns, first);
  }
}

function readerOf(
  names: readonly (string | null)[],
  nouns: readonly string[],
  first: number,
): (run: Checker) => string {
  return (run) => {
    let argument = first;
    const path = names.map((name, i) => (name === null ? `[${run.word(argument++)}]` : i > 0 ? `.${name}` : name));
    const texel = nouns.map((noun) => noun + run.word(argument++));
    return path.join('') + (texel.length > 0 ? `[${texel.join(', ')}]` : '');
  };
}
