// From the text of the form's fields to the options of a run. Each mistake is pinned on its field.
import { check } from '../../../src/base/checks.js';
import { Limit } from '../../../src/base/limits.js';
import { formatNamed } from '../../../src/base/numeric/formats.js';
import { type RunOptions, reflect, SpvkitError, type TypeInfo } from '../../../src/index.js';
import { Buffers } from '../../../src/job/buffers/buffers.js';
import { contentsByValue } from '../../../src/job/buffers/by-value.js';
import { formatOfLeaf, isLeaf, scalarsIn } from '../../../src/job/buffers/contents.js';
import { groupsCovering } from '../../../src/job/buffers/images/groups.js';
import type { Pixels } from '../../../src/job/buffers/images/seen.js';
import { parseGroups, parseList, parseScalar } from '../../../src/job/buffers/literals.js';
import { scalarFrom } from '../../../src/spirv/constants.js';
import type { EntryPointInfo } from '../../../src/spirv/reflect/reflection.js';
import { type Field, isPointer, kernelNamed, keyOf } from '../state/fields.js';
import type { Session } from '../state/session.js';

/** What is wrong with each field that is, by its key. */
export type Faults = Readonly<Record<string, string>>;

/** The pictures that the user has chosen, by the names of their files. Links and drafts hold only the names. */
export type Pictures = ReadonlyMap<string, Pixels>;

export interface Inputs {
  readonly options: Pick<RunOptions, 'groups' | 'spec'>;
  readonly buffers: Buffers;
  /** Of each of the buffers. */
  readonly labels: readonly string[];
  /** With the constants that are given. */
  readonly workgroupSize: readonly number[];
}

function readFile(source: string): never {
  throw new SpvkitError(`must be a list of numbers, or zeros, ones, range or random with a size, not '${source}'`);
}

function pictureNamed(name: string, pictures: Pictures): Pixels {
  const picture = pictures.get(name);
  check(
    picture !== undefined,
    /\.\w+$/.test(name)
      ? `needs the file '${name}', which links and drafts do not hold: press File to choose it`
      : `must be a file, or pattern, zeros, ones, range or random with a size, not '${name}'`,
  );
  return picture;
}

function groupsOf(text: string): RunOptions['groups'] {
  const groups = parseGroups(text.replaceAll('×', 'x'));
  check(groups !== undefined, 'must be one to three whole numbers, such as 64 or 8, 8');
  check(!groups.includes(0), 'must be at least 1 each way, or nothing would run');
  const most = Limit.Workgroups.toLocaleString('en');
  check(groups[0] * groups[1] * groups[2] <= Limit.Workgroups, `must be at most ${most} in all`);
  return groups;
}

function constantOf({ detail }: Field, text: string): number | bigint | boolean {
  check(text !== '', 'needs a value, since the shader gives it none');
  const [value, format] = [parseScalar(text), formatNamed(detail)];
  check(value !== undefined, `must be ${detail === 'bool' ? 'true or false' : 'a number'}, not '${text}'`);
  if (format) scalarFrom(format, value, 'it');
  return value;
}

/** The run would refuse a wrong count or range too, but could not say which field to mark. */
function checkPush(type: TypeInfo, text: string): void {
  const [values, count] = [parseList(text), scalarsIn(type)];
  const wanted = isPointer(type)
    ? '@ and a buffer, such as @zeros:64'
    : count === 1
      ? 'one number'
      : `${count} numbers`;
  check(values?.length === count, `must be ${wanted}, not '${text}'`);
  if (count === 1 && isLeaf(type)) scalarFrom(formatOfLeaf(type), values[0], 'it');
  else contentsByValue(type, { count, at: (i) => values[i] });
}

function setPush(buffers: Buffers, { name, type }: Field, text: string): void {
  if (type && !text.startsWith('@')) checkPush(type, text);
  else check(!type || type.size === 8, `cannot be a buffer: its type is ${type?.name}, which holds no address`);
  buffers.setPush([name, text]);
}

/** The message stands under the field, so it need not name it. */
function sentenceOf(message: string): string {
  const rest = message.replace(
    /^(?:it\b|the binding [\d.]+(?: \('.*?'\))?(?:\[\d+\])?|the push constant '.*?'|slot .*? heap):? */,
    '',
  );
  return `${rest[0].toUpperCase()}${rest.slice(1)}.`;
}

export function readInputs(
  spirv: Uint32Array,
  fields: readonly Field[],
  session: Session,
  kernel: EntryPointInfo,
  pictures: Pictures,
): Inputs | { faults: Faults } {
  const faults: Record<string, string> = {};
  const typed = (field: Field): string => session.inputs[keyOf(field)]?.trim() ?? '';
  const read = <Value>(field: Field, parse: (text: string) => Value): Value | undefined => {
    try {
      return parse(typed(field) || field.fallback);
    } catch (failure) {
      if (!(failure instanceof SpvkitError)) throw failure;
      faults[keyOf(field)] = sentenceOf(failure.message);
      return undefined;
    }
  };
  const coversImage = fields[0].whenEmpty === 'derived' && typed(fields[0]) === '';
  const given = coversImage ? undefined : read(fields[0], groupsOf);
  // A constant that is left alone may follow from those that are set.
  const constants = fields.filter(
    (field) => field.kind === 'spec' && (typed(field) !== '' || field.whenEmpty === 'required'),
  );
  const spec: Record<string, number | bigint | boolean> = {};
  for (const field of constants) {
    const value = read(field, (text) => constantOf(field, text));
    if (value !== undefined) spec[field.name] = value;
  }
  const isSpecialised = Object.keys(spec).length === constants.length;
  const reflection = reflect(spirv, isSpecialised ? { spec } : {});
  const buffers = new Buffers(reflection, { seed: 1, readFile, readImage: (name) => pictureNamed(name, pictures) });
  const labels: string[] = [];
  const isLate = (field: Field): boolean =>
    !!field.isImage && buffers.needsModel([field.name, typed(field) || field.fallback]);
  for (const field of fields.toSorted((x, y) => Number(isLate(x)) - Number(isLate(y)))) {
    // Its size would follow from one that is wrong.
    if (isLate(field) && fields.some((other) => other.isImage && faults[keyOf(other)])) continue;
    if (field.kind === 'binding') read(field, (text) => buffers.bind([field.name, text]));
    if (field.kind === 'push') read(field, (text) => setPush(buffers, field, text));
    if (buffers.all.length > labels.length) labels.push(field.label);
  }
  const written = buffers.all.find(({ image, isOutput }) => image && isOutput)?.image;
  const entry = kernelNamed(reflection, kernel.name) ?? kernel;
  const groups = given ?? (written && groupsCovering(written, entry));
  if (!groups || Object.keys(faults).length > 0) return { faults };
  return { options: { groups, spec }, buffers, labels, workgroupSize: entry.workgroupSize as number[] };
}

/** The engine names a buffer that it refuses, such as one that is too short for its block. */
export function faultsIn(message: string, fields: readonly Field[]): Faults | undefined {
  const place = /^the binding (\d+\.\d+)/.exec(message)?.[1];
  const field = fields.find(({ kind, name }) => kind === 'binding' && name === place);
  return field && { [keyOf(field)]: sentenceOf(message) };
}
