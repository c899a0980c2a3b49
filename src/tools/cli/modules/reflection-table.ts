import { printable } from '../../../base/format.js';
import type { Reflection, StageVariable, TypeInfo } from '../../../index.js';
import { mlTablesOf } from '../../../spirv/reflect/ml.js';

type Cell = string | number | boolean | null | undefined;
type Row = readonly Cell[];

function table(title: string, heading: Row, rows: readonly Row[]): string[] {
  if (rows.length === 0) return [];
  const cells = [heading, ...rows].map((row) => row.map((cell) => printable(`${cell === null ? '?' : (cell ?? '')}`)));
  const widths = heading.map((_, i) => cells.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0));
  const lines = cells.map((row) => `  ${row.map((cell, i) => cell.padEnd(widths[i])).join('  ')}`.trimEnd());
  return [`${printable(title)}\n${lines.join('\n')}\n`];
}

function memberRows(type: TypeInfo, indent = ''): Row[] {
  if (type.element) return memberRows(type.element, indent);
  return (type.members ?? []).flatMap(({ name, offset, type: own, matrixStride, rowMajor }, i) => {
    const strides = [own.stride, matrixStride && `${matrixStride} by ${rowMajor ? 'row' : 'column'}`].filter(Boolean);
    return [
      [`${indent}${name || `(${i})`}`, own.name, offset, own.count === null ? null : own.size, strides.join(', ')],
      ...memberRows(own, `${indent}  `),
    ];
  });
}

const layoutTable = (title: string, type: TypeInfo): string[] =>
  table(title, ['member', 'type', 'offset', 'size', 'stride'], memberRows(type));

function stageTable(title: string, variables: readonly StageVariable[]): string[] {
  const rows = variables.map(({ name, type, location, component, builtIn }) => [
    builtIn ?? (component ? `${location}.${component}` : location),
    name,
    type.name,
  ]);
  return table(title, ['location', 'name', 'type'], rows);
}

function deviceTable({ vulkan }: Reflection): string[] {
  const rows = [
    ['version', vulkan.version],
    ...vulkan.extensions.map((name) => ['extension', name]),
    ...vulkan.features.map((name) => ['feature', name]),
    ...vulkan.properties.map((name) => ['property', name]),
    ...vulkan.needs.filter(({ anyOf }) => anyOf.length === 0).map(({ reason }) => ['not in Vulkan', reason]),
  ];
  return table('A Vulkan device needs', ['kind', 'name'], rows);
}

export function reflectionTable(reflection: Reflection): string {
  const { entryPoints, bindings } = reflection;
  const of = <Item>(title: string, heading: Row, items: readonly Item[], row: (item: Item) => Row): string[] =>
    table(title, heading, items.map(row));
  return [
    ...of('Entry points', ['name', 'stage', 'workgroup', 'shared bytes'], entryPoints, (entry) => [
      entry.name,
      entry.stage,
      entry.workgroupSize?.map((size) => size ?? '?').join(' x '),
      entry.sharedBytes,
    ]),
    ...entryPoints.flatMap(({ name, inputs, outputs }) => [
      ...stageTable(`Inputs of ${name}`, inputs),
      ...stageTable(`Outputs of ${name}`, outputs),
    ]),
    ...of('Bindings', ['binding', 'name', 'kind', 'count', 'access', 'type'], bindings, (each) => [
      `${each.set}.${each.binding}`,
      each.name,
      each.kind,
      each.count,
      each.usedBy.length > 0 ? each.access : 'unused',
      each.type.name,
    ]),
    ...bindings.flatMap(({ set, binding, name, type }) => layoutTable(`Layout of ${set}.${binding} ${name}`, type)),
    ...reflection.pushConstants.flatMap(({ name, type }) =>
      layoutTable(`Push constants ${name}, ${type.size} bytes`, type),
    ),
    ...of('Specialisation constants', ['id', 'name', 'type', 'default', 'value'], reflection.specConstants, (each) => [
      each.id,
      each.name,
      each.format,
      each.default,
      each.value,
    ]),
    ...mlTablesOf(reflection).flatMap((each) => table(...each)),
    ...of('Heaps', ['kind', 'name', 'descriptors'], reflection.heaps, ({ kind, name, descriptors }) => [
      kind,
      name,
      descriptors.join(', '),
    ]),
    ...deviceTable(reflection),
  ].join('\n');
}
