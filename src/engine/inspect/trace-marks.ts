// Marks what a trace shows: each line, each function, each round of a loop, and each value that gets a name.
import { Op, StorageClass } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import type { Id } from '../../spirv/module.js';
import { analyseFlow, mergeOf } from '../../spirv/optimize/ir/flow.js';
import { isSameLine, lineStarts } from '../../spirv/optimize/ir/lines.js';
import { nameOf } from '../../spirv/optimize/ir/names.js';
import type { Block, Node, Routine } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';
import { Holds, type Type } from '../../spirv/types.js';
import { Markers } from './markers.js';

/** The words of a name. Null stands for the next of its indices. */
export type NameParts = readonly (string | null)[];

export type Event =
  | { readonly kind: 'line' | 'entry' }
  /** Shared memory may have changed. */
  | { readonly kind: 'share' }
  | { readonly kind: 'round' | 'leave'; readonly loop: Id }
  /** Its operands are the value and then the indices. */
  | ({ readonly kind: 'value' } & Destination);

/** One of the invocation's own, or a value that has a name. */
export interface Variable {
  readonly id: Id;
  readonly type: Type;
  readonly isGlobal: boolean;
}

/** Where a value goes. */
interface Destination {
  readonly name: NameParts;
  /** Without it, the value is stored where others can see it. */
  readonly variable?: Variable;
  readonly atomic?: string;
}

interface Path {
  readonly root: Id;
  readonly name: NameParts;
  readonly indices: readonly Id[];
  readonly type: Type;
}

/** Compilers call their own temporaries so, or not at all. The engine's own names have a dot. */
const isUsersName = (name: string): boolean => !['', 'param', 'indexable'].includes(name) && !name.includes('.');

/** For an instruction that writes: which operand leads to the place, which is the value, and which has coordinates. */
// biome-ignore format: a table
const WRITES: Readonly<Partial<Record<Op, readonly [place: number, value: number, coordinates?: number]>>> = {
  [Op.Store]: [0, 1],
  [Op.ImageWrite]: [0, 2, 1],
  [Op.TensorWriteARM]: [0, 2, 1],
};

class TraceMarker {
  readonly markers: Markers<Event>;
  /** A module without lines is traced by its instructions. */
  private readonly hasLines: boolean;
  private readonly partlyWritten = new Set<Id>();

  constructor(private readonly unit: Unit) {
    this.markers = new Markers(unit);
    this.hasLines = unit.routines.some((routine) => lineStarts(routine).size > 0);
  }

  private canShow(type: Type): boolean {
    const isOfNoValue = type.opcode === Op.TypeVoid || type.id === 0;
    const isAddressing = type.opcode === Op.TypeTensorLayoutNV || type.opcode === Op.TypeTensorViewNV;
    return isAddressing || (!isOfNoValue && !(type.holds & (Holds.Opaque | Holds.LogicalPointer | Holds.RuntimeArray)));
  }

  private variableOf(id: Id): Variable {
    const type = this.unit.types.of(id);
    const isOwn = type.storage === StorageClass.Function || type.storage === StorageClass.Private;
    return { id, type: isOwn ? type.element : type, isGlobal: type.storage === StorageClass.Private };
  }

  private pathOf(id: Id): Path {
    const { unit } = this;
    const node = unit.node(id);
    const { opcode, operands } = node;
    const type = unit.types.get(node.type).element;
    const chain = /^Op(Untyped)?(InBounds)?(Ptr)?AccessChain/.exec(opcodeName(opcode));
    const isCopy = opcode === Op.Load || opcode === Op.CopyObject || opcode === Op.ImageTexelPointer;
    if (!chain && isCopy && !nameOf(node)) {
      const { root, name, indices } = this.pathOf(operands[0]);
      const at = opcode === Op.ImageTexelPointer ? [operands[1]] : [];
      return { root, name: [...name, ...at.map(() => null)], indices: [...indices, ...at], type };
    }
    if (!chain)
      return { root: id, name: nameOf(node) || !this.hasLines ? [nameOf(node) || `%${id}`] : [], indices: [], type };
    const [base, ...rest] = operands.slice(chain[1] ? 1 : 0);
    const start = this.pathOf(base);
    const [name, indices] = [[...start.name], [...start.indices]];
    let whole = chain[1] ? unit.types.get(operands[0]) : start.type;
    for (const [i, index] of rest.entries()) {
      const isElement = i === 0 && chain[3] !== undefined;
      const member = whole.opcode === Op.TypeStruct && !isElement ? (unit.definitions.integer(index) ?? 0) : undefined;
      const word = member === undefined ? null : nameOf(unit.find(whole.id), member) || `${member}`;
      if (word === null) indices.push(index);
      // WGSL wraps a buffer in a block whose one member has the variable's name.
      if (word === null || name.length !== 1 || word !== name[0] || whole.count > 1) name.push(word);
      if (!isElement) whole = whole.part(member ?? 0);
    }
    return { root: start.root, name, indices, type: whole };
  }

  private writeOf(node: Node): Node[] {
    const { unit } = this;
    const { opcode, ids, operands } = node;
    const instruction = opcodeName(opcode);
    const atomic = /^OpAtomic(?:[IFSU](?=[A-Z]))?([A-Z]\w*?)(?:EXT)?$/.exec(instruction)?.[1].toLowerCase();
    const isWhole = /^OpCooperative\w+Store/.test(instruction);
    const whole = isWhole
      ? ids.find((at) => !unit.types.of(operands[at]).isPointer && !unit.types.of(operands[at]).isScalar)
      : undefined;
    const given = atomic && operands.length > 3 ? (opcode === Op.AtomicCompareExchange ? 4 : 3) : whole;
    const [place, value, coordinates] = WRITES[opcode as Op] ?? [0, given];
    if (value === undefined || !this.canShow(unit.types.of(operands[value]))) return [];
    const { root, name, indices } = this.pathOf(operands[place]);
    const { storage } = unit.types.of(operands[place]);
    const isStored = storage !== StorageClass.Function && storage !== StorageClass.Private;
    if (!isStored && !isUsersName(name[0] ?? '')) return [];
    const at = coordinates === undefined ? [] : [operands[coordinates]];
    const variable = isStored ? undefined : this.variableOf(root);
    if (variable && name.length > 1) this.partlyWritten.add(root);
    const event = { kind: 'value', name: [...name, ...at.map(() => null)], variable, atomic } as const;
    return [this.markers.make(event, node, [operands[value], ...indices, ...at])];
  }

  private resultOf(node: Node, about: Node = node): Node[] {
    const name = this.hasLines ? nameOf(node) : `%${node.result}`;
    if (node.result === 0 || !isUsersName(name) || !this.canShow(this.unit.types.get(node.type))) return [];
    const variable = this.variableOf(node.result);
    return [this.markers.make({ kind: 'value', name: [name], variable }, about, [node.result])];
  }

  /** What a pointer into a function's memory leads to. For any other id, nothing. */
  private pointeeOf(pointer: Id, about: Node): Node[] {
    const { unit } = this;
    const { storage, element } = unit.types.of(pointer);
    if (storage !== StorageClass.Function || !this.canShow(element)) return [];
    const { root, name, indices } = this.pathOf(pointer);
    if (!isUsersName(name[0] ?? '')) return [];
    const load = unit.value(Op.Load, element.id, [pointer], about.place);
    const event = { kind: 'value', name, variable: this.variableOf(root) } as const;
    return [load, this.markers.make(event, about, [load.result, ...indices])];
  }

  /** A function can change what it is given by pointer, and knows it by another name. */
  private argumentsOf(node: Node): Node[] {
    return node.opcode === Op.FunctionCall ? node.operands.slice(1).flatMap((id) => this.pointeeOf(id, node)) : [];
  }

  private sharingOf(node: Node): Node[] {
    const { types } = this.unit;
    if (node.opcode === Op.Load || node.opcode === Op.FunctionCall || types.get(node.type).isPointer) return [];
    const shares = node.ids.some((at) => types.of(node.operands[at]).storage === StorageClass.Workgroup);
    return shares ? [this.markers.make({ kind: 'share' }, node)] : [];
  }

  /** A variable's value starts a step as well as its line does, so one probe can stand for both. */
  private withoutSpareLines(body: readonly Node[]): Node[] {
    const spare = new Set<Node>();
    let waiting: Node | undefined;
    for (const node of body) {
      const event = this.markers.meaningOf(node);
      if (waiting && event?.kind === 'value' && event.variable && isSameLine(waiting, node)) spare.add(waiting);
      // A call or an effect belongs to the step of its own line, which must start first.
      const calls = node.ids.some((at) => this.unit.find(node.operands[at])?.opcode === Op.Function);
      const isPlain = node.result === 0 ? node.opcode === Op.Store : !calls;
      if (event || !isPlain) waiting = this.hasLines && event?.kind === 'line' ? node : undefined;
    }
    return body.filter((node) => !spare.has(node));
  }

  private marked(block: Block, starts: ReadonlySet<Node>): Node[] {
    const { markers, hasLines } = this;
    const line = (node: Node): Node[] => (!hasLines || starts.has(node) ? [markers.make({ kind: 'line' }, node)] : []);
    return [
      ...block.phis.flatMap((phi) => [...line(phi), ...this.resultOf(phi)]),
      ...block.body.flatMap((node) =>
        line(node).concat(node, this.argumentsOf(node), this.resultOf(node), this.writeOf(node), this.sharingOf(node)),
      ),
      ...line(block.terminator),
    ];
  }

  /** The other parts of a variable that is written in part keep what its initialiser gave them. */
  private initialValuesOf(nodes: readonly Node[], header: Node): Node[] {
    return nodes.flatMap((node) => {
      const { opcode, result, operands } = node;
      if (opcode !== Op.Variable || operands.length < 2 || !this.partlyWritten.has(result)) return [];
      const name = [nameOf(node) || `%${result}`];
      return this.markers.make({ kind: 'value', name, variable: this.variableOf(result) }, header, [operands[1]]);
    });
  }

  mark(routine: Routine, globals: readonly Node[]): void {
    const { unit, markers } = this;
    const { header, parameters } = routine;
    analyseFlow(unit, routine);
    const starts = lineStarts(routine);
    const blocks = routine.blocks.filter(({ isReachable }) => isReachable);
    for (const block of blocks) block.body = this.withoutSpareLines(this.marked(block, starts));
    for (const block of blocks.filter(({ isLoop }) => isLoop)) {
      const [loop, merge] = [block.label, block.merge as Node];
      block.body.unshift(markers.make({ kind: 'round', loop }, merge));
    }
    // A loop that ends where the next one starts must be left first.
    for (const block of blocks.filter((each) => each.isLoop && mergeOf(unit, each).isReachable))
      mergeOf(unit, block).body.unshift(markers.make({ kind: 'leave', loop: block.label }, block.merge as Node));
    const entry = [
      markers.make({ kind: 'entry' }, header),
      ...this.initialValuesOf([...globals, ...blocks[0].body], header),
      ...parameters.flatMap((each) => [...this.resultOf(each, header), ...this.pointeeOf(each.result, header)]),
    ];
    blocks[0].body = entry.concat(blocks[0].body);
  }
}

export function markForTracing(unit: Unit, entry: Id): Markers<Event> {
  const marker = new TraceMarker(unit);
  const isEntry = ({ header }: Routine): boolean => header.result === entry;
  for (const routine of unit.routines) if (routine.blocks.length > 0 && !isEntry(routine)) marker.mark(routine, []);
  // It comes last, when all the writes to globals are known.
  marker.mark(unit.routines.find(isEntry) as Routine, unit.globals);
  return marker.markers;
}
