// Everything that the user has chosen. A link, a draft and a gallery example each hold one.
import { SpvkitError } from '../../../src/base/error.js';
import { RECORD } from '../../../src/base/option-table.js';
import { STAGES, type Stage } from '../../../src/compiler/options.js';
import { DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES } from '../../../src/job/options.js';
import { DEFAULT_TARGET, TARGETS, type TargetEnv } from '../../../src/spirv/target.js';
import type { Dialect } from '../../../src/spirv/text/disassemble.js';

export interface Session {
  readonly source: string;
  readonly language: 'glsl' | 'wgsl' | 'spirv';
  readonly stage: Stage;
  readonly target: TargetEnv;
  readonly dialect: Dialect;
  readonly optimize: boolean;
  readonly tab: 'spirv' | 'wgsl' | 'reflection' | 'run';
  /** Empty for the first kernel. */
  readonly entryPoint: string;
  /** By the keys of the form's fields. A field that is not here has its default. */
  readonly inputs: Readonly<Record<string, string>>;
  readonly subgroupSize: number;
  readonly check: boolean;
  readonly checkNumbers: boolean;
  readonly robust: boolean;
  readonly warningsAsErrors: boolean;
  /** When a checked run ends and says where it was. 0 is never. */
  readonly checkSeconds: number;
  /** The name of the result that is shown. Empty for the first. */
  readonly result: string;
  readonly view: 'table' | 'heat' | 'picture';
  /** The title of the example that set the inputs. Empty if none did. */
  readonly example: string;
}

export const MOST_SOURCE_CHARACTERS = 4_000_000;
export const CHECK_SECONDS: readonly number[] = [1, 10, 60, 0];

/** The settings that belong to one kernel, as a new one has them. */
export const DEFAULT_RUN = {
  entryPoint: '',
  inputs: {},
  subgroupSize: DEFAULT_SUBGROUP_SIZE,
  check: true,
  checkNumbers: false,
  robust: false,
  warningsAsErrors: false,
  checkSeconds: 10,
  result: '',
  view: 'table',
  example: '',
} as const satisfies Partial<Session>;

/** A link leaves nothing out, so these can change without changing what an old link means. */
export const BLANK: Session = {
  source: '',
  language: 'glsl',
  stage: 'compute',
  target: DEFAULT_TARGET,
  dialect: 'spirv-tools',
  optimize: false,
  tab: 'spirv',
  ...DEFAULT_RUN,
};

const CHOICES: { readonly [Key in keyof Session]?: readonly unknown[] } = {
  language: ['glsl', 'wgsl', 'spirv'],
  stage: STAGES,
  target: Object.keys(TARGETS),
  dialect: ['spirv-tools', 'glslang'],
  tab: ['spirv', 'wgsl', 'reflection', 'run'],
  subgroupSize: SUBGROUP_SIZES,
  checkSeconds: CHECK_SECONDS,
  view: ['table', 'heat', 'picture'],
};

function fits(key: keyof Session, value: unknown): boolean {
  if (key === 'inputs')
    return RECORD.accepts(value) && Object.values(value as object).every((text) => typeof text === 'string');
  return CHOICES[key]?.includes(value) ?? typeof value === typeof BLANK[key];
}

/** Reads one from JSON that anyone may have written. What it lacks has its default, and what is unknown is dropped. */
export function parseSession(json: string): Session {
  const data = JSON.parse(json);
  if (typeof data?.source !== 'string') throw new SpvkitError('it holds no shader');
  const entries = (Object.keys(BLANK) as (keyof Session)[]).map((key) => {
    const value = data[key] ?? BLANK[key];
    if (!fits(key, value)) throw new SpvkitError(`its setting '${key}' has a value that is not known here`);
    return [key, value];
  });
  return Object.fromEntries(entries);
}

/** What the user types is the source and the inputs. */
export const haveSameText = (a: Session, b: Session): boolean =>
  a.source === b.source && Object.keys({ ...a.inputs, ...b.inputs }).every((key) => a.inputs[key] === b.inputs[key]);

export const differIn = (a: Session, b: Session, keys: readonly (keyof Session)[]): boolean =>
  keys.some((key) => a[key] !== b[key]);
