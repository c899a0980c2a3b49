// How the numbers of a traced value lie in memory, and how they become data and text.
import { type NumberFormat, NumberKind, U32, U64 } from '../../base/numeric/formats.js';
import { shortestText } from '../../job/buffers/values.js';
import { Op } from '../../spirv/generated/enums.js';
import { nameOf } from '../../spirv/optimize/ir/names.js';
import type { Type } from '../../spirv/types.js';
import type { Lowering } from '../lower/lowering.js';
import { formatOf } from '../lower/type-parts.js';
import type { TracedData } from './trace.js';

/** Offsets and strides are in bytes. A shape keeps nothing of the compilation alive. */
export type Shape = { readonly name: string } & (
  | { readonly kind: 'number'; readonly format: NumberFormat }
  | {
      readonly kind: 'list';
      readonly count: number;
      readonly stride: number;
      readonly element: Shape;
      readonly isGrid: boolean;
    }
  | { readonly kind: 'struct'; readonly members: readonly { name: string; offset: number; shape: Shape }[] }
  /** A cooperative matrix, whose elements are counted along its rows. */
  | {
      readonly kind: 'spread';
      readonly rows: number;
      readonly columns: number;
      readonly element: Shape;
      readonly isWorkgroup: boolean;
    }
);

function listName(type: Type, count: number, element: Shape): string {
  if (type.isArray) return `array<${element.name}, ${count}>`;
  if (type.isVector) return `vec${count}<${element.name}>`;
  return `mat${count}x${type.element.count}<${formatOf(type).name}>`;
}

/** The engine holds these as rows of words. */
function addressingShape(l: Lowering, { opcode, instruction }: Type): Shape {
  const rank = l.integer(instruction.operands[0]);
  const isLayout = opcode === Op.TypeTensorLayoutNV;
  const rows = isLayout ? ['blockSize', 'dimension', 'stride', 'offset', 'span'] : ['dimension', 'stride'];
  const word: Shape = { kind: 'number', name: 'u32', format: U32 };
  const row = (count: number): Shape => ({
    kind: 'list',
    name: 'array<u32>',
    count,
    stride: 4,
    element: word,
    isGrid: false,
  });
  const members = [
    ...rows.map((name, i) => ({ name, offset: 4 * rank * i, shape: row(rank) })),
    { name: isLayout ? 'clampValue' : 'clip', offset: 4 * rank * rows.length, shape: isLayout ? word : row(4) },
  ];
  return { kind: 'struct', name: isLayout ? 'tensor layout' : 'tensor view', members };
}

export function shapeOf(l: Lowering, type: Type, isInWords: boolean): Shape {
  const { typeParts, unit } = l;
  if (type.isPointer) return { kind: 'number', name: 'address', format: U64 };
  if (type.isScalar) return { kind: 'number', name: formatOf(type).name, format: formatOf(type) };
  if (type.opcode === Op.TypeTensorLayoutNV || type.opcode === Op.TypeTensorViewNV) return addressingShape(l, type);
  if (type.opcode === Op.TypeStruct) {
    const [node, offsets] = [unit.find(type.id), typeParts.memberOffsets(type, isInWords)];
    const members = type.members.map((member, i) => ({
      name: nameOf(node, i) || `${i}`,
      offset: offsets[i],
      shape: shapeOf(l, member, isInWords),
    }));
    return { kind: 'struct', name: nameOf(node) || 'struct', members };
  }
  const element = shapeOf(l, typeParts.part(type, 0), isInWords);
  if (type.isCooperativeMatrix) {
    const { rows, columns, isWorkgroup } = typeParts.matrix(type);
    return { kind: 'spread', name: `matrix<${element.name}, ${rows}x${columns}>`, rows, columns, element, isWorkgroup };
  }
  const [count, stride] = [typeParts.count(type), typeParts.stride(type, isInWords)];
  return {
    kind: 'list',
    name: listName(type, count, element),
    count,
    stride,
    element,
    isGrid: type.opcode === Op.TypeMatrix,
  };
}

export type SpreadShape = Shape & { kind: 'spread' };

export interface Numbers {
  at(offset: number, format: NumberFormat): TracedData;
  /** The rows of a cooperative matrix. */
  matrixAt?(offset: number, shape: SpreadShape): TracedData[][];
}

export function dataOf(shape: Shape, numbers: Numbers, offset = 0): TracedData {
  switch (shape.kind) {
    case 'number':
      return numbers.at(offset, shape.format);
    case 'list': {
      const parts: TracedData[] = [];
      for (let i = 0; i < shape.count; i++) parts.push(dataOf(shape.element, numbers, offset + i * shape.stride));
      return parts;
    }
    case 'struct':
      return Object.fromEntries(
        shape.members.map((member) => [member.name, dataOf(member.shape, numbers, offset + member.offset)]),
      );
    case 'spread':
      return (
        numbers.matrixAt?.(offset, shape) ?? Array.from({ length: shape.rows }, () => Array(shape.columns).fill(null))
      );
  }
}

const MOST_LISTED = 16;
const MOST_COLUMNS = 8;

function gridText(rows: readonly (readonly TracedData[])[], element: Shape): string {
  const cells = rows
    .slice(0, MOST_LISTED)
    .map((row) => row.slice(0, MOST_COLUMNS).map((cell) => textOf(element, cell)));
  const width = cells.reduce((most, row) => row.reduce((own, { length }) => Math.max(own, length), most), 0);
  const more = rows[0].length > MOST_COLUMNS ? ' ...' : '';
  const lines = cells.map((row) => `| ${row.map((cell) => cell.padStart(width)).join(' ')}${more} |`);
  return [...lines, ...(rows.length > MOST_LISTED ? ['...'] : [])].join('\n');
}

/** A narrow float has few values, which a trace of matrices shows again and again. */
const narrowTexts = /* @__PURE__ */ new Map<NumberFormat, Map<number, string>>();

function floatText(format: NumberFormat, number: number): string {
  if (format.width > 16) return shortestText(format, number);
  if (!narrowTexts.has(format)) narrowTexts.set(format, new Map());
  const texts = narrowTexts.get(format) as Map<number, string>;
  if (!texts.has(number)) texts.set(number, shortestText(format, number));
  return texts.get(number) as string;
}

function numberText({ name, format }: Shape & { kind: 'number' }, data: TracedData): string {
  if (data === null) return 'undefined';
  if (name === 'address') return `0x${(data as bigint).toString(16)}`;
  if (format.kind !== NumberKind.Float) return `${data}`;
  return Object.is(data, -0) ? '-0' : floatText(format, data as number);
}

/** A matrix that is a part of something else is not a grid. */
export function textOf(shape: Shape, data: TracedData, isInside = false): string {
  const parts = data as readonly TracedData[];
  if (shape.kind === 'number') return numberText(shape, data);
  if (shape.kind === 'spread') return isInside ? shape.name : gridText(data as TracedData[][], shape.element);
  if (shape.kind === 'struct') {
    const record = data as Record<string, TracedData>;
    return `{ ${shape.members.map((member) => `${member.name}: ${textOf(member.shape, record[member.name], true)}`).join(', ')} }`;
  }
  if (shape.isGrid && !isInside) {
    const columns = data as TracedData[][];
    const rows = columns[0].map((_, row) => columns.map((column) => column[row]));
    return gridText(rows, (shape.element as Shape & { kind: 'list' }).element);
  }
  const listed = parts.slice(0, MOST_LISTED).map((part) => textOf(shape.element, part, true));
  return `[${[...listed, ...(parts.length > MOST_LISTED ? ['...'] : [])].join(', ')}]`;
}
