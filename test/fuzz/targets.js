// Everything that is parsed. A target has `make`, which damages a sample, and `check`, which throws unless the input gets
// a sound result or a clean refusal.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { fragmentOf, sessionOf } from '../../playground/src/state/link.ts';
import {
  assemble,
  compile,
  disassemble,
  formatDiagnostics,
  optimize,
  reflect,
  run,
  validate,
} from '../../src/index.ts';
import { SESSION } from '../playground/link-version-1.js';
import { DATA_TARGETS } from './data-files.js';
import { driverTarget } from './driver.js';
import { mutateArray, mutateText } from './mutations.js';
import { profilesTarget } from './profiles.js';
import { orRefusal } from './refusals.js';
import { checkTranslation, translationTarget } from './translations.js';

const SHADER = /\.(comp|vert|frag|geom|tesc|tese|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall|wgsl)$/;
/** What `compile` and `optimize` leave to a device's features. */
const FEATURES = { scalarBlockLayout: true, workgroupScalarBlockLayout: true, allowOffsetTextureOperand: true };

const DIRECTIVES = `#version 460
#extension GL_GOOGLE_include_directive : enable
#define JOIN(a, b) a ## b
#define TWICE(f, x) f(f(x))
#define NEXT(x) ((x) + 1)
#define SELF SELF + __LINE__
#include "part.glsl"
#if defined(JOIN) && (NEXT(2) << 1) / 3 == 2 || !defined NONE
#  pragma optimize(off)
#elif __VERSION__ > 100 % 7
#  error never /* here */
#else
#  undef NEXT
#endif
#line 40 "other"
#ifndef PART
#endif
layout(binding = 0) buffer Out { int JOIN(va, lue); };
void main() { value = TWICE(NEXT, \\
  PART); }
`;
const include = (fileName) => (fileName === 'part.glsl' ? { fileName, source: '#define PART 0x1F\n' } : undefined);

export function shadersIn(folders) {
  return folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => SHADER.test(name))
      .map((name) => ({
        fileName: `sample${name.match(SHADER)[0]}`,
        source: readFileSync(join(folder, name), 'utf8'),
      })),
  );
}

const isError = ({ severity }) => severity === 'error';
const errorsIn = (spirv, targetEnv) => formatDiagnostics(validate(spirv, { ...FEATURES, targetEnv }).filter(isError));

async function checkSource({ source, ...options }) {
  const { spirv, diagnostics } = compile(source, { ...options, include });
  formatDiagnostics(diagnostics);
  assert.equal(spirv === undefined, diagnostics.some(isError), 'a module must come just when no error does');
  if (!spirv) return;
  // A library is valid SPIR-V, but nothing for Vulkan.
  if (reflect(spirv).entryPoints.length === 0) return assert.equal(errorsIn(spirv, 'spv1.6'), '');
  assert.equal(errorsIn(spirv), '');
  await checkTranslation(spirv);
}

/** A binding that is missing refuses the run, but only once the kernel has been compiled. */
async function checkModule(spirv) {
  await orRefusal(() => JSON.stringify(reflect(spirv)));
  for (const dialect of ['spirv-tools', 'glslang']) await orRefusal(() => disassemble(spirv, { dialect }));
  if (errorsIn(spirv) !== '') return;
  await orRefusal(() => checkTranslation(spirv));
  const optimised = await orRefusal(() => optimize(spirv));
  if (optimised) assert.equal(errorsIn(optimised), '');
  await orRefusal(() => run(spirv, { groups: [0, 0, 0], check: spirv.length % 2 === 0, threads: 1 }));
}

function sourceTarget(samples) {
  return {
    make(random) {
      const { fileName, source } = random.pick(samples);
      const flags = { autoMap: random.below(4) > 0, optimize: random.below(2) > 0, debug: random.below(4) === 0 };
      return { fileName, source: mutateText(random, source, random.pick(samples).source), ...flags };
    },
    check: checkSource,
  };
}

function listingTarget(modules, dialect) {
  const listings = modules.map((spirv) => disassemble(spirv, { dialect }));
  return {
    make: (random) => mutateText(random, random.pick(listings), random.pick(listings)),
    async check(text) {
      const { spirv, diagnostics } = assemble(text);
      assert.equal(spirv === undefined, diagnostics.some(isError), 'a module must come just when no error does');
      if (spirv) await checkModule(spirv);
    },
  };
}

/** Damage to the link itself rarely passes its checksum, so half of it is done to the state inside. */
function linkTarget(shaders) {
  const linkTo = (json) => `#v1.${deflateSync(json).toString('base64url')}`;
  const state = (random) => JSON.stringify({ ...SESSION, source: random.pick(shaders).source.slice(0, 200) });
  return {
    make: (random) =>
      random.below(2)
        ? linkTo(mutateText(random, state(random), state(random)))
        : mutateText(random, linkTo(state(random)), linkTo(state(random))),
    async check(fragment) {
      const session = await orRefusal(() => sessionOf(fragment));
      if (session) assert.deepEqual(await sessionOf(await fragmentOf(session)), session);
    },
  };
}

/** By name, a function that makes each target from sample shaders. */
export function targetsFor(shaders) {
  const isWgsl = ({ fileName }) => fileName.endsWith('.wgsl');
  const modules = () =>
    shaders.flatMap(({ fileName, source }) => compile(source, { fileName, autoMap: true }).spirv ?? []);
  return {
    glsl: () => sourceTarget(shaders.filter((shader) => !isWgsl(shader))),
    preprocessor: () => sourceTarget([{ fileName: 'sample.comp', source: DIRECTIVES }]),
    wgsl: () => sourceTarget(shaders.filter(isWgsl)),
    'spirv-tools': () => listingTarget(modules(), 'spirv-tools'),
    glslang: () => listingTarget(modules(), 'glslang'),
    binary(all = modules()) {
      return { make: (random) => mutateArray(random, random.pick(all)), check: checkModule };
    },
    'to-wgsl': () => translationTarget(modules()),
    ...DATA_TARGETS,
    profiles: () => profilesTarget(modules()),
    driver: driverTarget,
    links: () => linkTarget(shaders),
  };
}
