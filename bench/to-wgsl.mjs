// GLSL to WGSL, against the two Wasm builds that engines ship for it, and how the time grows with the module.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { runInThisContext } from 'node:vm';
import { SHAPES } from './growth-shapes.mjs';
import { geometricMean, stop } from './harness.mjs';

const STAGES = { vert: 'vertex', frag: 'fragment', comp: 'compute' };
const [WARM_UP_ROUNDS, ROUNDS] = [5, 5];
/** What ten times the size may cost. */
const MOST_GROWTH = 15;

/** Processor time, since other programs disturb it less. */
function milliseconds(action) {
  const start = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Both were built for an older Node, and would `fetch` their files by path. So each is handed its bytes. */
async function loadPeers(folder) {
  const require = createRequire(join(resolve(folder), 'any.js'));
  const pathOf = (file) => join(resolve(folder), 'node_modules', file);
  const settings = (stem) => ({ wasmBinary: readFileSync(pathOf(`${stem}.wasm`)), print() {}, printErr() {} });
  const [glslang, twgsl] = ['@webgpu/glslang/dist/node-devel/glslang', '@babylonjs/core/assets/twgsl/twgsl'];
  // twgsl's wrapper takes no settings, so they are put into its text.
  const code = readFileSync(pathOf(`${twgsl}.js`), 'utf8').replace(/Module\(\{(?=\s*locateFile)/, '$&...settings,');
  const module = { exports: {} };
  const start = runInThisContext(`(module, exports, require, __dirname, settings) => {${code}\n}`);
  start(module, module.exports, require, folder, settings(twgsl));
  return { glslang: require(pathOf(`${glslang}.js`))(settings(glslang)), twgsl: await module.exports() };
}

export async function raceToWgsl({ library: { compile, toWgsl }, toWgslFolder, peers, every }) {
  if (!peers) stop('--to-wgsl needs --peers FOLDER, where @webgpu/glslang and @babylonjs/core are installed');
  const { glslang, twgsl } = await loadPeers(peers);
  const ours = ({ source, stage }) => {
    const { spirv } = compile(source, { stage });
    return spirv && toWgsl(spirv).wgsl;
  };
  let last;
  const theirs = ({ source, stage }) => twgsl.convertSpirV2WGSL(glslang.compileGLSL(source, stage));
  /** twgsl answers a module that it cannot convert with its messages, or with its last answer again. */
  const theyConvert = (shader) => {
    try {
      const [before, wgsl] = [last, theirs(shader)];
      last = wgsl;
      return wgsl !== before && wgsl.includes(`@${shader.stage}`);
    } catch {
      return false;
    }
  };
  const all = readdirSync(toWgslFolder, { recursive: true })
    .filter((name) => STAGES[name.split('.').pop()])
    .sort()
    .filter((_, i) => i % every === 0)
    .map((name) => ({ source: readFileSync(join(toWgslFolder, name), 'utf8'), stage: STAGES[name.split('.').pop()] }));
  const [own, peer] = [all.filter(ours), all.filter(theyConvert)];
  const both = own.filter((shader) => peer.includes(shader));
  console.log(
    `of ${all.length} shaders, spvkit converts ${own.length}, the peers ${peer.length}, and both ${both.length}`,
  );
  const best = [ours, theirs].map(() => both.map(() => Number.POSITIVE_INFINITY));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++)
    for (const [side, convert] of [ours, theirs].entries())
      for (const [i, shader] of both.entries()) {
        const start = performance.now();
        convert(shader);
        if (round >= 0) best[side][i] = Math.min(best[side][i], performance.now() - start);
      }
  const [ownMs, peerMs] = best.map((times) => geometricMean(times));
  console.log(
    `GLSL to WGSL: ${ownMs.toFixed(2)} ms against ${peerMs.toFixed(2)} ms, ${(peerMs / ownMs).toFixed(1)} times as fast`,
  );
}

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const kernel = (globals, body) => `#version 460
layout(binding = 0) buffer Out { uint o[]; };
${globals}
void main() { uint x = o[0];
${body}
o[0] = x; }`;

const MODULES = {
  statements: SHAPES.statements.source,
  branches: SHAPES.branches.source,
  'values across a barrier': SHAPES['values across a barrier'].source,
  loops: (count) =>
    kernel(
      '',
      lines(count, (i) => `for (uint i = 0u; i < x; i++) o[i] += ${i}u;`),
    ),
  'a chain of calls': (count) =>
    kernel(
      `uint f0(uint x) { return x; }\n${lines(count, (i) => `uint f${i + 1}(uint x) { return f${i}(x) + o[${i}]; }`)}`,
      `x = f${count}(x); barrier();`,
    ),
  'clauses that fall through': (count) =>
    kernel('', `switch (x) {\n${lines(count, (i) => `case ${i}u: x += o[${i}];`)} }`),
  variables: (count) =>
    kernel(
      lines(count, (i) => `struct S${i} { uint a; }; S${i} g${i};`),
      lines(count, (i) => `g${i}.a = x; x += g${i}.a;`),
    ),
};

export function measureToWgslGrowth({ library: { compile, toWgsl } }) {
  const rows = {};
  for (const [name, source] of Object.entries(MODULES)) {
    const [small, large] = [1000, 10_000].map((count) => compile(source(count)).spirv);
    const convert = (spirv) => toWgsl(spirv).wgsl ?? stop(`'${name}' was refused`);
    let [largeMs, smallMs] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let round = 0; round < ROUNDS; round++) {
      largeMs = Math.min(
        largeMs,
        milliseconds(() => convert(large)),
      );
      // The small one is timed ten in a row, so that it too pays for collecting its garbage.
      smallMs = Math.min(smallMs, milliseconds(() => Array(10).fill(small).forEach(convert)) / 10);
    }
    rows[name] = { 'large ms': Math.round(largeMs), 'times the time': Number((largeMs / smallMs).toFixed(1)) };
    if (largeMs / smallMs > MOST_GROWTH) process.exitCode = 1;
  }
  console.table(rows);
}
