// Damaged profiles. One that is accepted must also make a device for the Vulkan driver, and judge a kernel.
import assert from 'node:assert/strict';
import { leftOutOf, withProfile } from '../../src/hosts/vulkan/description/profile.ts';
import { admit, profileFrom } from '../../src/job/admission.ts';
import { namedProfile, profileNames } from '../../src/job/profiles/named.ts';
import { parseProfile } from '../../src/job/profiles/read.ts';
import { mutateText } from './mutations.js';
import { orRefusal } from './refusals.js';

// biome-ignore format: a table
const ODD_VALUES = [
  null, true, false, 0, -1, 0.5, 3, 128, 2 ** 32, 1e300, '', '64', 'VK_TRUE', '__proto__', 'x'.repeat(300),
  [], [[]], [null], [1, 2], ['device'], [{}], {}, { constructor: 1 },
];

function fileOf({ extensions, features, properties, matrixShapes, flexibleMatrixShapes }) {
  const all = (names) => Object.fromEntries([...names].map((name) => [name, true]));
  return {
    capabilities: { device: { extensions: all(extensions), features: { all: all(features) }, properties } },
    profiles: { first: { capabilities: ['device'] } },
    spvkit: { matrixShapes, flexibleMatrixShapes },
  };
}

/** Changes a value at a random depth. */
function damage(random, parent) {
  const key = random.pick(Object.keys(parent));
  const value = parent[key];
  if (value && typeof value === 'object' && Object.keys(value).length > 0 && random.below(12) > 0)
    damage(random, value);
  else parent[key] = random.below(6) === 0 ? undefined : structuredClone(random.pick(ODD_VALUES));
}

/** The driver writes them into structs of unsigned numbers. */
function checkDevice({ properties }) {
  for (const [name, value] of Object.entries(properties))
    for (const part of [value].flat())
      if (typeof part === 'number' && !name.startsWith('minTexel'))
        assert.ok(Number.isInteger(part) && part >= 0 && part <= 2 ** 64, `${name} is ${part}`);
}

export function profilesTarget(modules) {
  const texts = profileNames().map((name) => JSON.stringify(fileOf(namedProfile(name))));
  return {
    make(random) {
      if (random.below(5) === 0) return mutateText(random, random.pick(texts), random.pick(texts));
      const file = JSON.parse(random.pick(texts));
      for (let i = random.below(3); i >= 0; i--)
        damage(
          random,
          (random.below(2) &&
            file.capabilities?.device?.properties?.deviceName &&
            file.capabilities.device.properties) ||
            file,
        );
      return JSON.stringify(file);
    },
    async check(text) {
      const profile = await orRefusal(() => profileFrom(parseProfile(text)));
      if (!profile) return;
      const description = withProfile(profile);
      checkDevice(description);
      leftOutOf(profile, description);
      await orRefusal(() => admit(profile, modules[text.length % modules.length], {}));
    },
  };
}
