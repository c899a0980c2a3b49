// The optional features that the adapter has.
import { didYouMean } from '../../../base/words.js';
import { sequence } from './idl.js';
import { hasFeature } from './profile.js';
import type { Settings } from './settings.js';

export type Feature = GPUFeatureName | 'subgroup-matrix' | 'chromium-experimental-subgroup-matrix';

/** Each with those that it brings along. */
const FEATURES: Partial<Record<Feature, readonly Feature[]>> = {
  'core-features-and-limits': [],
  'shader-f16': [],
  subgroups: [],
  'subgroup-matrix': ['subgroups'],
  'chromium-experimental-subgroup-matrix': ['subgroups'],
  'timestamp-query': [],
  'bgra8unorm-storage': [],
  'depth32float-stencil8': [],
  'float32-filterable': [],
  'rg11b10ufloat-renderable': [],
  'texture-formats-tier1': ['rg11b10ufloat-renderable'],
  'texture-formats-tier2': ['texture-formats-tier1'],
  'texture-component-swizzle': [],
  // With these, a module can hold any vertex or fragment shader beside its kernels.
  'clip-distances': [],
  'dual-source-blending': [],
  'primitive-index': [],
};

/** A set that cannot be changed. */
class FixedSet implements ReadonlySet<string> {
  readonly #items: Set<string>;

  constructor(items: Iterable<string>) {
    this.#items = new Set(items);
  }

  get size(): number {
    return this.#items.size;
  }

  has(item: string): boolean {
    return this.#items.has(item);
  }

  forEach(visit: (value: string, key: string, set: ReadonlySet<string>) => void, thisArgument?: unknown): void {
    for (const item of this.#items) visit.call(thisArgument, item, item, this);
  }

  keys(): SetIterator<string> {
    return this.#items.keys();
  }

  values(): SetIterator<string> {
    return this.#items.values();
  }

  entries(): SetIterator<[string, string]> {
    return this.#items.entries();
  }

  [Symbol.iterator](): SetIterator<string> {
    return this.#items.values();
  }
}

export class GPUSupportedFeatures extends FixedSet {}

export class WGSLLanguageFeatures extends FixedSet {}

/** The specification has changed these since the conformance suite that we are held to, so they wait for a flag. */
const isFormatTier = (feature: string): boolean => feature.startsWith('texture-formats-tier');

export const adapterFeatures = ({ hasFormatTiers, profile }: Settings): GPUSupportedFeatures =>
  new GPUSupportedFeatures(
    Object.keys(FEATURES).filter(
      (feature) => (hasFormatTiers || !isFormatTier(feature)) && hasFeature(profile, feature),
    ),
  );

export function deviceFeatures(
  { hasFormatTiers, profile }: Settings,
  requested: Iterable<string> = [],
): GPUSupportedFeatures {
  const features = new Set(['core-features-and-limits', ...sequence(requested, 'requiredFeatures').map(String)]);
  for (const feature of features) {
    if (!Object.hasOwn(FEATURES, feature))
      throw new TypeError(`the feature '${feature}' is not supported${didYouMean(feature, Object.keys(FEATURES))}`);
    if (isFormatTier(feature) && !hasFormatTiers)
      throw new TypeError(`the adapter has the feature '${feature}' only with spvkit's flag 'format-tiers'`);
    if (!hasFeature(profile, feature)) throw new TypeError(`'${profile?.name}' lacks the feature '${feature}'`);
    for (const implied of FEATURES[feature as Feature] ?? []) features.add(implied);
  }
  return new GPUSupportedFeatures(features);
}

export const needsFeature = (what: string, feature: Feature): string =>
  Object.hasOwn(FEATURES, feature)
    ? `${what} needs the feature '${feature}'; ask for it in 'requiredFeatures'`
    : `${what} needs the feature '${feature}', which is not supported`;
