import type {
  Binding,
  DeviceNeeds,
  EntryPointInfo,
  Reflection,
  TypeInfo,
} from '../../../src/spirv/reflect/reflection.js';
import { element, fill, placeholder, table } from '../dom.js';
import { constantText } from '../state/fields.js';
import { layoutOf } from './layout.js';

const spaced = (name: string): string => name.replaceAll('-', ' ');
const known = (value: unknown): string => `${value ?? '?'}`;
const sizes = (list: readonly (number | null)[]): string => list.map(known).join(' × ');

const section = (title: string, parts: readonly HTMLElement[]): HTMLElement | false =>
  parts.length > 0 && element('section', {}, element('h2', {}, title), ...parts);

const facts = (headings: readonly string[], rows: readonly string[][]): HTMLElement[] =>
  rows.length > 0 ? [element('div', 'card', table('facts', headings, rows))] : [];

function card(badge: string, name: string, about: string, ...body: HTMLElement[]): HTMLElement {
  const heading = element(
    'h3',
    {},
    element('span', 'badge', badge),
    element('code', {}, name),
    element('small', {}, about),
  );
  return element('div', 'card', heading, ...body);
}

function entryPointCard({ name, stage, workgroupSize, sharedBytes, inputs, outputs }: EntryPointInfo): HTMLElement {
  const about = [
    workgroupSize && `workgroups of ${sizes(workgroupSize)}`,
    sharedBytes > 0 && `${sharedBytes} shared bytes`,
  ];
  const rows = Object.entries({ in: inputs, out: outputs }).flatMap(([way, variables]) =>
    variables.map(({ name, type, builtIn, location }) => [
      name,
      type.name,
      `${way}: ${builtIn ?? `location ${known(location)}`}`,
    ]),
  );
  const variables = rows.length > 0 && stage !== 'compute' ? [table('facts', ['Variable', 'Type', 'Place'], rows)] : [];
  return card(spaced(stage), name, about.filter(Boolean).join(' · '), ...variables);
}

function bindingCard({ set, binding, name, kind, type, count, access, usedBy }: Binding): HTMLElement {
  const isBuffer = kind === 'storage-buffer' || kind === 'uniform-buffer';
  const about = [
    isBuffer ? spaced(kind) : type.name,
    count !== 1 && `array of ${count ?? 'any length'}`,
    usedBy.length > 0 ? access : 'unused',
  ];
  return card(`${set}.${binding}`, name, about.filter(Boolean).join(' · '), ...(isBuffer ? layoutOf(type, name) : []));
}

const pushCard = ({ name, type }: { name: string; type: TypeInfo }): HTMLElement =>
  card('push', name, `${type.size} bytes`, ...layoutOf(type, name));

function deviceCard({ version, extensions, features, properties, needs }: DeviceNeeds): HTMLElement {
  const lists = {
    Version: [`Vulkan ${version}`],
    Extensions: extensions,
    Features: features,
    Properties: properties,
    'Not in Vulkan': needs.filter(({ anyOf }) => anyOf.length === 0).map(({ reason }) => reason),
  };
  const chip = (name: string): HTMLElement =>
    element('code', { className: 'chip', title: name }, name.replace(/^Vk\w+\./, ''));
  const rows = Object.entries(lists).flatMap(([title, names]) =>
    names.length > 0 ? [element('dt', {}, title), element('dd', {}, ...names.map(chip))] : [],
  );
  return element('dl', 'card needs', ...rows);
}

export function showReflection(parent: HTMLElement, reflection: Reflection | undefined): void {
  if (!reflection) {
    fill(parent, placeholder('The bindings and the device features appear here once the source has no errors.'));
    return;
  }
  const constants = reflection.specConstants.map((constant) => [
    constant.name,
    constant.format,
    `${constant.id}`,
    constant.required ? 'none' : constantText(constant),
  ]);
  const products = reflection.matrixProducts.map(({ m, n, k, a, b, c, result }) => [sizes([m, n, k]), a, b, c, result]);
  const heaps = reflection.heaps.map(({ kind, name, descriptors }) =>
    card(`${kind} heap`, name, descriptors.map(spaced).join(', ')),
  );
  fill(
    parent,
    section('Entry points', reflection.entryPoints.map(entryPointCard)),
    section('A device needs', [deviceCard(reflection.vulkan)]),
    section('Bindings', [...reflection.bindings.map(bindingCard), ...heaps]),
    section('Push constants', reflection.pushConstants.map(pushCard)),
    section('Specialisation constants', facts(['Name', 'Type', 'Id', 'Default'], constants)),
    section('Matrix products', facts(['M × N × K', 'A', 'B', 'C', 'Result'], products)),
  );
}
