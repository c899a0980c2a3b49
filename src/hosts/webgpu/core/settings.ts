// The flags of `create`.
import { check } from '../../../base/checks.js';
import { didYouMean } from '../../../base/words.js';
import { askedBackend, chooseTarget } from '../../../engine/targets/choose.js';
import { type Backend, DEFAULT_SUBGROUP_SIZE, KERNEL_OPTIONS, type KernelOptions } from '../../../job/options.js';
import type { Profile } from '../../../job/profiles/profile.js';
import { checkSubgroupSize } from '../../../job/profiles/subgroups.js';
import { profileOfFlag } from './profile.js';

export interface Settings {
  readonly kernel: KernelOptions & { readonly subgroupSize: number };
  /** The GPU that the adapter stands for. */
  readonly profile: Profile | undefined;
  /** Whether findings and uncaptured errors are kept off the console. */
  readonly isQuiet: boolean;
  readonly hasFormatTiers: boolean;
  readonly coveragePath: string | undefined;
}

const SWITCHES: Readonly<Record<string, KernelOptions>> = {
  check: { check: true },
  'check-numbers': { check: true, checkNumbers: true },
  'format-tiers': {},
  quiet: {},
};

const VALUES: Readonly<Record<string, (text: string) => KernelOptions>> = {
  backend: (text) => ({ backend: text as Backend }),
  coverage: () => ({}),
  order: (text) => ({ order: text as KernelOptions['order'] }),
  profile: (text) => ({ profile: text }),
  'subgroup-size': (text) => ({ subgroupSize: Number(text) }),
  threads: (text) => ({ threads: Number(text) }),
};

/** A program that was written for the npm package `webgpu` may pass these, which choose among Dawn's drivers. */
const DAWN_FLAG =
  /^((en|dis)able-dawn-features|adapter|dlldir|verbose)=|^backend=(null|webgpu|d3d(11|12)?|metal|vulkan|vk|(open)?gl(es)?)$/;

function optionsOf(flag: string): KernelOptions {
  const [name, value] = flag.split(/=(.*)/s);
  const names = [...Object.keys(SWITCHES), ...Object.keys(VALUES)];
  check(names.includes(name), `there is no WebGPU flag '${name}'${didYouMean(name, names)}`);
  if (name in SWITCHES) {
    check(value === undefined, `the flag '${name}' takes no value`);
    return SWITCHES[name];
  }
  check(Boolean(value), `the flag '${name}' needs a value, as in '${name}=...'`);
  const options = VALUES[name](value);
  for (const [key, given] of Object.entries(options)) {
    const { accepts, wanted } = KERNEL_OPTIONS[key as keyof KernelOptions];
    check(accepts(given), `the flag '${name}' must be ${wanted}, not '${value}'`);
  }
  return options;
}

export function readFlags(flags: readonly string[]): Settings {
  check(
    Array.isArray(flags) && flags.every((flag) => typeof flag === 'string'),
    "the flags must be an array of strings, such as ['check']",
  );
  const given: KernelOptions = Object.assign({}, ...flags.filter((flag) => !DAWN_FLAG.test(flag)).map(optionsOf));
  const profile = typeof given.profile === 'string' ? profileOfFlag(given.profile) : undefined;
  const { subgroupSize = profile?.subgroupSize ?? DEFAULT_SUBGROUP_SIZE } = given;
  const kernel = { ...given, subgroupSize };
  if (profile) checkSubgroupSize(profile, subgroupSize);
  // A backend that cannot run here is refused now, and not at the first dispatch.
  if (askedBackend(kernel.backend)) chooseTarget(kernel.backend);
  return {
    kernel,
    profile,
    isQuiet: flags.includes('quiet'),
    hasFormatTiers: flags.includes('format-tiers'),
    coveragePath: flags.findLast((flag) => flag.startsWith('coverage='))?.slice('coverage='.length),
  };
}
