// Reads the JSON of `vulkaninfo --json`, which follows Khronos's schema for Vulkan profiles.
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import {
  ARRAY,
  BOOLEAN,
  checkAgainst,
  checkKind,
  type Kind,
  type OptionTable,
  oneOf,
  RECORD,
  STRING,
} from '../../base/option-table.js';
import type { FlexibleMatrixShape, MatrixShape } from './matrices.js';
import { Profile, type PropertyValue } from './profile.js';

type Members = Readonly<Record<string, unknown>>;

/** A shape's `c` and `result` may be given as one, and so may its `a` and `b`. */
type GivenShape = Partial<FlexibleMatrixShape>;

/** What `vulkaninfo` does not write. */
interface Additions {
  matrixShapes?: readonly GivenShape[];
  flexibleMatrixShapes?: readonly GivenShape[];
}

/** The parsed JSON of a profile. */
export interface ProfileFile {
  readonly capabilities: Readonly<Record<string, object>>;
  readonly profiles?: Readonly<Record<string, object>>;
  readonly spvkit?: Additions;
}

const COUNT: Kind = { wanted: 'a whole number', accepts: (value) => Number.isInteger(value) && (value as number) >= 0 };
const SIDE: Kind = { wanted: 'a positive whole number', accepts: (value) => COUNT.accepts(value) && value !== 0 };
const SIZE: Kind = oneOf([1, 2, 4, 8, 16, 32, 64, 128]);
const FORMAT = oneOf('f16 f32 f64 bf16 e4m3 e5m2 i8 i16 i32 i64 u8 u16 u32 u64'.split(' '));

const ADDITIONS: OptionTable<Additions> = { matrixShapes: ARRAY, flexibleMatrixShapes: ARRAY };
const SHAPE: OptionTable<GivenShape> = {
  m: SIDE,
  n: SIDE,
  k: SIDE,
  a: FORMAT,
  b: FORMAT,
  c: FORMAT,
  result: FORMAT,
  saturating: BOOLEAN,
  scope: oneOf(['subgroup', 'workgroup']),
  invocations: COUNT,
};

/** Vulkan 1.2 renamed these members of `VkPhysicalDeviceSubgroupProperties`. */
const RENAMED: Readonly<Record<string, string>> = {
  supportedStages: 'subgroupSupportedStages',
  supportedOperations: 'subgroupSupportedOperations',
  quadOperationsInAllStages: 'subgroupQuadOperationsInAllStages',
};

function recordIn(what: string, value: unknown = {}): Members {
  checkKind(`the profile's '${what}'`, value, RECORD);
  return value as Members;
}

/** Those of the file's first profile. Where it has a choice of blocks, the first is taken. */
function blocksOf({ capabilities, profiles }: ProfileFile): Members[] {
  check(
    RECORD.accepts(capabilities),
    "the profile has no 'capabilities'; it must be what 'vulkaninfo --json' has written since Vulkan SDK 1.3.216",
  );
  const [first] = Object.values(recordIn('profiles', profiles)) as ({ capabilities?: unknown } | null)[];
  const names = Array.isArray(first?.capabilities) ? first.capabilities : Object.keys(capabilities);
  return names.map((choice) => [choice].flat()[0]).map((name) => recordIn(name, capabilities[name] ?? null));
}

/** The members of all the structs, and of those inside them. */
function membersIn(structs: Members): [string, PropertyValue][] {
  return Object.entries(structs).flatMap(([name, value]) =>
    RECORD.accepts(value)
      ? membersIn(value as Members)
      : [[Object.hasOwn(RENAMED, name) ? RENAMED[name] : name, value] as [string, PropertyValue]],
  );
}

function shapeFrom(given: GivenShape): MatrixShape {
  checkKind('a matrix shape', given, RECORD);
  checkAgainst(SHAPE, given, 'matrix shape key');
  const { m, n, k, a, b = a, result, c = result, saturating = false, scope = 'subgroup' } = given;
  check(Boolean(m && n && k && a && result), "a matrix shape needs 'm', 'n', 'k', 'a' and 'result'");
  return { m, n, k, a, b, c, result, saturating, scope } as MatrixShape;
}

function checkProperties(properties: Members): void {
  const kinds = { deviceName: STRING, apiVersion: SIDE, subgroupSize: SIZE };
  for (const [name, kind] of Object.entries(kinds)) {
    check(properties[name] !== undefined, `the profile has no property '${name}'`);
    checkKind(`the profile's '${name}'`, properties[name], kind);
  }
  for (const [name, value] of Object.entries(properties))
    if (/^max[A-Z]|Max[A-Z]|Alignment$/.test(name))
      check(![value].flat().some((own) => Number(own) < 0), `the profile's '${name}' is negative`);
  for (const end of ['minSubgroupSize', 'maxSubgroupSize'])
    if (properties[end]) checkKind(`the profile's '${end}'`, properties[end], SIZE);
  const { subgroupSize, minSubgroupSize, maxSubgroupSize } = properties as Record<string, number>;
  check(
    (minSubgroupSize || subgroupSize) <= (maxSubgroupSize || subgroupSize),
    "the profile's 'minSubgroupSize' is over its 'maxSubgroupSize'",
  );
}

export function parseProfile(text: string): ProfileFile {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (cause) {
    const hint = "'vulkaninfo --json' writes its JSON to a file, not to the terminal";
    throw new SpvkitError(`the profile is not JSON (${(cause as Error).message}); ${hint}`, { cause });
  }
}

export function readProfile(file: ProfileFile): Profile {
  checkKind('a profile', file, RECORD);
  const blocks = blocksOf(file);
  const all = (part: string): [string, PropertyValue][] =>
    blocks.flatMap((block) => membersIn(recordIn(part, block[part])));
  const properties = Object.fromEntries(all('properties'));
  checkProperties(properties);
  const additions: Additions = recordIn('spvkit', file.spvkit);
  checkAgainst(ADDITIONS, additions, 'profile key');
  return new Profile({
    extensions: new Set(all('extensions').map(([name]) => name)),
    features: new Set(all('features').flatMap(([name, isOn]) => (isOn ? name : []))),
    properties,
    matrixShapes: additions.matrixShapes?.map(shapeFrom),
    flexibleMatrixShapes: additions.flexibleMatrixShapes?.map((shape) => ({
      ...shapeFrom(shape),
      invocations: shape.invocations ?? 0,
    })),
  });
}
